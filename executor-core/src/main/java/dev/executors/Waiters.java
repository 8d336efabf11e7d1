package dev.executors;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who waits for a task other than through the pool's own future, and tells them if it will not run. It looks
 * through {@link Wrappers}, so it is never called under the pool's lock.
 */
final class Waiters {
    private static final Class<?> MINIMAL_STAGE =
            CompletableFuture.completedStage(0).getClass();

    private Waiters() {}

    /** Whether the task, or one that it wraps, is known to have somebody waiting for it. */
    static boolean exist(Object task) {
        return find(task, TaskKind::isAwaited) != null;
    }

    /** Whether the task must not be discarded, evicted or expired. */
    static boolean mustRun(Object task) {
        return find(task, TaskKind::mustRun) != null;
    }

    /** The outermost of the task and those that it wraps whose kind is wanted, or null. */
    static @Nullable Object find(Object task, Predicate<TaskKind> wanted) {
        TaskKind kind = TaskKind.of(task);
        if (wanted.test(kind)) {
            return task;
        }
        return kind == TaskKind.PLAIN || kind.isStage()
                ? null
                : Wrappers.find(task, layer -> wanted.test(TaskKind.of(layer)));
    }

    /** Completes each future that is still waiting for this task: with the cause where it can take one, else by cancelling. */
    static void failOrCancel(Object task, @Nullable Throwable cause) {
        if (TaskKind.of(task) == TaskKind.PLAIN) {
            return;
        }
        Wrappers.forEach(task, layer -> {
            if (TaskKind.of(layer).isStage()) {
                failOrCancelFuture(AsyncTasks.futureOf(layer), cause);
                ((Future<?>) layer).cancel(false); // a listener could wait for the task itself
            } else {
                cancelIfOwnFuture(layer);
            }
        });
    }

    /** Cancels a task that is the very future that its caller holds. */
    static void cancelIfOwnFuture(Object task) {
        if (TaskKind.of(task) == TaskKind.FUTURE) {
            ((Future<?>) task).cancel(false);
        }
    }

    static void failOrCancelFuture(@Nullable Future<?> future, @Nullable Throwable cause) {
        if (future == null || isMinimalStage(future)) {
            return;
        }
        if (cause != null && future instanceof CompletableFuture<?> stage) {
            stage.completeExceptionally(cause instanceof CompletionException ? cause : new CompletionException(cause));
        } else {
            future.cancel(false);
        }
    }

    /** It refuses to be completed from outside. */
    static boolean isMinimalStage(@Nullable Future<?> future) {
        return MINIMAL_STAGE.isInstance(future);
    }
}
