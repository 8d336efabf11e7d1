package dev.executors;

/**
 * Receives waiting and running times. Every task is timed up to 20,000 tasks a second in a pool. Above that, each has the
 * same chance of being timed, and so is every task that runs for half a millisecond or more.
 *
 * <p>The times of shorter tasks may come later, when the pool has nothing better to do, and on any thread. So the methods
 * must be thread-safe and quick, and must not wait for a task of the pool.
 */
public interface TaskTimer {

    /** A task has started, this long after it was accepted or, in a scheduler, after it was due. */
    void waited(long nanos);

    /** A task has ended. */
    void ran(long nanos);

    /** The same, with the task's {@linkplain TaskSubmitter#named name}. The pool calls only this one. */
    default void ran(String task, long nanos, boolean failed) {
        ran(nanos);
    }
}
