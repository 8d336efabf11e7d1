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
 */
final class StatsCache<P> {
    private static final long MAX_AGE_NANOS = Duration.ofMillis(100).toNanos();

    private final Function<P, PoolStats> source;
    private final Clock clock;

    // Guarded by this.
    private final BitSet served = new BitSet();
    private int meters;
    private @Nullable PoolStats stats;
    private long readAt;

    StatsCache(Function<P, PoolStats> source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    /** The function for one meter. */
    synchronized ToDoubleFunction<P> reader(ToDoubleFunction<PoolStats> value) {
        int meter = meters++;
        return pool -> value.applyAsDouble(statsFor(meter, pool));
    }

    private synchronized PoolStats statsFor(int meter, P pool) {
        long now = clock.monotonicTime();
        if (stats == null || served.get(meter) || now - readAt >= MAX_AGE_NANOS) {
            stats = source.apply(pool);
            readAt = now;
            served.clear();
        }
        served.set(meter);
        return stats;
    }
}
