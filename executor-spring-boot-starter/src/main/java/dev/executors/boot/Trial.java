package dev.executors.boot;

/**
 * How a pool's latest trial stands. A trial is a change that is kept only if more tasks are seen to succeed with it.
 *
 * @param outcome what has become of the change
 * @param summary why, with the rates of successful tasks before and after it
 */
public record Trial(Outcome outcome, String summary) {

    /** What has become of a change on trial. */
    public enum Outcome {
        /** It is in force, and is being measured. */
        RUNNING,
        /** It helped, and stays. */
        KEPT,
        /** It did not help, and was undone. */
        UNDONE,
        /** Its effect could not be told. It was undone, unless the summary says that a later change stands. */
        INCONCLUSIVE,
        /** It is not kept, but could not be undone so far. {@link RegisteredPool#overdue} says why. */
        OVERDUE
    }
}
