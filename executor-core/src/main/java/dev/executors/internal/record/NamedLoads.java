package dev.executors.internal.record;

import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.TaskLoad;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A pool's load, with the part of each task name.
 *
 * @param secondsWithArrivals the part of its time in which the pool's counts showed the arrivals
 */
record NamedLoads(Load total, double secondsWithArrivals, Map<String, Load> tasks) {
    static final NamedLoads NONE = of(Load.NONE, Map.of());

    static NamedLoads of(Load total, Map<String, Load> tasks) {
        return new NamedLoads(total, Load.showsArrivals(total.state().missing()) ? total.seconds() : 0, tasks);
    }

    /** A time with no tasks, in the state in which this one ends. */
    NamedLoads idleFor(double seconds) {
        return of(Load.idle(seconds, total.state()), Map.of());
    }

    double seconds() {
        return total.seconds();
    }

    /** Scales these loads by {@code keep}, and then adds later ones. The total keeps the peaks of its state. */
    NamedLoads plus(NamedLoads later, double keep) {
        Map<String, Load> sum = new HashMap<>(later.tasks);
        tasks.forEach((name, task) -> sum.put(name, task.plus(sum.getOrDefault(name, Load.NONE), keep, false)));
        return new NamedLoads(
                total.plus(later.total, keep, true), keep * secondsWithArrivals + later.secondsWithArrivals, sum);
    }

    /** Whether the timed tasks took at least twice as long as those of the same names did in the other loads. */
    boolean isMuchSlowerThan(NamedLoads other) {
        double spent = 0;
        double expected = 0;
        for (var named : tasks.entrySet()) {
            Load before = other.tasks.get(named.getKey());
            if (before != null && before.timed() > 0) {
                spent += named.getValue().runSum();
                expected += named.getValue().timed() * before.runTime();
            }
        }
        return spent > 2 * expected;
    }

    /** The rates and means, as the API gives them. */
    PoolRecorder.Load toRates() {
        Map<String, TaskLoad> byName = new TreeMap<>();
        tasks.forEach((name, task) -> {
            double busy = Math.max(0, total.perSecond(task.busySeconds()));
            byName.put(
                    name,
                    new TaskLoad(
                            total.perSecond(task.completed()),
                            total.perSecond(task.failed()),
                            mean(task.runSum(), task.timed()),
                            busy,
                            task.runSum() > 0 ? busy * task.failedRunSum() / task.runSum() : 0));
        });
        return new PoolRecorder.Load(
                seconds(),
                seconds() > 0 ? total.arrivals() / secondsWithArrivals : 0,
                total.perSecond(total.completed()),
                total.perSecond(total.failed()),
                total.perSecond(total.turnedAway()),
                total.state().threadLimit(),
                mean(total.runSum(), total.timed()),
                Collections.unmodifiableMap(byName));
    }

    static @Nullable Duration mean(double seconds, double count) {
        return count > 0 ? Duration.ofNanos(Math.round(seconds / count * 1e6) * 1000) : null;
    }
}
