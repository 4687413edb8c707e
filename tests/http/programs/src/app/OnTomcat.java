package app;

import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

public class OnTomcat {
    @SuppressWarnings("deprecation") // Tomcat 9 has no other way to map a servlet.
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(".tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "routes", new Routes()).setAsyncSupported(true);
        context.addServletMappingDecoded("/*", "routes");
        FilterDef gate = new FilterDef();
        gate.setFilterName("gate");
        gate.setFilter(new Routes.Gate());
        gate.setAsyncSupported("true");
        context.addFilterDef(gate);
        FilterMap everywhere = new FilterMap();
        everywhere.setFilterName("gate");
        everywhere.addURLPattern("/*");
        context.addFilterMap(everywhere);
        ErrorPage page = new ErrorPage();
        page.setLocation("/error");
        context.addErrorPage(page);
        tomcat.start();
        System.out.println("ready on " + tomcat.getConnector().getLocalPort());
        System.in.read();
    }
}
