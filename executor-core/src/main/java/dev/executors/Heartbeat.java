package dev.executors;

/**
 * Tells a thread, far more cheaply than the clock can, that little time has passed. A worker that searches or stands by comes
 * back to the pool within about 200 µs, and that is a beat. So a reading of the clock that was taken while a beat was due stays
 * good until the beat comes. It costs no wake-up, because those workers come anyway. A beat is late if its worker waits for a
 * core, so whatever relies on it must allow for that.
 *
 * <p>Written under the pool's lock, and read with none.
 */
final class Heartbeat extends Padding {
    /** Rises with each beat and each change, and is odd while a beat is due. */
    private volatile long state;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6;

    /** Take this just before a reading of the clock. */
    long mark() {
        return state;
    }

    /** Whether the reading that went with this mark can be trusted to be recent. */
    boolean vouchesFor(long mark) {
        return (mark & 1) != 0 && state == mark;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // the pool's lock is held
    void beat() {
        state += 2;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    void setDue(boolean due) {
        if (due != ((state & 1) != 0)) {
            state++;
        }
    }
}
