package dev.executors;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one task between its listeners and timers, and finds out how it ended. It holds no lock, and never throws. */
final class TaskRunner {
    enum Outcome {
        SUCCEEDED,
        FAILED,
        /** Its future was cancelled after it left the queue and before it began. */
        CANCELLED,
        /** Its run timeout passed before it began. */
        EXPIRED
    }

    private final RecentFailures recentFailures = new RecentFailures();
    private final Listeners listeners;
    private final PoolLog log;
    private final Ticker ticker;
    private final TaskNames names;

    TaskRunner(Listeners listeners, PoolLog log, Ticker ticker, TaskNames names) {
        this.names = names;
        this.listeners = listeners;
        this.log = log;
        this.ticker = ticker;
    }

    List<PoolActivity.Failure> recentFailures() {
        return recentFailures.toList();
    }

    Outcome run(Worker worker, Object entry) {
        try {
            return entry instanceof FutureJob<?> job ? runWithOwnFuture(worker, job) : runOther(worker, entry);
        } catch (VirtualMachineError noMemoryToReport) {
            return Outcome.FAILED;
        } finally {
            if (worker.reported != null) {
                worker.reported = null;
            }
        }
    }

    private Outcome runWithOwnFuture(Worker worker, FutureJob<?> job) {
        JobFuture<?> future = job.future;
        try {
            if (future.isCancelled()) {
                listeners.dropped(job, DropReason.CANCELLED, null);
                return Outcome.CANCELLED;
            }
            Throwable thrown = runTimed(worker, job);
            TimeoutException timeout = job.timeout;
            if (!job.started && (future.isCancelled() || (timeout != null && !job.outlivesFailure()))) {
                listeners.afterTask(job.submitted, timeout != null ? timeout : new CancellationException());
                listeners.dropped(job, timeout != null ? DropReason.EXPIRED : DropReason.CANCELLED, timeout);
                return timeout != null ? Outcome.EXPIRED : Outcome.CANCELLED;
            }
            // A cancelled task that throws is only stopping.
            boolean cancelled = future.isCancelled();
            Throwable held = cancelled ? null : job.failure();
            if (held == null && !cancelled && job.submittedFuture()) {
                held = failureOf((Future<?>) job.submitted);
            }
            return finish(worker, job, thrown, held, cancelled);
        } catch (VirtualMachineError error) {
            if (!job.started) {
                future.failOrCancel(error);
            }
            throw error;
        } finally {
            if (!job.started) {
                future.awaitInterrupt(); // It may have been cancelled between its claim and its start.
            }
        }
    }

    private Outcome runOther(Worker worker, Object entry) {
        ForeignJob foreign = entry instanceof ForeignJob job ? job : null;
        if (isCancelled(foreign)) {
            listeners.dropped(entry, DropReason.CANCELLED, null);
            return Outcome.CANCELLED;
        }
        Throwable thrown = runTimed(worker, entry);
        Throwable held = foreign != null && foreign.future instanceof RunnableFuture<?> own ? failureOf(own) : null;
        return finish(worker, entry, thrown, held, worker.reported != null && isCancelled(foreign));
    }

    /** A wrapper around a cancelled future still runs, because it may have more to do, such as giving back a permit. */
    private boolean isCancelled(@Nullable ForeignJob job) {
        try {
            return job != null && job.submittedFuture() && ((Future<?>) job.submitted).isCancelled();
        } catch (Throwable thrownBySubclass) {
            log.callbackFailed(thrownBySubclass);
            return false;
        }
    }

    private @Nullable Throwable runTimed(Worker worker, Object entry) {
        worker.watch.begin(names.of(entry, worker.lastName), worker.stamp);
        listeners.beforeTask(Entries.submitted(entry));
        return runBody(entry);
    }

    /** Runs the decorated task and returns what it threw. No future is left open, whatever a decorator or wrapper did. */
    @Nullable
    Throwable runBody(Object entry) {
        Job job = Entries.job(entry);
        Throwable thrown = null;
        try {
            (job != null ? job.body() : (Runnable) entry).run();
        } catch (Throwable e) {
            thrown = e;
        }
        if (job != null) {
            thrown = releaseIfLeftOpen(job, thrown);
        }
        if (Entries.submitted(entry) instanceof ForkJoinTask<?> task
                && TaskKind.of(task).isStage()) {
            task.quietlyComplete(); // Running it does not complete it, and a listener could wait for it.
        }
        return thrown;
    }

    private @Nullable Throwable releaseIfLeftOpen(Job job, @Nullable Throwable thrown) {
        if (job.body() != job.handle() && job.wasBypassed()) {
            Throwable cause =
                    thrown != null ? thrown : new IllegalStateException("The task decorator did not run the task.");
            if (!job.outlivesFailure()) {
                listeners.abandon(job, cause);
            }
            return cause;
        }
        if (thrown != null && job instanceof ForeignJob) {
            listeners.guard(() -> job.failOrCancel(thrown));
        }
        return thrown;
    }

    /**
     * Reports the end of a task that ran.
     *
     * @param held a failure that the task's future caught, and would otherwise keep to itself
     */
    private Outcome finish(
            Worker worker, Object entry, @Nullable Throwable thrown, @Nullable Throwable held, boolean cancelled) {
        Object task = Entries.submitted(entry);
        Throwable failure = worker.timeout;
        if (failure == null) {
            failure = thrown != null ? thrown : held;
        }
        if (failure != null) {
            remember(worker, task, failure);
            report(entry, failure, failure == thrown);
        } else if (worker.reported != null && !cancelled) {
            failure = worker.reported;
            remember(worker, task, failure);
        }
        listeners.afterTask(task, failure);
        listeners.forgetKey(entry);
        try {
            worker.watch.end(failure != null); // Last, because this reading of the clock also begins the next task.
        } catch (VirtualMachineError ignored) {
            // That costs the task its times, and must not change its outcome.
        }
        return failure == null ? Outcome.SUCCEEDED : Outcome.FAILED;
    }

    /** Learns when a job with a trigger runs next, or ends it. */
    void askTrigger(ScheduledJob<?> job) {
        try {
            job.askTrigger();
        } catch (Throwable thrown) {
            log.triggerFailed(job, thrown);
            listeners.guard(() -> job.failOrCancel(thrown));
        }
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
            log.callbackFailed(thrownBySubclass);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return null;
    }

    private void remember(Worker worker, Object task, Throwable failure) {
        listeners.guard(() -> recentFailures.add(worker.watch.name.text, task, failure, ticker.now()));
    }

    private void report(Object entry, Throwable failure, boolean uncaught) {
        if (entry instanceof ScheduledJob<?> job && job.isPeriodic()) {
            log.periodicTaskFailed(job, failure, !job.future.isDone(), job.hasFailed);
            job.hasFailed = true;
        } else if (uncaught) {
            listeners.guard(() -> reportUncaught(entry, failure));
        }
    }

    /** A handler that the user installed gets the failure. The JDK's own would only print it, so it is logged instead. */
    private void reportUncaught(Object entry, Throwable failure) {
        Thread thread = Thread.currentThread();
        Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
        if (handler.getClass().getClassLoader() == null && Thread.getDefaultUncaughtExceptionHandler() == null) {
            log.taskFailed(entry, failure);
        } else {
            handler.uncaughtException(thread, failure);
        }
    }
}
