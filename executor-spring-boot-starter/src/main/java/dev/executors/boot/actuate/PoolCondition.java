package dev.executors.boot.actuate;

import dev.executors.ManagedExecutor;
import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.boot.RegisteredPool;
import java.time.Duration;
import java.util.List;

/** How a pool is at one instant. Unlike a diagnosis it takes no time and reads no stack, so a probe can ask for it. */
enum PoolCondition {
    OK,
    /** The pool accepts no more tasks. */
    SHUT_DOWN,
    PAUSED,
    /** Tasks wait for longer than the target. */
    SATURATED,
    /** The next task will be turned away. */
    FULL,
    /** Tasks wait, or are turned away, and every running task is old. */
    STALLED;

    static PoolCondition of(RegisteredPool pool, PoolStats stats, Duration stalledAfter) {
        if (pool.state() != PoolState.RUNNING) {
            return SHUT_DOWN;
        }
        PoolSettings settings = pool.settings();
        if (settings.paused()) {
            return PAUSED;
        }
        boolean full = isFull(stats);
        ManagedExecutor executor = pool.executor().orElse(null);
        if (executor != null && (full || waiting(stats) > 0) && allOlder(executor, stalledAfter)) {
            return STALLED;
        }
        if (full) {
            return FULL;
        }
        boolean late =
                executor == null ? lacksThreads(stats) : stats.oldestWait().compareTo(settings.targetWait()) > 0;
        return late ? SATURATED : OK;
    }

    /** A queue that is full below the thread limit makes the pool grow, unless its tasks wait for their key. */
    static boolean isFull(PoolStats stats) {
        return stats.queueRemainingCapacity() == 0
                && (stats.activeCount() >= stats.threadLimit() || waiting(stats) > 0);
    }

    /** Whether a new task would find no thread, as far as counts tell. */
    static boolean lacksThreads(PoolStats stats) {
        return stats.activeCount() >= stats.threadLimit()
                || (waiting(stats) > 0 && stats.activeCount() >= stats.poolSize());
    }

    static int waiting(PoolStats stats) {
        return stats.queueSize() - stats.delayedCount();
    }

    private static boolean allOlder(ManagedExecutor executor, Duration age) {
        List<PoolActivity.Running> running = executor.activity().running();
        return !running.isEmpty()
                && running.stream().allMatch(task -> task.runningFor().compareTo(age) >= 0);
    }
}
