package dev.executors.internal.scaling;

import dev.executors.PoolSettings;
import dev.executors.internal.Ticker;
import dev.executors.internal.record.CpuQuota;
import dev.executors.internal.record.RecordedPool;

/**
 * The target that a size must meet, and the limits on that size.
 *
 * @param targetWait the time within which tasks should start
 * @param keepAlive how long spare threads are kept
 * @param queueCapacity 0 for a direct hand-off, {@link Integer#MAX_VALUE} for no bound
 * @param cores the processors that the JVM may use, which a container's quota can make a fraction
 */
public record Goal(int coreSize, int maxSize, double targetWait, double keepAlive, int queueCapacity, double cores) {

    public static Goal of(RecordedPool.Status pool) {
        PoolSettings settings = pool.settings();
        return new Goal(
                settings.coreSize(),
                settings.maxSize(),
                Ticker.nanos(settings.targetWait()) / 1e9,
                Ticker.nanos(settings.keepAlive()) / 1e9,
                pool.capacity(),
                CpuQuota.cores());
    }

    /** The nearest size within the bounds. Even a core size of 0 needs one thread to run a task. */
    int clamp(double size) {
        return (int) Math.min(maxSize, Math.max(Math.max(1, coreSize), Math.ceil(size)));
    }
}
