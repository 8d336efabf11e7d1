package dev.executors.boot.adapters;

import dev.executors.boot.PoolAdapter;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the embedded web server's request pools. Boot's classes on the way to them are in other packages in Boot 3 than
 * in Boot 4, but their getters have the same names, so this calls them by name.
 */
final class WebServerPools {

    private WebServerPools() {}

    static List<PoolAdapter> of(ApplicationContext context) {
        Optional<Object> server = call(context, "getWebServer");
        // Lambdas, not method references: each adapter is loaded only once its server is known to be present.
        return server.flatMap(it -> call(it, "getTomcat"))
                .map(tomcat -> TomcatAdapter.of(tomcat))
                .or(() -> jettysPool(server).map(pool -> JettyAdapter.of(pool)))
                .orElse(List.of());
    }

    /** The server, for which {@link #of} has given no pool. */
    static Optional<Unmanaged> leftOut(ApplicationContext context) {
        Optional<Object> server = call(context, "getWebServer");
        return server.flatMap(it -> call(it, "getTomcat"))
                .flatMap(tomcat -> TomcatAdapter.executorOf(tomcat))
                .map(executor -> leftOut("tomcat", executor))
                .or(() -> jettysPool(server).map(pool -> leftOut("jetty", pool)));
    }

    private static Unmanaged leftOut(String name, Object executor) {
        String type = executor.getClass().getName();
        return type.contains("Virtual")
                ? new Unmanaged(
                        name,
                        type,
                        "Each request runs on a virtual thread of its own, so there is no pool to fill, and the JVM does not list such threads.",
                        "To see where requests wait, run jcmd <pid> Thread.dump_to_file <file>.")
                : new Unmanaged(
                        name,
                        type,
                        "The server runs its requests on an executor that the application gave it.",
                        "If that is not listed under another name, pass it to PoolRegistry.adopt, or add a PoolAdapter bean.");
    }

    private static Optional<Object> jettysPool(Optional<Object> server) {
        return server.flatMap(it -> call(it, "getServer")).flatMap(jetty -> call(jetty, "getThreadPool"));
    }

    private static Optional<Object> call(Object target, String name) {
        Method getter = ClassUtils.getMethodIfAvailable(target.getClass(), name);
        return Optional.ofNullable(getter).map(method -> ReflectionUtils.invokeMethod(method, target));
    }

    /** Keeps those getters in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {
        private static final String BOOT = "org.springframework.boot.";
        private static final Map<String, List<String>> OWNERS = Map.of(
                "getWebServer",
                List.of(
                        BOOT + "web.server.servlet.context.ServletWebServerApplicationContext",
                        BOOT + "web.server.reactive.context.ReactiveWebServerApplicationContext",
                        BOOT + "web.servlet.context.ServletWebServerApplicationContext",
                        BOOT + "web.reactive.context.ReactiveWebServerApplicationContext"),
                "getTomcat",
                List.of(BOOT + "tomcat.TomcatWebServer", BOOT + "web.embedded.tomcat.TomcatWebServer"),
                "getServer",
                List.of(BOOT + "jetty.JettyWebServer", BOOT + "web.embedded.jetty.JettyWebServer"),
                "getThreadPool",
                List.of("org.eclipse.jetty.server.Server"));

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            OWNERS.forEach((getter, owners) -> owners.forEach(owner -> hints.reflection()
                    .registerTypeIfPresent(
                            classLoader, owner, type -> type.withMethod(getter, List.of(), ExecutableMode.INVOKE))));
        }
    }
}
