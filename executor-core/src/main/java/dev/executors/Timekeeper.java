package dev.executors;

import dev.executors.Worker.Status;

/**
 * The thread that acts when a time comes, even while every worker is stuck. It exists only while there is something to
 * time, so an idle pool uses no CPU and can be collected. Guarded by the pool's lock.
 */
final class Timekeeper extends Sleeper {
    /** The longest first sleep. Deadlines that come and go within it cost no wake-up, and no new thread. */
    private static final long LINGER_NANOS = 1_000_000_000;

    private final Engine engine;
    private final AdaptiveSizer sizer;
    private boolean inLongSleep;
    private boolean neededSinceLastTurn;
    private long adaptAt = Ticker.NEVER;

    /** Cleared with no lock only when the thread could not be started. */
    private volatile boolean onDuty;

    Timekeeper(Engine engine) {
        this.engine = engine;
        this.sizer = new AdaptiveSizer(engine);
    }

    /** Makes sure that the thread will be awake at the next deadline, and does not sleep long for one that is gone. */
    void settle() {
        long deadline = nextDeadline();
        if (deadline == Ticker.NEVER) {
            if (onDuty && wakeAt != 0 && (inLongSleep || engine.state != PoolState.RUNNING)) {
                engine.lock.wake(this);
            }
            return;
        }
        neededSinceLastTurn = true;
        if (!onDuty) {
            onDuty = true;
            wakeAt = 0;
            engine.lock.signalAfterUnlock(this::start);
        } else if (deadline < wakeAt) {
            engine.lock.wake(this);
        }
    }

    /** Whether the thread will take a turn by this time. Needs only one end's lock. */
    boolean isAwakeBy(long time) {
        return onDuty && wakeAt <= time;
    }

    private long nextDeadline() {
        if (adaptAt == Ticker.NEVER && engine.rules.growth == Growth.ADAPTIVE && hasSizeToChoose()) {
            adaptAt = engine.ticker.now() + AdaptiveSizer.PERIOD_NANOS;
        }
        long forTasks = Math.min(engine.backlog.nextDue(), engine.timeouts.nextDeadline());
        long forThreads = Math.min(engine.crew.retryAt, Math.min(adaptAt, engine.courier.nextDeadline()));
        return engine.hasEnded() ? Ticker.NEVER : Math.min(forTasks, forThreads);
    }

    private boolean hasSizeToChoose() {
        return engine.crew.count(Status.BUSY) > 0
                || (!engine.isPaused() && engine.crew.limit() > Math.max(1, engine.rules.core));
    }

    /** If the JVM has no thread to spare, the next use of the pool tries again. */
    private void start() {
        Runnable duty = this::keepTime;
        if (!engine.startHelper("timekeeper", () -> outlastFullHeap(duty))) {
            onDuty = false;
        }
    }

    private void keepTime() {
        while (takeTurn()) {
            Thread.interrupted();
            sleep(engine.ticker);
        }
    }

    private boolean takeTurn() {
        engine.lock.lock();
        try {
            thread = Thread.currentThread();
            long now = engine.ticker.now();
            boolean sleptWell = wakeAt != 0 && now >= wakeAt;
            actOnDeadlines(now);
            long deadline = nextDeadline();
            if (deadline == Ticker.NEVER && (!neededSinceLastTurn || engine.state != PoolState.RUNNING)) {
                onDuty = false;
                return false;
            }
            neededSinceLastTurn = false;
            inLongSleep = sleptWell && deadline != Ticker.NEVER && deadline - now > LINGER_NANOS;
            wakeAt = inLongSleep ? deadline : Math.min(deadline, now + LINGER_NANOS);
            return true;
        } finally {
            engine.lock.unlock();
        }
    }

    private void actOnDeadlines(long now) {
        engine.backlog.releaseDue(now);
        engine.timeouts.expireWaiting();
        engine.timeouts.interruptOverdue(now);
        engine.courier.replaceIfStalled(now);
        if (now >= engine.crew.retryAt) {
            engine.crew.retryAt = Ticker.NEVER;
        }
        if (now >= adaptAt) {
            adaptAt = Ticker.NEVER;
            engine.lock.afterUnlock(() -> sizer.tick(now));
        }
    }
}
