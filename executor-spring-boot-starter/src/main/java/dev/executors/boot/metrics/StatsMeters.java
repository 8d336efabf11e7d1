package dev.executors.boot.metrics;

import static dev.executors.boot.metrics.Meters.TASKS;
import static dev.executors.boot.metrics.Meters.THREADS;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.internal.Ticker;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The meters of a pool's counts and sizes, whoever made the pool. Those that Micrometer gives a {@code
 * ThreadPoolExecutor} have its names and units.
 *
 * @param kept a reading of the pool, which says what figures it keeps
 */
record StatsMeters<P>(Meters<P> meters, PoolStats kept) {
    static final String REJECTED = "executor.rejected";
    static final String REJECTED_MEANS = "Tasks that were never accepted";

    /** Takes a function that gives null while the settings are not known. */
    void register(Function<P, @Nullable PoolSettings> settings, boolean hasDelays) {
        setting("executor.pool.core", THREADS, "Threads that the pool keeps", settings, PoolSettings::coreSize);
        setting("executor.pool.max", THREADS, "Most threads that the pool may have", settings, PoolSettings::maxSize);
        setting(
                "executor.target.wait",
                "seconds",
                "The wait that is no trouble",
                settings,
                now -> Ticker.nanos(now.targetWait()) / 1e9);
        meters.statsGauge(
                "executor.pool.limit",
                THREADS,
                "The max size, or the size that adaptive growth chose",
                PoolStats::threadLimit);
        gauge(Figure.POOL_SIZE, "executor.pool.size", THREADS, "Threads in the pool", PoolStats::poolSize);
        gauge(
                Figure.ACTIVE_COUNT,
                "executor.active",
                THREADS,
                "Threads that are running a task",
                PoolStats::activeCount);
        gauge(
                Figure.LARGEST_POOL_SIZE,
                "executor.pool.largest",
                THREADS,
                "Most threads that the pool has had at once",
                PoolStats::largestPoolSize);
        gauge(Figure.QUEUE_SIZE, "executor.queued", TASKS, "Tasks in the queue", PoolStats::queueSize);
        if (hasDelays) {
            gauge(
                    Figure.QUEUE_SIZE,
                    "executor.delayed",
                    TASKS,
                    "Queued tasks that are not due yet",
                    PoolStats::delayedCount);
        }
        gauge(
                Figure.QUEUE_REMAINING_CAPACITY,
                "executor.queue.remaining",
                TASKS,
                "Room in the queue",
                PoolStats::queueRemainingCapacity);
        gauge(
                Figure.COMPLETED_TASK_COUNT,
                "executor.pool.completed",
                TASKS,
                "Tasks that ran",
                PoolStats::completedTaskCount);
        if (kept.has(Figure.OLDEST_WAIT)) {
            meters.nanosGauge(
                    "executor.queue.oldest",
                    "How long the oldest waiting task has waited",
                    known(Figure.OLDEST_WAIT, stats -> stats.oldestWait().toNanos()));
        }
        counter(
                Figure.COMPLETED_TASK_COUNT,
                "executor.completed",
                Tags.empty(),
                "Tasks that ran, failures included",
                PoolStats::completedTaskCount);
        counter(
                Figure.FAILED_TASK_COUNT,
                "executor.failed",
                Tags.empty(),
                "Tasks that threw or ran out of time",
                PoolStats::failedTaskCount);
        byReason(Figure.REJECTED, REJECTED, REJECTED_MEANS, PoolStats::rejected);
        byReason(Figure.DROPPED, "executor.dropped", "Tasks that were accepted and never ran", PoolStats::dropped);
    }

    private void setting(
            String name,
            String unit,
            String description,
            Function<P, @Nullable PoolSettings> settings,
            ToDoubleFunction<PoolSettings> value) {
        meters.readingGauge(name, unit, description, pool -> {
            PoolSettings now = settings.apply(pool);
            return now == null ? Double.NaN : value.applyAsDouble(now);
        });
    }

    private void gauge(Figure figure, String name, String unit, String description, ToDoubleFunction<PoolStats> value) {
        if (kept.has(figure)) {
            meters.statsGauge(name, unit, description, known(figure, value));
        }
    }

    private void counter(Figure figure, String name, Tags more, String description, ToDoubleFunction<PoolStats> count) {
        if (kept.has(figure)) {
            meters.statsCounter(name, more, description, known(figure, count));
        }
    }

    /** Our own pools give every reason from the start, because rate() misses the first value of a new series. */
    private void byReason(Figure figure, String name, String description, Function<PoolStats, Map<?, Long>> counts) {
        for (Object reason : counts.apply(kept).keySet()) {
            counter(
                    figure,
                    name,
                    Tags.of("reason", Setting.format(reason)),
                    description,
                    stats -> counts.apply(stats).getOrDefault(reason, 0L));
        }
    }

    private static ToDoubleFunction<PoolStats> known(Figure figure, ToDoubleFunction<PoolStats> value) {
        return stats -> stats.has(figure) ? value.applyAsDouble(stats) : Double.NaN;
    }
}
