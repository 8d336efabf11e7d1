package dev.executors.boot.metrics;

import dev.executors.PoolStats;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.BitSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lets the meters of one pool share one reading of its stats, which takes the pool's lock. Micrometer does not say when
 * a scrape begins. So the stats are read again when a meter asks a second time, or when they are 100 ms old.
 * A slow reading lasts longer, so that a scrape does not pay for it with every meter.
 */
final class StatsCache<P> {
    private static final long MAX_AGE_NANOS = Duration.ofMillis(100).toNanos();

    private final Function<P, @Nullable PoolStats> source;
    private final Clock clock;

    // Guarded by this.
    private final BitSet served = new BitSet();
    private int meters;
    private @Nullable PoolStats stats;
    private long goodUntil;

    /** Takes a source that gives null while the pool cannot be read. */
    StatsCache(Function<P, @Nullable PoolStats> source, Clock clock) {
        this.source = source;
        this.clock = clock;
        this.goodUntil = clock.monotonicTime();
    }

    /** The function for one meter. It gives NaN while the pool cannot be read. */
    synchronized ToDoubleFunction<P> reader(ToDoubleFunction<PoolStats> value) {
        int meter = meters++;
        return pool -> {
            PoolStats now = statsFor(meter, pool);
            return now == null ? Double.NaN : value.applyAsDouble(now);
        };
    }

    private synchronized @Nullable PoolStats statsFor(int meter, P pool) {
        long now = clock.monotonicTime();
        if (served.get(meter) || now - goodUntil >= 0) {
            stats = source.apply(pool);
            goodUntil = now + MAX_AGE_NANOS + 10 * (clock.monotonicTime() - now);
            served.clear();
        }
        served.set(meter);
        return stats;
    }
}
