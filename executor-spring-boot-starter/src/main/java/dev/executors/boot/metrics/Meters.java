package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.search.Search;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The meters of one pool in one registry. Micrometer holds the pool weakly and the functions strongly. So each function
 * takes the pool as an argument and does not capture it, and no meter keeps a pool alive.
 */
final class Meters<P> implements AutoCloseable {
    static final String POOL_SIZE = "executor.pool.size";
    static final String THREADS = "threads";
    static final String TASKS = "tasks";

    private final MeterRegistry registry;
    private final String poolName;
    private final WeakReference<P> pool;
    private final Tags tags;
    private final StatsCache<P> stats;
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private final List<Consumer<P>> onClose = new CopyOnWriteArrayList<>();

    Meters(MeterRegistry registry, String poolName, P pool, Function<P, PoolStats> stats) {
        this.registry = registry;
        this.poolName = poolName;
        this.pool = new WeakReference<>(pool);
        this.tags = Tags.of("name", poolName);
        this.stats = new StatsCache<>(stats, registry.config().clock());
    }

    /** The gauges that Micrometer gives a {@code ThreadPoolExecutor}, under the same names and units. */
    void standardGauges(Function<P, PoolSettings> settings) {
        statsGauge(POOL_SIZE, THREADS, "Threads in the pool", PoolStats::poolSize);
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
        statsGauge("executor.active", THREADS, "Threads that are running a task", PoolStats::activeCount);
        statsGauge("executor.queued", TASKS, "Tasks in the queue", PoolStats::queueSize);
        statsGauge("executor.queue.remaining", TASKS, "Room in the queue", PoolStats::queueRemainingCapacity);
    }

    void largestGauge() {
        statsGauge(
                "executor.pool.largest",
                THREADS,
                "Most threads that the pool has had at once",
                PoolStats::largestPoolSize);
    }

    void statsGauge(String name, String unit, String description, ToDoubleFunction<PoolStats> value) {
        gauge(name, unit, description, stats.reader(value));
    }

    void flag(String name, String description, Predicate<P> isSet) {
        gauge(name, null, description, p -> isSet.test(p) ? 1 : 0);
    }

    private void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<P> value) {
        register((target, p) -> Gauge.builder(name, p, value)
                .tags(tags)
                .baseUnit(unit)
                .description(description)
                .register(target));
    }

    void timeGauge(String name, String description, Function<PoolStats, Duration> value) {
        ToDoubleFunction<P> nanos = stats.reader(now -> value.apply(now).toNanos());
        register((target, p) -> TimeGauge.builder(name, p, NANOSECONDS, nanos)
                .tags(tags)
                .description(description)
                .register(target));
    }

    void statsCounter(String name, Tags more, String description, ToDoubleFunction<PoolStats> count) {
        taskCounter(name, more, description, stats.reader(count));
    }

    void taskCounter(String name, Tags more, String description, ToDoubleFunction<P> count) {
        register((target, p) -> FunctionCounter.builder(name, p, count)
                .tags(tags.and(more))
                .baseUnit(TASKS)
                .description(description)
                .register(target));
    }

    /** Registers a timer, and returns what records nanoseconds in it. */
    LongConsumer timer(String name, String description) {
        Timer.Builder builder = Timer.builder(name)
                .tags(tags)
                .description(description)
                .serviceLevelObjectives(Buckets.BOUNDS.toArray(Duration[]::new));
        // A composite registry does not know when a member's timer is replaced. So each replacement is kept here too.
        Map<MeterRegistry, Timer> timers = new ConcurrentHashMap<>();
        register((target, p) -> {
            Timer timer = builder.register(target);
            timers.put(target, timer);
            return timer;
        });
        return nanos -> {
            for (Timer timer : timers.values()) {
                timer.record(nanos, NANOSECONDS);
            }
        };
    }

    /** Registers a timer that has no buckets. Returns null once this is closed. */
    synchronized @Nullable Timer plainTimer(String name, Tags more, String description) {
        if (pool.refersTo(null)) {
            return null;
        }
        Timer timer = Timer.builder(name)
                .tags(tags.and(more))
                .description(description)
                .register(registry);
        names.add(timer.getId().getName());
        return timer;
    }

    private void register(BiFunction<MeterRegistry, P, Meter> registration) {
        OwnMeter meter = OwnMeter.register(registry, target -> {
            P alive = pool.get();
            if (alive != null) {
                names.add(registration.apply(target, alive).getId().getName());
            }
        });
        onClose(p -> meter.forget());
    }

    void onClose(Consumer<P> action) {
        onClose.add(action);
    }

    /**
     * Removes the meters. It finds them by name and {@code name} tag, since {@link StandardNames} may have replaced them
     * with meters that have more tags. Meters of other names, such as Boot's for an adopted pool, stay.
     */
    @Override
    public void close() {
        P alive = pool.get();
        synchronized (this) {
            pool.clear(); // so that no meter is registered again, or by a task that is ending now
        }
        if (alive != null) {
            onClose.forEach(action -> action.accept(alive));
        }
        Stream.concat(Stream.of(registry), OwnMeter.prometheusIn(registry)).forEach(this::removeFrom);
    }

    private void removeFrom(MeterRegistry target) {
        Search.in(target).name(names::contains).tag("name", poolName).meters().forEach(target::remove);
    }
}
