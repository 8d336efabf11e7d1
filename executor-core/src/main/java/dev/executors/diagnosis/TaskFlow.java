package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;

import dev.executors.DropReason;
import dev.executors.PoolStats;
import dev.executors.RejectReason;
import dev.executors.Setting;
import java.util.List;
import java.util.function.ToLongFunction;

/** How many tasks arrived, waited, finished and were refused during an observation. */
final class TaskFlow {
    private final Observation observation;

    TaskFlow(Observation observation) {
        this.observation = observation;
    }

    /** Whether tasks were refused, or a backlog lasted for the whole second half. A brief backlog is normal. */
    boolean isCongested() {
        List<PoolStats> secondHalf = observation
                .counts()
                .subList(observation.counts().size() / 2, observation.counts().size());
        return refused() > 0 || secondHalf.stream().allMatch(this::hasBacklog);
    }

    private boolean hasBacklog(PoolStats stats) {
        return waiting(stats) > 0
                && (stats.queueRemainingCapacity() == 0
                        || stats.oldestWait().compareTo(observation.settings().targetWait()) > 0);
    }

    int waiting() {
        return waiting(observation.last());
    }

    long finished() {
        return change(PoolStats::completedTaskCount);
    }

    long failed() {
        return change(PoolStats::failedTaskCount);
    }

    /** The tasks that were rejected, evicted or expired. Rejections after a shutdown do not count. */
    long refused() {
        return change(stats -> stats.rejectedTaskCount()
                - stats.rejected().getOrDefault(RejectReason.SHUTDOWN, 0L)
                + stats.dropped().getOrDefault(DropReason.EVICTED, 0L)
                + stats.dropped().getOrDefault(DropReason.EXPIRED, 0L));
    }

    boolean failedToStartThread() {
        return change(stats -> stats.rejected().getOrDefault(RejectReason.NO_THREAD, 0L)) > 0;
    }

    /** The tasks that arrived. A scheduler's task arrives when it is due. */
    long arrived() {
        return Math.max(0, finished() + refused() + change(stats -> stats.activeCount() + (long) waiting(stats)));
    }

    /** The counts as sentences. They are the first evidence of every diagnosis. */
    List<String> describe() {
        PoolStats now = observation.last();
        String queue = waiting() == 0
                ? "no task waits"
                : count(waiting(), "task waits", "tasks wait") + ", the oldest for " + duration(now.oldestWait())
                        + " (target-wait is "
                        + Setting.format(observation.settings().targetWait()) + ")";
        return List.of(
                "%s busy, of at most %s; %s."
                        .formatted(count(observation.busy(), "thread is", "threads are"), now.threadLimit(), queue),
                "In %s, %s arrived, %s finished%s and %s turned away."
                        .formatted(
                                duration(observation.elapsed()),
                                count(arrived(), "task", "tasks"),
                                finished(),
                                failed() == 0 ? "" : " (" + failed() + " by failing)",
                                count(refused(), "was", "were")));
    }

    private long change(ToLongFunction<PoolStats> count) {
        return count.applyAsLong(observation.last()) - count.applyAsLong(observation.first());
    }

    private static int waiting(PoolStats stats) {
        return stats.queueSize() - stats.delayedCount();
    }
}
