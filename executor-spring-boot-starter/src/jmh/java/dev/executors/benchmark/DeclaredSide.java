package dev.executors.benchmark;

import dev.executors.ManagedPool;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;

/** Our pools, as a service has them: declared in a Boot application, with Prometheus's registry and the endpoint. */
final class DeclaredSide implements Way.Pools, AutoCloseable {
    private final ConfigurableApplicationContext context;
    private final ManagedPool priorities;
    private final ManagedPool keys;

    @EnableAutoConfiguration
    static class Service {}

    DeclaredSide(int workers, int capacity) {
        Map<String, Object> properties = new HashMap<>();
        for (Way way : Way.onThisJdk()) {
            properties.put(key(way, way == Way.VIRTUAL ? "max-size" : "core-size"), workers);
            properties.put(key(way, "queue-capacity"), capacity);
            if (way == Way.VIRTUAL) {
                properties.put(key(way, "threads"), "virtual");
            }
        }
        properties.put(key(Way.TIMEOUTS, "queue-timeout"), "30s");
        properties.put(key(Way.TIMEOUTS, "run-timeout"), "30s");
        properties.put(key(Way.PRIORITIES, "queue-type"), "priority");
        properties.put("management.endpoints.web.exposure.include", "*");
        properties.put("logging.level.root", "error");
        context = new SpringApplicationBuilder(Service.class, AsyncMethods.class)
                // The tests bring TransmittableThreadLocal, which few services have.
                .resourceLoader(new DefaultResourceLoader(new FilteredClassLoader("com.alibaba.ttl")))
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties(properties)
                .run();
        priorities = service(Way.PRIORITIES);
        keys = service(Way.KEYS);
    }

    private static String key(Way way, String setting) {
        return "executors.pools." + Benchmarks.name(way) + "." + setting;
    }

    /** Fails unless Prometheus has seen tasks of this way, so that no figure comes from a pool with no monitoring. */
    void checkTimed(Way way) {
        var timer = context.getBean(PrometheusMeterRegistry.class).get("executor");
        if (timer.tag("name", Benchmarks.name(way)).timer().count() == 0) {
            throw new IllegalStateException("No task was timed in the pool for " + way.label + ".");
        }
    }

    @Override
    public Executor executor(Way way) {
        return service(way);
    }

    @Override
    public ManagedPool service(Way way) {
        return context.getBean(Benchmarks.name(way), ManagedPool.class);
    }

    @Override
    public AsyncMethods asyncMethods() {
        return context.getBean(AsyncMethods.class);
    }

    @Override
    public void withPriority(int priority, Runnable task) {
        priorities.withPriority(priority).execute(task);
    }

    @Override
    public void forKey(Integer key, Runnable task) {
        keys.forKey(key).execute(task);
    }

    @Override
    public void close() {
        context.close();
    }
}
