package dev.executors;

/**
 * How a pool is at one instant, in one word. It takes no time to find and reads no stack, so a probe can ask for it. If
 * several are true, the first after {@link #OK} is given.
 */
public enum PoolCondition {
    /** None of the others. */
    OK,
    /** The pool accepts no more tasks. */
    SHUT_DOWN,
    /** The pool starts no tasks. */
    PAUSED,
    /** Tasks wait or the pool is full, and every running task is old. */
    STALLED,
    /** The next task will be turned away. */
    FULL,
    /** A task has waited for longer than the target. */
    SATURATED,
    /** A task has run far longer than is usual for it. */
    STUCK,
    /** The pool shows neither whether tasks wait nor that it has a thread to spare. A diagnosis can tell more. */
    UNKNOWN;

    static PoolCondition of(
            PoolState state, boolean paused, PoolStats stats, boolean allOld, boolean late, boolean anyStuck) {
        boolean full = stats.isFull();
        if (state != PoolState.RUNNING) {
            return SHUT_DOWN;
        } else if (paused) {
            return PAUSED;
        } else if (allOld && (full || stats.waitingCount() > 0)) {
            return STALLED;
        } else if (full) {
            return FULL;
        } else if (late || anyStuck) {
            return late ? SATURATED : STUCK;
        }
        boolean hasSpareThread = stats.has(PoolStats.Figure.ACTIVE_COUNT) && stats.activeCount() < stats.threadLimit();
        return stats.has(PoolStats.Figure.QUEUE_SIZE) || hasSpareThread ? OK : UNKNOWN;
    }
}
