package dev.executors;

/**
 * Tells a thread, far more cheaply than the clock can, that little time has passed. A worker that searches or stands by comes
 * back to the pool within about 200 µs, and that is a beat. So a reading of the clock that was taken while a beat was due stays
 * good until the beat comes. It costs no wake-up, because those workers come anyway. A beat is late if its worker waits for a
 * core, so nothing but the times that are reported may rely on it.
 *
 * <p>Written under the pool's lock, and read with none.
 */
final class Heartbeat extends Padding {
    /** Twice the number of beats, plus one if another is due. */
    private volatile long state;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6;

    /** Take this just before a reading of the clock. */
    long mark() {
        return state;
    }

    boolean hasBeatenSince(long mark) {
        return state != mark;
    }

    /** Whether the reading that went with this mark can be trusted to be recent. */
    boolean vouchesFor(long mark) {
        return (mark & 1) != 0 && state == mark;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // the pool's lock is held
    void beat() {
        state += 2;
    }

    void setDue(boolean due) {
        long next = (state & ~1) | (due ? 1 : 0);
        if (next != state) {
            state = next;
        }
    }
}
