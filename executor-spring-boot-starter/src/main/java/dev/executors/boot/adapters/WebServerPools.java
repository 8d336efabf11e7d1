package dev.executors.boot.adapters;

import dev.executors.PoolStats;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the embedded web server's request pools. Boot's classes on the way to them are in other packages in Boot 3 than
 * in Boot 4, but their getters have the same names, so this calls them by name.
 */
final class WebServerPools {

    private WebServerPools() {}

    /** The first is the main one. There are none if the server has no such pools, as Netty, or is not embedded. */
    static List<PoolAdapter> of(ApplicationContext context) {
        Optional<Object> server = call(context, "getWebServer");
        // Lambdas, not method references: each adapter is loaded only once its server is known to be present.
        return server.flatMap(it -> call(it, "getTomcat"))
                .map(tomcat -> TomcatAdapter.of(tomcat))
                .or(() -> jettysPool(server).map(pool -> List.of(JettyAdapter.of(pool))))
                .or(() -> server.flatMap(WebServerPools::undertow).map(List::of))
                .orElse(List.of());
    }

    

    /** Boot 4 has no Undertow, so we are not compiled against it. A restart makes a new worker, which counts no busy threads. */
    private static Optional<PoolAdapter> undertow(Object server) {
        Supplier<Optional<Object>> worker = () -> call(server, "getUndertow").flatMap(it -> call(it, "getWorker"));
        return worker.get()
                .map(first -> new FixedServer(
                        "undertow",
                        first.getClass(),
                        () -> worker.get()
                                .flatMap(it -> call(it, "getMXBean"))
                                .map(pool -> PoolStats.builder()
                                        .poolSize(count(pool, "getWorkerPoolSize"))
                                        .threadLimit(count(pool, "getMaxWorkerPoolSize"))
                                        .queueSize(count(pool, "getWorkerQueueSize")))
                                .orElseGet(PoolStats::builder)));
    }

    private static int count(Object pool, String getter) {
        return (Integer) call(pool, getter).orElseThrow();
    }

    private static Optional<Object> jettysPool(Optional<Object> server) {
        return server.flatMap(it -> call(it, "getServer")).flatMap(jetty -> call(jetty, "getThreadPool"));
    }

    private static Optional<Object> call(Object target, String name) {
        Method getter = ClassUtils.getMethodIfAvailable(target.getClass(), name);
        return Optional.ofNullable(getter)
                .map(method -> ClassUtils.getPubliclyAccessibleMethodIfPossible(method, target.getClass()))
                .map(method -> ReflectionUtils.invokeMethod(method, target));
    }
}
