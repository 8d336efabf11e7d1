package dev.executors.diagnosis;

import dev.executors.Growth;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.PoolSettings;
import dev.executors.PoolStats.Figure;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The changes of settings that a diagnosis can recommend. */
final class Remedies {
    static final Map<Setting, Object> RESUME = Map.of(Setting.PAUSED, false);

    private static final Duration A_WHILE = Duration.ofMinutes(10);

    private Remedies() {}

    static Change lasting(String label, String pool, @Nullable String task, Map<Setting, Object> settings) {
        return new Change(label, pool, task, Map.copyOf(settings), null, false, null);
    }

    static Change trial(String label, String pool, Map<Setting, Object> settings) {
        return new Change(label, pool, null, Map.copyOf(settings), null, true, null);
    }

    /** Makes the queue fair, with the room that it has now. If it adds threads too, it is for a while. */
    static Change fair(Observation observation, int addedThreads) {
        Map<Setting, Object> settings = new EnumMap<>(Map.of(Setting.QUEUE_TYPE, QueueType.FAIR));
        if (observation.settings().queueType() == QueueType.UNBOUNDED) {
            settings.put(Setting.QUEUE_CAPACITY, Integer.MAX_VALUE);
        }
        if (addedThreads == 0) {
            return lasting("Make the queue fair", observation.name(), null, settings);
        }
        int threads = observation.busy() + addedThreads;
        settings.putAll(bothSizes(observation.settings(), threads));
        return timed("Try a fair queue on " + threads + " threads", observation.name(), null, settings);
    }

    /** A change of any pool, or of the tasks of one name in it, that is undone after a while. */
    static Change timed(String label, String pool, @Nullable String task, Map<Setting, Object> settings) {
        String forAWhile = label + " for " + A_WHILE.toMinutes() + " minutes";
        return new Change(forAWhile, pool, task, Map.copyOf(settings), null, false, A_WHILE);
    }

    /** Lets at most so many tasks of one name run in any pool, for a while. */
    static Change limit(String pool, String task, int most) {
        return timed("Limit %s to %s at once".formatted(task, most), pool, task, Map.of(Setting.MAX_RUNNING, most));
    }

    /** It hits every running task of that name. */
    static Change interrupt(String pool, String task) {
        return new Change("Interrupt " + task, pool, task, Map.of(), TaskAction.INTERRUPT, false, null);
    }

    /** Whether the pool can make this change while it runs. */
    static boolean canTake(RecordedPool pool, Change change) {
        TaskAction action = change.action();
        return (action == null || pool.canTake(action))
                && (change.task() == null || pool.canChangeTask(change.task()))
                && change.settings().keySet().stream()
                        .allMatch(change.task() == null ? pool::canChange : pool::canChangePerTask);
    }

    static Change tryThreads(Observation observation, int threads) {
        Map<Setting, Object> sizes = new EnumMap<>(bothSizes(observation.settings(), threads));
        sizes.keySet().retainAll(sizesToRaise(observation));
        String label = "Try " + threads + " threads";
        return observation.countsSuccesses()
                ? trial(label, observation.name(), sizes)
                : timed(label, observation.name(), null, sizes);
    }

    /** The settings that give this pool more threads at once. */
    static List<Setting> sizesToRaise(Observation observation) {
        boolean core = observation.pool().canChange(Setting.CORE_SIZE);
        boolean max = observation.pool().canChange(Setting.MAX_SIZE);
        if (core != max) {
            return List.of(core ? Setting.CORE_SIZE : Setting.MAX_SIZE);
        }
        // Consumers that cannot see their backlog grow towards a max size only slowly.
        boolean growsSlowly =
                !observation.has(Figure.QUEUE_SIZE) || observation.settings().growth() == Growth.ADAPTIVE;
        return growsSlowly || observation.queuesFirst()
                ? List.of(Setting.CORE_SIZE, Setting.MAX_SIZE)
                : List.of(Setting.MAX_SIZE);
    }

    /**
     * Takes out the changes that the pool cannot make safely, and says so, and which of them it cannot judge. Whoever adds a
     * change for another pool has checked it.
     */
    static void fitToPool(Finding finding, Observation observation) {
        Predicate<Change> own = change -> change.pool().equals(observation.name());
        if (observation.settings().maxSize() == 1
                && observation.pool().mayRelyOnOrder()
                && finding.changes.removeIf(own.and(Remedies::resizes))) {
            finding.addAction(
                    "But add a thread only if no task relies on running after another. This pool has one, so its tasks run in order. A second ends that, and undoing the change does not undo the harm.");
        }
        if (finding.changes.removeIf(own.and(change -> !canTake(observation.pool(), change)))) {
            finding.addAction(
                    "This pool cannot take that change while it runs, so make it where the pool is configured.");
        }
        // More tasks finish when more fail at once, so the pool's own rate would mislead.
        if (observation.has(Figure.COMPLETED_TASK_COUNT)
                && !observation.countsSuccesses()
                && finding.changes.stream()
                        .filter(own.and(Remedies::resizes))
                        .anyMatch(change -> change.revertAfter() != null)) {
            finding.addAction(
                    "This pool cannot tell its successes from its failures, so judge the change by the service's own errors.");
        }
    }

    /** Takes out what a trial in that pool has just shown not to help, and says so. */
    static void dropUndone(Finding finding, PoolReading pool) {
        for (Change change : List.copyOf(finding.changes)) {
            boolean shrinks = change.settings().get(Setting.MAX_SIZE) instanceof Integer size
                    && size < pool.pool.settings().maxSize();
            // A change of several things, such as a fair queue on more threads, is not the one that was tried.
            List<Setting> kinds = change.settings().keySet().stream()
                    .filter(setting -> setting != Setting.QUEUE_CAPACITY)
                    .map(setting -> setting == Setting.CORE_SIZE ? Setting.MAX_SIZE : setting)
                    .distinct()
                    .toList();
            if (change.pool().equals(pool.name()) && kinds.size() == 1 && !shrinks) {
                pool.recorder.undoneTrial(change.task(), kinds.get(0)).ifPresent(summary -> {
                    finding.changes.remove(change);
                    finding.withdraw(change::equals);
                    finding.addEvidence(
                            "'" + change.label() + "' is not offered, as a trial like it was undone. " + summary);
                });
            }
        }
    }

    /** A server refuses what is above a limit, where our own pools let it wait. */
    static void addCostOfLimits(Finding finding, PoolReading pool) {
        for (Change change : finding.changes) {
            if (pool.pool.isPolled()
                    && change.pool().equals(pool.name())
                    && change.settings().containsKey(Setting.MAX_RUNNING)) {
                TaskLoad load = Trend.of(pool.recorder).latest().tasks().get(change.task());
                double successes = load == null ? 0 : load.completedPerSecond() - load.failedPerSecond();
                if (successes > 0) {
                    finding.addAction(
                            "While the limit is full, it refuses healthy requests of %s too. Now %s a second succeed."
                                    .formatted(change.task(), Formats.number(successes)));
                }
            }
        }
    }

    /** The threads or connections to leave to other work: its usual number, two standard deviations and the spare; at least a quarter. */
    static int reserve(int size, double usual, int spare) {
        double mean = Math.max(0, usual);
        return (int) Math.ceil(Math.max(size / 4.0, mean + 2 * Math.sqrt(mean) + spare));
    }

    static boolean resizes(Change change) {
        return change.settings().containsKey(Setting.CORE_SIZE)
                || change.settings().containsKey(Setting.MAX_SIZE);
    }

    /** Raises both sizes, so that the threads start at once under every kind of growth. */
    static Map<Setting, Object> bothSizes(PoolSettings settings, int threads) {
        return Map.of(Setting.CORE_SIZE, threads, Setting.MAX_SIZE, Math.max(threads, settings.maxSize()));
    }
}
