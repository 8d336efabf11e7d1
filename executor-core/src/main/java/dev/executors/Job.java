package dev.executors;

import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task that needs more than a slot in the ring: a decorator, a ticket or, in a subclass, a future. */
class Job {
    final Object submitted;

    /** Set before the job is submitted. */
    @Nullable
    Ticket ticket;

    /** Whether it is never discarded, evicted or expired. Set before the job is submitted. */
    boolean mustRun;

    /** Whether the task is itself a future. Set before the job is submitted: testing for an interface is slow on JDK 17. */
    boolean submittedFuture;

    /** Whether the task was entered, in the subclasses that watch for it. Written and read by the thread that runs it. */
    boolean started;

    /** Its last index in the ring. */
    int slot;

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

    /** Completes the futures of a task that will not run, or not finish: with the cause or, if none, by cancelling. */
    void release(@Nullable Throwable cause) {
        Waiters.release(submitted, cause);
    }
}
