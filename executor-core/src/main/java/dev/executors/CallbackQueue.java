package dev.executors;

import dev.executors.internal.Ticker;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * User code that the timer thread must not run itself, and the threads that run it instead. Mostly that is failing the
 * future of a task that timed out, which runs the future's dependent stages. Those may be slow or block, so threads are
 * added while the callbacks fall behind. Guarded by the pool's lock.
 */
final class CallbackQueue {
    /** Past this many blocked callbacks, late futures are the lesser harm. */
    static final int MAX_THREADS = 256;

    /** How often progress is checked while callbacks wait. */
    static final long CHECK_NANOS = 20_000_000;

    /** A thread that takes this many callbacks between two checks is not blocked, so more threads would not help. */
    private static final int MANY_CALLBACKS = 1000;

    /** So many may wait without taking room from tasks. A short delay of the callbacks then rejects nobody. */
    static final int FREE_PLACES = 1000;

    private static final long KEEP_ALIVE_NANOS = 1_000_000_000;

    /** One callback thread. */
    static final class Runner extends Parker {
        private final IntrusiveList.Node<Runner> inIdle = new IntrusiveList.Node<>(this);
        private boolean busy;
    }

    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private final IntrusiveList<Runner> idle = new IntrusiveList<>();
    private int busy;
    private long checkAt = Ticker.NEVER;
    private long takenSinceCheck;

    /** Returns how many more threads are needed at once: one if none is at work, or if one is idle anyway. */
    int add(Runnable callback, long now) {
        waiting.add(callback);
        if (waiting.size() > 1) {
            return 0;
        }
        checkAt = now + CHECK_NANOS;
        takenSinceCheck = 0;
        return (busy == 0 || idle.size() > 0) ? 1 : 0;
    }

    /**
     * How much of the task queue's capacity the callbacks take up. Each beyond the free ones takes a place. So a pool
     * whose callbacks cannot keep up turns submitters away, instead of filling the heap with expired tasks.
     */
    int placesHeld() {
        return Math.max(0, waiting.size() - FREE_PLACES);
    }

    boolean isDone() {
        return waiting.isEmpty() && busy == 0;
    }

    long nextCheck() {
        return checkAt;
    }

    /** Returns how many more threads are needed. Their number doubles while the present pace would leave callbacks late. */
    int check(long now) {
        if (now < checkAt) {
            return 0;
        }
        int threads = Math.max(1, busy);
        boolean behind = waiting.size() >= takenSinceCheck && takenSinceCheck < (long) threads * MANY_CALLBACKS;
        takenSinceCheck = 0;
        checkAt = busy < MAX_THREADS ? now + CHECK_NANOS : Ticker.NEVER;
        return behind ? Math.min(Math.max(threads, idle.size()), Math.min(waiting.size(), MAX_THREADS - busy)) : 0;
    }

    /** Takes out a sleeping thread for the caller to wake, or returns null. */
    @Nullable
    Runner takeIdleRunner() {
        Runner runner = idle.last();
        if (runner != null) {
            idle.remove(runner.inIdle);
        }
        return runner;
    }

    /**
     * Gives a thread its next callback. If it returns null, the thread sleeps until its {@code wakeAt} and asks again, or
     * ends if that is 0.
     */
    @Nullable
    Runnable next(Runner runner, boolean mayIdle, long now) {
        boolean wasBusy = runner.busy;
        busy -= wasBusy ? 1 : 0;
        idle.remove(runner.inIdle);
        Runnable callback = busy < MAX_THREADS ? waiting.poll() : null;
        runner.busy = callback != null;
        runner.wakeAt = 0;
        if (callback == null) {
            if (wasBusy && mayIdle) {
                runner.wakeAt = now + KEEP_ALIVE_NANOS;
                idle.add(runner.inIdle);
            }
            return null;
        }
        busy++;
        takenSinceCheck++;
        checkAt = waiting.isEmpty() ? Ticker.NEVER : Math.min(checkAt, now + CHECK_NANOS);
        return callback;
    }
}
