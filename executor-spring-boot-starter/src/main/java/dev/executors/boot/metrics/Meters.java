package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.PoolStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The meters of one pool in one registry. Micrometer holds the pool weakly and the functions strongly. So each function
 * takes the pool as an argument and does not capture it, and no meter keeps a pool alive.
 */
final class Meters<P> implements AutoCloseable {
    static final String THREADS = "threads";
    static final String TASKS = "tasks";

    private final MeterRegistry registry;
    private final WeakReference<P> pool;
    private final Tags tags;
    private final StatsCache<P> stats;
    private final Predicate<String> isTaken;
    private final Map<Key, Registered> registered = new ConcurrentHashMap<>();
    private final Queue<Timer> plainTimers = new ConcurrentLinkedQueue<>();
    private final List<Consumer<P>> onClose = new CopyOnWriteArrayList<>();

    private record Key(String name, Tags more) {}

    /** A meter as each registry has it. {@link StandardNames} may replace it in a member of a composite registry. */
    private record Registered(OwnMeter own, Map<MeterRegistry, Meter> meters) {
        void remove() {
            own.forget();
            meters.forEach(MeterRegistry::remove);
        }
    }

    Meters(MeterRegistry registry, String poolName, P pool, Function<P, @Nullable PoolStats> stats) {
        this(registry, poolName, pool, stats, name -> false);
    }

    /** Takes a test for the names of the meters that somebody else publishes for this pool. */
    Meters(
            MeterRegistry registry,
            String poolName,
            P pool,
            Function<P, @Nullable PoolStats> stats,
            Predicate<String> isTaken) {
        this.registry = registry;
        this.pool = new WeakReference<>(pool);
        this.tags = Tags.of("name", poolName);
        this.stats = new StatsCache<>(stats, registry.config().clock());
        this.isTaken = isTaken;
    }

    void statsGauge(String name, String unit, String description, ToDoubleFunction<PoolStats> value) {
        gauge(name, unit, description, stats.reader(value));
    }

    /** A gauge of something that a reading of the stats brings up to date. */
    void readingGauge(String name, @Nullable String unit, String description, ToDoubleFunction<P> value) {
        ToDoubleFunction<P> read = stats.reader(now -> 0);
        gauge(name, unit, description, p -> {
            double unused = read.applyAsDouble(p);
            return value.applyAsDouble(p);
        });
    }

    void flag(String name, String description, Predicate<P> isSet) {
        gauge(name, null, description, p -> isSet.test(p) ? 1 : 0);
    }

    private void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<P> value) {
        register(
                name,
                Tags.empty(),
                (target, p) -> Gauge.builder(name, p, value)
                        .tags(tags)
                        .baseUnit(unit)
                        .description(description)
                        .register(target));
    }

    void nanosGauge(String name, String description, ToDoubleFunction<PoolStats> value) {
        ToDoubleFunction<P> nanos = stats.reader(value);
        register(
                name,
                Tags.empty(),
                (target, p) -> TimeGauge.builder(name, p, NANOSECONDS, nanos)
                        .tags(tags)
                        .description(description)
                        .register(target));
    }

    /** While its count is NaN, the counter stands still. A gap or a 0 would spoil its rate. */
    void statsCounter(String name, Tags more, String description, ToDoubleFunction<PoolStats> count) {
        ToDoubleFunction<P> read = stats.reader(count);
        AtomicLong last = new AtomicLong();
        taskCounter(name, more, description, p -> {
            double now = read.applyAsDouble(p);
            if (!Double.isNaN(now)) {
                last.set((long) now);
            }
            return (double) last.get();
        });
    }

    void taskCounter(String name, Tags more, String description, ToDoubleFunction<P> count) {
        register(
                name,
                more,
                (target, p) -> FunctionCounter.builder(name, p, count)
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
        register(name, Tags.empty(), (target, p) -> {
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
        plainTimers.add(timer);
        return timer;
    }

    /** Does nothing for a meter that is registered already, or is taken. */
    private void register(String name, Tags more, BiFunction<MeterRegistry, P, Meter> registration) {
        Key key = new Key(name, more);
        if (registered.containsKey(key) || isTaken.test(name)) {
            return;
        }
        Map<MeterRegistry, Meter> meters = new ConcurrentHashMap<>();
        OwnMeter own = OwnMeter.register(registry, target -> {
            P alive = pool.get();
            if (alive != null) {
                meters.put(target, registration.apply(target, alive));
            }
        });
        registered.put(key, new Registered(own, meters));
        // Either may have happened meanwhile.
        if (pool.refersTo(null) || isTaken.test(name)) {
            remove(key::equals);
        }
    }

    void removeIfTaken(String name) {
        if (isTaken.test(name)) {
            remove(key -> key.name.equals(name));
        }
    }

    private void remove(Predicate<Key> which) {
        registered.forEach((key, meter) -> {
            if (which.test(key) && registered.remove(key, meter)) {
                meter.remove();
            }
        });
    }

    void onClose(Consumer<P> action) {
        onClose.add(action);
    }

    /** Removes the meters. Those of others, such as Boot's for an adopted pool, stay. */
    @Override
    public void close() {
        P alive = pool.get();
        synchronized (this) {
            pool.clear(); // so that no meter is registered again, or by a task that is ending now
        }
        if (alive != null) {
            onClose.forEach(action -> action.accept(alive));
        }
        remove(key -> true);
        plainTimers.forEach(registry::remove);
    }
}
