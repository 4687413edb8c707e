package app;

import com.sun.net.httpserver.HttpServer;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;

@SpringBootApplication
@EnableCaching
@Controller
public class OnMvc {
    @Autowired
    private JdbcTemplate jdbc;

    public static void main(String[] args) throws IOException {
        HttpServer other = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        other.createContext("/", exchange -> {
            Work.handler();
            exchange.sendResponseHeaders(204, -1);
        });
        other.start();
        System.out.println("also on " + other.getAddress().getPort());
        System.out.println("ready on " + SpringApplication.run(OnMvc.class, args).getEnvironment().getProperty("local.server.port"));
    }

    @RequestMapping("/plain")
    @ResponseBody
    String plain() {
        return Work.handler();
    }

    @RequestMapping("/order")
    Callable<String> order(@RequestParam("item") String item, @RequestParam("count") int count, Model model) {
        model.addAttribute("view", new View());
        return () -> {
            Work.task();
            model.addAttribute("line", jdbc.queryForObject("select concat(?, ' x ', ?)", String.class, item, count));
            return "order";
        };
    }

    @RequestMapping("/echo")
    @ResponseBody
    String echo(HttpServletRequest request, @RequestBody(required = false) String body) {
        return String.join("|", request.getMethod(), request.getContentType(), request.getHeader("X-User"), body);
    }

    @RequestMapping("/moved")
    String moved() {
        return "redirect:/plain";
    }

    @RequestMapping("/large")
    @ResponseBody
    String large() {
        return "x".repeat(1_000_000);
    }

    @Bean
    static CacheManager caches() {
        return new ConcurrentMapCacheManager();
    }

    @Controller
    public static class Menu {
        @Cacheable("menu")
        @RequestMapping("/menu")
        @ResponseBody
        public String menu() {
            return Work.page();
        }
    }

    public static class View {
        public String getFooter() {
            return Work.page();
        }
    }
}
