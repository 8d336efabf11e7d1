package dev.executors.boot.internal.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.executors.ManagedScheduler;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.hooks.Hooks;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/** Suspends the schedulers while the context is paused, or stopped but not closed. Boot's scheduler does the same. */
public final class SchedulerSuspension implements SmartLifecycle {
    private static final long POLL_MILLIS = 10;

    private final DefaultPoolRegistry registry;
    private final ConfigurableApplicationContext context;
    private volatile boolean suspended;

    public SchedulerSuspension(DefaultPoolRegistry registry, ConfigurableApplicationContext context) {
        this.registry = registry;
        this.context = context;
    }

    @Override
    public int getPhase() {
        return ExecutorConfigurationSupport.DEFAULT_PHASE;
    }

    @Override
    public boolean isRunning() {
        return !suspended;
    }

    @Override
    public void start() {
        setSuspended(false);
    }

    @Override
    public void stop() {
        if (!context.isClosed()) {
            setSuspended(true);
        }
    }

    /** Calls back when the runs that are under way have ended. Spring limits its wait for that. */
    @Override
    public void stop(Runnable callback) {
        stop();
        callBackAfterRuns(callback);
    }

    private void callBackAfterRuns(Runnable callback) {
        if (isAwaitingRuns()) {
            BackgroundThreads.job("executors-suspension", () -> callBackAfterRuns(callback))
                    .runAfter(MILLISECONDS.toNanos(POLL_MILLIS));
        } else {
            callback.run();
        }
    }

    private boolean isAwaitingRuns() {
        return suspended
                && !context.isClosed()
                && schedulers().stream().anyMatch(scheduler -> scheduler.stats().activeCount() > 0);
    }

    private void setSuspended(boolean value) {
        suspended = value;
        schedulers().forEach(scheduler -> Hooks.get().setSuspended(scheduler, value));
    }

    private List<ManagedScheduler> schedulers() {
        return PoolLifecycle.executors(registry).stream()
                .filter(ManagedScheduler.class::isInstance)
                .map(ManagedScheduler.class::cast)
                .toList();
    }
}
