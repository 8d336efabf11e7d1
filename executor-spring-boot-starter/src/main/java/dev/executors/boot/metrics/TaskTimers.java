package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One pool's running times, by the task's name. The pool limits the names, and so the series. */
final class TaskTimers {
    private static final String NAME = "executor.task";
    private static final String TASK = "task";

    private final Meters<?> meters;
    private final Map<String, Outcomes> byName = new ConcurrentHashMap<>();

    TaskTimers(Meters<?> meters) {
        this.meters = meters;
    }

    static boolean isOne(Meter.Id id) {
        return id.getName().equals(NAME) && id.getTag(TASK) != null;
    }

    void add(String task, long nanos, boolean failed) {
        Outcomes outcomes = byName.get(task);
        if (outcomes == null) {
            // Both at once, because rate() misses the first value of a new series. Threads that race get the same
            // timers.
            outcomes = new Outcomes(timer(task, "success"), timer(task, "failure"));
            byName.put(task, outcomes);
        }
        Timer timer = failed ? outcomes.failure : outcomes.success;
        if (timer != null) {
            timer.record(nanos, NANOSECONDS);
        }
    }

    private @Nullable Timer timer(String task, String outcome) {
        return meters.plainTimer(NAME, Tags.of(TASK, task, "outcome", outcome), "Time that tasks ran, by their name");
    }

    private record Outcomes(
            @Nullable Timer success, @Nullable Timer failure) {}
}
