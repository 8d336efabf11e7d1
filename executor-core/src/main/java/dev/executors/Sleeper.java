package dev.executors;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that waits outside the pool's lock. Its deadline is written under the lock and read before each park, so a
 * wake-up is not lost even if other code used up the thread's permit.
 */
class Sleeper {
    private static final long NAP_NANOS = 50_000;

    volatile long wakeAt;

    /** Written under the pool's lock, before the first sleep. */
    @Nullable
    Thread thread;

    /** Returns at the deadline, when woken or when interrupted, leaving the interrupt set. */
    final void sleep(Ticker ticker) {
        for (long deadline = wakeAt; deadline != 0 && !Thread.currentThread().isInterrupted(); deadline = wakeAt) {
            if (deadline != Ticker.NEVER && ticker.now() >= deadline) {
                return;
            }
            ticker.parkUntil(deadline);
        }
    }

    /** Gives up the CPU for about the shortest time that the system offers, even if the thread is interrupted. */
    static void nap() {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(NAP_NANOS);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Runs a duty to its end, beginning again each time that it runs out of memory. The pool counts on its threads: were
     * one to end, what it was to do would never be done.
     */
    static void outlastFullHeap(Runnable duty) {
        for (boolean again = false; ; again = true) {
            try {
                if (again) {
                    nap();
                }
                duty.run();
                return;
            } catch (OutOfMemoryError ignored) {
                // There is no memory to report it with.
            }
        }
    }

    final void unpark() {
        LockSupport.unpark(thread);
    }
}
