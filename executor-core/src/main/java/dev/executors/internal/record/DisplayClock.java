package dev.executors.internal.record;

import dev.executors.internal.Ticker;

/**
 * Puts a recorder's seconds on the wall clock, for display. The times that it gives always increase, so a reader can ask for
 * what came after one. It follows a step forward at once, and a step back by running a tenth slow. Not thread-safe.
 */
final class DisplayClock {
    /** The two clocks are not read at one instant, so a smaller difference is no step. */
    private static final long TOLERANCE_MILLIS = 500;

    private final Ticker ticker;

    /** From the ticker's milliseconds to those since the epoch. */
    private long offset;

    DisplayClock(Ticker ticker) {
        this.ticker = ticker;
        this.offset = ticker.originEpochMillis();
    }

    /**
     * Takes the end of the next span, in the ticker's milliseconds, and returns it in those since the epoch.
     *
     * @param mayAdjust false while times that were given before are to keep their true distance from this one
     */
    long show(long end, double seconds, boolean mayAdjust) {
        long step = ticker.originEpochMillis() - offset;
        if (mayAdjust && Math.abs(step) > TOLERANCE_MILLIS) {
            offset += Math.max(step, -Math.round(seconds * 100));
        }
        return end + offset;
    }
}
