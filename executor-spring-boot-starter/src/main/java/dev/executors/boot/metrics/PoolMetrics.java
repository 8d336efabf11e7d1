package dev.executors.boot.metrics;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedScheduler;
import dev.executors.TaskTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import java.util.function.LongConsumer;

/**
 * The meters of one pool or scheduler. The starter binds those in its registry; use this class, with or without
 * Spring, for any other, and bind it to a registry once.
 *
 * <p>Gauges and counters are read when the registry is scraped. Only its waiting and running times cost a task anything.
 */
public final class PoolMetrics implements MeterBinder {
    private final ManagedExecutor executor;

    public PoolMetrics(ManagedExecutor executor) {
        this.executor = executor;
    }

    /**
     * Lets these meters share Micrometer's standard names with other executors in Prometheus, which wants the same tag keys
     * under one name, and either all histograms or none. Other {@code executor} and {@code executor.idle} timers get the
     * pools' buckets, unless they have buckets or percentiles of their own. It also keeps buckets and percentiles off
     * {@code executor.task}. Add it to Prometheus's registry alone, after its other filters and before any meter.
     * The starter installs this filter itself.
     */
    public static MeterFilter sharedBuckets() {
        return new StandardNames(true, () -> true);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        bind(registry, executor.name());
    }

    /** Closing the result removes the meters, and stops the timing of tasks for them. */
    Meters<ManagedExecutor> bind(MeterRegistry registry, String name) {
        Meters<ManagedExecutor> meters = new Meters<>(registry, name, executor, ManagedExecutor::stats);
        new StatsMeters<>(meters, executor.stats())
                .register(ManagedExecutor::settings, executor instanceof ManagedScheduler);
        meters.flag(
                "executor.paused",
                "1 while the pool is paused",
                pool -> pool.settings().paused());
        WaitCounts waits = new WaitCounts();
        waits.register(meters);
        TaskTimer timers = new Timers(
                waits,
                meters.timer("executor.idle", "Time that tasks waited for a thread"),
                meters.timer("executor", "Time that tasks ran"),
                new TaskTimers(meters));
        executor.addTimer(timers);
        meters.onClose(pool -> pool.removeTimer(timers));
        return meters;
    }

    private record Timers(WaitCounts waits, LongConsumer waiting, LongConsumer running, TaskTimers byName)
            implements TaskTimer {
        @Override
        public void waited(long nanos) {
            waits.add(nanos);
            waiting.accept(nanos);
        }

        @Override
        public void ran(long nanos) {
            running.accept(nanos);
        }

        @Override
        public void ran(String task, long nanos, boolean failed) {
            ran(nanos);
            byName.add(task, nanos, failed);
        }
    }
}
