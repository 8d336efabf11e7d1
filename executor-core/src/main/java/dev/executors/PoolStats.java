package dev.executors;

import java.time.Duration;
import java.util.Map;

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
 * @param failedTaskCount tasks that threw, or ran past the run timeout
 * @param rejected tasks never accepted, for every reason
 * @param dropped tasks accepted that never ran, for every reason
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
        Map<DropReason, Long> dropped) {

    /** Starts the counts of a pool of another kind, which may keep only some of them. */
    public static Builder builder() {
        return new Builder();
    }

    /** Tasks that wait for a thread or for their key: the queue, less a scheduler's tasks that are not due. */
    public int waitingCount() {
        return queueSize - delayedCount;
    }

    /** Tasks never accepted. */
    public long rejectedTaskCount() {
        return sum(rejected);
    }

    /** Tasks that the pool had no room, thread or time for: rejected, except after a shutdown, or evicted or expired. */
    public long turnedAwayCount() {
        return rejectedTaskCount()
                - rejected.getOrDefault(RejectReason.SHUTDOWN, 0L)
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

    /** Collects counts by name. A count that is left out is zero, a limit that is left out is no limit. */
    public static final class Builder {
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
            return this;
        }

        public Builder activeCount(int activeCount) {
            this.activeCount = activeCount;
            return this;
        }

        public Builder largestPoolSize(int largestPoolSize) {
            this.largestPoolSize = largestPoolSize;
            return this;
        }

        public Builder threadLimit(int threadLimit) {
            this.threadLimit = threadLimit;
            return this;
        }

        public Builder queueSize(int queueSize) {
            this.queueSize = queueSize;
            return this;
        }

        public Builder delayedCount(int delayedCount) {
            this.delayedCount = delayedCount;
            return this;
        }

        public Builder queueRemainingCapacity(int queueRemainingCapacity) {
            this.queueRemainingCapacity = queueRemainingCapacity;
            return this;
        }

        public Builder oldestWait(Duration oldestWait) {
            this.oldestWait = oldestWait;
            return this;
        }

        public Builder completedTaskCount(long completedTaskCount) {
            this.completedTaskCount = completedTaskCount;
            return this;
        }

        public Builder failedTaskCount(long failedTaskCount) {
            this.failedTaskCount = failedTaskCount;
            return this;
        }

        public Builder rejected(Map<RejectReason, Long> rejected) {
            this.rejected = Map.copyOf(rejected);
            return this;
        }

        public Builder dropped(Map<DropReason, Long> dropped) {
            this.dropped = Map.copyOf(dropped);
            return this;
        }

        /** Works out the task count from the others. The largest size is at least the present one. */
        public PoolStats build() {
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
                    dropped);
        }
    }
}
