package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.TaskRunner.Outcome;
import dev.executors.Worker.Status;

/** The workers' side of the engine: it counts what a worker has done, and decides what the worker does next. */
final class Dispatcher {
    /** How long a worker idles before it gives back the memory of a queue that was once long. */
    private static final long TRIM_NANOS = 1_000_000_000;

    private final Engine engine;
    private final PoolLock lock;
    private final Backlog backlog;
    private final Crew crew;

    /** Whether a worker may go from one task to the next under the front's lock alone. Written under the pool's. */
    private boolean shortcutOpen;

    Dispatcher(Engine engine, PoolLock lock, Backlog backlog, Crew crew) {
        this.engine = engine;
        this.lock = lock;
        this.backlog = backlog;
        this.crew = crew;
    }

    /** The shortcut is open only while taking a task could call for nothing else. */
    void settle() {
        Rules rules = engine.rules;
        boolean open = !engine.isPaused()
                && crew.size() <= crew.limit()
                && !engine.admission.hasBlockedCallers()
                && rules.queueTimeout == 0
                && rules.runTimeout == 0
                && !rules.threadPerTask;
        if (open != shortcutOpen) {
            shortcutOpen = open;
        }
    }

    /** A worker's thread has begun to run, or takes up again after it ran out of memory. */
    Status arrive(Worker worker) {
        engine.setRole(worker);
        lock.lock();
        try {
            if (worker.status == Status.RETIRED) {
                return Status.RETIRED; // its factory started it and then failed
            }
            crew.confirm(worker, Thread.currentThread());
            Object entry = worker.entry;
            if (entry != null) {
                if (Sampler.isTimed(worker.stamp)) {
                    worker.startedAt = engine.ticker.now();
                }
                Entries.claim(entry);
                return Status.BUSY;
            }
            return next(worker);
        } finally {
            lock.unlock();
        }
    }

    /** A worker has ended a task. */
    Status finish(Worker worker, Outcome outcome) {
        Object ended = requireNonNull(worker.entry);
        boolean onlyCounts =
                outcome == Outcome.SUCCEEDED && Entries.ticket(ended) == null && !Entries.isPeriodic(ended);
        if (onlyCounts && takeShortcut(worker)) {
            return Status.BUSY;
        }
        lock.lock();
        try {
            account(worker, outcome);
            return engine.rules.threadPerTask ? handOver(worker) : next(worker);
        } finally {
            lock.unlock();
        }
    }

    /** The worker stays busy and the queue only shrinks, so this can break no invariant. */
    private boolean takeShortcut(Worker worker) {
        engine.pacing.keepDistance(worker);
        QueueEnd front = lock.front;
        front.lock();
        try {
            if (shortcutOpen && worker.timeout == null && backlog.pollInto(worker)) {
                front.tasks++;
                return true;
            }
            return false;
        } finally {
            front.unlock();
        }
    }

    /** Runs the first task of a reserved worker on the calling thread. */
    void runHere(Worker worker) {
        Object role = engine.enlist();
        engine.setRole(worker);
        Outcome outcome = engine.runner.run(worker, requireNonNull(worker.entry));
        engine.setRole(role);
        lock.lock();
        try {
            account(worker, outcome);
            crew.setStatus(worker, Status.RETIRED);
        } finally {
            lock.unlock();
        }
        worker.takeBackInterrupt();
    }

    /** A worker has spun, napped or slept. */
    Status resume(Worker worker) {
        lock.lock();
        try {
            return worker.status == Status.RETIRED ? Status.RETIRED : next(worker);
        } finally {
            lock.unlock();
        }
    }

    private void account(Worker worker, Outcome outcome) {
        Object ended = requireNonNull(worker.entry);
        worker.entry = null;
        worker.unlimited = false;
        if (worker.timeout != null) {
            worker.timeout = null;
        }
        // A switch would load a class, for which a task that has just failed may have left no memory.
        if (outcome == Outcome.SUCCEEDED || outcome == Outcome.FAILED) {
            engine.accounts.completed(outcome == Outcome.FAILED);
        } else {
            engine.accounts.dropped(outcome == Outcome.EXPIRED ? DropReason.EXPIRED : DropReason.CANCELLED, 1);
        }
        backlog.passOnLead(ended);
        if (ended instanceof ScheduledJob<?> job && job.isPeriodic()) {
            repeat(job);
        }
    }

    private void repeat(ScheduledJob<?> job) {
        // A cancel completes the future before it takes the lock, so it is either seen here or finds the job queued.
        if (job.future.isDone()) {
            return;
        }
        Throwable fatalTimeout = job.outlivesFailure() ? null : job.timeout;
        if (job.lastRun || engine.state != PoolState.RUNNING || fatalTimeout != null) {
            lock.afterUnlock(() -> job.future.release(fatalTimeout));
        } else {
            long now = engine.ticker.now();
            job.advance(now);
            backlog.releaseDue(now);
            engine.admission.accept(job, Thread.currentThread());
        }
    }

    /** A virtual thread runs one task; another takes its place if more are ready. */
    private Status handOver(Worker worker) {
        int size = crew.size();
        crew.setStatus(worker, Status.RETIRED);
        crew.hireForBacklog(size);
        return Status.RETIRED;
    }

    private Status next(Worker worker) {
        Status status = choose(worker);
        if (status != worker.status) {
            crew.setStatus(worker, status);
        }
        return status;
    }

    private Status choose(Worker worker) {
        if (crew.size() > crew.limit()) {
            return Status.RETIRED;
        }
        if (!engine.isPaused()) {
            if (shouldStandBy(worker)) {
                engine.pacing.mark(worker);
                return Status.STANDING_BY;
            }
            engine.timeouts.expireWaiting();
            if (backlog.pollInto(worker)) {
                engine.pacing.sawWork();
                engine.timeouts.taskStarted(worker);
                return Status.BUSY;
            }
        }
        if (engine.state != PoolState.RUNNING || engine.rules.threadPerTask) {
            return Status.RETIRED;
        }
        if (worker.status == Status.BUSY
                && !engine.isPaused()
                && engine.pacing.ranDry(worker)
                && crew.count(Status.SEARCHING) == 0) {
            engine.pacing.mark(worker);
            return Status.SEARCHING;
        }
        return rest(worker);
    }

    private boolean shouldStandBy(Worker worker) {
        boolean standingBy = worker.status == Status.STANDING_BY;
        return (standingBy || (worker.status == Status.SEARCHING && crew.count(Status.STANDING_BY) == 0))
                && engine.state == PoolState.RUNNING
                && engine.pacing.othersKeepUp(worker)
                && crew.count(Status.BUSY) + crew.count(Status.SEARCHING) > (standingBy ? 0 : 1);
    }

    private Status rest(Worker worker) {
        Rules rules = engine.rules;
        long now = engine.ticker.now();
        if (worker.status != Status.IDLE) {
            worker.idleSince = now;
        }
        boolean spare = rules.coreTimesOut || crew.size() > rules.core;
        long deadline = spare ? Ticker.plus(worker.idleSince, rules.keepAlive) : Ticker.NEVER;
        boolean timedOut = now >= deadline;
        if (backlog.ring.isOversized()) {
            long trimAt = worker.idleSince + TRIM_NANOS;
            if (timedOut || now >= trimAt) {
                backlog.ring.rebuild();
            } else {
                deadline = Math.min(deadline, trimAt);
            }
        }
        backlog.sampler.refresh();
        worker.wakeAt = deadline;
        return timedOut ? Status.RETIRED : Status.IDLE;
    }
}
