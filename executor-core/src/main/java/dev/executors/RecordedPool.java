package dev.executors;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool beneath a {@link PoolRecorder}, as the recorder and the diagnosis read it. It is one of our own, which times its
 * tasks, or an {@link ObservedPool}, which is polled.
 */
public abstract sealed class RecordedPool permits EnginePool, PolledPool {
    /** The one name of a polled pool's tasks. */
    public static final String UNNAMED = "a task";

    /**
     * A pool at one instant.
     *
     * @param late whether a task has waited for longer than the target
     */
    record Status(
            PoolState state,
            EffectiveSettings settings,
            PoolStats stats,
            RunningTasks tasks,
            boolean late,
            boolean blockedCallers) {

        boolean isPaused() {
            return settings.paused && state == PoolState.RUNNING;
        }

        /** The one definition of congestion. A pool that is full, or whose tasks are all old, has none while nobody waits. */
        boolean isCongested() {
            return !isPaused() && (late || blockedCallers);
        }
    }

    RecordedPool() {}

    public abstract String name();

    /** Whether it is an {@link ObservedPool}. Its tasks then have no names, and its times are estimates. */
    public final boolean isPolled() {
        return this instanceof PolledPool;
    }

    /** Whether it is known to be a scheduler. */
    public abstract boolean isScheduler();

    public abstract PoolState state();

    public abstract PoolSettings settings();

    /** Whether the setting can be changed while the pool runs. */
    public abstract boolean canChange(Setting setting);

    /** The counts now. If the pool does not keep the oldest wait, that is the least that the counts prove. */
    public abstract PoolStats stats();

    /** What its threads do now. In a polled pool this reads stacks, lists no waiting task, and gives each age's lower bound. */
    public abstract PoolActivity activity();

    /** The counts by name; none in a polled pool. */
    public abstract List<TaskStats> taskStats();

    /** Whether a thread that {@link #activity} listed as running may still be in a task, with this stack. */
    public abstract boolean isBusy(List<StackTraceElement> stack);

    abstract Ticker ticker();

    /** It calls no application code, so those of a polled pool are as of the last poll. */
    abstract EffectiveSettings effectiveSettings();

    abstract Status status();

    /** The status to record. This calls no application code, so the recorder may hold its lock. */
    abstract Status statusToRecord();

    /** The threads whose CPU time is the pool's, or null if that cannot be told apart. It calls no application code. */
    abstract @Nullable List<Thread> cpuThreads();

    /** Has the pool's timers hear of all that it has timed. They are application code. */
    void deliverTimes() {}

    /** Whether a short task has ended since {@link #deliverTimes}, so that the timers may not hear the next one start. */
    boolean mayStartUnheard() {
        return false;
    }

    /** Runs application code, and logs what it throws. */
    abstract void guard(Runnable code);
}
