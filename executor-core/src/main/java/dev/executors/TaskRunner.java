package dev.executors;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one task among its listeners and timers, and finds out how it ended. Holds no lock, and never throws. */
final class TaskRunner {
    enum Outcome {
        SUCCEEDED,
        FAILED,
        /** Its future was cancelled after it left the queue and before it began. */
        CANCELLED,
        /** Its run timeout passed before it began. */
        EXPIRED
    }

    final RecentFailures recentFailures = new RecentFailures();

    private final Observers observers;
    private final Ticker ticker;

    TaskRunner(Observers observers, Ticker ticker) {
        this.observers = observers;
        this.ticker = ticker;
    }

    Outcome run(Worker worker, Object entry) {
        try {
            return runAndReport(worker, entry);
        } catch (VirtualMachineError noMemoryToReport) {
            if (entry instanceof FutureJob<?> job && !job.started) {
                job.future.release(noMemoryToReport);
            }
            return Outcome.FAILED;
        } finally {
            if (entry instanceof FutureJob<?> job && !job.started) {
                job.future.awaitInterrupt(); // it may have been cancelled between its claim and its start
            }
            if (worker.reported != null) {
                worker.reported = null;
            }
            if (entry instanceof ScheduledJob<?> job && job.isTriggered()) {
                planNextRun(worker, job);
            }
        }
    }

    /** The trigger is user code, but no part of the run, so the run timeout must not reach it. */
    private void planNextRun(Worker worker, ScheduledJob<?> job) {
        worker.leaveTimeLimit();
        try {
            job.askTrigger();
        } catch (Throwable thrown) {
            observers.log.triggerFailed(job.submitted, thrown);
            observers.guard(() -> job.release(thrown));
        }
    }

    private Outcome runAndReport(Worker worker, Object entry) {
        if (isCancelled(entry)) {
            observers.dropped(entry, DropReason.CANCELLED, null);
            return Outcome.CANCELLED;
        }
        Object task = Entries.submitted(entry);
        boolean timed = Sampler.isTimed(worker.stamp);
        if (timed) {
            observers.waited(worker.startedAt - Sampler.time(worker.stamp));
        }
        observers.beforeTask(task);
        Throwable thrown = runBody(entry);
        if (timed) {
            observers.ran(ticker.now() - worker.startedAt);
        }

        if (entry instanceof FutureJob<?> job && !job.started) {
            TimeoutException timeout = job.timeout;
            if (job.future.isCancelled() || (timeout != null && !Entries.outlivesFailure(job))) {
                observers.afterTask(task, timeout != null ? timeout : new CancellationException());
                observers.dropped(entry, timeout != null ? DropReason.EXPIRED : DropReason.CANCELLED, timeout);
                return timeout != null ? Outcome.EXPIRED : Outcome.CANCELLED;
            }
        }
        Throwable failure = worker.timeout;
        if (failure == null) {
            failure = thrown != null ? thrown : heldFailure(entry);
        }
        if (failure != null) {
            report(entry, failure, failure == thrown);
        } else if (worker.reported != null && !isCancelled(entry)) {
            failure = worker.reported;
            remember(task, failure);
        }
        observers.afterTask(task, failure);
        observers.releaseKey(entry);
        return failure == null ? Outcome.SUCCEEDED : Outcome.FAILED;
    }

    /** A wrapper around a cancelled future still runs, since it may have more to do, such as giving back a permit. */
    private boolean isCancelled(Object entry) {
        try {
            if (entry instanceof FutureJob<?> job) {
                return job.future.isCancelled();
            }
            return entry instanceof ForeignJob job && job.submittedFuture && ((Future<?>) job.submitted).isCancelled();
        } catch (Throwable thrownBySubclass) {
            observers.log.callbackFailed(thrownBySubclass);
            return false;
        }
    }

    /** Runs the decorated task and returns what it threw. No future is left open, whatever a decorator or wrapper did. */
    @Nullable
    Throwable runBody(Object entry) {
        Throwable thrown = null;
        try {
            Entries.body(entry).run();
        } catch (Throwable e) {
            thrown = e;
        }
        if (entry instanceof Job job) {
            thrown = releaseIfLeftOpen(job, thrown);
        }
        if (Entries.submitted(entry) instanceof ForkJoinTask<?> task
                && TaskKind.of(task).isStage()) {
            task.quietlyComplete(); // running it does not, and a listener could wait for it
        }
        return thrown;
    }

    private @Nullable Throwable releaseIfLeftOpen(Job job, @Nullable Throwable thrown) {
        if (job.body() != job.handle() && job.wasBypassed()) {
            Throwable cause =
                    thrown != null ? thrown : new IllegalStateException("The task decorator did not run the task.");
            if (!Entries.outlivesFailure(job)) {
                observers.abandon(job, cause);
            }
            return cause;
        }
        if (thrown != null && job instanceof ForeignJob) {
            observers.guard(() -> job.release(thrown));
        }
        return thrown;
    }

    /** What a future caught, and would otherwise keep to itself. A cancelled task that throws is only stopping. */
    private @Nullable Throwable heldFailure(Object entry) {
        if (entry instanceof FutureJob<?> job && !job.future.isCancelled()) {
            Throwable failure = job.failure();
            return failure == null && job.submittedFuture ? failureOf((Future<?>) job.submitted) : failure;
        }
        return entry instanceof ForeignJob job && job.future instanceof RunnableFuture<?> held ? failureOf(held) : null;
    }

    private @Nullable Throwable failureOf(Future<?> future) {
        // Guava's futures answer an interrupt even when they are done.
        boolean interrupted = Thread.interrupted();
        try {
            if (future.isDone() && !future.isCancelled()) {
                future.get();
            }
        } catch (ExecutionException e) {
            return e.getCause();
        } catch (Throwable thrownBySubclass) {
            observers.log.callbackFailed(thrownBySubclass);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return null;
    }

    private void remember(Object task, Throwable failure) {
        observers.guard(() -> recentFailures.add(task, failure, ticker.now()));
    }

    private void report(Object entry, Throwable failure, boolean uncaught) {
        Object task = Entries.submitted(entry);
        remember(task, failure);
        if (entry instanceof ScheduledJob<?> job && job.isPeriodic()) {
            observers.log.periodicTaskFailed(task, failure, !job.future.isDone(), job.hasFailed);
            job.hasFailed = true;
        } else if (uncaught) {
            observers.guard(() -> reportUncaught(task, failure));
        }
    }

    /** A handler that the user installed gets the failure. The JDK's own would only print it, so the log does. */
    private void reportUncaught(Object task, Throwable failure) {
        Thread thread = Thread.currentThread();
        Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
        if (handler.getClass().getClassLoader() == null && Thread.getDefaultUncaughtExceptionHandler() == null) {
            observers.log.taskFailed(task, failure);
        } else {
            handler.uncaughtException(thread, failure);
        }
    }
}
