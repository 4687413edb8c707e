package app;

import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

@SpringBootApplication
@RestController
public class OnWebFlux {
    private static final Sinks.Many<String> RELEASES = Sinks.many().multicast().directBestEffort();
    private static String port;

    public static void main(String[] args) {
        System.setProperty("reactor.netty.ioWorkerCount", "1");
        port = SpringApplication.run(OnWebFlux.class, args).getEnvironment().getProperty("local.server.port");
        System.out.println("ready on " + port);
    }

    @Bean
    WebFilter gate() {
        return (exchange, chain) -> Mono.fromCallable(Work::filter).then(chain.filter(exchange))
                .doFinally(signal -> {
                    if (exchange.getRequest().getPath().value().matches("/plain|/async")) {
                        Work.last();
                    }
                });
    }

    @RequestMapping("/plain")
    String plain() {
        return Work.handler();
    }

    @RequestMapping("/async")
    Mono<String> async() {
        return Mono.fromCallable(Work::task).subscribeOn(Schedulers.boundedElastic())
                .delayElement(Duration.ofMillis(5)).publishOn(Schedulers.single()).map(done -> Work.page());
    }

    @RequestMapping("/park")
    Mono<String> park(ServerHttpRequest request) {
        Mono<String> announce = Mono.fromRunnable(() -> System.out.println("parked " + request.getURI().getQuery()));
        return Flux.merge(RELEASES.asFlux().next().map(released -> Work.page()), announce).next();
    }

    /** The parked request goes on inside this one, on its thread. */
    @RequestMapping("/release")
    String release() {
        RELEASES.tryEmitNext("go");
        return Work.release();
    }

    @RequestMapping("/relay")
    Mono<String> relay(@RequestBody Mono<String> path) {
        return path.flatMap(given -> WebClient.create("http://127.0.0.1:" + port + given).get().retrieve().bodyToMono(String.class))
                .map(answer -> answer + ", " + Work.page());
    }

    @RequestMapping("/endless")
    Flux<String> endless() {
        return Flux.interval(Duration.ofMillis(20)).onBackpressureDrop()
                .map(tick -> Work.task() + "\n").doOnCancel(() -> System.out.println("hung up"));
    }

    @RequestMapping("/fail")
    Mono<String> fail() {
        return Mono.<String>error(new IllegalStateException("no such route")).delaySubscription(Duration.ofMillis(1));
    }

    @ExceptionHandler(IllegalStateException.class)
    ResponseEntity<String> failed() {
        return ResponseEntity.internalServerError().body(Work.error());
    }
}
