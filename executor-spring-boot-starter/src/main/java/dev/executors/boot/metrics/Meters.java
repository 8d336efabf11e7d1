package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.Setting;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * Registers meters for one pool. Micrometer holds the pool weakly and the functions strongly, so the functions take the
 * pool as an argument and capture nothing: a meter works for as long as its pool lives, and never keeps it alive.
 */
final class Meters<P> {
    static final String POOL_SIZE = "executor.pool.size";
    static final String THREADS = "threads";
    static final String TASKS = "tasks";

    private final MeterRegistry registry;
    private final WeakReference<P> pool;
    private final Tags tags;

    Meters(MeterRegistry registry, String name, P pool) {
        this.registry = registry;
        this.pool = new WeakReference<>(pool);
        this.tags = Tags.of("name", name);
    }

    /** The gauges that Micrometer gives a {@code ThreadPoolExecutor}, under the same names and units. */
    void standardGauges(Function<P, PoolSettings> settings, Function<P, PoolStats> stats) {
        gauge(POOL_SIZE, THREADS, "Threads in the pool", p -> stats.apply(p).poolSize());
        gauge(
                "executor.pool.core",
                THREADS,
                "Threads that the pool keeps",
                p -> settings.apply(p).coreSize());
        gauge(
                "executor.pool.max",
                THREADS,
                "Most threads that the pool may have",
                p -> settings.apply(p).maxSize());
        gauge(
                "executor.active",
                THREADS,
                "Threads that are running a task",
                p -> stats.apply(p).activeCount());
        gauge(
                "executor.queued",
                TASKS,
                "Tasks in the queue",
                p -> stats.apply(p).queueSize());
        gauge(
                "executor.queue.remaining",
                TASKS,
                "Room in the queue",
                p -> stats.apply(p).queueRemainingCapacity());
    }

    void largestGauge(Function<P, PoolStats> stats) {
        gauge(
                "executor.pool.largest",
                THREADS,
                "Most threads that the pool has had at once",
                p -> stats.apply(p).largestPoolSize());
    }

    void gauge(String name, String unit, String description, ToDoubleFunction<P> value) {
        register((target, p) -> Gauge.builder(name, p, value)
                .tags(tags)
                .baseUnit(unit)
                .description(description)
                .register(target));
    }

    void flag(String name, String description, Predicate<P> isSet) {
        register((target, p) -> Gauge.builder(name, p, it -> isSet.test(it) ? 1 : 0)
                .tags(tags)
                .description(description)
                .register(target));
    }

    void taskCounter(String name, String description, ToDoubleFunction<P> count) {
        register((target, p) -> counter(name, p, description, count).register(target));
    }

    void taskCounter(String name, Enum<?> reason, String description, ToDoubleFunction<P> count) {
        register((target, p) -> counter(name, p, description, count)
                .tag("reason", Setting.format(reason))
                .register(target));
    }

    /** Registers a timer, and returns what records nanoseconds in it. */
    LongConsumer timer(String name, String description) {
        Timer.Builder builder = Timer.builder(name)
                .tags(tags)
                .description(description)
                .serviceLevelObjectives(Buckets.BOUNDS.toArray(Duration[]::new));
        // A composite registry does not hear that a member's timer was replaced, so the replacement is fed from here.
        Map<MeterRegistry, Timer> timers = new ConcurrentHashMap<>();
        register((target, p) -> timers.put(target, builder.register(target)));
        return nanos -> {
            for (Timer timer : timers.values()) {
                timer.record(nanos, NANOSECONDS);
            }
        };
    }

    private void register(BiConsumer<MeterRegistry, P> registration) {
        OwnMeter.register(registry, target -> {
            P alive = pool.get();
            if (alive != null) {
                registration.accept(target, alive);
            }
        });
    }

    private FunctionCounter.Builder<P> counter(String name, P alive, String description, ToDoubleFunction<P> count) {
        return FunctionCounter.builder(name, alive, count)
                .tags(tags)
                .baseUnit(TASKS)
                .description(description);
    }
}
