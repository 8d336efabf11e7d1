package dev.executors;

import dev.executors.internal.Ticker;

/**
 * Times one worker's tasks with few readings of the clock, since a reading costs half as much as all else that a short task
 * does. The reading that ends one task begins the next. While a {@link Heartbeat} is due, very short tasks of one name form a
 * group that shares a reading. A beat that is on time ends the group, so a slow task is the last in it. If the beat is late, the
 * reading still shows that one of them was slow.
 *
 * <p>Only the worker's own thread uses it, and before that the submitter that gives the worker its first task.
 */
final class Stopwatch {
    /** A task that runs this long is timed at any rate. */
    static final long SLOW_NANOS = 500_000;

    /** In place of a time that is reported at another moment. */
    static final long OMITTED = -1;

    /** The most tasks that share a reading. */
    private static final int MAX_GROUP = 8;

    /** Tasks share a reading only while they are shorter than this, so that no group seems slow by its sum. */
    private static final long SHORT_NANOS = 2_000;

    /** Two slow tasks in a group look like one. That is unlikely once this many in a row were not slow. */
    private static final int CALM_TASKS = 256;

    /** No beat is this late, unless the whole JVM has stood still. That could as well happen just after a reading. */
    private static final long LATEST_BEAT_NANOS = 1_000_000_000;

    /** Gets the times of the tasks that were sampled or slow. */
    interface Receiver {
        /** Returns false if it would rather have this waiting time when the task ends. */
        boolean started(long waited);

        /** Each of {@code count} tasks had these times. Returns whether telling of them took a while. */
        boolean ended(TaskNames.Name name, int count, long waited, long ran, boolean failed);
    }

    private final Ticker ticker;
    private final Heartbeat heartbeat;
    private final Receiver times;

    /** The name of the present task, once it has begun, and of all in its group. */
    TaskNames.Name name;

    private long reading;
    private long mark;
    private boolean paused = true;
    private int maxSize = 1;
    private int calm;
    private boolean slow;

    /** Rises with each short task, and is halved by any other. */
    private int lateShort;

    /** The tasks that have ended since the reading. */
    private int ended;

    // The latest task to begin.
    private long stamp;
    private boolean waitTold;

    Stopwatch(Ticker ticker, Heartbeat heartbeat, Receiver times, TaskNames.Name fallbackName) {
        this.ticker = ticker;
        this.heartbeat = heartbeat;
        this.times = times;
        this.name = fallbackName;
    }

    static boolean areShort(long count, long nanosInAll) {
        return nanosInAll < count * SHORT_NANOS;
    }

    // These call no user code, so they may run under a lock.

    /** When the next task begins or, unless {@link #isExact}, when the group that it joins began. */
    long start() {
        if (paused) {
            mark = heartbeat.mark();
            reading = ticker.now();
            paused = false;
        }
        return reading;
    }

    boolean isExact() {
        return ended == 0;
    }

    /** The time, with a new reading only if the last will not do. The next task then ends its group. */
    long now() {
        maxSize = 1;
        return isExact() ? start() : ticker.now();
    }

    /** Whether a beat was due at the last reading, and is still to come. */
    boolean awaitsBeat() {
        return heartbeat.vouchesFor(mark);
    }

    /** Whether this time has not come yet. A distant one needs no new reading while the last is recent. */
    boolean isBefore(long deadline) {
        return (awaitsBeat() && deadline - reading > LATEST_BEAT_NANOS) || now() < deadline;
    }

    /** Whether the last task was slow although the sampler, which left it out, still assumes a high rate. */
    boolean isSlowButUnsampled() {
        return slow && !Sampler.isTimed(stamp);
    }

    /** Whether the tasks have lately been very short. */
    boolean seesShortTasks() {
        return lateShort >= CALM_TASKS / 4;
    }

    /** Like {@link #pause}, for a wait that is too short to make a group seem slow. */
    void pauseBriefly() {
        paused |= isExact();
    }

    // The rest may call the timers.

    void begin(TaskNames.Name next, long nextStamp) {
        boolean timed = Sampler.isTimed(nextStamp);
        if (ended > 0 && (next != name || timed != Sampler.isTimed(stamp) || (timed && !arrivedNextTo(nextStamp)))) {
            read(false);
            start();
        }
        if (name != next) { // A needless write of a reference costs a memory fence.
            name = next;
            maxSize = 1; // Tasks of another name say nothing about how long these take.
        }
        stamp = nextStamp;
        waitTold = timed && ended == 0 && times.started(waited());
    }

    /** A group has one waiting time, so its tasks must have arrived together. */
    private boolean arrivedNextTo(long other) {
        return Math.abs(Sampler.time(other) - Sampler.time(stamp)) < SHORT_NANOS;
    }

    void end(boolean failed) {
        if (++ended >= maxSize || failed || waitTold || !awaitsBeat()) {
            read(failed);
        }
    }

    /** The worker is about to do something that is no part of a task, and may take a while. */
    void pause() {
        if (ended > 0) {
            read(false);
        }
        paused = true;
    }

    /** Ends the group. If it was slow, its last task stands for the slow one. */
    private void read(boolean failed) {
        mark = heartbeat.mark();
        long now = ticker.now();
        long span = now - reading;
        int count = ended;
        long waited = waitTold ? OMITTED : waited();
        boolean wereShort = areShort(count, span);
        slow = span >= SLOW_NANOS;
        calm = slow ? 0 : Math.min(CALM_TASKS, calm + count);
        lateShort = Math.min(calm, wereShort ? lateShort + count : lateShort / 2);
        maxSize = calm == CALM_TASKS && wereShort ? MAX_GROUP : 1;
        reading = now;
        ended = 0;
        boolean lastStandsOut = slow || failed;
        int alike = !Sampler.isTimed(stamp) ? 0 : lastStandsOut ? count - 1 : count;
        if (alike > 0) {
            paused = times.ended(name, alike, waited, lastStandsOut ? 0 : span / count, false);
        }
        if (slow || (failed && Sampler.isTimed(stamp))) {
            paused |= times.ended(name, 1, waited, span, failed);
        }
    }

    /** A task may arrive just after the reading that begins it. One that was not sampled has an earlier one's arrival. */
    private long waited() {
        return Math.max(0, reading - Sampler.time(stamp));
    }
}
