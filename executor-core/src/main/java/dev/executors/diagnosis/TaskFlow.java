package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;

import dev.executors.PoolCondition;
import dev.executors.PoolStats;
import dev.executors.RejectReason;
import dev.executors.Setting;
import dev.executors.TaskStats;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How many tasks arrived, waited, finished and were refused during an observation. */
final class TaskFlow {
    private final Observation observation;

    TaskFlow(Observation observation) {
        this.observation = observation;
    }

    /** Whether tasks were refused, or a backlog lasted for the whole second half. A brief backlog is normal. */
    boolean isCongested() {
        int rounds = observation.counts().size();
        return refused() > 0 || IntStream.range(rounds / 2, rounds).allMatch(this::hasBacklog);
    }

    PoolCondition condition() {
        return observation.conditions().get(observation.conditions().size() - 1);
    }

    private boolean hasBacklog(int round) {
        Duration oldestWait = observation.counts().get(round).oldestWait();
        boolean late = oldestWait.compareTo(observation.settings().targetWait()) > 0;
        return switch (observation.conditions().get(round)) {
            case SATURATED -> true;
            // A full pool is congested only if somebody waits. The recorder also sees callers that are blocked.
            case FULL, STALLED -> late || observation.inTrouble();
            case SHUT_DOWN -> late;
            case OK, PAUSED, STUCK -> false;
        };
    }

    /** Whether the backlog shrinks fast. */
    boolean isDraining() {
        return refused() == 0 && (finished() - arrived()) * 4 > finished();
    }

    /** Needs {@link #isDraining}. */
    Duration timeToDrain() {
        return observation.elapsed().multipliedBy(waiting()).dividedBy(finished() - arrived());
    }

    int waiting() {
        return observation.last().waitingCount();
    }

    long finished() {
        return change(PoolStats::completedTaskCount);
    }

    long failed() {
        return change(PoolStats::failedTaskCount);
    }

    /** The tasks that were rejected, evicted or expired. Rejections after a shutdown do not count. */
    long refused() {
        return change(PoolStats::turnedAwayCount);
    }

    boolean failedToStartThread() {
        return change(stats -> stats.rejected().getOrDefault(RejectReason.NO_THREAD, 0L)) > 0;
    }

    /** The tasks that arrived. A scheduler's task arrives when it is due. */
    long arrived() {
        return Math.max(0, finished() + refused() + change(stats -> stats.activeCount() + (long) stats.waitingCount()));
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

    /** Which tasks wait, and which hold the threads. */
    List<String> describeNames() {
        return Stream.concat(
                        mostOf(TaskStats::waiting, "waiting").stream(), mostOf(TaskStats::running, "running").stream())
                .toList();
    }

    private Optional<String> mostOf(ToIntFunction<TaskStats> count, String state) {
        int all = observation.tasks().stream().mapToInt(count).sum();
        return observation.tasks().stream()
                .max(Comparator.comparingInt(count))
                .filter(task -> all > 0)
                .map(task -> all == 1
                        ? "The %s task is %s.".formatted(state, task.name())
                        : "%s of %s %s tasks %s %s."
                                .formatted(
                                        count.applyAsInt(task),
                                        all,
                                        state,
                                        count.applyAsInt(task) == 1 ? "is" : "are",
                                        task.name()));
    }

    private long change(ToLongFunction<PoolStats> count) {
        return count.applyAsLong(observation.last()) - count.applyAsLong(observation.first());
    }
}
