package dev.executors;

import dev.executors.internal.Ticker;

/**
 * Times one worker's tasks, with one reading of the clock for each: the reading that ends one task begins the next.
 *
 * <p>Only the worker's own thread uses it, and before that the submitter that gives the worker its first task.
 */
final class Stopwatch {
    /** A task that runs this long is timed at any rate. */
    static final long SLOW_NANOS = 500_000;

    /** In place of a time that is reported at another moment. */
    static final long OMITTED = -1;

    private static final long SHORT_NANOS = 2_000;

    /** So many short tasks in a row show that the pool's tasks are short. */
    private static final int SHORT_RUN = 64;

    /** Gets the times of the tasks that were sampled or slow. */
    interface Receiver {
        /** Returns false if it would rather have this waiting time when the task ends. */
        boolean started(long waited);

        /** Returns whether telling of these times took a while. */
        boolean ended(TaskNames.Name name, long waited, long ran, boolean failed);
    }

    private final Ticker ticker;
    private final Receiver times;

    /** The name of the present task, once it has begun. */
    TaskNames.Name name;

    private long reading;
    private boolean paused = true;
    private long stamp;
    private boolean waitTold;
    private long ran;

    /** Rises with each short task, and is halved by any other. */
    private int lateShort;

    Stopwatch(Ticker ticker, Receiver times, TaskNames.Name fallbackName) {
        this.ticker = ticker;
        this.times = times;
        this.name = fallbackName;
    }

    // These call no user code, so they may run under a lock.

    /** When the next task begins. */
    long start() {
        if (paused) {
            reading = ticker.now();
            paused = false;
        }
        return reading;
    }

    /** The worker is about to do something that is no part of a task. */
    void pause() {
        paused = true;
    }

    /** Whether the last task was slow although it was not timed, since {@link ArrivalStamps} still assumes a high rate. */
    boolean isSlowButUnsampled() {
        return ran >= SLOW_NANOS && !ArrivalStamps.isTimed(stamp);
    }

    /** How long the last task ran. */
    long lastRun() {
        return ran;
    }

    /** Whether the tasks have lately been very short. */
    boolean seesShortTasks() {
        return lateShort >= SHORT_RUN;
    }

    // The rest may call the timers.

    void begin(TaskNames.Name next, long nextStamp) {
        if (name != next) { // A needless write of a reference costs a memory fence.
            name = next;
        }
        stamp = nextStamp;
        waitTold = ArrivalStamps.isTimed(stamp) && times.started(waited());
    }

    void end(boolean failed) {
        long now = ticker.now();
        ran = now - reading;
        long waited = waitTold ? OMITTED : waited();
        reading = now;
        boolean slow = ran >= SLOW_NANOS;
        lateShort = slow ? 0 : ran < SHORT_NANOS ? Math.min(4 * SHORT_RUN, lateShort + 1) : lateShort / 2;
        if (slow || ArrivalStamps.isTimed(stamp)) {
            paused = times.ended(name, waited, ran, failed);
        }
    }

    /** A task may arrive just after the reading that begins it. One that was not sampled has an earlier one's arrival. */
    private long waited() {
        return Math.max(0, reading - ArrivalStamps.time(stamp));
    }
}
