package dev.executors;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a pool's listeners, timers and log what happened. Called outside the pool's lock; it never throws. */
final class Observers {
    final PoolLog log;

    private final ManagedExecutor pool;
    private volatile PoolListener[] listeners;
    private volatile TaskTimer[] timers = {};

    Observers(ManagedExecutor pool, List<PoolListener> listeners, PoolLog log) {
        this.pool = pool;
        this.listeners = listeners.toArray(PoolListener[]::new);
        this.log = log;
    }

    synchronized void add(PoolListener listener) {
        listeners = with(listeners, listener);
    }

    synchronized void remove(PoolListener listener) {
        listeners = Arrays.stream(listeners).filter(each -> each != listener).toArray(PoolListener[]::new);
    }

    synchronized void add(TaskTimer timer) {
        timers = with(timers, timer);
    }

    synchronized void remove(TaskTimer timer) {
        timers = Arrays.stream(timers).filter(each -> each != timer).toArray(TaskTimer[]::new);
    }

    private static <T> T[] with(T[] array, T added) {
        T[] longer = Arrays.copyOf(array, array.length + 1);
        longer[array.length] = Objects.requireNonNull(added);
        return longer;
    }

    // The four calls made for each task spell out their loops, since a lambda would allocate.

    void beforeTask(Object task) {
        for (PoolListener listener : listeners) {
            try {
                listener.beforeTask(pool, task);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void afterTask(Object task, @Nullable Throwable failure) {
        for (PoolListener listener : listeners) {
            try {
                listener.afterTask(pool, task, failure);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void waited(long nanos) {
        for (TaskTimer timer : timers) {
            try {
                timer.waited(nanos);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void ran(long nanos) {
        for (TaskTimer timer : timers) {
            try {
                timer.ran(nanos);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void rejected(Object entry, RejectReason reason) {
        Object task = Entries.submitted(entry);
        log.rejected(task, reason);
        tell(listener -> listener.taskRejected(pool, task, reason));
    }

    /** Ends a task that has left the queue without running: releases its future and its key, and reports it. */
    void dropped(Object entry, DropReason reason, @Nullable Throwable cause) {
        if (reason == DropReason.CANCELLED) {
            guard(() -> Entries.releaseWithdrawn(entry));
        } else {
            abandon(entry, cause);
        }
        releaseKey(entry);
        Object task = Entries.submitted(entry);
        log.dropped(task, reason);
        tell(listener -> listener.taskDropped(pool, task, reason));
    }

    /** Tells whoever waits for a task that it will not run. */
    void abandon(Object entry, @Nullable Throwable cause) {
        if (entry instanceof ForeignJob job && job.isOutOfReach()) {
            log.callerLeftWaiting(job.submitted);
        }
        guard(() -> Entries.release(entry, cause));
        tellSubclass(entry, cause, false);
    }

    /** Nobody waits for a bare entry, or for the end of a periodic one. */
    void tellSubclass(Object entry, @Nullable Throwable cause, boolean rejected) {
        if (entry instanceof Job job && !Entries.isPeriodic(job)) {
            guard(() -> Wrappers.forEach(job.submitted, task -> pool.abandoned(task, cause, rejected)));
        }
    }

    /** Called exactly once for each task, when the pool has no more to do with it. */
    void releaseKey(Object entry) {
        Lanes.Lane lane = Entries.lane(entry);
        if (lane != null) {
            guard(lane::release);
        }
    }

    void tell(Consumer<PoolListener> news) {
        for (PoolListener listener : listeners) {
            guard(() -> news.accept(listener));
        }
    }

    void guard(Runnable userCode) {
        try {
            userCode.run();
        } catch (Throwable thrown) {
            log.callbackFailed(thrown);
        }
    }
}
