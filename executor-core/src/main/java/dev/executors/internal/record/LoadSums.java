package dev.executors.internal.record;

import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.TaskLoad;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Totals of a pool's load, by task name, from which rates and means follow. Times are in seconds. Not thread-safe. */
final class LoadSums {
    /** The totals of one name. */
    static final class Task {
        double completed;
        double failed;

        // Over the tasks that were timed.
        double timed;
        double runSum;
        double failedRunSum;

        /** The time for which it held threads, whether or not its tasks have ended. */
        double threadSeconds;

        private void add(Task other, double keep) {
            completed = completed * keep + other.completed;
            failed = failed * keep + other.failed;
            timed = timed * keep + other.timed;
            runSum = runSum * keep + other.runSum;
            failedRunSum = failedRunSum * keep + other.failedRunSum;
            threadSeconds = threadSeconds * keep + other.threadSeconds;
        }
    }

    private static final Task NOTHING = new Task();

    private final Map<String, Task> tasks = new HashMap<>();
    private double seconds;
    private double arrivals;
    private double secondsWithArrivalsKnown;
    private double turnedAway;
    private int threadLimit;

    Task task(String name) {
        return tasks.computeIfAbsent(name, absent -> new Task());
    }

    double seconds() {
        return seconds;
    }

    void add(Interval interval) {
        seconds += interval.seconds();
        arrivals += interval.arrivals();
        secondsWithArrivalsKnown += Interval.showsArrivals(interval.missing()) ? interval.seconds() : 0;
        turnedAway += interval.turnedAway();
        threadLimit = interval.threadLimit();
    }

    /** Scales these totals by {@code keep}, and then adds later ones. */
    void add(LoadSums later, double keep) {
        seconds = seconds * keep + later.seconds;
        arrivals = arrivals * keep + later.arrivals;
        secondsWithArrivalsKnown = secondsWithArrivalsKnown * keep + later.secondsWithArrivalsKnown;
        turnedAway = turnedAway * keep + later.turnedAway;
        threadLimit = later.threadLimit;
        later.tasks.keySet().forEach(this::task);
        tasks.forEach((name, task) -> task.add(later.tasks.getOrDefault(name, NOTHING), keep));
    }

    boolean hasCompletions() {
        return tasks.values().stream().anyMatch(task -> task.completed > 0 || task.timed > 0);
    }

    boolean hasRuns() {
        return tasks.values().stream().anyMatch(task -> task.timed > 0);
    }

    /** Whether the timed tasks took at least twice as long as those of the same names did in the other totals. */
    boolean isMuchSlowerThan(LoadSums other) {
        double spent = 0;
        double expected = 0;
        for (var named : tasks.entrySet()) {
            Task before = other.tasks.get(named.getKey());
            if (before != null && before.timed > 0) {
                spent += named.getValue().runSum;
                expected += named.getValue().timed * before.runSum / before.timed;
            }
        }
        return spent > 2 * expected;
    }

    Load toLoad() {
        Task all = new Task();
        Map<String, TaskLoad> byName = new TreeMap<>();
        tasks.forEach((name, task) -> {
            all.add(task, 1);
            double busy = Math.max(0, perSecond(task.threadSeconds));
            double failing = task.runSum > 0 ? busy * task.failedRunSum / task.runSum : 0;
            byName.put(
                    name,
                    new TaskLoad(
                            perSecond(task.completed),
                            perSecond(task.failed),
                            mean(task.runSum, task.timed),
                            busy,
                            failing));
        });
        return new Load(
                seconds,
                seconds > 0 ? arrivals / secondsWithArrivalsKnown : 0,
                perSecond(all.completed),
                perSecond(all.failed),
                perSecond(turnedAway),
                threadLimit,
                mean(all.runSum, all.timed),
                Collections.unmodifiableMap(byName));
    }

    private double perSecond(double total) {
        return seconds > 0 ? total / seconds : 0;
    }

    static @Nullable Duration mean(double seconds, double count) {
        return count > 0 ? Duration.ofNanos(Math.round(seconds / count * 1e6) * 1000) : null;
    }
}
