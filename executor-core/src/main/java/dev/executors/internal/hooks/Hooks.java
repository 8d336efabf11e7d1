package dev.executors.internal.hooks;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedScheduler;
import dev.executors.PoolRecorder;
import dev.executors.PoolSettings;
import dev.executors.internal.observe.WorkInFlight;
import dev.executors.internal.record.Recorder;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Calls that are not public on a pool or a recorder. The API's package implements them, since only it can. */
public abstract class Hooks {
    private static volatile @Nullable Hooks installed;

    /** New settings for a pool that is expected to have certain settings now. */
    public record Update(ManagedExecutor pool, PoolSettings expected, PoolSettings settings) {}

    /** {@link ManagedExecutor} calls this as its class is initialized. */
    public static void install(Hooks hooks) {
        installed = hooks;
    }

    public static Hooks get() {
        if (installed == null) {
            try {
                MethodHandles.lookup().ensureInitialized(ManagedExecutor.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("A public class is not accessible.", e);
            }
        }
        return requireNonNull(installed);
    }

    /**
     * Replaces the settings of all the pools in one step, or of none. It calls no application code, so the caller may hold a lock.
     *
     * @param updates at most one for each pool
     * @return nothing if a pool does not have the expected settings. Otherwise an action that the caller must run, with
     *     no lock held: it makes the pools act on their new settings, and then calls their listeners.
     * @throws dev.executors.InvalidSettingsException if {@link ManagedExecutor#check} would, for any of the pools
     */
    public abstract Optional<Runnable> commitAll(List<Update> updates);

    /**
     * Holds tasks back, or lets them go on, as a pause does. It is for the container that owns the scheduler, so it is no
     * setting: it neither shows as a change nor undoes an operator's pause.
     */
    public abstract void setSuspended(ManagedScheduler scheduler, boolean suspended);

    /** {@link ManagedExecutor#supplyAsync} for a task that may throw a checked exception. */
    public abstract <T extends @Nullable Object> CompletableFuture<T> callAsync(ManagedExecutor pool, Callable<T> task);

    /** Whether the task that the calling thread is running for the pool has passed the run timeout. */
    public abstract boolean hasTimedOut(ManagedExecutor pool);

    /** The name of what the calling thread is doing: a piece of {@link WorkInFlight}, or a task of one of our own pools. Null if neither. */
    public abstract @Nullable String currentWork();

    public abstract Recorder recorderBehind(PoolRecorder view);
}
