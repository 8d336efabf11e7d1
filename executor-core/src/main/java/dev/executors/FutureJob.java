package dev.executors;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A job whose future the pool made, and can therefore always complete. Each byte of the two travels from the submitter's
 * core to the worker's, so what few tasks need belongs in a subclass.
 */
class FutureJob<T extends @Nullable Object> extends Job {
    /** How to call the task; one object may be both. */
    enum Kind {
        RUNNABLE,
        CALLABLE
    }

    final JobFuture<T> future;
    private final boolean callable;

    /** Written under the pool's lock, and read with none. */
    volatile @Nullable TimeoutException timeout;

    FutureJob(JobOwner pool, Object task, Kind kind) {
        super(task);
        this.callable = kind == Kind.CALLABLE;
        this.future = newFuture(pool);
    }

    static <T extends @Nullable Object> FutureJob<T> withResult(JobOwner pool, Runnable task, T result) {
        return new FutureJob<>(pool, task, Kind.RUNNABLE) {
            @Override
            T callTask() {
                task.run();
                return result;
            }
        };
    }

    /** Called by the constructor, so it must use no state of a subclass. */
    JobFuture<T> newFuture(JobOwner pool) {
        return new JobFuture<>(pool, this);
    }

    /** Called once, when the future has completed in any way. */
    void done() {}

    @Override
    final Runnable handle() {
        return future;
    }

    @Override
    final boolean wasBypassed() {
        return !started && !future.isDone();
    }

    @Override
    final void failOrCancel(@Nullable Throwable cause) {
        future.failOrCancel(cause);
        super.failOrCancel(cause);
    }

    @Override
    final void cancelWithdrawn() {
        future.failOrCancel(null);
        super.cancelWithdrawn();
    }

    /** The future then reports the timeout, whatever the interrupt makes the task do. */
    @Override
    final void noteTimeout(TimeoutException timeout) {
        this.timeout = timeout;
    }

    /**
     * Whether ending the future now would keep a task from starting that others depend on, such as a cron job that schedules its own
     * next run. It then starts, interrupted, and only then does its future report the timeout.
     */
    final boolean mustStillStart() {
        return !started && (mustRun() || reschedules());
    }

    /** Whether the worker that takes this job may claim its future. A decorator might run it on another thread. */
    boolean isClaimable() {
        return body() == future;
    }

    /** What the run that has just ended threw, or null. */
    @Nullable
    Throwable failure() {
        return future.failure();
    }

    /** Runs the task, for its future. */
    T call() throws Exception {
        started = true;
        T value;
        try {
            value = callTask();
        } catch (Throwable thrown) {
            failIfTimedOut();
            throw thrown;
        }
        failIfTimedOut();
        return value;
    }

    private void failIfTimedOut() throws TimeoutException {
        TimeoutException late = timeout;
        if (late != null) {
            throw late;
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // a Runnable's future is of a type that allows null
    T callTask() throws Exception {
        if (callable) {
            return ((Callable<T>) submitted).call();
        }
        ((Runnable) submitted).run();
        return null;
    }
}
