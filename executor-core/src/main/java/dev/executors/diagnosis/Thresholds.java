package dev.executors.diagnosis;

import java.time.Duration;

/**
 * The limits that the rules compare an observation with. Tests use shorter times.
 *
 * @param window how long a pool is observed
 * @param stuckAfter how long a task must run before it can be called stuck in a pool that is not congested
 * @param cores the processors that the JVM may use
 */
record Thresholds(Duration window, Duration stuckAfter, int cores) {

    static Thresholds standard() {
        return new Thresholds(
                Duration.ofSeconds(1),
                Duration.ofSeconds(5),
                Runtime.getRuntime().availableProcessors());
    }

    /** How old a task must be before its wait can count as blocking or as a deadlock: most of the window. */
    Duration minWaitAge() {
        return window.multipliedBy(3).dividedBy(4);
    }
}
