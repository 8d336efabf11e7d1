package dev.executors;

import dev.executors.internal.Ticker;

/**
 * Stamps arrivals with the time, and chooses which are timed. Reading the clock costs more than the rest of a submission, and
 * telling the timers several times as much. So once more than {@value #TIMED_PER_SECOND} have come within a second, each is
 * timed only with a fixed chance. The others carry the latest reading. A {@link Stopwatch} times one that proves slow all the
 * same. Guarded by the tail's lock.
 *
 * <p>A stamp is a time shifted left by one, with the low bit set if the task is timed.
 */
final class ArrivalStamps extends Padding {
    static final int TIMED_PER_SECOND = 20_000;
    private static final long SECOND = 1_000_000_000;
    private static final long MAX_ODDS = 1024;

    /** While sampling, the clock is read thousands of times a second; a gap this long means that the rate has fallen. */
    private static final long PAUSE = SECOND / 10;

    private long random = 0x9E3779B97F4A7C15L;
    private long mask;
    private long arrivals;
    private long windowStart;
    private long reading;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6;

    private final Ticker ticker;
    private boolean stale;

    ArrivalStamps(Ticker ticker) {
        this.ticker = ticker;
    }

    static long time(long stamp) {
        return stamp >> 1;
    }

    static boolean isTimed(long stamp) {
        return (stamp & 1) != 0;
    }

    static long withTime(long stamp, long time) {
        return time << 1 | (stamp & 1);
    }

    /** {@code exact} asks for a reading even if the arrival is not timed. */
    long stamp(boolean exact) {
        arrivals++;
        random = random * 6364136223846793005L + 1442695040888963407L;
        boolean drawn = (random >>> 48 & mask) == 0;
        return stale || exact || drawn ? stampFromClock(drawn) : reading << 1;
    }

    private long stampFromClock(boolean drawn) {
        long now = ticker.now();
        boolean paused = mask != 0 && now - reading > PAUSE;
        if (paused || now - windowStart >= SECOND || arrivals > (mask + 1) * TIMED_PER_SECOND) {
            double excess = paused ? 0 : (double) arrivals * SECOND / (now - windowStart) / TIMED_PER_SECOND;
            mask = excess <= 1 ? 0 : Long.highestOneBit((long) Math.min(excess, MAX_ODDS / 2.0)) * 2 - 1;
            windowStart = now;
            arrivals = 0;
        }
        reading = now;
        stale = false;
        return now << 1 | (drawn || mask == 0 ? 1 : 0);
    }

    /** Has the next arrival read the clock, since time may pass before it comes or its exact age may matter. */
    void refresh() {
        stale = true;
    }

    /** No later arrival has an earlier time. */
    long lastReading() {
        return reading;
    }
}
