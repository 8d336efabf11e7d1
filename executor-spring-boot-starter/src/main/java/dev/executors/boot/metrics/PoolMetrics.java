package dev.executors.boot.metrics;

import static dev.executors.boot.metrics.Meters.TASKS;
import static dev.executors.boot.metrics.Meters.THREADS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.ManagedScheduler;
import dev.executors.RejectReason;
import dev.executors.TaskTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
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
     * pools' buckets, unless they have buckets or percentiles of their own. Add it to a registry after its other filters, and
     * before any meter. The starter installs this filter itself.
     */
    public static MeterFilter sharedBuckets() {
        return new StandardNames(true);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Meters<ManagedExecutor> meters = new Meters<>(registry, executor.name(), executor);
        gauges(meters);
        TimeGauge.builder(
                        "executor.queue.oldest",
                        executor,
                        NANOSECONDS,
                        e -> e.stats().oldestWait().toNanos())
                .tag("name", executor.name())
                .description("How long the oldest waiting task has waited")
                .register(registry);
        counters(meters);
        WaitCounts waits = new WaitCounts();
        waits.register(registry, executor.name());
        executor.addTimer(new Timers(
                waits,
                meters.timer("executor.idle", "Time that tasks waited for a thread"),
                meters.timer("executor", "Time that tasks ran")));
    }

    private void gauges(Meters<ManagedExecutor> meters) {
        meters.standardGauges(ManagedExecutor::settings, ManagedExecutor::stats);
        meters.largestGauge(ManagedExecutor::stats);
        meters.gauge(
                "executor.pool.limit",
                THREADS,
                "The max size, or the size that adaptive growth chose",
                e -> e.stats().threadLimit());
        meters.gauge(
                "executor.pool.completed",
                TASKS,
                "Tasks that ran",
                e -> e.stats().completedTaskCount());
        meters.flag(
                "executor.paused",
                "1 while the pool is paused",
                e -> e.settings().paused());
        if (executor instanceof ManagedScheduler) {
            meters.gauge(
                    "executor.delayed",
                    TASKS,
                    "Queued tasks that are not due yet",
                    e -> e.stats().delayedCount());
        }
    }

    private static void counters(Meters<ManagedExecutor> meters) {
        meters.taskCounter(
                "executor.completed",
                "Tasks that ran, failures included",
                e -> e.stats().completedTaskCount());
        meters.taskCounter(
                "executor.failed",
                "Tasks that threw or ran out of time",
                e -> e.stats().failedTaskCount());
        // Every reason starts at 0: rate() cannot see the first rejection of a series that was born with it.
        for (RejectReason reason : RejectReason.values()) {
            meters.taskCounter(
                    "executor.rejected",
                    reason,
                    "Tasks that were never accepted",
                    e -> e.stats().rejected().getOrDefault(reason, 0L));
        }
        for (DropReason reason : DropReason.values()) {
            meters.taskCounter(
                    "executor.dropped",
                    reason,
                    "Tasks that were accepted and never ran",
                    e -> e.stats().dropped().getOrDefault(reason, 0L));
        }
    }

    private record Timers(WaitCounts waits, LongConsumer waiting, LongConsumer running) implements TaskTimer {
        @Override
        public void waited(long nanos) {
            waits.add(nanos);
            waiting.accept(nanos);
        }

        @Override
        public void ran(long nanos) {
            running.accept(nanos);
        }
    }
}
