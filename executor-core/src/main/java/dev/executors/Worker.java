package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.Stacks;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The state of one of a pool's threads. The {@link Engine} changes it, and a {@link WorkerLoop} acts on it. */
final class Worker extends Parker {
    enum Status {
        /** Counted against the limit while its thread is made. It will take a waiting task. */
        STARTING,
        /** The same, but it has its submitter's task, which is accepted only once the thread has started. */
        STARTING_WITH_TASK,
        BUSY,
        /** Awake or being woken, and certain to look at the queue before it sleeps. */
        SEARCHING,
        /** Sleeping for 200 µs, because another worker empties the queue faster than two could. */
        STANDING_BY,
        IDLE,
        RETIRED
    }

    // Guarded by the pool's lock.
    final IntrusiveList.Node<Worker> inAll = new IntrusiveList.Node<>(this);
    final IntrusiveList.Node<Worker> inIdle = new IntrusiveList.Node<>(this);
    Status status = Status.RETIRED;
    boolean started;
    long idleSince;

    /** Whether the run timeout no longer applies to the present task. */
    boolean exemptFromTimeout;

    /** Whether the present task's futures stay open, after its timeout, until it has started. */
    boolean timedOutBeforeStart;

    // The present task. Written under the head's lock, and only by the worker's own thread once that has started.
    // So that thread reads them with no lock, and others read them under the pool's lock.
    @Nullable
    Object entry;

    /** The present task's node, if that holds a place at a gate. Any thread may write it under the pool's lock. */
    @Nullable
    TaskNode gated;

    long stamp;
    long submitter;
    long taskNumber;
    long startedAt;

    // Written under the pool's lock, and read with none.
    volatile @Nullable TimeoutException timeout;
    private volatile long interruptedTask;

    /**
     * The future, not made by the pool, that the running task completes. The worker writes this and then reads {@link #timeout},
     * and the timer does the reverse, so one of them ends the future.
     */
    volatile @Nullable Future<?> awaited;

    /** In a fair pool, the last task that the running task has submitted. Only the worker's own thread writes it. */
    volatile @Nullable TaskNode subtask;

    /** Raised under the pool's lock, and lowered with none once the interrupt has been delivered. */
    private final AtomicInteger interruptsInFlight = new AtomicInteger();

    // Only the worker's own thread uses these, and before that the submitter that gives it its first task.

    /** A failure that the running task caught and reported. */
    @Nullable
    Throwable reported;

    /** Whether the task that has just ended may have failed where the pool did not look. */
    boolean outcomeUnseen;

    final Stopwatch watch;
    final TaskNames.Memo lastName = new TaskNames.Memo();
    final SpinPolicy.PerWorker spin = new SpinPolicy.PerWorker();

    Worker(Stopwatch watch) {
        this.watch = watch;
    }

    /** Makes an entry the present task. */
    void assign(Object entry, long stamp, long submitter) {
        startedAt = watch.start();
        this.entry = entry;
        this.stamp = stamp;
        this.submitter = submitter;
        taskNumber++;
    }

    /** The first task was assigned before the thread existed, and begins only now. */
    void restartClock() {
        startedAt = watch.start();
    }

    /** Interrupts the present task, and no later one, once the pool's lock is released. */
    void interruptTask(PoolLock lock) {
        Thread target = thread;
        if (target != null) {
            lock.signalAfterUnlock(() -> {
                try {
                    target.interrupt();
                } finally {
                    interruptsInFlight.decrementAndGet();
                }
            });
            interruptsInFlight.incrementAndGet();
        }
        interruptedTask = taskNumber;
    }

    /** Needs the pool's lock, except on the worker's own thread. */
    boolean isInterruptedByPool() {
        return interruptedTask == taskNumber;
    }

    /** Gives a run timeout the stack of the task, unless that has ended. Called with no lock, before the interrupt. */
    void copyStackInto(TimeoutException expected) {
        if (Stacks.inDebt()) {
            return;
        }
        StackTraceElement[] stack = Stacks.of(requireNonNull(thread));
        if (timeout == expected) {
            expected.setStackTrace(stack);
        }
    }

    // The worker's own thread calls the rest, with no lock.

    /** Before a task: leaves the thread interrupted only if the pool has interrupted this very task. */
    void resetInterrupt() {
        clearInterrupt();
        restoreInterrupt();
    }

    /** Sets the interrupt again if the pool has interrupted this very task. */
    void restoreInterrupt() {
        if (isInterruptedByPool()) {
            Thread.currentThread().interrupt();
        }
    }

    /** After a task: clears the interrupt if the pool sent it. */
    void clearOwnInterrupt() {
        if (isInterruptedByPool()) {
            clearInterrupt();
        }
    }

    /** An interrupt is counted while its task is still the present one, so this wait cannot miss it. */
    @SuppressWarnings("ThreadPriorityCheck") // yielding only shortens the wait
    void clearInterrupt() {
        while (interruptsInFlight.get() != 0) {
            Thread.yield();
        }
        Thread.interrupted();
    }
}
