package dev.executors;

import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.observe.WorkInFlight;
import dev.executors.internal.record.Recorder;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The {@link Hooks}, from inside this package. */
final class PoolHooks extends Hooks {
    @Override
    public Optional<Runnable> commitAll(List<Update> updates) {
        return ManagedExecutor.commitAll(updates);
    }

    @Override
    public void setSuspended(ManagedScheduler scheduler, boolean suspended) {
        scheduler.setSuspended(suspended);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(ManagedExecutor pool, Callable<T> task) {
        return pool.submitterOf(task).callAsync(task);
    }

    @Override
    public boolean hasTimedOut(ManagedExecutor pool) {
        Worker worker = pool.engine.ownThreads().currentWorker();
        return worker != null && worker.timeout != null;
    }

    @Override
    public @Nullable String currentWork() {
        String noted = WorkInFlight.current();
        return noted != null ? noted : WorkerLoop.currentTask();
    }

    @Override
    public Recorder recorderBehind(PoolRecorder view) {
        return view.recorder;
    }
}
