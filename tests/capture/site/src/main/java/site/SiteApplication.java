package site;

import java.io.IOException;
import javax.sql.DataSource;
import org.apache.ibatis.builder.xml.XMLMapperBuilder;
import org.apache.ibatis.io.Resources;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionManager;
import org.apache.ibatis.session.defaults.DefaultSqlSessionFactory;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.support.ReloadableResourceBundleMessageSource;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseBody;

@SpringBootApplication
@Controller
public class SiteApplication {
    private final SqlSession mybatis;
    /** No bean, so Hotproof finds it only when it is used. */
    private final SqlSession own;
    private final ReloadableResourceBundleMessageSource texts = new ReloadableResourceBundleMessageSource();

    SiteApplication(SqlSession mybatis, DataSource database) throws IOException {
        this.mybatis = mybatis;
        texts.setBasename("classpath:i18n/texts");
        Configuration configuration = new Configuration(new Environment("own", new JdbcTransactionFactory(), database));
        new XMLMapperBuilder(Resources.getResourceAsStream("mappers/Own.xml"), configuration, "mappers/Own.xml", configuration.getSqlFragments()).parse();
        own = SqlSessionManager.newInstance(new DefaultSqlSessionFactory(configuration));
    }

    public static void main(String[] args) {
        SpringApplication.run(SiteApplication.class, args);
    }

    @GetMapping("/page/{view}")
    String page(@PathVariable String view) {
        return view;
    }

    @GetMapping("/word/{statement}")
    @ResponseBody
    String word(@PathVariable String statement) {
        return "word: " + mybatis.selectOne("words." + statement);
    }

    @GetMapping("/own")
    @ResponseBody
    String own() {
        return own.selectOne("own.word");
    }

    @GetMapping("/title")
    @ResponseBody
    String title() {
        return texts.getMessage("title", null, null);
    }
}
