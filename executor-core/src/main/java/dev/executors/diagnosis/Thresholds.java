package dev.executors.diagnosis;

import dev.executors.internal.record.CpuQuota;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.function.Function;

/**
 * The limits that the rules compare an observation with. Tests use shorter times.
 *
 * @param window how long a pool is observed
 * @param stuckAfter how long a task of a given name must run to be stuck
 * @param cores the CPU that the process may use
 */
record Thresholds(Duration window, Function<String, Duration> stuckAfter, DoubleSupplier cores) {

    static Thresholds of(Recorder recorder) {
        return new Thresholds(Duration.ofSeconds(1), recorder::stuckAfter, CpuQuota::cores);
    }

    /** How old a task must be before its wait can count as blocking or as a deadlock: most of the window. */
    Duration minWaitAge() {
        return window.multipliedBy(3).dividedBy(4);
    }
}
