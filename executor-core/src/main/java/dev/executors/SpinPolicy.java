package dev.executors;

import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a worker should wait a little instead of sleeping, joining in or taking the next task at once. A wake-up
 * costs a thousand times as much as a task's way through the queue, so these choices set the speed of bursts. They never
 * change what runs.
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

    /** Long enough for a submitter to fill several cache lines of the ring. */
    private static final long BATCH_NANOS = 3_000;

    /** Long enough for the holder of a lock to be done with some dozens of tasks. */
    private static final long GIVE_WAY_NANOS = 10_000;

    /** Room for all tasks that can arrive in that time. */
    private static final int CAPACITY_TO_BATCH = 500;

    /** How long a task can be kept waiting if the one worker that kept up gets stuck. */
    private static final long STAND_BY_NANOS = 200_000;

    /** With tasks shorter than this, a second worker would only compete with the first for the queue. */
    private static final long SHORT_TASK_NANOS = 400;

    private static final int MIN_TASKS_TO_JUDGE = 16;

    /** Longer than a wake-up takes if a core is free. A worker that has to wait for a core waits for milliseconds. */
    static final long STALL_NANOS = 100_000;

    private final boolean multicore = Runtime.getRuntime().availableProcessors() > 1;
    private final QueueEnd head;
    private final QueueEnd tail;

    /** Rises when work comes within a free spin after the queue became empty, and falls when it does not. */
    private int confidence;

    private long earned;
    private long tasksCounted;
    private long emptySince;
    private boolean empty;
    private long lastProgress = -1;
    private long lastProgressAt;

    // Also read with no lock, where a stale value costs only speed.
    private boolean roomForBursts;
    private boolean shortTasks;

    /** Also written with no lock. */
    private long timesGivenWay;

    SpinPolicy(QueueEnd head, QueueEnd tail) {
        this.head = head;
        this.tail = tail;
    }

    /** Workers earn spinning, and let tasks gather, only in a queue with room for a burst. */
    void setCapacity(int capacity) {
        roomForBursts = multicore && capacity >= CAPACITY_TO_BATCH;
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
        return multicore && worker.spinUntil - now >= FREE_SPIN_NANOS / 2;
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

    /** Whether no task has started or ended since a call {@link #STALL_NANOS} ago. True once in each such span. */
    boolean queueHasStalled(int ready) {
        if (ready > MIN_TASKS_TO_JUDGE && ready % 8 != 7) {
            return false; // Not every arrival at a long queue is worth a reading of the clock.
        }
        long now = System.nanoTime();
        long progress = head.position + head.tasks;
        boolean moved = progress != lastProgress;
        if (!moved && now - lastProgressAt < STALL_NANOS) {
            return false;
        }
        lastProgress = progress;
        lastProgressAt = now;
        return !moved;
    }

    /** Notes how far the queue has been served, for {@link #othersKeepUp}. */
    void mark(PerWorker worker) {
        worker.marked = progress();
        worker.markedAt = System.nanoTime();
    }

    /** Whether, since the mark, other workers took tasks so fast that this one would slow them down. */
    boolean othersKeepUp(PerWorker worker) {
        long taken = progress() - worker.marked;
        return taken >= MIN_TASKS_TO_JUDGE && System.nanoTime() - worker.markedAt < taken * SHORT_TASK_NANOS;
    }

    /** A worker that gives way is not held up by its tasks, so that time counts as if it had taken them. */
    private long progress() {
        return head.tasks + timesGivenWay * (GIVE_WAY_NANOS / SHORT_TASK_NANOS);
    }

    // The rest is called with no lock.

    /** Waits, awake, for a task. */
    @SuppressWarnings("ThreadPriorityCheck") // a submitter may be waiting for this core
    void spin(PerWorker worker, TaskQueue queue) {
        while (!queue.looksReady() && System.nanoTime() - worker.spinUntil < 0) {
            Thread.yield();
        }
    }

    /** For a caller of {@code get} in a pool of short tasks, which would otherwise sleep for longer than it has to wait. */
    @SuppressWarnings("ThreadPriorityCheck") // a worker may be waiting for this core
    boolean spinUntilDone(Future<?> future, long nanos) {
        if (!shortTasks || !roomForBursts) {
            return false;
        }
        long until = System.nanoTime() + Math.min(nanos, STALL_NANOS);
        while (!future.isDone() && System.nanoTime() - until < 0) {
            Thread.yield();
        }
        return future.isDone();
    }

    void standBy() {
        LockSupport.parkNanos(this, STAND_BY_NANOS);
    }

    /**
     * The worker has found a lock taken. With short tasks, two threads that take turns at a lock are slower than
     * one after the other, so it stays away for a moment.
     */
    void giveWay(Stopwatch watch) {
        if (roomForBursts && watch.seesShortTasks()) {
            timesGivenWay++;
            long began = System.nanoTime();
            while (System.nanoTime() - began < GIVE_WAY_NANOS) {
                Thread.onSpinWait();
            }
        }
    }

    /** Whether the worker has taken all the tasks that it saw when it last let them gather. */
    boolean hasCaughtUp(PerWorker worker) {
        return roomForBursts && head.observedPosition() >= worker.batchEnd;
    }

    /**
     * A worker that stays right behind a submitter shares each cache line of the ring with it, which slows both tenfold.
     * So a worker that has caught up in less than {@link #BATCH_NANOS} waits for the rest of that time.
     */
    void letTasksGather(PerWorker worker) {
        long now = System.nanoTime();
        while (now - worker.batchSeenAt < BATCH_NANOS) {
            Thread.onSpinWait();
            now = System.nanoTime();
        }
        worker.batchEnd = tail.observedPosition();
        worker.batchSeenAt = now;
    }

    /** The policy's state for one worker. */
    static final class PerWorker {
        // Guarded by the pool's lock.
        private long marked;
        private long markedAt;

        // Only the worker's own thread uses these.
        private long spinUntil;
        private long batchEnd;
        private long batchSeenAt = System.nanoTime();
    }
}
