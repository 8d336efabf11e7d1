package dev.executors;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ways to give a pool a task. Each future completes whatever becomes of its task: it is cancelled if the task is
 * discarded or dropped, and fails with a {@link java.util.concurrent.TimeoutException} if the task's time runs out.
 *
 * <p>Stages that depend on a future which timed out run on extra threads of the pool. If over 1,000 futures wait for those,
 * each further one takes a place in the queue, so keep such stages short. Completing a {@link CompletableFuture} from outside,
 * as {@code orTimeout} does, withdraws a task that has not started.
 */
public interface TaskSubmitter extends Executor {

    /** Submits a task. Cancelling the future takes it out of the queue at once. */
    Future<?> submit(Runnable task);

    /** Submits a task. Cancelling the future takes it out of the queue at once. */
    <T extends @Nullable Object> Future<T> submit(Callable<T> task);

    /** Like {@link CompletableFuture#runAsync}, but cancelling the future removes or interrupts the task. */
    CompletableFuture<@Nullable Void> runAsync(Runnable task);

    /** Like {@link CompletableFuture#supplyAsync}, but cancelling the future removes or interrupts the task. */
    <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task);

    /**
     * Submits tasks under a name, for counts, logs and diagnoses. Without one, a task is named after its class. A pool tells
     * 50 names apart, and counts further ones as {@code other}, so a name must not contain an id or any user's data.
     *
     * @throws IllegalArgumentException unless the name is one line of at most 100 characters
     */
    TaskSubmitter named(String name);

    /** The name that a task of this class has if it is given none. A wrapper can use it for the task that it wraps. */
    static String nameOf(Class<?> type) {
        return TaskNames.textOf(type);
    }

    /**
     * Submits tasks that run in order, and one at a time, with all others whose key is equal. Tasks that wait for their
     * key count against the queue's capacity. The pool keeps nothing for a key that has no unfinished task.
     *
     * @throws IllegalStateException if these tasks have a priority
     */
    TaskSubmitter forKey(Object key);

    /**
     * Submits tasks with a priority. The highest starts first, and tasks given to the pool itself have priority 0. It
     * counts for tasks that arrive while the queue type is {@link QueueType#PRIORITY}.
     *
     * @throws IllegalStateException if these tasks have a key
     */
    TaskSubmitter withPriority(int priority);

    /**
     * Submits tasks as a group's, such as a tenant's, for a {@linkplain QueueType#FAIR fair queue}. Without one, the tasks of
     * each name are a group. Groups are told apart by their {@code toString}, which a diagnosis may show. There may be any
     * number, since the pool keeps nothing for one that has had no task for a minute.
     */
    TaskSubmitter forGroup(Object group);
}
