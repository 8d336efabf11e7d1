package dev.executors.diagnosis;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of observing a pool briefly. It names only code and threads. It never contains a task's text or arguments,
 * or an exception's message. Every list has a small bound, whatever the size of the pool.
 *
 * @param pool the pool's name
 * @param time when the observation ended
 * @param verdict the main finding
 * @param summary the verdict in a sentence
 * @param evidence the facts behind it, one sentence each
 * @param actions what to do, the most useful first
 * @param stacks the busy workers, grouped by where they are, the largest group first
 * @param longestRunning the oldest running tasks, oldest first
 * @param recentFailures the last few failures, newest first
 */
public record Diagnosis(
        String pool,
        Instant time,
        Verdict verdict,
        String summary,
        List<String> evidence,
        List<String> actions,
        List<StackGroup> stacks,
        List<RunningTask> longestRunning,
        List<Failure> recentFailures) {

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
     * @param task its class or, for a lambda or a wrapper, the application's method that it runs
     */
    public record RunningTask(String task, String thread, Duration runningFor, String doing, String frame) {}

    /**
     * A task that failed.
     *
     * @param exception the class of what it threw
     * @param frame the application's frame nearest to the throw, if the exception has a stack
     */
    public record Failure(
            Instant time,
            String task,
            String exception,
            @Nullable String frame) {}

    /** The short form, on one line: the summary, the evidence and what to do. */
    @Override
    public String toString() {
        String text = summary + " " + String.join(" ", evidence)
                + (actions.isEmpty() ? "" : " What to do: " + String.join(" ", actions));
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }
}
