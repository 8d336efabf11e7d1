package dev.executors;

import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task that needs more than a slot in the ring: a decorator, a key, a priority or, in a subclass, a future. */
class Job {
    final Object submitted;

    /** Null unless it has a key or a priority. Set before the job is submitted. */
    @Nullable
    TaskNode node;

    /** Whether it is never discarded, evicted or expired. Set before the job is submitted. */
    boolean mustRun;

    /** Whether the task is itself a future. Set before the job is submitted: testing for an interface is slow on JDK 17. */
    boolean submittedFuture;

    /**
     * Whether the task was entered, in the subclasses that watch for it. Written by the thread that runs it, and read by the
     * worker. A decorator that uses another thread has to wait for it, which orders the two.
     */
    boolean started;

    /** Its last index in the ring. Written under the tail's lock, and read under the pool's. */
    int slot;

    /** Set before the job is submitted. */
    private @Nullable Runnable decorated;

    Job(Object submitted) {
        this.submitted = Objects.requireNonNull(submitted, "task");
    }

    Job(Runnable submitted, Runnable decorated) {
        this(submitted);
        this.decorated = decorated;
    }

    static Runnable decorated(Runnable task, UnaryOperator<Runnable> decorator) {
        return Objects.requireNonNull(decorator.apply(task), "The task decorator returned null.");
    }

    Runnable handle() {
        return (Runnable) submitted;
    }

    final Runnable body() {
        return decorated == null ? handle() : decorated;
    }

    void decorate(UnaryOperator<Runnable> decorator) {
        decorated = decorated(handle(), decorator);
    }

    /** Whether a decorator's wrapper, which has ended, left out a task that somebody waits for. */
    boolean wasBypassed() {
        return false;
    }

    boolean isPeriodic() {
        return false;
    }

    /** Whether a failed run leaves the future open for the next run. */
    boolean outlivesFailure() {
        return false;
    }

    /** Whether only running the task can complete its caller's future. Asked before that future is failed. */
    boolean isOutOfReach() {
        return false;
    }

    /**
     * The run timeout has passed. Called under the pool's lock.
     *
     * @return whether the task may be interrupted before its future has been completed
     */
    boolean noteTimeout(TimeoutException timeout) {
        return true;
    }

    /** Cancels only the task's own future. Whoever withdrew it may still want to run what it wraps. */
    void cancelWithdrawn() {
        Waiters.cancelIfOwnFuture(submitted);
    }

    /** Completes the futures of a task that will not run, or not finish: with the cause or, if none, by cancelling. */
    void failOrCancel(@Nullable Throwable cause) {
        Waiters.failOrCancel(submitted, cause);
    }
}
