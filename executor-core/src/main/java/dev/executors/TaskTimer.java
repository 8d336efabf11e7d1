package dev.executors;

/**
 * Receives waiting and running times, on the worker. Every task is timed up to 20,000 tasks a second in a pool. Above
 * that, each task has the same chance of being timed, drawn when it is submitted. A worker that finds
 * its tasks taking half a millisecond or more times them all.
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
