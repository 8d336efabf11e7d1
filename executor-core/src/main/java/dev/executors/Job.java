package dev.executors;

import dev.executors.internal.task.TaskKind;
import dev.executors.internal.task.Waiters;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task that needs more than a slot in the ring: a decorator, a key, a priority or, in a subclass, a future. */
class Job {
    private static final int MUST_RUN = 1;
    private static final int IS_FUTURE = 2;
    private static final int IS_AWAITED = 4;
    private static final int HAS_STAGE = 8;
    private static final int RESCHEDULES = 16;

    final Object submitted;

    /** Set before the job is submitted if it has a key, a priority or a group; under the pool's lock if it meets a gate. */
    @Nullable
    TaskNode node;

    /** The id of its name, or 0 if it is named after its class. Set before the job is submitted. */
    byte nameId;

    /** Set before the job is submitted. As fields, these would make each job with a future eight bytes longer. */
    private byte traits;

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

    /** Takes the kind of the submitted task, and that of its {@linkplain Waiters#awaitedKind awaited layer}. */
    final void setTraits(TaskKind own, TaskKind awaited) {
        boolean mustRun = own.isStage() ? own.mustRun() : Waiters.mustRun(submitted);
        traits = (byte) ((mustRun ? MUST_RUN : 0)
                | (own == TaskKind.FUTURE ? IS_FUTURE : 0)
                | (awaited != TaskKind.SELF_RESCHEDULING ? IS_AWAITED : RESCHEDULES)
                | (awaited.isStage() ? HAS_STAGE : 0));
    }

    /** Whether the task gives its outcome to a future or a callback that the pool did not make. */
    final boolean isAwaited() {
        return (traits & IS_AWAITED) != 0;
    }

    /** Whether that is a {@code CompletableFuture}. */
    final boolean hasStage() {
        return (traits & HAS_STAGE) != 0;
    }

    /** Whether it is never discarded, evicted or expired. */
    final boolean mustRun() {
        return (traits & MUST_RUN) != 0;
    }

    /** Whether the task, or one that it wraps, schedules its own next run. */
    final boolean reschedules() {
        return (traits & RESCHEDULES) != 0;
    }

    /** Whether the task is itself a future. It is noted once, because testing for an interface is slow on JDK 17. */
    final boolean submittedFuture() {
        return (traits & IS_FUTURE) != 0;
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

    /** The run timeout has passed. Called under the pool's lock. */
    void noteTimeout(TimeoutException timeout) {}

    /** Cancels only the task's own future. Whoever withdrew it may still want to run what it wraps. */
    void cancelWithdrawn() {
        Waiters.cancelIfOwnFuture(submitted);
    }

    /** Completes the futures of a task that will not run, or not finish: with the cause or, if none, by cancelling. */
    void failOrCancel(@Nullable Throwable cause) {
        Waiters.failOrCancel(submitted, cause);
    }
}
