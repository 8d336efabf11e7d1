package dev.executors;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The one definition of a stuck task: it has run far longer than tasks of its name do when they succeed. It learns from
 * every success, in trouble or not, so a long nightly job is called stuck at most once. Thread-safe.
 */
final class StuckRule {
    private static final long MIN_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int FACTOR = 4;

    /** For a name of which no task has succeeded, in a pool where others have. */
    private static final long UNKNOWN_NAME_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** For a pool in which no task has succeeded. Its tasks may be loops that never end, as message consumers are. */
    private static final long NEVER_NANOS = TimeUnit.DAYS.toNanos(36_500);

    /** The median of this many ignores one spell in which tasks hung and then succeeded. */
    private static final int KEPT = 5;

    private final Map<String, Deque<Long>> longestRuns = new HashMap<>();

    /** Takes the longest successful run of a name since the last reading. */
    synchronized void add(String name, long nanos) {
        Deque<Long> runs = longestRuns.computeIfAbsent(name, absent -> new ArrayDeque<>(KEPT));
        if (runs.size() == KEPT) {
            runs.removeFirst();
        }
        runs.addLast(nanos);
    }

    synchronized long stuckAfter(String name) {
        Deque<Long> runs = longestRuns.get(name);
        if (runs == null) {
            return longestRuns.isEmpty() ? NEVER_NANOS : UNKNOWN_NAME_NANOS;
        }
        long median = runs.stream().sorted().toList().get(runs.size() / 2);
        return Math.max(MIN_NANOS, FACTOR * median);
    }

    boolean anyStuck(RunningTasks tasks) {
        return tasks.names.stream()
                .anyMatch(name -> tasks.oldest[name.id] >= MIN_NANOS && tasks.oldest[name.id] >= stuckAfter(name.text));
    }
}
