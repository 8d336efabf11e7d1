package dev.executors.boot.ways;

import com.google.common.util.concurrent.MoreExecutors;
import io.micrometer.context.ContextExecutorService;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutorService;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A way to give the pool a task. Each returns what its caller waits on, or null if nobody waits. */
@SuppressWarnings("ImmutableEnumChecker") // the functions have no state
enum Way {
    EXECUTE(Kind.NOBODY, (shop, task) -> nobody(() -> shop.orders().execute(task))),
    ASYNC_VOID(
            Kind.NOBODY,
            (shop, task) -> nobody(() -> shop.bean(Shop.Service.class).forget(task))),

    SUBMIT(Kind.OWN_FUTURE, (shop, task) -> shop.orders().submit(task)),
    OWN_RUN_ASYNC(Kind.OWN_FUTURE, (shop, task) -> shop.orders().runAsync(task)),
    SUBMIT_COMPLETABLE(Kind.OWN_FUTURE, (shop, task) -> asSpring(shop).submitCompletable(task)),
    ASYNC_FUTURE(Kind.OWN_FUTURE, (shop, task) -> shop.bean(Shop.Service.class).future(task)),
    ASYNC_COMPLETABLE(
            Kind.OWN_FUTURE, (shop, task) -> shop.bean(Shop.Service.class).completable(task)),
    ASYNC_ON_THE_PRIMARY(
            Kind.OWN_FUTURE, (shop, task) -> shop.bean(Shop.Service.class).unqualified(task)),
    SECURITY_SUBMIT(
            Kind.OWN_FUTURE, (shop, task) -> new DelegatingSecurityContextExecutorService(shop.orders()).submit(task)),
    MICROMETER_SUBMIT(
            Kind.OWN_FUTURE, (shop, task) -> timed(withContext(shop.orders())).submit(task)),

    RUN_ASYNC(Kind.JDK_FUTURE, (shop, task) -> CompletableFuture.runAsync(task, shop.orders())),
    SUPPLY_ASYNC(Kind.JDK_FUTURE, (shop, task) -> CompletableFuture.supplyAsync(() -> run(task), shop.orders())),
    SECURITY_RUN_ASYNC(
            Kind.JDK_FUTURE,
            (shop, task) -> CompletableFuture.runAsync(task, new DelegatingSecurityContextExecutor(shop.orders()))),
    SECURITY_TASK_EXECUTOR(
            Kind.JDK_FUTURE,
            (shop, task) -> new DelegatingSecurityContextAsyncTaskExecutor(asSpring(shop)).submitCompletable(task)),
    MICROMETER_RUN_ASYNC(
            Kind.JDK_FUTURE, (shop, task) -> CompletableFuture.runAsync(task, timed(withContext(shop.orders())))),

    THEN_RUN_ASYNC(
            Kind.LATER_STAGE,
            (shop, task) -> CompletableFuture.completedFuture(1).thenRunAsync(task, shop.orders())),
    MICROMETER_HANDLE_ASYNC(
            Kind.LATER_STAGE,
            (shop, task) -> CompletableFuture.completedFuture(1)
                    .handleAsync((value, failure) -> run(task), withContext(shop.orders()))),

    COMPLETION_SERVICE(
            Kind.COMPLETION_SERVICE, (shop, task) -> new ExecutorCompletionService<>(shop.orders()).submit(task, null)),

    GUAVA(
            Kind.GUAVA,
            (shop, task) -> MoreExecutors.listeningDecorator(shop.orders()).submit(task)),

    REACTOR_CALLABLE(
            Kind.REACTOR,
            (shop, task) -> Mono.fromCallable(() -> run(task))
                    .subscribeOn(Schedulers.fromExecutorService(shop.orders()))
                    .toFuture()),
    REACTOR_SUBSCRIBE_ON(
            Kind.REACTOR,
            (shop, task) -> Flux.range(1, 1)
                    .map(one -> run(task))
                    .subscribeOn(Schedulers.fromExecutorService(withContext(shop.orders())))
                    .last()
                    .toFuture()),
    REACTOR_PUBLISH_ON(
            Kind.REACTOR,
            (shop, task) -> Mono.just(1)
                    .hide()
                    .publishOn(Schedulers.fromExecutorService(shop.orders()))
                    .map(one -> run(task))
                    .toFuture()),
    REACTOR_FROM_EXECUTOR(
            Kind.REACTOR_EXECUTOR,
            (shop, task) -> Mono.fromCallable(() -> run(task))
                    .subscribeOn(Schedulers.fromExecutor(
                            shop.context().getBean("applicationTaskExecutor", AsyncTaskExecutor.class)))
                    .toFuture()),

    MVC_CALLABLE(Kind.MVC, (shop, task) -> get(shop, "/callable", task)),
    MVC_WEB_ASYNC_TASK(Kind.MVC, (shop, task) -> get(shop, "/task", task)),
    MVC_PLAIN_EXECUTOR(Kind.MVC, (shop, task) -> get(shop, "/adapted", task)),
    MVC_STREAMING(Kind.MVC, (shop, task) -> get(shop, "/stream", task)),
    MVC_FUTURE(Kind.MVC_FUTURE, (shop, task) -> get(shop, "/future", task));

    /** Ways of one kind have the same column in the table. */
    enum Kind {
        OWN_FUTURE,
        NOBODY,
        JDK_FUTURE,
        LATER_STAGE,
        COMPLETION_SERVICE,
        GUAVA,
        REACTOR,
        REACTOR_EXECUTOR,
        MVC,
        MVC_FUTURE
    }

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final Kind kind;
    private final BiFunction<Shop, Runnable, Future<?>> send;

    Way(Kind kind, BiFunction<Shop, Runnable, Future<?>> send) {
        this.kind = kind;
        this.send = send;
    }

    Future<?> send(Shop shop, Runnable task) {
        return send.apply(shop, task);
    }

    boolean isWeb() {
        return kind == Kind.MVC || kind == Kind.MVC_FUTURE;
    }

    /** A request cancels its task when its own time is up. */
    void cancel(Shop shop, Future<?> future) {
        if (!isWeb()) {
            future.cancel(true);
            return;
        }
        try {
            shop.bean(Shop.Controller.class).request.onTimeout(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Future<?> nobody(Runnable submission) {
        submission.run();
        return null;
    }

    private static String run(Runnable task) {
        task.run();
        return "done";
    }

    private static AsyncTaskExecutor asSpring(Shop shop) {
        return shop.context().getBean("orders", AsyncTaskExecutor.class);
    }

    private static ExecutorService withContext(ExecutorService pool) {
        return ContextExecutorService.wrap(
                pool, ContextSnapshotFactory.builder().build());
    }

    private static ExecutorService timed(ExecutorService pool) {
        return ExecutorServiceMetrics.monitor(new SimpleMeterRegistry(), pool, "wrapped");
    }

    static Future<?> get(Shop shop, String path, Runnable task) {
        shop.bean(Shop.Controller.class).task = task;
        String port = shop.context().getEnvironment().getRequiredProperty("local.server.port");
        return CLIENT.sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .build(),
                HttpResponse.BodyHandlers.discarding());
    }
}
