package dev.executors;

/** What a full pool does with a new task. After shutdown, every policy throws. */
public enum RejectionPolicy {
    /** Throws {@link java.util.concurrent.RejectedExecutionException}. */
    ABORT,
    /**
     * Runs the task on the thread that submitted it. A task with a key waits for room instead, to keep its order.
     * A paused pool throws, and so does a full one if its own worker submits a task with a key.
     */
    CALLER_RUNS,
    /** Discards the task and cancels its future. */
    DISCARD,
    /** Drops the task that has waited longest and cancels its future. If there is none, discards the new task. */
    DISCARD_OLDEST,
    /** Waits for room, then aborts. The pool's own workers run the task themselves rather than wait. */
    BLOCK
}
