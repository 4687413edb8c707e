package app;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** A server that does so little that it can be flooded. Every request to /load or /trouble makes four records of each kind. */
@SuppressWarnings("serial")
public class UnderLoad extends HttpServlet {
    private static final Logger LOG = Logger.getLogger("load");
    private static PreparedStatement divide;

    @SuppressWarnings("deprecation") // As in OnTomcat.
    public static void main(String[] args) throws Exception {
        LOG.setUseParentHandlers(false);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(".tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "load", new UnderLoad());
        context.addServletMappingDecoded("/*", "load");
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:")) {
            divide = database.prepareStatement("select cast(? as varchar), 1 / cast(? as int)");
            tomcat.start();
            System.out.println("ready on " + tomcat.getConnector().getLocalPort());
            System.in.read();
        }
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getRequestURI();
        for (int step = 0; step < 4 && !path.equals("/plain"); step++) {
            work(request.getQueryString() + " step " + step, path.equals("/trouble") && step == 0);
        }
        response.getWriter().print(path.equals("/plain") ? "old handler" : "!");
    }

    private static synchronized void work(String name, boolean fails) {
        try {
            divide.setString(1, name);
            divide.setInt(2, fails ? 0 : 1);
            divide.executeQuery().close();
            LOG.info(name);
        } catch (SQLException expected) {
            LOG.warning(name);
        }
    }
}
