package dev.executors;

import dev.executors.internal.task.Waiters;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a pool's listeners, timers and log what happened. Called outside the pool's lock; it never throws. */
final class Listeners {
    private final ManagedExecutor pool;
    private final PoolLog log;
    private final TaskNames names;

    /** For assertions only. */
    private final BooleanSupplier holdsLock;

    // Replaced under this object's monitor, and read with no lock.
    private volatile PoolListener[] listeners = {};
    private volatile TaskTimer[] timers = {};

    // The listeners that override each method. A call that reaches three classes is not inlined, and is slow.
    private volatile PoolListener[] beforeTask = {};
    private volatile PoolListener[] afterTask = {};

    Listeners(
            ManagedExecutor pool,
            List<PoolListener> listeners,
            PoolLog log,
            TaskNames names,
            BooleanSupplier holdsLock) {
        this.names = names;
        this.holdsLock = holdsLock;
        this.pool = pool;
        this.log = log;
        listeners.forEach(this::add);
    }

    synchronized void add(PoolListener listener) {
        listeners = with(listeners, listener);
        if (overrides(listener, "beforeTask", ManagedExecutor.class, Object.class)) {
            beforeTask = with(beforeTask, listener);
        }
        if (overrides(listener, "afterTask", ManagedExecutor.class, Object.class, Throwable.class)) {
            afterTask = with(afterTask, listener);
        }
    }

    synchronized void remove(PoolListener listener) {
        listeners = without(listeners, listener);
        beforeTask = without(beforeTask, listener);
        afterTask = without(afterTask, listener);
    }

    private static boolean overrides(PoolListener listener, String method, Class<?>... parameters) {
        try {
            return listener.getClass().getMethod(method, parameters).getDeclaringClass() != PoolListener.class;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
        }
    }

    synchronized void add(TaskTimer timer) {
        timers = with(timers, timer);
    }

    synchronized void remove(TaskTimer timer) {
        timers = without(timers, timer);
    }

    private static <T> T[] with(T[] array, T added) {
        T[] longer = Arrays.copyOf(array, array.length + 1);
        longer[array.length] = Objects.requireNonNull(added);
        return longer;
    }

    private static <T> T[] without(T[] array, T removed) {
        return Arrays.stream(array).filter(each -> each != removed).toList().toArray(Arrays.copyOf(array, 0));
    }

    boolean hasTimers() {
        return timers.length > 0;
    }

    // The four calls made for each task spell out their loops, since a lambda would allocate.

    void beforeTask(Object task) {
        assert !holdsLock.getAsBoolean();
        for (PoolListener listener : beforeTask) {
            try {
                listener.beforeTask(pool, task);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void afterTask(Object task, @Nullable Throwable failure) {
        for (PoolListener listener : afterTask) {
            try {
                listener.afterTask(pool, task, failure);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    /** Tells the timers each of the two times that is not {@link Stopwatch#OMITTED}. */
    void timed(String task, long waited, long ran, boolean failed) {
        if (waited != Stopwatch.OMITTED) {
            waited(waited);
        }
        if (ran != Stopwatch.OMITTED) {
            ran(task, ran, failed);
        }
    }

    private void waited(long nanos) {
        for (TaskTimer timer : timers) {
            try {
                timer.waited(nanos);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    private void ran(String task, long nanos, boolean failed) {
        for (TaskTimer timer : timers) {
            try {
                timer.ran(task, nanos, failed);
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void rejected(Object entry, RejectReason reason) {
        Object task = Entries.submitted(entry);
        if (reason != RejectReason.SHUTDOWN && reason != RejectReason.CALLER_RAN) {
            names.of(entry).turnedAway.incrementAndGet();
        }
        log.rejected(entry, reason);
        tell(listener -> listener.taskRejected(pool, task, reason));
    }

    /** Ends a task that has left the queue without running: releases its future and its key, and reports it. */
    void dropped(Object entry, DropReason reason, @Nullable Throwable cause) {
        if (reason == DropReason.EVICTED || reason == DropReason.EXPIRED) {
            guard(() -> names.of(entry).turnedAway.incrementAndGet());
        }
        if (reason != DropReason.CANCELLED) {
            abandon(entry, cause);
        } else if (entry instanceof Job job) {
            guard(job::cancelWithdrawn);
        }
        forgetKey(entry);
        Object task = Entries.submitted(entry);
        log.dropped(entry, reason);
        tell(listener -> listener.taskDropped(pool, task, reason));
    }

    void skipped(Job periodic) {
        tell(listener -> listener.taskDropped(pool, periodic.submitted, DropReason.SKIPPED));
    }

    /** Tells whoever waits for a task that it will not run. */
    void abandon(Object entry, @Nullable Throwable cause) {
        boolean outOfReach = entry instanceof Job job && job.isOutOfReach();
        guard(() -> Entries.failOrCancel(entry, cause));
        if (Entries.mustRun(entry) && !Entries.isPeriodic(entry)) {
            guard(() -> Waiters.cancelHeld(Entries.submitted(entry)));
        }
        tellSubclass(entry, cause, false);
        if (outOfReach) {
            log.callerLeftWaiting(entry);
        }
    }

    /** Nobody waits for a bare entry, or for the end of a periodic one. */
    void tellSubclass(Object entry, @Nullable Throwable cause, boolean rejected) {
        if (entry instanceof Job job && !job.isPeriodic()) {
            guard(() -> Waiters.forEach(
                    job.submitted, (task, kind) -> pool.framework.abandoned(pool, task, cause, rejected)));
        }
    }

    /** Called exactly once for each task, when the pool has no more to do with it. */
    void forgetKey(Object entry) {
        KeyQueues.KeyQueue key = Entries.keyQueue(entry);
        if (key != null) {
            try {
                key.release();
            } catch (Throwable thrown) {
                log.callbackFailed(thrown);
            }
        }
    }

    void settingsChanged(PoolSettings before, PoolSettings after) {
        tell(listener -> listener.settingsChanged(pool, before, after));
    }

    void sizeAdapted(int before, int after, String reason) {
        tell(listener -> listener.sizeAdapted(pool, before, after, reason));
    }

    void terminated() {
        tell(listener -> listener.terminated(pool));
    }

    private void tell(Consumer<PoolListener> call) {
        for (PoolListener listener : listeners) {
            guard(() -> call.accept(listener));
        }
    }

    /** Runs user code, and logs what it throws. */
    void guard(Runnable userCode) {
        assert !holdsLock.getAsBoolean();
        try {
            userCode.run();
        } catch (Throwable thrown) {
            log.callbackFailed(thrown);
        }
    }
}
