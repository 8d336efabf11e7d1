package dev.executors;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows which threads a pool needs in order to make progress. Those must never wait for the pool. They are its workers,
 * its timer and callback threads, and any caller while it runs a deferred action or the thread factory.
 */
final class OwnThreads {
    private static final long RESTART_DELAY_NANOS = 10_000_000;

    private final ThreadFactories factories;
    private final PoolLog log;

    /** The calling thread's worker, or this object on the pool's other threads. */
    @SuppressWarnings("ThreadLocalUsage") // the answer differs from pool to pool
    private final ThreadLocal<Object> role = new ThreadLocal<>();

    OwnThreads(ThreadFactories factories, PoolLog log) {
        this.factories = factories;
        this.log = log;
    }

    boolean includeCurrentThread() {
        return role.get() != null;
    }

    @Nullable
    Worker currentWorker() {
        return role.get() instanceof Worker worker ? worker : null;
    }

    /** Makes the calling thread one of the pool's own, or the given worker. Returns what to pass to {@link #leave}. */
    @Nullable
    Object join(@Nullable Worker worker) {
        Object before = role.get();
        role.set(worker != null ? worker : before != null ? before : this);
        return before;
    }

    void leave(@Nullable Object before) {
        role.set(before);
    }

    /** Runs an action as one of the pool's own threads, since other actions may be waiting behind it. Logs what it throws. */
    void run(Runnable action) {
        Object before = join(null);
        try {
            action.run();
        } catch (Throwable thrown) {
            log.callbackFailed(thrown);
        } finally {
            leave(before);
        }
    }

    /**
     * Gives an action that starts a background thread, and tells whether the JVM had one to spare. All linking happens now.
     * If it happened on a stack that is nearly full, it could fail, and the JVM would never try again.
     */
    BooleanSupplier starter(String job, Runnable loop) {
        Runnable toEnd = () -> runToEnd(loop);
        Supplier<Thread> threads = factories.background(job, () -> run(toEnd));
        return () -> {
            try {
                threads.get().start();
                return true;
            } catch (OutOfMemoryError | RuntimeException e) {
                log.threadNotStarted(e);
                return false;
            }
        };
    }

    /**
     * Runs a thread's loop, and starts it again whenever it throws. The pool counts on its threads: if one ended, its work
     * would never be done.
     */
    void runToEnd(Runnable loop) {
        Throwable failure = null;
        while (true) {
            try {
                if (failure != null) {
                    recover(failure);
                }
                loop.run();
                return;
            } catch (Throwable thrown) {
                failure = thrown;
            }
        }
    }

    private void recover(Throwable failure) {
        Thread.interrupted();
        LockSupport.parkNanos(RESTART_DELAY_NANOS);
        try {
            log.threadFailed(failure);
        } catch (OutOfMemoryError ignored) {
            // There is no memory to report it with. The loop may need none.
        }
    }
}
