package dev.executors;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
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
        }
    }

    private Outcome runAndReport(Worker worker, Object entry) {
        if (wasCancelled(Entries.handle(entry))) {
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
            if (job.future.isCancelled() || timeout != null) {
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
        } else if (worker.reported != null) {
            failure = worker.reported;
            remember(task, failure);
        }
        observers.afterTask(task, failure);
        observers.releaseKey(entry);
        return failure == null ? Outcome.SUCCEEDED : Outcome.FAILED;
    }

    private boolean wasCancelled(Runnable handle) {
        try {
            return holdsOutcome(handle) && ((Future<?>) handle).isCancelled();
        } catch (Throwable thrownBySubclass) {
            observers.log.callbackFailed(thrownBySubclass);
            return false;
        }
    }

    /** Runs the decorated task and returns what it threw. No future is left open, whatever the decorator did. */
    @Nullable
    Throwable runBody(Object entry) {
        Runnable handle = Entries.handle(entry);
        Runnable body = Entries.body(entry);
        Throwable thrown = null;
        try {
            body.run();
        } catch (Throwable e) {
            thrown = e;
        }
        if (body != handle) {
            thrown = completeIfBypassed(entry, thrown);
        }
        if (Entries.submitted(entry) instanceof ForkJoinTask<?> stageTask && Entries.mustRun(entry)) {
            // Run as a Runnable, a CompletableFuture's task never completes as a Future, and a listener would hang on
            // it.
            stageTask.quietlyComplete();
        }
        return thrown;
    }

    private @Nullable Throwable completeIfBypassed(Object entry, @Nullable Throwable thrown) {
        if (Entries.mustRun(entry)) {
            // Nothing else can complete its future, and these tasks do nothing when run a second time.
            observers.guard(Entries.handle(entry));
            return thrown;
        }
        boolean leftOpen = entry instanceof FutureJob<?> job
                ? !job.started && !job.future.isDone()
                : thrown != null || isUnfinishedFutureTask(Entries.handle(entry));
        if (!leftOpen) {
            return thrown;
        }
        Throwable cause =
                thrown != null ? thrown : new IllegalStateException("The task decorator did not run the task.");
        if (!(entry instanceof ScheduledJob<?> job && job.outlivesFailure())) {
            observers.guard(() -> Entries.release(entry, cause));
        }
        return cause;
    }

    /** A subclass may stay unfinished after it has run, in order to run again. */
    private static boolean isUnfinishedFutureTask(Runnable task) {
        return task.getClass() == FutureTask.class && !((Future<?>) task).isDone();
    }

    /** What a future caught, and would otherwise keep to itself. */
    private @Nullable Throwable heldFailure(Object entry) {
        if (entry instanceof FutureJob<?> job) {
            // What a task throws after its owner has cancelled it is only its way of stopping.
            if (job.future.isCancelled()) {
                return null;
            }
            Throwable failure = job.failure();
            if (failure != null) {
                return failure;
            }
        }
        Object task = Entries.submitted(entry);
        return holdsOutcome(task) ? failureOf((Future<?>) task) : null;
    }

    /** Whether the task is a future that running it completes. One of a pool's can be handed on to another. */
    private static boolean holdsOutcome(Object task) {
        return task instanceof JobFuture || task instanceof FutureTask;
    }

    private @Nullable Throwable failureOf(Future<?> future) {
        try {
            if (future.isDone() && !future.isCancelled()) {
                future.get();
            }
        } catch (ExecutionException e) {
            return e.getCause();
        } catch (Throwable thrownBySubclass) {
            observers.log.callbackFailed(thrownBySubclass);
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
