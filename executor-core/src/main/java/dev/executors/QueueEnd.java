package dev.executors;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * One end of the queue: a lock and the counters that it guards, on a cache line of their own.
 *
 * <p>The lock is held for nanoseconds and never around user code, so it keeps no list of waiters: unlocking is a plain
 * store, and contention allocates nothing. A thread that cannot get it spins, yields in case the holder was preempted,
 * and then naps. It is not reentrant.
 */
final class QueueEnd extends Padding {
    private static final int SPINS = 4;
    private static final int YIELDS = 32;

    private static final VarHandle LOCKED = Fields.handle(MethodHandles.lookup(), "locked", long.class);
    private static final VarHandle POSITION = Fields.handle(MethodHandles.lookup(), "position", long.class);

    static {
        new QueueEnd().advance(); // its first call allocates, and a failure of that would leave a task half taken
    }

    @SuppressWarnings("UnusedVariable") // through LOCKED
    private long locked;

    /** The next slot of the ring to fill, or to take. */
    long position;

    /** Tasks accepted at the back, or completed at the front. */
    long tasks;

    /** At the back, the position up to which tasks may be added without a look at the front. */
    long limit;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    void lock() {
        if (!tryLock()) {
            contend();
        }
    }

    /** Spins for about as long as a running holder needs. */
    boolean tryLock() {
        if (LOCKED.compareAndSet(this, 0L, 1L)) {
            return true;
        }
        for (int i = 0; i < SPINS; i++) {
            Thread.onSpinWait();
            if (takeIfFree()) {
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding only shortens the wait
    private void contend() {
        for (int i = 0; i < YIELDS; i++) {
            Thread.yield();
            if (takeIfFree()) {
                return;
            }
        }
        do {
            Sleeper.nap();
        } while (!takeIfFree());
    }

    private boolean takeIfFree() {
        return (long) LOCKED.getOpaque(this) == 0 && LOCKED.compareAndSet(this, 0L, 1L);
    }

    void unlock() {
        LOCKED.setRelease(this, 0L);
    }

    /** Moves on by one slot; whoever sees the new position also sees that the slot was emptied. */
    void advance() {
        POSITION.setRelease(this, position + 1);
    }

    /** The position, for a thread that does not hold this end's lock. It may be behind. */
    long observedPosition() {
        return (long) POSITION.getAcquire(this);
    }
}
