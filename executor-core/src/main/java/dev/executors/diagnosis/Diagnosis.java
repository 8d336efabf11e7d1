package dev.executors.diagnosis;

import dev.executors.Setting;
import dev.executors.TaskAction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of observing a pool briefly. It names only code and threads. It never contains a task's text or arguments,
 * or an exception's message. Every list has a small bound, whatever the size of the pool.
 *
 * @param pool the pool's name
 * @param time when the observation ended
 * @param verdict the main finding
 * @param moreThreads what more threads would do; sizing advice must yield to it
 * @param summary the verdict in a sentence or two
 * @param cause the work at the end of the chain of waits, which may be a name in this pool; null if no work waits for other work.
 *     All pools in a deadlock name the same part of it.
 * @param evidence the facts behind it, one sentence each
 * @param actions what to do, the most useful first
 * @param changes those of the actions that are changes to send to a pool
 * @param stacks the busy workers, grouped by where they are, the largest group first
 * @param longestRunning the oldest running tasks, oldest first
 * @param recentFailures the last few failures, newest first
 */
public record Diagnosis(
        String pool,
        Instant time,
        Verdict verdict,
        MoreThreads moreThreads,
        String summary,
        @Nullable Cause cause,
        List<String> evidence,
        List<String> actions,
        List<Change> changes,
        List<StackGroup> stacks,
        List<RunningTask> longestRunning,
        List<Failure> recentFailures) {

    /** What more threads would do for the pool. */
    public enum MoreThreads {
        /** Tasks start in time. */
        NOT_NEEDED,
        /** The threads are the only limit that was seen. */
        PROBABLY_HELP,
        /** They may help or harm, or help only for a while. */
        UNKNOWN,
        /** Tasks wait for something other than threads. */
        WOULD_NOT_HELP
    }

    /**
     * The work that holds what this pool waits for.
     *
     * @param task null if no one name stands out
     */
    public record Cause(String pool, @Nullable String task) {}

    /**
     * A change that is worth making.
     *
     * @param label such as "Try 32 threads"
     * @param pool the pool that it is for
     * @param task the name of the tasks that it is for, or null if it is for the whole pool
     * @param action what to do once to those tasks, in place of settings
     * @param trial whether it should be undone unless more tasks succeed afterwards
     * @param revertAfter when to undo it, if it is a timed change; otherwise null
     */
    public record Change(
            String label,
            String pool,
            @Nullable String task,
            Map<Setting, Object> settings,
            @Nullable TaskAction action,
            boolean trial,
            @Nullable Duration revertAfter) {}

    /**
     * Workers that do the same thing at the same place.
     *
     * @param workers how many; in a large pool, an estimate from a sample
     * @param threads the names of a few of them
     * @param doing such as "waiting for a lock"
     * @param frame the innermost frame of the application's own code or, if there is none, of a library
     * @param stack the top of one worker's stack
     * @param lockOwner who holds the lock that they wait for, if the JVM reports it
     */
    public record StackGroup(
            int workers,
            List<String> threads,
            String doing,
            String frame,
            List<String> stack,
            @Nullable LockOwner lockOwner) {}

    /**
     * The thread that holds a lock.
     *
     * @param lock the lock's class and identity hash
     * @param frame where the owner is; null, with an empty stack, if the JVM does not show it
     */
    public record LockOwner(
            String lock, String thread, @Nullable String frame, List<String> stack) {}

    /**
     * A task on a worker.
     *
     * @param task its name
     */
    public record RunningTask(String task, String thread, Duration runningFor, String doing, String frame) {}

    /**
     * A task that failed.
     *
     * @param exception the class of what it threw
     * @param frame the application's frame nearest to the throw or, for a run timeout, to where the task stood
     */
    public record Failure(
            Instant time,
            String task,
            String exception,
            @Nullable String frame) {}

    Diagnosis withoutStacks() {
        return new Diagnosis(
                pool,
                time,
                verdict,
                moreThreads,
                summary,
                cause,
                evidence,
                actions,
                changes,
                List.of(),
                longestRunning,
                recentFailures);
    }

    /** The short form, on one line: the summary, the evidence and what to do. */
    @Override
    public String toString() {
        String text = summary + " " + String.join(" ", evidence)
                + (actions.isEmpty() ? "" : " What to do: " + String.join(" ", actions));
        return Formats.oneLine(text);
    }
}
