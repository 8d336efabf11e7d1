package dev.executors.boot.metrics;

import static dev.executors.boot.metrics.Meters.TASKS;
import static dev.executors.boot.metrics.Meters.THREADS;

import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.ManagedScheduler;
import dev.executors.PoolStats;
import dev.executors.RejectReason;
import dev.executors.Setting;
import dev.executors.TaskTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import java.util.function.LongConsumer;

/**
 * The meters of one pool or scheduler. The starter binds those that are beans; use this class, with or without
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
     * {@code executor.task}. Add it to a registry after its other filters, and before any meter. The starter installs this filter itself.
     */
    public static MeterFilter sharedBuckets() {
        return new StandardNames(true);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        bind(registry);
    }

    /** Closing the result removes the meters, and stops the timing of tasks for them. */
    Meters<ManagedExecutor> bind(MeterRegistry registry) {
        Meters<ManagedExecutor> meters = new Meters<>(registry, executor.name(), executor, ManagedExecutor::stats);
        gauges(meters);
        counters(meters);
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

    private void gauges(Meters<ManagedExecutor> meters) {
        meters.standardGauges(ManagedExecutor::settings);
        meters.largestGauge();
        meters.statsGauge(
                "executor.pool.limit",
                THREADS,
                "The max size, or the size that adaptive growth chose",
                PoolStats::threadLimit);
        meters.statsGauge("executor.pool.completed", TASKS, "Tasks that ran", PoolStats::completedTaskCount);
        meters.timeGauge("executor.queue.oldest", "How long the oldest waiting task has waited", PoolStats::oldestWait);
        meters.flag(
                "executor.paused",
                "1 while the pool is paused",
                pool -> pool.settings().paused());
        if (executor instanceof ManagedScheduler) {
            meters.statsGauge("executor.delayed", TASKS, "Queued tasks that are not due yet", PoolStats::delayedCount);
        }
    }

    private static void counters(Meters<ManagedExecutor> meters) {
        meters.statsCounter(
                "executor.completed", Tags.empty(), "Tasks that ran, failures included", PoolStats::completedTaskCount);
        meters.statsCounter(
                "executor.failed", Tags.empty(), "Tasks that threw or ran out of time", PoolStats::failedTaskCount);
        // Every reason starts at 0, because rate() misses the first value of a new series.
        for (RejectReason reason : RejectReason.values()) {
            meters.statsCounter(
                    "executor.rejected",
                    Tags.of("reason", Setting.format(reason)),
                    "Tasks that were never accepted",
                    stats -> stats.rejected().getOrDefault(reason, 0L));
        }
        for (DropReason reason : DropReason.values()) {
            meters.statsCounter(
                    "executor.dropped",
                    Tags.of("reason", Setting.format(reason)),
                    "Tasks that were accepted and never ran",
                    stats -> stats.dropped().getOrDefault(reason, 0L));
        }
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
