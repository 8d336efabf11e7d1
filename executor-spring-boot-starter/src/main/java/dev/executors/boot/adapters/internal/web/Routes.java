package dev.executors.boot.adapters.internal.web;

import dev.executors.boot.PoolAdapter;
import dev.executors.internal.observe.WorkInFlight;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.util.AntPathMatcher;
import org.springframework.util.function.SingletonSupplier;

/** A server's requests in flight, and how they are named. It refers to no class of a web library. */
public final class Routes {
    public static final String BEAN = "executorsRoutes";

    /** Stands for the pattern of a request that is still in the filters, or that no handler of MVC serves. */
    static final String NO_ROUTE = "(no route)";

    private static final Set<String> METHODS = Set.of("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE");

    final WorkInFlight work = new WorkInFlight(WorkInFlight.Kind.ALL_TASKS);
    private final SingletonSupplier<Set<String>> actuatorPatterns;

    /** By method and pattern. To join and hash them anew would be much of what a request costs us. */
    private final Map<String, Map<String, String>> names = new ConcurrentHashMap<>();

    Routes(Supplier<Set<String>> actuatorPatterns) {
        this.actuatorPatterns = SingletonSupplier.of(actuatorPatterns);
    }

    /** The server's pool, with the routes as its tasks. */
    public PoolAdapter on(PoolAdapter server) {
        RoutedServer routed = new RoutedServer(server, this);
        work.limitOnly(name -> routed.whyNoLimit(name).isEmpty());
        return routed;
    }

    /** A client can make up a method. A HEAD runs the handler of a GET, so it must not get past that one's limit. */
    static String known(String method) {
        return METHODS.contains(method) ? method : method.equals("HEAD") ? "GET" : "OTHER";
    }

    String name(String method, String pattern) {
        String known = known(method);
        Map<String, String> byPattern = names.computeIfAbsent(known, first -> new ConcurrentHashMap<>());
        String name = byPattern.get(pattern);
        if (name == null) {
            name = known + " " + pattern;
            if (byPattern.size() < WorkInFlight.MAX_NAMES) {
                byPattern.put(pattern, name);
            }
        }
        return name;
    }

    boolean isActuators(String pattern) {
        return actuatorPatterns.obtain().contains(pattern);
    }

    /** Also true of a path, and of a pattern whose variables have other names. */
    boolean leadsToActuator(String pattern) {
        return actuatorPatterns.obtain().stream().anyMatch(own -> new AntPathMatcher().match(own, pattern));
    }
}
