package dev.executors;

import org.jspecify.annotations.Nullable;

/**
 * Hears what happens in a pool. A listener may call back into the pool; what it throws is logged and ignored. Each
 * {@code task} is the very {@code Runnable}, {@code Callable} or {@code Supplier} that was submitted.
 */
public interface PoolListener {

    /** Called on the worker, outside the task decorator. An interrupt for the task may already reach this call. */
    default void beforeTask(ManagedExecutor pool, Object task) {}

    /** Called on the worker, with what the task threw, even if a future holds that too. */
    default void afterTask(ManagedExecutor pool, Object task, @Nullable Throwable failure) {}

    /** Called on the submitting thread, before the policy or the handler acts. */
    default void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {}

    /** Called after the task's future, if it has one, was released. */
    default void taskDropped(ManagedExecutor pool, Object task, DropReason reason) {}

    /** Called on the thread that made the change, once it is in force. */
    default void settingsChanged(ManagedExecutor pool, PoolSettings before, PoolSettings after) {}

    /** Called when a pool with {@link Growth#ADAPTIVE} growth has chosen another size. */
    default void sizeAdapted(ManagedExecutor pool, int before, int after, String reason) {}

    /** Called once, before {@code awaitTermination} returns. */
    default void terminated(ManagedExecutor pool) {}
}
