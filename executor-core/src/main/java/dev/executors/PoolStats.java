package dev.executors;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * A pool's counts at one instant. They always add up: {@code taskCount = completedTaskCount + droppedTaskCount() +
 * queueSize + activeCount}. Each run of a periodic task counts as a task.
 *
 * @param poolSize threads
 * @param activeCount tasks that are running, or that a free thread is about to take
 * @param largestPoolSize the most threads that the pool has had at once
 * @param threadLimit the most threads that it may have now: the max size, or the size that adaptive growth chose
 * @param queueSize tasks that wait for a thread, for their key or for their time
 * @param delayedCount the part of {@code queueSize} that a scheduler holds and that is not due yet
 * @param queueRemainingCapacity room in the queue; {@link Integer#MAX_VALUE} if it has no bound
 * @param oldestWait how long the oldest waiting task has waited or, in a scheduler, has been due
 * @param taskCount tasks accepted
 * @param completedTaskCount tasks that ran, failures included
 * @param failedTaskCount tasks that threw, whose future had failed when they ended, or that ran past the run timeout.
 *     {@link PoolRecorder.Point#has} says whether any may have failed unseen.
 * @param rejected tasks never accepted, for every reason
 * @param dropped tasks accepted that never ran, for every reason
 * @param missing the figures that a pool of another kind does not keep, whose components mean nothing
 */
public record PoolStats(
        int poolSize,
        int activeCount,
        int largestPoolSize,
        int threadLimit,
        int queueSize,
        int delayedCount,
        int queueRemainingCapacity,
        Duration oldestWait,
        long taskCount,
        long completedTaskCount,
        long failedTaskCount,
        Map<RejectReason, Long> rejected,
        Map<DropReason, Long> dropped,
        Set<Figure> missing) {

    /** A figure that a pool of another kind may not keep. Our own pools keep them all. */
    public enum Figure {
        POOL_SIZE,
        ACTIVE_COUNT,
        LARGEST_POOL_SIZE,
        /** With the delayed and waiting counts. */
        QUEUE_SIZE,
        QUEUE_REMAINING_CAPACITY,
        OLDEST_WAIT,
        TASK_COUNT,
        COMPLETED_TASK_COUNT,
        FAILED_TASK_COUNT,
        /** With the count of tasks turned away. */
        REJECTED,
        DROPPED
    }

    /** Whether the pool keeps this figure. */
    public boolean has(Figure figure) {
        return !missing.contains(figure);
    }

    /** Starts the counts of a pool of another kind, which may keep only some of them. */
    public static Builder builder() {
        return new Builder();
    }

    /** Tasks that wait for a thread or for their key: the queue, less a scheduler's tasks that are not due. */
    public int waitingCount() {
        return queueSize - delayedCount;
    }

    /** Whether the next task will be turned away. A paused or stalled pool may be full too, which its condition does not say. */
    public boolean isFull() {
        // A queue that is full below the thread limit makes the pool grow, unless its tasks wait for their key.
        return queueRemainingCapacity == 0 && (activeCount >= threadLimit || waitingCount() > 0);
    }

    /** Tasks never accepted. */
    public long rejectedTaskCount() {
        return sum(rejected);
    }

    /** Tasks that the pool had no room, thread or time for: rejected, evicted or expired. Those after a shutdown and those that their callers ran do not count. */
    public long turnedAwayCount() {
        return rejectedTaskCount()
                - rejected.getOrDefault(RejectReason.SHUTDOWN, 0L)
                - rejected.getOrDefault(RejectReason.CALLER_RAN, 0L)
                + dropped.getOrDefault(DropReason.EVICTED, 0L)
                + dropped.getOrDefault(DropReason.EXPIRED, 0L);
    }

    /** Tasks accepted that never ran. */
    public long droppedTaskCount() {
        return sum(dropped);
    }

    private static long sum(Map<?, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Collects counts by name. A count that is left out is missing; a thread limit that is left out is no limit. */
    public static final class Builder {
        private final Set<Figure> missing = EnumSet.allOf(Figure.class);
        private int poolSize;
        private int activeCount;
        private int largestPoolSize;
        private int threadLimit = Integer.MAX_VALUE;
        private int queueSize;
        private int delayedCount;
        private int queueRemainingCapacity = Integer.MAX_VALUE;
        private Duration oldestWait = Duration.ZERO;
        private long completedTaskCount;
        private long failedTaskCount;
        private Map<RejectReason, Long> rejected = Map.of();
        private Map<DropReason, Long> dropped = Map.of();

        private Builder() {}

        public Builder poolSize(int poolSize) {
            this.poolSize = poolSize;
            return keeps(Figure.POOL_SIZE);
        }

        public Builder activeCount(int activeCount) {
            this.activeCount = activeCount;
            return keeps(Figure.ACTIVE_COUNT);
        }

        public Builder largestPoolSize(int largestPoolSize) {
            this.largestPoolSize = largestPoolSize;
            return keeps(Figure.LARGEST_POOL_SIZE);
        }

        public Builder threadLimit(int threadLimit) {
            this.threadLimit = threadLimit;
            return this;
        }

        public Builder queueSize(int queueSize) {
            this.queueSize = queueSize;
            return keeps(Figure.QUEUE_SIZE);
        }

        public Builder delayedCount(int delayedCount) {
            this.delayedCount = delayedCount;
            return this;
        }

        public Builder queueRemainingCapacity(int queueRemainingCapacity) {
            this.queueRemainingCapacity = queueRemainingCapacity;
            return keeps(Figure.QUEUE_REMAINING_CAPACITY);
        }

        public Builder oldestWait(Duration oldestWait) {
            this.oldestWait = oldestWait;
            return keeps(Figure.OLDEST_WAIT);
        }

        public Builder completedTaskCount(long completedTaskCount) {
            this.completedTaskCount = completedTaskCount;
            return keeps(Figure.COMPLETED_TASK_COUNT);
        }

        public Builder failedTaskCount(long failedTaskCount) {
            this.failedTaskCount = failedTaskCount;
            return keeps(Figure.FAILED_TASK_COUNT);
        }

        public Builder rejected(Map<RejectReason, Long> rejected) {
            this.rejected = Map.copyOf(rejected);
            return keeps(Figure.REJECTED);
        }

        public Builder dropped(Map<DropReason, Long> dropped) {
            this.dropped = Map.copyOf(dropped);
            return keeps(Figure.DROPPED);
        }

        private Builder keeps(Figure figure) {
            missing.remove(figure);
            return this;
        }

        /** Works out the task count from the others. The largest size is at least the present one. */
        public PoolStats build() {
            Set<Figure> absent = EnumSet.copyOf(missing);
            if (Collections.disjoint(
                    missing, Set.of(Figure.COMPLETED_TASK_COUNT, Figure.QUEUE_SIZE, Figure.ACTIVE_COUNT))) {
                absent.remove(Figure.TASK_COUNT);
            }
            return new PoolStats(
                    poolSize,
                    activeCount,
                    Math.max(largestPoolSize, poolSize),
                    threadLimit,
                    queueSize,
                    delayedCount,
                    queueRemainingCapacity,
                    oldestWait,
                    completedTaskCount + sum(dropped) + queueSize + activeCount,
                    completedTaskCount,
                    failedTaskCount,
                    rejected,
                    dropped,
                    Collections.unmodifiableSet(absent));
        }
    }
}
