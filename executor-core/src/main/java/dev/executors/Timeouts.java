package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.Worker.Status;
import java.util.concurrent.TimeoutException;

/** Enforces the queue timeout and the run timeout. Guarded by the pool's lock. */
final class Timeouts {
    /** A check visits every worker, so a huge pool leaves this long for each before the next. */
    private static final long REST_NANOS_PER_THOUSAND_WORKERS = 1_000_000;

    private final Engine engine;

    /** No running task is overdue before this. */
    private long checkRunningAt = Ticker.NEVER;

    Timeouts(Engine engine) {
        this.engine = engine;
    }

    long nextDeadline() {
        boolean anyRunning = checkRunningAt != Ticker.NEVER && engine.crew.count(Status.BUSY) > 0;
        return Math.min(anyRunning ? checkRunningAt : Ticker.NEVER, nextExpiry());
    }

    private long nextExpiry() {
        long timeout = engine.rules.queueTimeout;
        return timeout == 0 ? Ticker.NEVER : Ticker.plus(engine.backlog.oldestDroppableArrival(), timeout);
    }

    /** Drops the tasks that have waited too long. Workers call it too, so none of those can start. */
    void expireWaiting() {
        for (long expiry = nextExpiry();
                expiry != Ticker.NEVER && expiry <= engine.ticker.now();
                expiry = nextExpiry()) {
            Object entry = requireNonNull(engine.backlog.removeOldestDroppable());
            PoolSettings settings = engine.rules.settings;
            engine.accounts.dropped(DropReason.EXPIRED, 1);
            engine.courier.send(() -> engine.observers.dropped(
                    entry, DropReason.EXPIRED, timeout("waited", Setting.QUEUE_TIMEOUT, settings)));
        }
    }

    void taskStarted(Worker worker) {
        if (engine.rules.runTimeout != 0) {
            long deadline = deadline(worker, engine.ticker.now());
            boolean alone = engine.crew.count(Status.BUSY) == (worker.status == Status.BUSY ? 1 : 0);
            checkRunningAt = alone ? deadline : Math.min(checkRunningAt, deadline);
        }
    }

    void reconfigured() {
        checkRunningAt = engine.rules.runTimeout == 0 ? Ticker.NEVER : 0;
        interruptOverdue(engine.ticker.now());
    }

    void interruptOverdue(long now) {
        if (now < checkRunningAt) {
            return;
        }
        long next = Ticker.NEVER;
        for (Worker worker : engine.crew.workers()) {
            if (worker.status == Status.BUSY && worker.timeout == null && !worker.unlimited) {
                long deadline = deadline(worker, now);
                if (deadline <= now) {
                    interrupt(worker);
                } else {
                    next = Math.min(next, deadline);
                }
            }
        }
        checkRunningAt = Math.max(next, now + engine.crew.size() / 1000 * REST_NANOS_PER_THOUSAND_WORKERS);
    }

    private long deadline(Worker worker, long now) {
        return Ticker.plus(worker.startedAt(now), engine.rules.runTimeout);
    }

    private void interrupt(Worker worker) {
        Object entry = requireNonNull(worker.entry);
        PoolSettings settings = engine.rules.settings;
        TimeoutException timeout = timeout("ran", Setting.RUN_TIMEOUT, settings);
        worker.timeout = timeout;
        if (entry instanceof FutureJob<?> job) {
            job.timeout = timeout;
        }
        // The pool's own future reports the timeout whatever the task does next. Another must be completed first.
        boolean completesFirst = entry instanceof ForeignJob job && job.future != null;
        if (!completesFirst) {
            worker.interruptTask();
        }
        boolean endsFuture = !Entries.outlivesFailure(entry);
        engine.courier.send(() -> {
            engine.observers.log.timedOut(Entries.submitted(entry), settings);
            if (endsFuture) {
                Entries.release(entry, timeout);
            }
        });
        if (completesFirst) {
            engine.courier.send(() -> interruptIfStillRunning(worker, timeout));
        }
    }

    /** Called with no lock. It is an errand of its own, so a dependent stage that blocks does not hold it up for long. */
    private void interruptIfStillRunning(Worker worker, TimeoutException timeout) {
        engine.lock.lock();
        try {
            if (worker.timeout == timeout) {
                worker.interruptTask();
            }
        } finally {
            engine.lock.unlock();
        }
    }

    private TimeoutException timeout(String verb, Setting setting, PoolSettings settings) {
        return new TimeoutException("The task " + verb + " longer than " + setting.key() + " "
                + Setting.format(settings.require(setting)) + " in pool '" + engine.pool.name() + "'.");
    }
}
