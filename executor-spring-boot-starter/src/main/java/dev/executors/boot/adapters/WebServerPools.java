package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.ForeignPools.call;
import static java.util.Objects.requireNonNull;

import dev.executors.PoolStats;
import dev.executors.boot.PoolAdapter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

/**
 * Finds the embedded web server's request pools. Boot's classes on the way to them are in other packages in Boot 3 than
 * in Boot 4, but their getters have the same names, so this calls them by name.
 */
final class WebServerPools {

    private WebServerPools() {}

    /** The first is the main one. There are none if the server has no such pools, as Netty, or is not embedded. */
    static List<PoolAdapter> of(ApplicationContext context) {
        Object server = call(context, "getWebServer");
        Object tomcat = call(server, "getTomcat");
        if (tomcat != null) {
            return TomcatAdapter.of(tomcat);
        }
        Object jetty = call(server, "getServer", "getThreadPool");
        if (jetty != null) {
            return List.of(JettyAdapter.of(jetty));
        }
        Object undertow = call(server, "getUndertow", "getWorker");
        return undertow == null
                ? List.of()
                : List.of(new FixedServer("undertow", undertow.getClass(), () -> countsOfUndertow(server)));
    }

    /** Boot 4 has no Undertow, so we are not compiled against it. A restart makes a new worker, which counts no busy threads. */
    private static PoolStats.Builder countsOfUndertow(@Nullable Object server) {
        Object pool = call(server, "getUndertow", "getWorker", "getMXBean");
        return pool == null
                ? PoolStats.builder()
                : PoolStats.builder()
                        .poolSize(count(pool, "getWorkerPoolSize"))
                        .threadLimit(count(pool, "getMaxWorkerPoolSize"))
                        .queueSize(count(pool, "getWorkerQueueSize"));
    }

    private static int count(Object pool, String getter) {
        return (Integer) requireNonNull(call(pool, getter));
    }
}
