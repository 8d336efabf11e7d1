package dev.executors.boot.internal.lifecycle;

import dev.executors.ManagedExecutor;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.internal.Log;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.config.ScheduledTaskHolder;

/** Drains the declared pools when the context closes: after the web server stops, and before any bean is destroyed. */
public final class PoolLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, Ordered {
    private final DefaultPoolRegistry registry;
    private final ConfigurableApplicationContext context;
    private volatile boolean drained;

    /** A lazy pool may yet be created, by a request in flight. */
    private final Map<ManagedExecutor, StoppingPool> stopping = new ConcurrentHashMap<>();

    /** Used by the thread that closes the context. */
    private @Nullable ShutdownWatch watch;

    public PoolLifecycle(DefaultPoolRegistry registry, ConfigurableApplicationContext context) {
        this.registry = registry;
        this.context = context;
    }

    /** Just after Spring's own executors, whose running tasks may still submit to ours. */
    @Override
    public int getPhase() {
        return ExecutorConfigurationSupport.DEFAULT_PHASE - 1;
    }

    /** Requests in flight may be waiting for a paused pool, and the web server is about to wait for them. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (context.equals(event.getApplicationContext())) {
            beginStop();
        }
    }

    /** The stop's time counts from here, so no other listener comes first. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    private ShutdownWatch beginStop() {
        if (watch == null) {
            executors(registry).stream()
                    .filter(executor -> executor.settings().paused())
                    .forEach(ManagedExecutor::resume);
            Thread closer = Thread.currentThread();
            watch = new ShutdownWatch(() -> stoppingPools(closer), context.getEnvironment());
            watch.start();
        }
        return watch;
    }

    @Override
    public void start() {
        // Pools work from their creation.
    }

    /** Spring also calls this for a checkpoint or a stop that is followed by a start, which a pool would not survive. */
    @Override
    public void stop() {
        if (!context.isClosed()) {
            return;
        }
        drained = true;
        ShutdownWatch running = beginStop();
        try {
            List<StoppingPool> pools = stoppingPools(Thread.currentThread());
            if (!pools.isEmpty()) {
                endScheduledMethods();
                Drain.of(pools);
            }
        } finally {
            running.end();
            Log.flush();
        }
    }

    /** Behind Spring's own adapter, a cron job schedules each next run itself, and so does not look periodic. */
    private void endScheduledMethods() {
        context.getBeansOfType(ScheduledTaskHolder.class, false, false).values().stream()
                .flatMap(holder -> holder.getScheduledTasks().stream())
                .forEach(task -> task.cancel(false));
    }

    @Override
    public boolean isRunning() {
        return !drained;
    }

    @Override
    public boolean isPauseable() {
        return false;
    }

    private List<StoppingPool> stoppingPools(Thread closer) {
        return executors(registry).stream()
                .map(executor -> stopping.computeIfAbsent(executor, first -> new StoppingPool(first, closer)))
                .toList();
    }

    /** The pools whose life is the context's to end. */
    static List<ManagedExecutor> executors(DefaultPoolRegistry registry) {
        return registry.pools().stream()
                .flatMap(pool -> pool.executor().stream())
                .filter(executor -> !registry.adoptions().isBorrowed(executor))
                .toList();
    }
}
