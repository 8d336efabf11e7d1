package dev.executors;

import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a worker does better to wait a little than to sleep, to join in or to take the next task at once. A
 * wake-up costs a thousand times what a task's passage through the queue does, so these choices set the speed of
 * bursts. They never affect what runs.
 *
 * <p>The spans are properties of the machine, so they are measured on its clock and not on the pool's. Guarded by the
 * pool's lock, except for the waits themselves.
 */
final class Pacing {
    /** About the CPU time that sleeping and being woken take. A spin this long is free, if it tends to find work. */
    private static final long FREE_SPIN_NANOS = 40_000;

    /** Each completed task pays for this much more, so that the end of a burst can wait for the next. */
    private static final long SPIN_NANOS_PER_TASK = 200;

    private static final long MAX_EARNED_SPIN_NANOS = 200_000;
    private static final int MAX_CONFIDENCE = 4;

    /** Long enough for a submitter to fill several cache lines of the ring. */
    private static final long GATHER_NANOS = 3_000;

    /** Room for all that can arrive meanwhile. */
    private static final int CAPACITY_TO_GATHER = 500;

    /** How long a task can be kept waiting if the worker that kept up so well gets stuck. */
    private static final long STAND_BY_NANOS = 200_000;

    /** With tasks shorter than this, a second worker would only fight the first for the queue. */
    private static final long BRISK_NANOS_PER_TASK = 250;

    private static final int BRISK_TASKS = 16;

    /** Longer than a wake-up takes if a core is free. A worker that has to wait for one waits for milliseconds. */
    static final long STALL_NANOS = 100_000;

    private final boolean multicore = Runtime.getRuntime().availableProcessors() > 1;
    private final Backlog backlog;
    private final QueueEnd front;
    private final QueueEnd back;

    /** Rises when work comes within a free spin of the queue running dry, and falls when it does not. */
    private int confidence;

    private long earned;
    private long tasksPaid;
    private long drySince;
    private boolean dry;
    private long lastProgress = -1;
    private long lastProgressAt;

    /** Read with no lock; a stale value costs only speed. */
    private boolean inRush;

    Pacing(Backlog backlog, PoolLock lock) {
        this.backlog = backlog;
        this.front = lock.front;
        this.back = lock.back;
    }

    /** Spinning is earned, and tasks are left to gather, only at high rates and in a queue with room for a burst. */
    void settle(Rules rules) {
        boolean rush = multicore && backlog.sampler.isSampling() && rules.capacity >= CAPACITY_TO_GATHER;
        if (inRush != rush) {
            inRush = rush;
        }
    }

    /** A worker has ended a task and found no other. Tells whether it should {@link #spin}. */
    boolean ranDry(Worker worker) {
        long now = System.nanoTime();
        if (!dry) {
            dry = true;
            drySince = now;
        }
        earned = inRush ? Math.min(MAX_EARNED_SPIN_NANOS, earned + (front.tasks - tasksPaid) * SPIN_NANOS_PER_TASK) : 0;
        tasksPaid = front.tasks;
        long allowance = earned + (confidence > MAX_CONFIDENCE / 2 ? FREE_SPIN_NANOS : 0);
        worker.pace.spinUntil = drySince + allowance;
        return multicore && worker.pace.spinUntil - now >= FREE_SPIN_NANOS / 2;
    }

    /** Work is waiting. */
    void sawWork() {
        if (dry) {
            dry = false;
            long gap = System.nanoTime() - drySince;
            boolean soon = gap < FREE_SPIN_NANOS;
            confidence = soon ? Math.min(MAX_CONFIDENCE, confidence + 1) : Math.max(0, confidence - 1);
            earned = soon ? earned : Math.max(0, earned - gap);
        }
    }

    /** Whether the ring has not moved and no task has ended since a call {@link #STALL_NANOS} ago. True once in each such span. */
    boolean queueHasStalled() {
        long now = System.nanoTime();
        long progress = front.position + front.tasks;
        boolean moved = progress != lastProgress;
        if (!moved && now - lastProgressAt < STALL_NANOS) {
            return false;
        }
        lastProgress = progress;
        lastProgressAt = now;
        return !moved;
    }

    /** Waits, awake, for a task. */
    @SuppressWarnings("ThreadPriorityCheck") // a submitter may be waiting for this core
    void spin(Worker worker) {
        while (!backlog.looksReady() && System.nanoTime() - worker.pace.spinUntil < 0) {
            Thread.yield();
        }
    }

    /**
     * A worker on a submitter's heels takes each cache line of the ring from it, task by task, and slows both tenfold.
     * So one that has caught up in less than {@link #GATHER_NANOS} waits out the rest. Called with no lock.
     */
    void keepDistance(Worker worker) {
        Notes pace = worker.pace;
        if (!inRush || front.observedPosition() < pace.horizon) {
            return;
        }
        long now = System.nanoTime();
        while (now - pace.horizonAt < GATHER_NANOS) {
            Thread.onSpinWait();
            now = System.nanoTime();
        }
        pace.horizon = back.observedPosition();
        pace.horizonAt = now;
    }

    void standBy() {
        LockSupport.parkNanos(this, STAND_BY_NANOS);
    }

    /** Notes how far the queue has been served, for {@link #othersKeepUp}. */
    void mark(Worker worker) {
        worker.pace.marked = front.position;
        worker.pace.markedAt = System.nanoTime();
    }

    /** Whether, since the mark, other workers took tasks so briskly that this one would slow them. */
    boolean othersKeepUp(Worker worker) {
        long taken = front.position - worker.pace.marked;
        return taken >= BRISK_TASKS && System.nanoTime() - worker.pace.markedAt < taken * BRISK_NANOS_PER_TASK;
    }

    /** What is noted for each worker. */
    static final class Notes {
        private long spinUntil;
        private long marked;
        private long markedAt;
        private long horizon;
        private long horizonAt = System.nanoTime();
    }
}
