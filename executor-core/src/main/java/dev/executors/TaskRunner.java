package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.Ticker;
import dev.executors.internal.record.RecentFailures;
import dev.executors.internal.task.AsyncTasks;
import dev.executors.internal.task.TaskKind;
import dev.executors.internal.task.Waiters;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one task between its listeners and timers, and finds out how it ended. It holds no lock, and never throws. */
final class TaskRunner {
    enum Outcome {
        SUCCEEDED,
        FAILED,
        /** Its future was cancelled after it left the queue and before it began. */
        CANCELLED,
        /** Its run timeout passed before it began. */
        EXPIRED,
        /** It was a run of a periodic job that is paused, or that does not catch up. */
        SKIPPED
    }

    private final RecentFailures recentFailures = new RecentFailures();
    private final Listeners listeners;
    private final PoolLog log;
    private final Ticker ticker;
    private final TaskNames names;
    private final Supplier<EffectiveSettings> settings;

    TaskRunner(Listeners listeners, PoolLog log, Ticker ticker, TaskNames names, Supplier<EffectiveSettings> settings) {
        this.settings = settings;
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
            if (worker.awaited != null) {
                worker.awaited = null;
            }
            if (worker.subtask != null) {
                worker.subtask = null;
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
            if (job instanceof ScheduledJob<?> scheduled && skips(scheduled)) {
                listeners.skipped(job);
                return Outcome.SKIPPED;
            }
            Throwable thrown = runTimed(worker, job);
            TimeoutException timeout = job.timeout;
            if (!job.started && (future.isCancelled() || (timeout != null && !job.outlivesFailure()))) {
                listeners.afterTask(job.submitted, timeout != null ? timeout : new CancellationException());
                listeners.dropped(job, timeout != null ? DropReason.EXPIRED : DropReason.CANCELLED, timeout);
                return timeout != null ? Outcome.EXPIRED : Outcome.CANCELLED;
            }
            // A cancelled task that throws is only stopping. Nor is it known to have succeeded.
            boolean cancelled = future.isCancelled();
            worker.outcomeUnseen |= cancelled;
            Throwable held = cancelled ? null : job.failure();
            if (held == null && !cancelled) {
                held = failureOfAwaited(worker);
            } else if (job.isAwaited() && !cancelled && !job.outlivesFailure()) {
                listeners.guard(() -> job.failOrCancel(job.failure())); // A wrapper may have thrown before its task.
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

    private boolean skips(ScheduledJob<?> job) {
        return job.recurrence != null
                && (job.recurrence.missed || settings.get().of(job, names).paused());
    }

    private Outcome runOther(Worker worker, Object entry) {
        ForeignJob foreign = entry instanceof ForeignJob job ? job : null;
        if (isCancelled(foreign)) {
            listeners.dropped(entry, DropReason.CANCELLED, null);
            return Outcome.CANCELLED;
        }
        Throwable thrown = runTimed(worker, entry);
        return finish(worker, entry, thrown, failureOfAwaited(worker), worker.reported != null && isCancelled(foreign));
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
        // The only futures that wait as bare entries are the first tasks of chains.
        boolean awaited = entry instanceof Job job ? job.isAwaited() : entry instanceof ForkJoinTask;
        worker.outcomeUnseen = awaited && !watchFuture(worker, entry);
        worker.watch.begin(names.of(entry, worker.lastName), worker.stamp);
        listeners.beforeTask(Entries.submitted(entry));
        worker.restoreInterrupt(); // A listener may have taken it, and the pool sends only one.
        return runBody(entry);
    }

    /** Notes the future that the task is about to complete. Returns false if the pool will not learn how the task ends. */
    private boolean watchFuture(Worker worker, Object entry) {
        boolean stage = !(entry instanceof Job job) || job.hasStage();
        if (stage
                && (!ArrivalStamps.isTimed(worker.stamp) || worker.watch.seesShortTasks())
                && !settings.get().anyRunTimeout) {
            return false;
        }
        Future<?> future;
        try {
            future = stage ? futureOfStage(worker, entry) : futureOf((Job) entry);
        } catch (Throwable searchFailed) {
            return false; // The heap may be full. The task still has to run, or its future would stay open.
        }
        if (future == null) {
            return false;
        }
        // A future that has ended already, such as one that many tasks share, says nothing about this task.
        if (stage || !isDone(future)) {
            worker.awaited = future;
            TimeoutException timeout = worker.timeout;
            if (timeout != null && !Entries.outlivesFailure(entry)) {
                endTimedOut(worker, entry, future, timeout);
            }
        }
        return true;
    }

    /** The search is no part of the task's time, or no task would ever seem too short for it. */
    private static @Nullable Future<?> futureOfStage(Worker worker, Object entry) {
        worker.watch.pause();
        try {
            Object layer = Waiters.find(Entries.submitted(entry), TaskKind::isStage);
            return layer == null ? null : AsyncTasks.futureOf(layer);
        } finally {
            worker.watch.start();
        }
    }

    private static @Nullable Future<?> futureOf(Job job) {
        if (job.submittedFuture()) {
            return (Future<?>) job.submitted;
        } else if (job instanceof ForeignJob foreign && foreign.future != null) {
            return foreign.future;
        }
        return (Future<?>) Waiters.find(job.submitted, kind -> kind == TaskKind.FUTURE || kind == TaskKind.HELD_FUTURE);
    }

    /** Ends the future of a task that has timed out. One that the task merely holds ends only if the task is running it. */
    void endTimedOut(Worker worker, Object entry, Future<?> future, TimeoutException timeout) {
        listeners.guard(() -> {
            if (isDone(future)) {
                return;
            }
            boolean held = future == Waiters.find(Entries.submitted(entry), kind -> kind == TaskKind.HELD_FUTURE);
            if (!held || (Waiters.isRunBy(requireNonNull(worker.thread), future) && worker.timeout == timeout)) {
                Waiters.failOrCancelFuture(future, timeout);
            }
        });
    }

    private boolean isDone(Future<?> future) {
        try {
            return Waiters.readable(future).isDone();
        } catch (Throwable thrownBySubclass) {
            log.callbackFailed(thrownBySubclass);
            return false;
        }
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

    private @Nullable Throwable failureOfAwaited(Worker worker) {
        Future<?> awaited = worker.awaited;
        if (awaited == null) {
            return null;
        }
        // Guava's futures answer an interrupt even when they are done.
        boolean interrupted = Thread.interrupted();
        try {
            Future<?> future = Waiters.readable(awaited);
            if (future.isCancelled()) {
                worker.outcomeUnseen = true; // The task may have done nothing.
            } else if (future.isDone()) {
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
        listeners.guard(() -> recentFailures.add(worker.watch.name.text, task.getClass(), failure, ticker.now()));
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
