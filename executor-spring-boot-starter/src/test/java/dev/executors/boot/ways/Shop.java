package dev.executors.boot.ways;

import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import jakarta.servlet.AsyncListener;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;

/** A running application with a pool {@code orders} and a scheduler {@code reports}, each of one thread. */
record Shop(ConfigurableApplicationContext context) implements AutoCloseable {

    static Shop start(boolean web) {
        return new Shop(new SpringApplicationBuilder(Application.class)
                .web(web ? WebApplicationType.SERVLET : WebApplicationType.NONE)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "spring.main.lazy-initialization=true",
                        "spring.mvc.async.request-timeout=1h",
                        "executors.pools.orders.core-size=1",
                        "executors.schedulers.reports.core-size=1",
                        "executors.primary-pool=orders")
                .run());
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    ManagedPool orders() {
        return bean(ManagedPool.class);
    }

    ManagedScheduler reports() {
        return bean(ManagedScheduler.class);
    }

    @Override
    public void close() {
        context.close();
    }

    @EnableAutoConfiguration
    @EnableAsync
    @EnableScheduling
    @Import({Service.class, Controller.class, Tenants.class})
    static class Application {}

    static class Tenants implements TaskDecorator {
        volatile boolean refusing;
        volatile Thread lastSubmitter;

        @Override
        public Runnable decorate(Runnable task) {
            lastSubmitter = Thread.currentThread();
            return () -> {
                if (refusing) {
                    throw new IllegalStateException("no tenant");
                }
                task.run();
            };
        }
    }

    static class Service {
        @Async("orders")
        void forget(Runnable task) {
            task.run();
        }

        @Async("orders")
        Future<String> future(Runnable task) {
            return completable(task);
        }

        @Async("orders")
        CompletableFuture<String> completable(Runnable task) {
            task.run();
            return CompletableFuture.completedFuture("done");
        }

        @Async
        CompletableFuture<String> unqualified(Runnable task) {
            return completable(task);
        }
    }

    @RestController
    static class Controller {
        private final Service service;
        private final ManagedPool orders;
        volatile Runnable task;

        /** Of the latest request. A container tells it when the request's own time is up. */
        volatile AsyncListener request;

        Controller(Service service, ManagedPool orders) {
            this.orders = orders;
            this.service = service;
        }

        @GetMapping("/callable")
        Callable<String> callable(WebRequest current) {
            request = (AsyncListener) WebAsyncUtils.getAsyncManager(current).getAsyncWebRequest();
            Runnable work = task;
            return () -> {
                work.run();
                return "done";
            };
        }

        @GetMapping("/task")
        WebAsyncTask<String> task(WebRequest current) {
            return new WebAsyncTask<>(null, "orders", callable(current));
        }

        @GetMapping("/adapted")
        WebAsyncTask<String> adapted(WebRequest current) {
            Executor plain = new DelegatingSecurityContextExecutor(orders);
            return new WebAsyncTask<>(null, new TaskExecutorAdapter(plain), callable(current));
        }

        @GetMapping("/stream")
        StreamingResponseBody stream(WebRequest current) {
            callable(current);
            Runnable work = task;
            return body -> work.run();
        }

        @GetMapping(path = "/events", produces = "text/event-stream")
        Flux<String> events() {
            return Flux.just("one", "two");
        }

        @GetMapping("/future")
        CompletableFuture<String> future() {
            return service.completable(task);
        }
    }
}
