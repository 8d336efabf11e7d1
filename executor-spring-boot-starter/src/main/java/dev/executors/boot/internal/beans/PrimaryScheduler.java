package dev.executors.boot.internal.beans;

import java.time.Clock;
import java.util.concurrent.ScheduledExecutorService;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;
import org.springframework.scheduling.config.TaskSchedulerRouter;

/** The primary scheduler in the place of Boot's. It is not final, so that an aspect can proxy it as it did Boot's. */
class PrimaryScheduler extends TaskSchedulerRouter {
    private final TaskScheduler scheduler;

    PrimaryScheduler(ScheduledExecutorService scheduler) {
        this.scheduler = scheduler instanceof TaskScheduler own ? own : new ConcurrentTaskScheduler(scheduler);
    }

    @Override
    public Clock getClock() {
        return scheduler.getClock();
    }

    @Override
    protected TaskScheduler determineTargetScheduler(Runnable task) {
        return scheduler;
    }
}
