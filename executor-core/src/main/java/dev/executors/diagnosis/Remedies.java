package dev.executors.diagnosis;

import dev.executors.Growth;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.Change;
import java.time.Duration;
import java.util.Map;

/** The changes of settings that a diagnosis can recommend. */
final class Remedies {
    private Remedies() {}

    static Change resume() {
        return new Change("Resume the pool", Map.of(Setting.PAUSED, false), false);
    }

    static Change runTimeout(Duration limit) {
        return new Change("Interrupt tasks after " + Setting.format(limit), Map.of(Setting.RUN_TIMEOUT, limit), false);
    }

    /** Raises both sizes, so that the threads start at once under every kind of growth. */
    static Change resize(PoolSettings settings, int threads) {
        return new Change("Resize to " + threads + " threads", bothSizes(settings, threads), false);
    }

    static Change tryThreads(Observation observation, int threads) {
        return new Change(
                "Try " + threads + " threads",
                observation.queuesFirst() || observation.settings().growth() == Growth.ADAPTIVE
                        ? bothSizes(observation.settings(), threads)
                        : Map.of(Setting.MAX_SIZE, threads),
                true);
    }

    private static Map<Setting, Object> bothSizes(PoolSettings settings, int threads) {
        return Map.of(Setting.CORE_SIZE, threads, Setting.MAX_SIZE, Math.max(threads, settings.maxSize()));
    }
}
