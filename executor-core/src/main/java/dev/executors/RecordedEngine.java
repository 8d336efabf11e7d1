package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.Ticker;
import dev.executors.internal.Traced;
import dev.executors.internal.record.Counts;
import dev.executors.internal.record.RecordedPool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of our own pools, for its recorder. */
final class RecordedEngine implements RecordedPool {
    private final Engine engine;

    RecordedEngine(Engine engine) {
        this.engine = engine;
    }

    @Override
    public String name() {
        return engine.name();
    }

    @Override
    public boolean isPolled() {
        return false;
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
        return setting.live() && (isScheduler() ? setting.appliesToSchedulers() : setting.appliesToPools());
    }

    @Override
    public boolean canChangePerTask(Setting setting) {
        return setting.appliesToTasks() && !(isScheduler() && setting == Setting.QUEUE_TIMEOUT);
    }

    @Override
    public boolean canTake(TaskAction action) {
        return action != TaskAction.RUN || isScheduler();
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
    public @Nullable String traceIdOn(Thread thread) {
        return engine.bodyOn(thread) instanceof Traced task ? task.traceId() : null;
    }

    @Override
    public Ticker ticker() {
        return engine.ticker();
    }

    @Override
    public Status status() {
        EffectiveSettings settings = engine.settings();
        PoolStats stats = engine.stats();
        boolean late = Counts.waitsLongerThan(stats, settings.all.targetWait());
        return new Status(
                engine.state(),
                settings.all,
                settings.scheduler,
                settings.paused,
                stats,
                engine.runningTasks(),
                late,
                engine.hasCallerBlockedLongerThan(Ticker.nanos(settings.all.targetWait())));
    }

    @Override
    public Status statusToRecord() {
        return status();
    }

    @Override
    public @Nullable List<Thread> cpuThreads() {
        return engine.settings().threadPerTask
                ? null
                : engine.startedWorkers().stream()
                        .map(worker -> requireNonNull(worker.thread))
                        .toList();
    }

    @Override
    public void deliverTimes() {
        engine.times().tellNextStart();
        engine.times().deliverAll();
    }

    @Override
    public boolean mayWorkUnheard() {
        return engine.isPaused() || !engine.times().tellsNextStart();
    }

    @Override
    public void guard(Runnable code) {
        engine.listeners().guard(code);
    }
}
