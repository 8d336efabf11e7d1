package dev.executors.boot.metrics;

import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * A histogram of one pool's waiting times, as plain counters under a name of our own. The alert reads these, because the
 * buckets of the standard timer depend on the application's settings and on its other executors.
 */
final class WaitCounts {
    private static final long[] BOUNDS =
            Buckets.BOUNDS.stream().mapToLong(Duration::toNanos).toArray();

    private final LongAdder[] counts =
            Stream.generate(LongAdder::new).limit(BOUNDS.length + 1L).toArray(LongAdder[]::new);

    void add(long nanos) {
        int bucket = 0;
        while (bucket < BOUNDS.length && nanos > BOUNDS[bucket]) {
            bucket++;
        }
        counts[bucket].increment();
    }

    void register(Meters<?> meters) {
        for (int i = 0; i < counts.length; i++) {
            int bucket = i;
            Tags bound = Tags.of("le", bucket < BOUNDS.length ? Double.toString(BOUNDS[bucket] / 1e9) : "+Inf");
            meters.taskCounter(
                    "executor.waited", bound, "Timed tasks that waited for at most le seconds", pool -> upTo(bucket));
        }
    }

    private long upTo(int bucket) {
        long sum = 0;
        for (int i = 0; i <= bucket; i++) {
            sum += counts[i].sum();
        }
        return sum;
    }
}
