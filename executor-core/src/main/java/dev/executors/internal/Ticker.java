package dev.executors.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A pool's clock, in nanoseconds from a recent origin, so that times are never negative and compare directly. */
public interface Ticker {
    long NEVER = Long.MAX_VALUE;

    long now();

    /** Parks until the deadline or an unpark. It may return early. */
    void parkUntil(long deadline);

    /** What the wall clock would have shown at this clock's origin, going by what it shows now. For display only. */
    default long originEpochMillis() {
        return System.currentTimeMillis() - now() / 1_000_000;
    }

    static Ticker system() {
        long origin = System.nanoTime();
        return new Ticker() {
            @Override
            public long now() {
                return System.nanoTime() - origin;
            }

            @Override
            public void parkUntil(long deadline) {
                if (deadline == NEVER) {
                    LockSupport.park(this);
                } else {
                    LockSupport.parkNanos(this, deadline - now());
                }
            }
        };
    }

    /** Adds a span to a time, saturating at {@link #NEVER}. */
    static long plus(long time, long nanos) {
        long sum = time + nanos;
        return sum < 0 ? NEVER : sum;
    }

    static long nanos(Duration duration) {
        return TimeUnit.NANOSECONDS.convert(duration);
    }
}
