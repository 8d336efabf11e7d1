package dev.executors.boot.internal.registry;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.executors.PoolSettings;
import org.jspecify.annotations.Nullable;

/**
 * A call of an adapter, for a change that must end, whose result has not been seen yet. That result ends with the change.
 * Taken for a change by Java code, it would last.
 *
 * @param awaited the values that may yet come; null if any may, as the call has failed or goes on in the background
 * @param until the change's deadline
 * @param trial whether the change is a trial
 * @param calledAt by the {@link RegistryClock}
 */
record LooseEnd(@Nullable PoolSettings awaited, long until, boolean trial, long calledAt) {
    private static final long LONGEST_WAIT = MINUTES.toNanos(1);

    boolean explains(PoolSettings actual) {
        return awaited == null || PoolLayers.differences(awaited, actual).isEmpty();
    }

    boolean isGivenUpAt(long now) {
        return now - calledAt > LONGEST_WAIT;
    }
}
