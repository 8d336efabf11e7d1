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
    /**
     * The pool shows neither whether tasks wait nor that it has a thread to spare. Or it has a long task and none has ever
     * succeeded, so that a hang looks like an endless loop. A diagnosis can tell more.
     */
    UNKNOWN
}
