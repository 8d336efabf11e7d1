package dev.executors.internal.record;

import dev.executors.Growth;
import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.TaskStats;
import dev.executors.internal.Ticker;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool, as the recorder and the diagnosis read it. It is one of our own, which times its tasks, or it is polled. */
public interface RecordedPool {
    /** The name of those of a polled pool's tasks that no hook has told of. */
    String UNNAMED = "a task";

    /**
     * A pool at one instant.
     *
     * @param paused by the setting, or by suspension
     * @param late whether a task has waited for longer than the target
     * @param blockedCallers whether a submitter has
     */
    record Status(
            PoolState state,
            PoolSettings settings,
            boolean scheduler,
            boolean paused,
            PoolStats stats,
            RunningTasks tasks,
            boolean late,
            boolean blockedCallers) {

        boolean isPaused() {
            return paused && state == PoolState.RUNNING;
        }

        public Growth growth() {
            return scheduler ? Growth.THREADS_FIRST : settings.growth();
        }

        /** {@link Integer#MAX_VALUE} if the queue has no bound. */
        public int capacity() {
            // A switch would initialize a class, which gets one try, and a reading may find the heap full.
            if (scheduler || settings.queueType() == QueueType.UNBOUNDED) {
                return Integer.MAX_VALUE;
            }
            return settings.queueType() == QueueType.SYNCHRONOUS ? 0 : settings.queueCapacity();
        }
    }

    String name();

    /** Whether it is a pool of another kind. Unless it {@link #namesTasks}, its times are then estimates. */
    boolean isPolled();

    /** Whether its tasks have exact names, ages and times. A polled pool may have {@link #UNNAMED} ones beside them. */
    default boolean namesTasks() {
        return !isPolled();
    }

    /** Whether it is known to be a scheduler. */
    boolean isScheduler();

    /** As {@link dev.executors.ObservedPool#mayRelyOnOrder}. */
    default boolean mayRelyOnOrder() {
        return !isScheduler();
    }

    PoolState state();

    PoolSettings settings();

    /** Whether the setting can be changed while the pool runs. */
    boolean canChange(Setting setting);

    /** Whether the setting can be changed for the tasks of one name. */
    boolean canChangePerTask(Setting setting);

    /** Whether this name can have such settings, as Actuator's routes cannot. */
    default boolean canChangeTask(String task) {
        return true;
    }

    boolean canTake(TaskAction action);

    /** The counts now. If the pool does not keep the oldest wait, that is the least that the counts prove. */
    PoolStats stats();

    /**
     * What its threads do now. It reads no stacks. So a polled pool lists each thread that may run an {@link #UNNAMED} task, with a
     * lower bound of its age, and {@link #isBusy} tells which do. Work that is long by design has an age of zero. A pool of
     * connections lists a thread once for each that it holds.
     */
    PoolActivity activity();

    /** The counts by name; none unless it {@link #namesTasks}. */
    List<TaskStats> taskStats();

    /** The tasks that their name's limit has turned away, if {@link #stats} leaves those out. It calls no application code. */
    default long refusedByLimits() {
        return 0;
    }

    /** Whether a thread that {@link #activity} listed as running may still be in a task, with this stack. */
    boolean isBusy(List<StackTraceElement> stack);

    /** The trace id of the task that this thread runs for the pool, if it has one. */
    default @Nullable String traceIdOn(Thread thread) {
        return null;
    }

    Ticker ticker();

    Status status();

    /** The status to record. This calls no application code, so the recorder may hold its lock. */
    Status statusToRecord();

    /** The threads whose CPU time is the pool's, or null if that cannot be told apart. It calls no application code. */
    @Nullable
    List<Thread> cpuThreads();

    /** Whether the counts prove that no task has run since the last reading, so that its threads need not be asked. */
    default boolean isResting() {
        return false;
    }

    /** Has the pool's timers hear of all that it has timed. They are application code. */
    default void deliverTimes() {}

    /** Whether a task may arrive or start and tell no timer: in a pause, or after a short one since {@link #deliverTimes}. */
    default boolean mayWorkUnheard() {
        return false;
    }

    /** Runs application code, and logs what it throws. */
    void guard(Runnable code);
}
