package dev.executors.boot.internal.task;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.ManagedScheduler;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.support.DelegatingErrorHandlingRunnable;
import org.springframework.util.ErrorHandler;
import org.springframework.util.ReflectionUtils;

/**
 * Spring's {@link TaskScheduler} on a {@link ManagedScheduler}. Unlike Spring's own adapter, it lets the scheduler count
 * failures, and a job survives a run that times out or that a decorator refuses.
 */
interface SchedulerAdapter extends TaskScheduler {

    ManagedScheduler scheduler();

    /** Null for the default, which logs. */
    default @Nullable ErrorHandler errorHandler() {
        return null;
    }

    @Override
    default @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
        return job(task).by(trigger, getClock());
    }

    @Override
    default ScheduledFuture<?> schedule(Runnable task, Instant startTime) {
        return scheduler().schedule(handled(task, false), NANOSECONDS.convert(until(startTime)), NANOSECONDS);
    }

    @Override
    default ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant startTime, Duration period) {
        return job(task).atFixedRate(until(startTime), period);
    }

    @Override
    default ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
        return job(task).atFixedRate(Duration.ZERO, period);
    }

    @Override
    default ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant startTime, Duration delay) {
        return job(task).withFixedDelay(until(startTime), delay);
    }

    @Override
    default ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
        return job(task).withFixedDelay(Duration.ZERO, delay);
    }

    private Duration until(Instant time) {
        Duration delay = Duration.between(getClock().instant(), time);
        return delay.isNegative() ? Duration.ZERO : delay;
    }

    private RepeatingJob job(Runnable task) {
        return new RepeatingJob(scheduler(), handled(task, true));
    }

    private Runnable handled(Runnable task, boolean repeats) {
        ErrorHandler own = errorHandler();
        ErrorHandler handler = own != null ? own : failure -> log(task, failure, repeats);
        return new DelegatingErrorHandlingRunnable(task, counting(handler));
    }

    /** The scheduler does not see a failure that a handler takes. */
    default ErrorHandler counting(ErrorHandler handler) {
        return failure -> {
            scheduler().reportFailure(failure);
            handler.handleError(failure);
        };
    }

    /** Does what Spring's default handler does, and in its words, but says which task failed. */
    private void log(Runnable task, Throwable failure, boolean repeats) {
        Logs.of(SchedulerAdapter.class)
                .error(
                        "Unexpected error occurred in scheduled task %s on scheduler '%s'"
                                .formatted(TaskNames.of(task), scheduler().name()),
                        failure);
        Log.flush(); // as for any task that fails
        if (!repeats) {
            ReflectionUtils.rethrowRuntimeException(failure);
        }
    }
}
