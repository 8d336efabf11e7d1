package dev.executors;

import dev.executors.internal.Ticker;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread sleep outside the pool's lock. The deadline is written under the lock and read before each park, so a
 * wake-up is not lost even if other code has used up the thread's permit.
 */
class Parker {
    private static final long BRIEF_NANOS = 50_000;

    static {
        LockSupport.unpark(null); // A class gets one try to initialize, which must not come at the end of a stack.
    }

    /** When the sleep ends; 0 means at once. Written under the pool's lock. */
    volatile long wakeAt;

    /**
     * Written under the pool's lock, before the first sleep, and read just after an unlock. If a new thread has taken over
     * meanwhile, either may be unparked: the new one looks at the pool before it sleeps.
     */
    @Nullable
    Thread thread;

    /** Returns at the deadline, when woken or when interrupted. It leaves the interrupt set. */
    final void park(Ticker ticker) {
        for (long deadline = wakeAt; deadline != 0 && !Thread.currentThread().isInterrupted(); deadline = wakeAt) {
            if (deadline != Ticker.NEVER && ticker.now() >= deadline) {
                return;
            }
            ticker.parkUntil(deadline);
        }
    }

    final void unpark() {
        LockSupport.unpark(thread);
    }

    /** Gives up the CPU for about the shortest time that the system offers, even if the thread is interrupted. */
    static void sleepBriefly() {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(BRIEF_NANOS);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
