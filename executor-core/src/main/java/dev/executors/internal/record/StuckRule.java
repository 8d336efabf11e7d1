package dev.executors.internal.record;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The one definition of a stuck task: it has run far longer than tasks of its name do when they succeed. It learns from
 * every success, in trouble or not, so a long nightly job is called stuck at most once. Thread-safe.
 */
public final class StuckRule {
    public static final long MIN_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int FACTOR = 4;

    /** For a name of which no task has succeeded, in a pool where others have. */
    private static final long UNKNOWN_NAME_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** For a pool in which no task has succeeded. Its tasks may be loops that never end, as message consumers are. */
    private static final long NEVER_NANOS = TimeUnit.DAYS.toNanos(36_500);

    /** A stuck task is trouble for this long. One that never ends must not make all later trouble part of one spell. */
    private static final long TROUBLE_NANOS = TimeUnit.MINUTES.toNanos(5);

    private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);
    private static final int MINUTES_KEPT = 30;

    /** The longest success of a name, in each of the latest minutes that had one. */
    private static final class LongestRuns {
        final long[] nanos = new long[MINUTES_KEPT];
        long minutes;
        long latestMinute = -1;
    }

    private final Map<String, LongestRuns> byName = new HashMap<>();
    private boolean successesUnseen;
    private boolean mayHaveLoops;
    private long targetWait;

    /**
     * Takes what excuses a task that has no runs of its own to be compared with.
     *
     * @param mayHaveLoops whether the pool is of a kind that runs a listener's loop beside other tasks, and nobody waits for that thread
     */
    synchronized void noteWaits(long targetWait, boolean mayHaveLoops) {
        this.targetWait = Math.min(targetWait, NEVER_NANOS);
        this.mayHaveLoops = mayHaveLoops;
    }

    /** The pool does not tell when a task ends, so its tasks are not taken for loops. */
    synchronized void assumeSuccesses() {
        successesUnseen = true;
    }

    synchronized void addSuccess(String name, long nanos, long now) {
        LongestRuns runs = byName.computeIfAbsent(name, absent -> new LongestRuns());
        if (runs.latestMinute != now / MINUTE) {
            runs.latestMinute = now / MINUTE;
            runs.nanos[(int) (runs.minutes++ % MINUTES_KEPT)] = 0;
        }
        int latest = (int) ((runs.minutes - 1) % MINUTES_KEPT);
        runs.nanos[latest] = Math.max(runs.nanos[latest], nanos);
    }

    synchronized boolean knows(String name) {
        return byName.containsKey(name);
    }

    /** Zero if there was none. Once there are a few minutes, the worst is left out: its tasks may have hung and then succeeded. */
    synchronized long longestSuccess(String name) {
        LongestRuns runs = byName.get(name);
        if (runs == null) {
            return 0;
        }
        long[] sorted = Arrays.stream(runs.nanos).sorted().toArray();
        return sorted[MINUTES_KEPT - (runs.minutes > 2 ? 2 : 1)];
    }

    synchronized long stuckAfter(String name) {
        if (!knows(name)) {
            return mayHaveLoops || (byName.isEmpty() && !successesUnseen)
                    ? NEVER_NANOS
                    : Math.max(UNKNOWN_NAME_NANOS, targetWait);
        }
        // Tasks of all kinds share that name, so a batch's long one has nothing like it to be compared with.
        long least = name.equals(RecordedPool.UNNAMED) ? Math.max(MIN_NANOS, targetWait) : MIN_NANOS;
        return Math.max(least, FACTOR * longestSuccess(name));
    }

    /** Whether this is the limit of a task that may be an endless loop. */
    public static boolean isNever(Duration stuckAfter) {
        return stuckAfter.equals(Duration.ofNanos(NEVER_NANOS));
    }

    // These use no lambda or stream. Either gets one try to link, and a reading may come while the heap is full.

    /** Whether a task is old enough to be stuck, but may as well be a loop. */
    boolean anyInDoubt(RunningTasks tasks) {
        for (var named : tasks.byName().entrySet()) {
            if (named.getValue().oldest() >= MIN_NANOS && stuckAfter(named.getKey()) == NEVER_NANOS) {
                return true;
            }
        }
        return false;
    }

    boolean anyStuck(RunningTasks tasks) {
        return anyStuckForLess(tasks, Long.MAX_VALUE);
    }

    boolean anyNewlyStuck(RunningTasks tasks) {
        return anyStuckForLess(tasks, TROUBLE_NANOS);
    }

    private boolean anyStuckForLess(RunningTasks tasks, long nanos) {
        for (var named : tasks.byName().entrySet()) {
            long oldest = named.getValue().oldest();
            long stuckFor = oldest >= MIN_NANOS ? oldest - stuckAfter(named.getKey()) : -1;
            if (stuckFor >= 0 && stuckFor < nanos) {
                return true;
            }
        }
        return false;
    }
}
