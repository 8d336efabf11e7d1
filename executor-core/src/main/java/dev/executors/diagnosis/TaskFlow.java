package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static java.util.stream.Collectors.joining;

import dev.executors.PoolActivity;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.RejectReason;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.internal.record.Counts;
import dev.executors.internal.record.HeldBack;
import dev.executors.internal.record.Load;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** How many tasks arrived, waited, finished and were refused during an observation. */
final class TaskFlow {
    private final Observation observation;
    private final Load load;
    private final HeldBack heldBack;
    private final Map<String, Long> refusedByLimits = new TreeMap<>();

    TaskFlow(Observation observation) {
        this.observation = observation;
        double seconds = Trend.seconds(observation.elapsed());
        load = Load.between(observation.first(), observation.last(), observation.scheduler(), seconds, Load.State.NONE);
        heldBack = observation
                .recorder()
                .heldBack(observation.activity(), observation.settings().targetWait());
        for (String name : observation.settings().tasks().keySet()) {
            long refused = observation.growth(name, TaskStats::turnedAway);
            if (refused > 0 && observation.pool().isPolled()) {
                refusedByLimits.put(name, refused);
            }
        }
    }

    /** The requests of each route that its limit refused. A server's own counts leave them out. */
    Map<String, Long> refusedByLimits() {
        return refusedByLimits;
    }

    /** How many tasks of a name a second both began and succeeded meanwhile. */
    double quickSuccesses(String name) {
        long newcomers = observation.activity().running().stream()
                .filter(task -> task.name().equals(name) && task.runningFor().compareTo(observation.elapsed()) <= 0)
                .count();
        long began = observation.growth(name, task -> task.completed() + task.running());
        long succeeded = observation.growth(name, task -> task.completed() - task.failed());
        long quick = Math.min(began - newcomers, succeeded);
        // One may be an old task that ended between two readings.
        return quick > 1 ? load.perSecond((double) quick) : 0;
    }

    /** The trend, with the arrivals that were seen here if the record lacks those that limits refuse. */
    Trend correct(Trend trend) {
        return observation.pool().isPolled() && !observation.settings().tasks().isEmpty()
                ? trend.withArrivals(load.perSecond((double) arrived()), load.seconds())
                : trend;
    }

    HeldBack heldBack() {
        return heldBack;
    }

    /**
     * Whether tasks were refused, or a backlog lasted for the whole second half. A brief backlog is normal. Where the backlog
     * is not known, threads that never rest stand for it. Work that is held back on purpose is no congestion.
     */
    boolean isCongested() {
        List<Boolean> rounds = observation.congested();
        boolean lasts = !rounds.subList(rounds.size() / 2, rounds.size()).contains(false);
        return heldBack.isEmpty()
                && (refused() > 0 || lasts || (!observation.has(Figure.QUEUE_SIZE) && observation.alwaysBusy()));
    }

    /** Whether every task gets a thread at once. A server is in trouble even then, if its requests are overdue. */
    boolean hasThreadsToSpare() {
        int limit = observation.last().threadLimit();
        boolean neverFull = observation.has(Figure.ACTIVE_COUNT)
                && refused() == 0
                && observation.counts().stream()
                        .allMatch(stats -> stats.activeCount() + (long) stats.waitingCount() < limit);
        return waiting() == 0 && (limit == Integer.MAX_VALUE || neverFull);
    }

    /** Whether tasks wait for a thread. A backlog beside idle threads waits for something else, such as its key or its partition. */
    boolean lacksThreads() {
        return isCongested()
                && !hasThreadsToSpare()
                && !observation.mostWaitForKey()
                && 2 * observation.busy() > observation.last().poolSize();
    }

    /** Whether the backlog shrinks fast. */
    boolean isDraining() {
        return refused() == 0 && finished() > 0 && drained() * 4 > finished();
    }

    /** Whether it shrinks at all, by more than chance. */
    boolean isCatchingUp() {
        return isDraining()
                || (finished() > 0
                        && drained() > Math.max(2, finished() / 50)
                        && !observation.last().isFull());
    }

    /** Whether the counts prove that no task ended. */
    boolean nothingEnded() {
        return observation.has(Figure.COMPLETED_TASK_COUNT) && finished() == 0;
    }

    /** Needs {@link #isCatchingUp}. */
    Duration timeToDrain() {
        return observation.elapsed().multipliedBy(waiting()).dividedBy(Math.min(finished(), drained()));
    }

    int waiting() {
        return observation.last().waitingCount();
    }

    long finished() {
        return (long) load.completed();
    }

    long failed() {
        return (long) load.failed();
    }

    /** The tasks that were rejected, evicted or expired. Rejections after a shutdown do not count. */
    long refused() {
        return (long) load.turnedAway();
    }

    boolean failedToStartThread() {
        ToLongFunction<PoolStats> count = stats -> stats.rejected().getOrDefault(RejectReason.NO_THREAD, 0L);
        return count.applyAsLong(observation.last()) > count.applyAsLong(observation.first());
    }

    /** The tasks that arrived or, if the counts do not show them, the fewest that they prove. */
    long arrived() {
        return Math.max((long) load.arrivals(), finished() + refused() - drained())
                + refusedByLimits.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The counts as sentences. They are the first evidence of every diagnosis. */
    List<String> describe() {
        String state = describeThreads() + "; " + describeQueue() + ".";
        long callerRan = Counts.callerRan(observation.last()) - Counts.callerRan(observation.first());
        String callers = callerRan <= 0 ? "" : " Callers ran " + count(callerRan, "task", "tasks") + " themselves.";
        String limits = refusedByLimits.entrySet().stream()
                .map(route -> " The limit of %s refused %s.".formatted(route.getKey(), route.getValue()))
                .collect(joining());
        return observation.counts().size() == 1 ? List.of(state) : List.of(state, describeRates() + callers + limits);
    }

    /** The same for a pool of connections. */
    String describeLoans() {
        PoolStats last = observation.last();
        String waiters = count(waiting(), "thread waits", "threads wait");
        return "%s of %s connections are in use, and %s for one."
                        .formatted(last.activeCount(), last.threadLimit(), waiters)
                + (last.has(Figure.OLDEST_WAIT)
                        ? " Waits reach %s (target-wait is %s)."
                                .formatted(
                                        duration(last.oldestWait()),
                                        Setting.format(observation.settings().targetWait()))
                        : "")
                + (refused() == 0 ? "" : " In " + duration(observation.elapsed()) + ", " + refused() + " gave up.");
    }

    private String describeThreads() {
        int limit = observation.last().threadLimit();
        String busy = observation.showsThreads() || observation.has(Figure.ACTIVE_COUNT)
                ? count(observation.busy(), "thread is", "threads are") + " busy"
                : "An unknown number of threads are busy";
        return busy + (limit == Integer.MAX_VALUE ? ", with no limit" : ", of at most " + limit);
    }

    private String describeQueue() {
        if (!observation.last().has(Figure.QUEUE_SIZE)) {
            return "it is not known whether tasks wait";
        }
        if (waiting() == 0) {
            return "no task waits";
        }
        // Consumers, which count no running tasks, know the backlog only as of their last fetch.
        // An adapter need not count a long queue whole.
        boolean uncounted = observation.pool().isPolled() && observation.last().queueSize() >= PoolActivity.MAX_WAITING;
        String bound = observation.has(Figure.ACTIVE_COUNT) && !uncounted ? "" : "at least ";
        String tasks = bound + count(waiting(), "task waits", "tasks wait");
        Duration oldest = observation.last().oldestWait();
        if (!observation.has(Figure.OLDEST_WAIT)) {
            return tasks + (oldest.toMillis() == 0 ? "" : ", the oldest for at least " + duration(oldest));
        }
        String target = Setting.format(observation.settings().targetWait());
        return "%s, the oldest for %s (target-wait is %s)".formatted(tasks, duration(oldest), target);
    }

    private String describeRates() {
        if (!observation.has(Figure.COMPLETED_TASK_COUNT)) {
            return "The pool does not count the tasks that end, so its rates and run times are not known.";
        }
        String elapsed = duration(observation.elapsed());
        String failing = failed() == 0 ? "" : " (" + failed() + " by failing)";
        if (!observation.has(Figure.QUEUE_SIZE)) {
            return "In %s, %s finished%s.".formatted(elapsed, count(finished(), "task", "tasks"), failing);
        }
        String arrivals = "In %s, %s arrived".formatted(elapsed, count(arrived(), "task", "tasks"));
        return observation.has(Figure.REJECTED)
                ? "%s, %s finished%s and %s turned away."
                        .formatted(arrivals, finished(), failing, count(refused(), "was", "were"))
                : "%s and %s finished%s.".formatted(arrivals, finished(), failing);
    }

    /** Which tasks wait, and which hold the threads. */
    List<String> describeNames() {
        return Stream.concat(
                        mostOf(TaskStats::waiting, "waiting").stream(), mostOf(TaskStats::running, "running").stream())
                .toList();
    }

    private Optional<String> mostOf(ToIntFunction<TaskStats> count, String state) {
        int all = observation.tasks().stream().mapToInt(count).sum();
        if (all == 0) {
            return Optional.empty();
        }
        TaskStats top = Collections.max(observation.tasks(), Comparator.comparingInt(count));
        int most = count.applyAsInt(top);
        String share = "%s of %s %s tasks %s ".formatted(most, all, state, most == 1 ? "is" : "are");
        return Optional.of((all == 1 ? "The " + state + " task is " : share) + top.name() + ".");
    }

    /** By how many tasks those that run or wait have become fewer. */
    private long drained() {
        PoolStats first = observation.first();
        PoolStats last = observation.last();
        return first.activeCount() + (long) first.waitingCount() - last.activeCount() - last.waitingCount();
    }
}
