package dev.executors.internal.record;

import dev.executors.PoolStats;
import dev.executors.RejectReason;
import java.time.Duration;
import java.util.function.ToLongFunction;

/** What the recorder works out from a pool's counts. */
public final class Counts {
    private Counts() {}

    /**
     * The tasks that have arrived so far. A scheduler's task arrives when it is due, so delayed tasks are left out. So
     * are its dropped tasks, most of which were cancelled before they were due.
     */
    static long arrived(PoolStats stats, boolean scheduler) {
        long refused = stats.rejectedTaskCount() - stats.rejected().getOrDefault(RejectReason.SHUTDOWN, 0L);
        return stats.taskCount() - stats.delayedCount() - (scheduler ? stats.droppedTaskCount() : 0) + refused;
    }

    /** The tasks that found no room, and that their callers ran. They are rejected, but not turned away. */
    public static long callerRan(PoolStats stats) {
        return stats.rejected().getOrDefault(RejectReason.CALLER_RAN, 0L);
    }

    /** How much a count has grown since earlier stats; 0 unless both have the figure. */
    public static long growth(
            PoolStats stats, PoolStats.Figure figure, ToLongFunction<PoolStats> count, PoolStats earlier) {
        return stats.has(figure) && earlier.has(figure)
                ? Math.max(0, count.applyAsLong(stats) - count.applyAsLong(earlier))
                : 0;
    }

    public static boolean waitsLongerThan(PoolStats stats, Duration target) {
        return stats.oldestWait().compareTo(target) > 0;
    }
}
