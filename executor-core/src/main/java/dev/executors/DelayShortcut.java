package dev.executors;

/**
 * Schedules and cancels under the back's lock alone. Most scheduled tasks are timeouts that never fire, and one that
 * comes and goes among others that are not due calls for no thread, no wake-up and no new deadline.
 */
final class DelayShortcut {
    private final Engine engine;
    private final QueueEnd back;
    private final Backlog backlog;
    private final Timekeeper timekeeper;

    DelayShortcut(Engine engine, Timekeeper timekeeper) {
        this.engine = engine;
        this.back = engine.lock.back;
        this.backlog = engine.backlog;
        this.timekeeper = timekeeper;
    }

    /** Accepts a job, unless it or another is due, it would be the only delayed one, or it needs more than a place. */
    boolean add(ScheduledJob<?> job) {
        back.lock();
        try {
            // All that is read here is written under both locks, or under this one.
            if (backlog.delayed() == 0
                    || Math.min(job.due(), backlog.nextDue()) <= job.createdAt
                    || backlog.wouldBeReady(job)
                    || !timekeeper.isAwakeBy(job.due())
                    || !engine.admission.takesDelayedAsItIs()) {
                return false;
            }
            backlog.delay(job);
            back.tasks++;
            return true;
        } finally {
            back.unlock();
        }
    }

    /** Drops a job that is delayed, unless it is the only one: the timekeeper, or the whole pool, may then end. */
    boolean withdraw(ScheduledJob<?> job) {
        back.lock();
        try {
            if (backlog.delayed() < 2 || !backlog.removeDelayed(job)) {
                return false;
            }
            engine.accounts.dropped(DropReason.CANCELLED, 1);
            return true;
        } finally {
            back.unlock();
        }
    }
}
