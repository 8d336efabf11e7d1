package dev.executors.boot.internal.registry;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.LongSupplier;

/**
 * The registry's time. Deadlines and spans are in nanoseconds since its start, which nobody can set. The wall clock only
 * labels them for people.
 */
final class RegistryClock {
    static final long NEVER = Long.MAX_VALUE;

    /** Two clocks cannot be read at one instant. Below this, labels stay as they are from one answer to the next. */
    private static final Duration LEAST_STEP = Duration.ofSeconds(1);

    private final Clock wall;
    private final LongSupplier nanoTime;
    private final long origin;
    private volatile Instant originOnWall;

    RegistryClock(Clock wall, LongSupplier nanoTime) {
        this.wall = wall;
        this.nanoTime = nanoTime;
        this.originOnWall = wall.instant();
        this.origin = nanoTime.getAsLong();
    }

    long now() {
        return nanoTime.getAsLong() - origin;
    }

    Instant wallTime() {
        return wall.instant();
    }

    /** What the wall clock shows at a time, as it is set now. */
    Instant wallTimeAt(long time) {
        Instant known = originOnWall;
        Instant seen = wall.instant().minusNanos(now());
        if (Duration.between(known, seen).abs().compareTo(LEAST_STEP) < 0) {
            return known.plusNanos(time);
        }
        originOnWall = seen;
        return seen.plusNanos(time);
    }
}
