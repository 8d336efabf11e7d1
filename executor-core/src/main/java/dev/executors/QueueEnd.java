package dev.executors;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The head or the tail of the queue: a lock and the counters that it guards, on a cache line of their own.
 *
 * <p>The lock is held for nanoseconds and never around user code, so it keeps no list of waiters: unlocking is a plain
 * store, and contention allocates nothing. A thread that cannot get it spins, yields unless the cores are crowded,
 * and then sleeps briefly. It is not reentrant.
 */
final class QueueEnd extends Padding {
    /** Two submitters that both keep spinning for the tail are slower than one. */
    private static final int SPINS = 4;

    /** As long as a hold of the pool's lock takes. Yielding instead is dear, above all on a virtual thread. */
    private static final int LONG_SPINS = 64;

    private static final int YIELDS = 32;

    /** Taken now, since a class gets one try to initialize, which must not come at the end of a stack. */
    private static final Cores CORES = Cores.OF_THIS_MACHINE;

    private static final VarHandle LOCKED = Fields.handle(MethodHandles.lookup(), "locked", long.class);
    private static final VarHandle POSITION = Fields.handle(MethodHandles.lookup(), "position", long.class);

    static {
        new QueueEnd().advance(); // The first call allocates. If that failed later, a task would be left half taken.
    }

    /**
     * 1 while the lock is held. After an exception the holder stores 0 here instead of calling {@link #unlock}: the
     * exception may be a stack overflow, and then any call can fail.
     */
    volatile long locked;

    /**
     * The next slot of the ring to take, at the head, or to fill, at the tail. The head's moves with release, because a
     * submitter reuses the slots behind it.
     */
    long position;

    /** Tasks completed, at the head, or accepted, at the tail. */
    long tasks;

    /** At the tail: the size up to which the fast path may fill the ring. It is 0 or less while that path is closed. */
    long maxDepth;

    /** At the tail: the head's position when last read, plus {@link #maxDepth}. It saves most reads of the head. */
    long appendUntil;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6;

    /** Kept only while assertions are on. Any thread may read it, but only to see whether it is the holder itself. */
    private @Nullable Thread holder;

    void lock() {
        assert !isHeld() : "The lock is not reentrant.";
        if (!spin(SPINS)) {
            contend();
        }
    }

    /** Spins for about as long as a running holder needs. */
    boolean tryLock() {
        return spin(LONG_SPINS);
    }

    private boolean spin(int spins) {
        if (take()) {
            return true;
        }
        for (int i = 0; i < spins; i++) {
            Thread.onSpinWait();
            if (takeIfFree()) {
                return true;
            }
        }
        return false;
    }

    private void contend() {
        for (int i = 0; i < YIELDS && CORES.yieldIfFree(); i++) {
            if (takeIfFree()) {
                return;
            }
        }
        // On crowded cores a sleeper may wait for milliseconds to run again, and the holder is most likely running now.
        if (tryLock()) {
            return;
        }
        do {
            Parker.sleepBriefly();
        } while (!takeIfFree());
    }

    private boolean takeIfFree() {
        return (long) LOCKED.getOpaque(this) == 0 && take();
    }

    /** Tries once. */
    boolean take() {
        Thread self = Thread.currentThread();
        if (!LOCKED.compareAndSet(this, 0L, 1L)) {
            return false;
        }
        assert (holder = self) != null;
        return true;
    }

    void unlock() {
        assert isHeld();
        assert (holder = null) == null;
        LOCKED.setRelease(this, 0L);
    }

    /** For assertions only. */
    boolean isHeld() {
        return locked != 0 && holder == Thread.currentThread();
    }

    /** Moves on by one slot. Whoever sees the new position also sees that the slot was emptied. */
    void advance() {
        POSITION.setRelease(this, position + 1);
    }

    /** The position, for a thread that does not hold this end's lock. It may be behind. */
    long observedPosition() {
        return (long) POSITION.getAcquire(this);
    }
}
