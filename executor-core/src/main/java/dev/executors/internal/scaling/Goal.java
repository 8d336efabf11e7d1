package dev.executors.internal.scaling;

/**
 * The target that a size must meet, and the limits on that size.
 *
 * @param targetWait the time within which tasks should start
 * @param keepAlive how long spare threads are kept
 * @param queueCapacity 0 for a direct hand-off, {@link Integer#MAX_VALUE} for no bound
 * @param cores the processors that the JVM may use, which a container's quota can make a fraction
 */
public record Goal(int coreSize, int maxSize, double targetWait, double keepAlive, int queueCapacity, double cores) {

    /** The nearest size within the bounds. Even a core size of 0 needs one thread to run a task. */
    int clamp(double size) {
        return (int) Math.min(maxSize, Math.max(Math.max(1, coreSize), Math.ceil(size)));
    }
}
