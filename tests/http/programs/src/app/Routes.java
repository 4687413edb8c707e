package app;

import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.servlet.AsyncContext;
import javax.servlet.AsyncEvent;
import javax.servlet.AsyncListener;
import javax.servlet.Filter;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

@SuppressWarnings("serial")
public class Routes extends HttpServlet {
    private static final BlockingQueue<AsyncContext> PARKED = new LinkedBlockingQueue<>();

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        switch (request.getRequestURI()) {
            case "/plain":
                answer(response, Work.handler());
                // The client has its whole answer by now.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
                Work.last();
                break;
            case "/async":
                AsyncContext async = request.startAsync();
                async.addListener(new Ending());
                async.start(() -> {
                    Work.task();
                    async.dispatch("/page");
                });
                break;
            case "/park":
                PARKED.add(request.startAsync());
                System.out.println("parked " + request.getQueryString());
                break;
            case "/release":
                PARKED.remove().dispatch("/page");
                answer(response, Work.release());
                break;
            case "/page":
                answer(response, Work.page());
                break;
            case "/error":
                answer(response, Work.error());
                break;
            default:
                throw new IllegalStateException("no such route");
        }
    }

    private static void answer(HttpServletResponse response, String text) throws IOException {
        response.setContentType("text/plain");
        response.setContentLength(text.length());
        response.getWriter().print(text);
        response.flushBuffer();
    }

    public static class Gate implements Filter {
        @Override
        public void init(javax.servlet.FilterConfig config) {}

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain) throws IOException, ServletException {
            Work.filter();
            chain.doFilter(request, response);
        }

        @Override
        public void destroy() {}
    }

    private static class Ending implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) { Work.last(); }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }
}
