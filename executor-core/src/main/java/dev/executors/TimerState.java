package dev.executors;

import dev.executors.internal.Ticker;

/**
 * Whether a pool's timer thread exists, and how long it sleeps. The thread exists only while there is something to time,
 * so an idle pool uses no CPU and can be collected. Written under the pool's lock, except as noted.
 */
final class TimerState extends Parker {
    /** The longest first sleep. Deadlines that come and go within it cost no wake-up and no new thread. */
    private static final long LINGER_NANOS = 1_000_000_000;

    private boolean inLongSleep;
    private boolean neededSinceLastTurn;
    private long acceptedAtLastTurn;

    /** Cleared with no lock if the thread could not be started. The next hold of the lock then tries again. */
    private volatile boolean running;

    boolean isRunning() {
        return running;
    }

    void markStarting() {
        running = true;
        wakeAt = 0;
    }

    void markNotStarted() {
        running = false;
    }

    /** Notes the pool's next deadline, and tells whether the thread would sleep past it, or sleep long for nothing. */
    boolean needsWakeUp(long deadline, boolean poolIsRunning) {
        if (deadline == Ticker.NEVER) {
            return running && wakeAt != 0 && (inLongSleep || !poolIsRunning);
        }
        neededSinceLastTurn = true;
        return running && deadline < wakeAt;
    }

    /** Whether the thread will take a turn by this time. */
    boolean isAwakeBy(long time) {
        return running && wakeAt <= time;
    }

    /**
     * At the end of a turn, plans the next sleep. Returns false if the thread should end instead.
     *
     * @param accepted the pool's count of accepted tasks
     * @param timeout the pool's shortest. While tasks come, the thread sleeps no longer than that, so none has to wake it.
     */
    boolean planSleep(long now, long deadline, boolean poolIsRunning, long accepted, long timeout) {
        boolean watching = timeout != Ticker.NEVER && accepted != acceptedAtLastTurn && poolIsRunning;
        acceptedAtLastTurn = accepted;
        if (watching) {
            neededSinceLastTurn = true;
            inLongSleep = false;
            wakeAt = Math.min(deadline, now + Math.min(timeout, LINGER_NANOS));
            return true;
        }
        if (deadline == Ticker.NEVER && (!neededSinceLastTurn || !poolIsRunning)) {
            running = false;
            return false;
        }
        boolean sleptUndisturbed = wakeAt != 0 && now >= wakeAt;
        neededSinceLastTurn = false;
        inLongSleep = sleptUndisturbed && deadline != Ticker.NEVER && deadline - now > LINGER_NANOS;
        wakeAt = inLongSleep ? deadline : Math.min(deadline, now + LINGER_NANOS);
        return true;
    }
}
