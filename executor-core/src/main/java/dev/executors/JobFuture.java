package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.Ticker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The future of a {@link FutureJob}. It behaves as a {@code FutureTask} does, but usually costs a worker one memory
 * fence instead of three. One field holds both the state and the thread that runs the task, and a worker sets it under
 * the lock that it holds anyway ({@link #claim}).
 *
 * <pre>
 * null (waiting)  -> a Thread (claimed or running), CANCELLED, a Throwable (failed), or SUCCEEDED if periodic
 * a Thread        -> SUCCEEDED, CANCELLED, a Throwable, INTERRUPTING, or null again if the job is periodic
 * INTERRUPTING    -> CANCELLED
 * </pre>
 *
 * Every state but the first two is done. The thread that makes it done calls {@link #finish}.
 */
class JobFuture<T extends @Nullable Object> implements RunnableFuture<T> {
    private enum End {
        SUCCEEDED,
        CANCELLED,
        /** Cancelled, with an interrupt on its way, which the running thread waits for. */
        INTERRUPTING
    }

    /** A VarHandle allocates when a call is first made, which could be just after a task has used up the heap. */
    @SuppressWarnings("rawtypes")
    private static final AtomicReferenceFieldUpdater<JobFuture, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(JobFuture.class, Object.class, "state");

    private static final VarHandle WAITERS = Fields.handle(MethodHandles.lookup(), "waiters", Queue.class);

    private volatile @Nullable Object state;

    /** Made by the first thread that has to wait. */
    private volatile @Nullable Queue<Thread> waiters;

    /** Written only by the running thread, and read only in the state SUCCEEDED. */
    private @Nullable T value;

    // Null once done, so that a future that is kept keeps neither the task nor the pool. No lock guards them.
    // A thread that reads null knows that the future is done. One that reads an old value then fails to change the
    // state.
    private @Nullable JobOwner pool;
    private @Nullable FutureJob<T> job;

    JobFuture(JobOwner pool, FutureJob<T> job) {
        this.pool = pool;
        this.job = job;
    }

    /** Reserves the run for the calling worker, if the future is waiting. Needs the head's lock. */
    final void claim() {
        if (state == null) {
            STATE.lazySet(this, Thread.currentThread());
        }
    }

    @Override
    public final void run() {
        Thread runner = Thread.currentThread();
        FutureJob<T> task = job;
        if (task == null) {
            VarHandle.acquireFence(); // so that the caller sees the state that led to this
            return;
        }
        // A task that has started is running its own future.
        boolean claimed = state == runner && !task.started && task.isClaimable();
        if (!claimed && !move(null, runner)) {
            return;
        }
        Object next;
        try {
            value = task.call();
            next = task.isPeriodic() ? null : End.SUCCEEDED;
        } catch (Throwable thrown) {
            next = thrown;
        }
        if (!move(runner, next)) {
            value = null;
            awaitInterrupt();
        } else if (next != null) {
            finish();
        }
    }

    /** A {@link #claim} is not atomic, so whatever else ends the waiting must exclude it. */
    private boolean move(@Nullable Object from, @Nullable Object to) {
        JobOwner owner = pool;
        FutureJob<T> task = job;
        boolean mayBeClaimed = from == null && task != null && task.isClaimable();
        return (mayBeClaimed && owner != null) ? owner.changeStateIfWaiting(this, to) : compareAndSetState(from, to);
    }

    final boolean compareAndSetState(@Nullable Object from, @Nullable Object to) {
        return STATE.compareAndSet(this, from, to);
    }

    /** An interrupt from {@link #cancel} lands before this returns, and so never on a later task. */
    @SuppressWarnings("ThreadPriorityCheck") // yielding only shortens the wait
    final void awaitInterrupt() {
        while (state == End.INTERRUPTING) {
            Thread.yield();
        }
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        for (Object seen = state; isOpen(seen); seen = state) {
            Thread runner = mayInterruptIfRunning ? (Thread) seen : null;
            if (move(seen, runner != null ? End.INTERRUPTING : End.CANCELLED)) {
                JobOwner owner = requireNonNull(pool);
                FutureJob<T> task = requireNonNull(job);
                try {
                    if (runner != null) {
                        interruptAndEnd(runner);
                    }
                } finally {
                    finish();
                    owner.withdraw(task);
                }
                return true;
            }
        }
        return false;
    }

    private void interruptAndEnd(Thread runner) {
        try {
            runner.interrupt();
        } finally {
            state = End.CANCELLED;
        }
    }

    /** Completes the future of a job that has already left the queue: with the cause or, if none, as cancelled. */
    final void failOrCancel(@Nullable Throwable cause) {
        end(cause == null ? End.CANCELLED : cause);
    }

    /** Completes the future of a periodic job that has had its last run. */
    final void succeed() {
        end(End.SUCCEEDED);
    }

    private void end(Object outcome) {
        for (Object seen = state; isOpen(seen); seen = state) {
            if (move(seen, outcome)) {
                finish();
                return;
            }
        }
    }

    private void finish() {
        wakeWaiters();
        FutureJob<T> task = requireNonNull(job);
        job = null;
        pool = null;
        task.done();
    }

    /** A waiter joins the queue and then reads the state; the caller has seen it done, and then reads the queue. */
    private void wakeWaiters() {
        Queue<Thread> parked = waiters;
        if (parked != null) {
            for (Thread waiter = parked.poll(); waiter != null; waiter = parked.poll()) {
                LockSupport.unpark(waiter);
            }
        }
    }

    private static boolean isOpen(@Nullable Object state) {
        return state == null || state instanceof Thread;
    }

    @Override
    public final boolean isDone() {
        return !isOpen(state);
    }

    @Override
    public final boolean isCancelled() {
        Object seen = state;
        return seen == End.CANCELLED || seen == End.INTERRUPTING;
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        await(Ticker.NEVER);
        return outcome();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long nanos = unit.toNanos(timeout);
        if (!await(nanos)) {
            throw new TimeoutException();
        }
        return outcome();
    }

    /** Tells whether the future was done in time. It parks on this object, which is how a diagnosis sees the wait. */
    final boolean await(long nanos) throws InterruptedException {
        return isDone() || awaitOpen(nanos);
    }

    private boolean awaitOpen(long nanos) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (nanos <= 0) {
            return false;
        }
        long began = System.nanoTime(); // Before the spin, in which one yield can take milliseconds.
        JobOwner owner = pool;
        if (owner != null && owner.spinUntilDone(this, nanos)) {
            return true;
        }
        if (waiters == null) {
            WAITERS.compareAndSet(this, null, new ConcurrentLinkedQueue<Thread>());
        }
        Queue<Thread> parked = requireNonNull(waiters);
        parked.add(Thread.currentThread());
        try {
            return parkUntilDone(began, nanos);
        } finally {
            if (isDone()) {
                wakeWaiters(); // it may have joined after the queue was emptied
            } else {
                parked.remove(Thread.currentThread());
            }
        }
    }

    private boolean parkUntilDone(long began, long nanos) throws InterruptedException {
        while (!isDone()) {
            long left = nanos - (System.nanoTime() - began);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            } else if (left <= 0) {
                return false;
            } else if (nanos == Ticker.NEVER) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, left);
            }
        }
        return true;
    }

    private T outcome() throws ExecutionException {
        if (state == End.SUCCEEDED) {
            return value();
        }
        Throwable cause = failure();
        if (cause == null) {
            throw new CancellationException();
        }
        throw new ExecutionException(cause);
    }

    /** The result, once the task has succeeded. */
    @SuppressWarnings("NullAway") // it is null only where T allows it
    final T value() {
        return value;
    }

    /** Why it failed, or null if it has not. */
    final @Nullable Throwable failure() {
        return state instanceof Throwable cause ? cause : null;
    }

    /** Names only classes, since a task may hold private data. */
    @Override
    public final String toString() {
        Object seen = state;
        FutureJob<T> task = job;
        String status;
        if (isOpen(seen) && task != null) {
            status = (seen == null ? "waiting: " : "running: ")
                    + task.submitted.getClass().getName();
        } else if (seen instanceof Throwable cause) {
            status = "failed: " + cause.getClass().getName();
        } else {
            status = isCancelled() ? "cancelled" : "done";
        }
        return super.toString() + "[" + status + "]";
    }
}
