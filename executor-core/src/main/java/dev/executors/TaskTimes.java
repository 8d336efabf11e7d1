package dev.executors;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a pool's waiting and running times to its timers. Telling a timer costs several times as much as a short task, so
 * while other tasks wait, the times of short ones go into a backlog. A worker delivers that when none waits. So do the
 * recorder, for workers that never sleep, and the pool's termination. Any thread may call this, with no lock held.
 */
final class TaskTimes implements Stopwatch.Receiver {
    // Each task takes two places.
    private static final int MIN_LENGTH = 64;
    private static final int MAX_LENGTH = 2 * 16_384;
    private static final long[] NONE = {};

    private static final int TASKS_PER_YIELD = 8;

    private static final AtomicIntegerFieldUpdater<TaskTimes> LOCKED =
            AtomicIntegerFieldUpdater.newUpdater(TaskTimes.class, "locked");

    /** Set while a thread is in {@link #deliverAll}. A timer that removes itself calls that again. */
    private static final ThreadLocal<@Nullable TaskTimes> DELIVERING = new ThreadLocal<>();

    /**
     * {@link Listeners#timed}. The JIT cannot inline through this. Otherwise it copies the timers' code into each place where a
     * worker reads the clock, and takes seconds longer to compile a worker's loop.
     */
    private final MethodHandle teller = teller();

    private final Listeners listeners;
    private final TaskNames names;
    private final BooleanSupplier tasksWait;

    /**
     * Guards the backlog, for nanoseconds. A worker that adds to it does not wait, and tells the timers itself instead. It is
     * released with a store, since after a stack overflow any call can fail.
     */
    @SuppressWarnings("unused") // read through LOCKED
    private volatile int locked;

    private long[] backlog = NONE;
    private int next;

    /** 0 if the backlog is empty. Also read with no lock. */
    private int end;

    /** How much of the backlog was used when it last became empty. */
    private int used;

    /** Whether the last timed task was short. No lock guards it. A worker's next hold of the head's lock brings it up to date. */
    private boolean brisk;

    /** {@code tasksWait} may be a hint. */
    TaskTimes(Listeners listeners, TaskNames names, BooleanSupplier tasksWait) {
        this.listeners = listeners;
        this.names = names;
        this.tasksWait = tasksWait;
    }

    /** After a short task the next is probably short too, and its wait can go with its run. */
    @Override
    public boolean started(long waited) {
        if (brisk) {
            return false;
        }
        tell(names.other, waited, Stopwatch.OMITTED, false);
        return true;
    }

    @Override
    public boolean ended(TaskNames.Name name, long waited, long ran, boolean failed) {
        boolean isShort = ran < Stopwatch.SLOW_NANOS;
        if (brisk != isShort) {
            brisk = isShort;
        }
        if (!listeners.hasTimers()
                || (isShort && (hasBacklog() || tasksWait.getAsBoolean()) && defer(name, waited, ran, failed))) {
            return false;
        }
        tell(name, waited, ran, failed);
        return true;
    }

    /** Sure to see what the calling thread has added, and what was added before a hold of a lock that it has taken since. */
    private boolean hasBacklog() {
        return end != 0;
    }

    private boolean defer(TaskNames.Name name, long waited, long ran, boolean failed) {
        if (!LOCKED.compareAndSet(this, 0, 1)) {
            return false;
        }
        try {
            if (end == MAX_LENGTH) {
                return false;
            }
            if (end == backlog.length) {
                backlog = Arrays.copyOf(backlog, Math.max(MIN_LENGTH, 2 * end));
            }
            backlog[end] = waited;
            backlog[end + 1] = ran << 8 | name.id << 1 | (failed ? 1 : 0);
            end += 2;
            return true;
        } catch (OutOfMemoryError noRoomToGrow) {
            return false;
        } finally {
            locked = 0;
        }
    }

    /** Whether there is a backlog, and no task for a worker to turn to. */
    boolean canBeDelivered() {
        return hasBacklog() && !tasksWait.getAsBoolean();
    }

    /** Delivers the backlog, but stops as soon as a task needs the calling worker. */
    void deliverUntilNeeded(boolean mayYield) {
        for (int tasks = 0; canBeDelivered(); tasks++) {
            // The last task may have woken a caller that waits for this core.
            if (mayYield && tasks % TASKS_PER_YIELD == 0) {
                Cores.OF_THIS_MACHINE.yieldIfFree();
            }
            deliverOne();
        }
    }

    /** Until another task has ended, the timers hear at once of each timed start. That is what wakes a resting recorder. */
    void tellNextStart() {
        brisk = false;
    }

    boolean tellsNextStart() {
        return !brisk;
    }

    /** Delivers the backlog, but not all that is added meanwhile, and gives back its memory if little was used. */
    void deliverAll() {
        if (hasBacklog() && DELIVERING.get() == null) {
            DELIVERING.set(this);
            try {
                for (int i = 0; i < MAX_LENGTH / 2 && deliverOne(); i++) {}
            } finally {
                DELIVERING.remove();
            }
        }
        lock();
        try {
            if (end == 0 && used <= backlog.length / 4) {
                backlog = NONE;
            }
            used = 0;
        } finally {
            locked = 0;
        }
    }

    private boolean deliverOne() {
        long waited;
        long packed;
        lock();
        try {
            if (end == 0) {
                return false;
            }
            waited = backlog[next++];
            packed = backlog[next++];
            if (next == end) {
                used = Math.max(used, end);
                next = end = 0;
            }
        } finally {
            locked = 0;
        }
        tell(names.withId((int) packed >> 1 & 0x7f), waited, packed >> 8, (packed & 1) != 0);
        return true;
    }

    private void lock() {
        while (!LOCKED.compareAndSet(this, 0, 1)) {
            Parker.sleepBriefly();
        }
    }

    private void tell(TaskNames.Name name, long waited, long ran, boolean failed) {
        try {
            teller.invokeExact(listeners, name.text, waited, ran, failed);
        } catch (Throwable ignored) {
            // What a timer throws is logged there. So memory or stack has run out, which must cost only these times.
        }
    }

    private static MethodHandle teller() {
        try {
            MethodType type = MethodType.methodType(void.class, String.class, long.class, long.class, boolean.class);
            return MethodHandles.lookup().findVirtual(Listeners.class, "timed", type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Listeners.timed is missing.", e);
        }
    }
}
