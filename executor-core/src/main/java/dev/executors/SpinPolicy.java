package dev.executors;

import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a worker should wait a little instead of sleeping or joining in. A wake-up costs a thousand times as much as a
 * task's way through the queue, so these choices set the speed of bursts. They never change what runs. No thread spins for a
 * task or a result while the {@link Cores} are crowded.
 *
 * <p>The spans are properties of the machine, so they are measured on its clock and not on the pool's. Guarded by the
 * pool's lock, except as noted.
 */
final class SpinPolicy {
    /** About the CPU time that sleeping and being woken take. A spin this long is free if it usually finds work. */
    private static final long FREE_SPIN_NANOS = 40_000;

    /** Each completed task earns this much more spinning, so that the end of one burst can wait for the next. */
    private static final long SPIN_NANOS_PER_TASK = 200;

    private static final long MAX_EARNED_SPIN_NANOS = 200_000;
    private static final int MAX_CONFIDENCE = 4;

    /** A smaller queue has no room for a burst that would be worth a spin. */
    private static final int CAPACITY_FOR_BURSTS = 500;

    /** How long a task can be kept waiting if the one worker that kept up gets stuck. */
    private static final long STAND_BY_NANOS = 200_000;

    /** With tasks shorter than this, a second worker would only compete with the first for the queue. */
    private static final long SHORT_TASK_NANOS = 400;

    private static final int MIN_TASKS_TO_JUDGE = 16;

    /** Longer than a wake-up takes if a core is free. */
    private static final long CALLER_SPIN_NANOS = 100_000;

    private final QueueEnd head;

    /** Rises when work comes within a free spin after the queue became empty, and falls when it does not. */
    private int confidence;

    private long earned;
    private long tasksCounted;
    private long emptySince;
    private boolean empty;

    // Also read with no lock, where a stale value costs only speed.
    private boolean roomForBursts;
    private boolean shortTasks;

    SpinPolicy(QueueEnd head) {
        this.head = head;
    }

    void setCapacity(int capacity) {
        roomForBursts = capacity >= CAPACITY_FOR_BURSTS;
    }

    /** Takes a worker's word for how long the pool's tasks are. */
    void noteTasks(Stopwatch watch) {
        if (shortTasks != watch.seesShortTasks()) {
            shortTasks = !shortTasks;
        }
    }

    /** A worker has ended a task and found no other. Tells whether it should spin. */
    boolean shouldSpin(PerWorker worker) {
        long now = System.nanoTime();
        if (!empty) {
            empty = true;
            emptySince = now;
        }
        long pay = (head.tasks - tasksCounted) * SPIN_NANOS_PER_TASK;
        earned = roomForBursts ? Math.min(MAX_EARNED_SPIN_NANOS, earned + pay) : 0;
        tasksCounted = head.tasks;
        worker.spinUntil = emptySince + earned + (confidence > MAX_CONFIDENCE / 2 ? FREE_SPIN_NANOS : 0);
        return Cores.OF_THIS_MACHINE.areFree(now) && worker.spinUntil - now >= FREE_SPIN_NANOS / 2;
    }

    /** A task is ready. */
    void sawWork() {
        if (empty) {
            empty = false;
            long gap = System.nanoTime() - emptySince;
            boolean soon = gap < FREE_SPIN_NANOS;
            confidence = soon ? Math.min(MAX_CONFIDENCE, confidence + 1) : Math.max(0, confidence - 1);
            earned = soon ? earned : Math.max(0, earned - gap);
        }
    }

    /** Notes how far the queue has been served, for {@link #othersKeepUp}. */
    void mark(PerWorker worker) {
        worker.marked = head.tasks;
        worker.markedAt = System.nanoTime();
    }

    /** Whether, since the mark, other workers took tasks so fast that this one would slow them down. */
    boolean othersKeepUp(PerWorker worker) {
        long taken = head.tasks - worker.marked;
        return taken >= MIN_TASKS_TO_JUDGE && System.nanoTime() - worker.markedAt < taken * SHORT_TASK_NANOS;
    }

    // The rest is called with no lock.

    /** Waits, awake, for a task. */
    void spin(PerWorker worker, TaskQueue queue) {
        while (!queue.looksReady()
                && System.nanoTime() - worker.spinUntil < 0
                && Cores.OF_THIS_MACHINE.yieldIfFree()) {}
    }

    /** For a caller of {@code get} in a pool of short tasks, which would otherwise sleep for longer than it has to wait. */
    boolean spinUntilDone(Future<?> future, long nanos) {
        if (!shortTasks || !roomForBursts) {
            return false;
        }
        long until = System.nanoTime() + Math.min(nanos, CALLER_SPIN_NANOS);
        while (!future.isDone() && System.nanoTime() - until < 0 && Cores.OF_THIS_MACHINE.yieldIfFree()) {}
        return future.isDone();
    }

    void standBy() {
        LockSupport.parkNanos(this, STAND_BY_NANOS);
    }

    /** The policy's state for one worker. */
    static final class PerWorker {
        // Guarded by the pool's lock.
        private long marked;
        private long markedAt;

        // Only the worker's own thread uses this.
        private long spinUntil;
    }
}
