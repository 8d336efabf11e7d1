package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.Worker.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of our own pools, for its recorder. */
final class EnginePool extends RecordedPool {
    private final Engine engine;

    EnginePool(Engine engine) {
        this.engine = engine;
    }

    @Override
    public String name() {
        return engine.name();
    }

    @Override
    public boolean isScheduler() {
        return engine.settings().scheduler;
    }

    @Override
    public PoolState state() {
        return engine.state();
    }

    @Override
    public PoolSettings settings() {
        return engine.settings().all;
    }

    @Override
    public boolean canChange(Setting setting) {
        return setting.live();
    }

    @Override
    public PoolStats stats() {
        return engine.stats();
    }

    @Override
    public PoolActivity activity() {
        return engine.activity();
    }

    @Override
    public List<TaskStats> taskStats() {
        return engine.taskStats();
    }

    @Override
    public boolean isBusy(List<StackTraceElement> stack) {
        return true;
    }

    @Override
    Ticker ticker() {
        return engine.ticker();
    }

    @Override
    EffectiveSettings effectiveSettings() {
        return engine.settings();
    }

    @Override
    Status status() {
        EffectiveSettings settings = engine.settings();
        PoolStats stats = engine.stats();
        boolean late = stats.waitsLongerThan(settings.all.targetWait());
        return new Status(engine.state(), settings, stats, engine.runningTasks(), late, engine.hasBlockedCallers());
    }

    @Override
    Status statusToRecord() {
        return status();
    }

    @Override
    @Nullable
    List<Thread> cpuThreads() {
        return engine.settings().threadPerTask
                ? null
                : engine.startedWorkers().stream()
                        .map(worker -> requireNonNull(worker.thread))
                        .toList();
    }

    @Override
    void deliverTimes() {
        engine.times().tellNextStart();
        engine.times().deliverAll();
    }

    @Override
    boolean mayStartUnheard() {
        return !engine.times().tellsNextStart();
    }

    @Override
    void guard(Runnable code) {
        engine.listeners().guard(code);
    }
}
