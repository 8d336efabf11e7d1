package dev.executors.internal.task;

import dev.executors.internal.Stacks;
import dev.executors.internal.task.Wrappers.Link;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who waits for a task other than through the pool's own future, and tells them if it will not run. It looks
 * through {@link Wrappers}, so it is never called under the pool's lock.
 */
public final class Waiters {
    private Waiters() {}

    /** The kind of the outermost layer that somebody may wait for or, if there is none, the task's own. */
    public static TaskKind awaitedKind(Object task, TaskKind own) {
        if (own == TaskKind.PLAIN || own.isAwaited()) {
            return own;
        }
        TaskKind inner = Wrappers.<TaskKind>find(task, (layer, link) -> {
            TaskKind kind = TaskKind.of(layer, link);
            return kind.isAwaited() && !(kind == TaskKind.HELD_FUTURE && hasEnded(layer)) ? kind : null;
        });
        return inner != null ? inner : own;
    }

    /** A subclass is not asked, since its answer would be the application's code. */
    private static boolean hasEnded(Object future) {
        return future.getClass() == FutureTask.class && ((Future<?>) future).isDone();
    }

    /** Whether the task must not be discarded, evicted or expired. */
    public static boolean mustRun(Object task) {
        return find(task, TaskKind::mustRun) != null;
    }

    /** The outermost of the task and those that it wraps whose kind is wanted, or null. */
    public static @Nullable Object find(Object task, Predicate<TaskKind> wanted) {
        return Wrappers.<Object>find(task, (layer, link) -> wanted.test(TaskKind.of(layer, link)) ? layer : null);
    }

    /** Visits the task and all that it surely wraps, outermost first. */
    public static void forEach(Object task, BiConsumer<Object, TaskKind> visitor) {
        Wrappers.<Object>find(task, (layer, link) -> {
            if (link != Link.LOOSE) {
                visitor.accept(layer, TaskKind.of(layer, link));
            }
            return null;
        });
    }

    /** Completes each future that only this task would: with the cause where it can take one, else by cancelling. */
    public static void failOrCancel(Object task, @Nullable Throwable cause) {
        if (TaskKind.of(task) == TaskKind.PLAIN) {
            return;
        }
        forEach(task, (layer, kind) -> {
            if (kind.isStage()) {
                failOrCancelFuture(AsyncTasks.futureOf(layer), cause);
                ((Future<?>) layer).cancel(false); // a listener could wait for the task itself
            } else if (kind == TaskKind.FUTURE) {
                ((Future<?>) layer).cancel(false);
            }
        });
    }

    /** For a task that cannot be kept, and never began. Nothing else is known to run the futures that it holds. */
    public static void cancelHeld(Object task) {
        forEach(task, (layer, kind) -> {
            if (kind == TaskKind.HELD_FUTURE) {
                ((Future<?>) layer).cancel(false);
            }
        });
    }

    /** Cancels a task that is the very future that its caller holds. */
    public static void cancelIfOwnFuture(Object task) {
        if (TaskKind.of(task) == TaskKind.FUTURE) {
            ((Future<?>) task).cancel(false);
        }
    }

    public static void failOrCancelFuture(@Nullable Future<?> future, @Nullable Throwable cause) {
        if (future == null || isMinimalStage(future)) {
            return;
        }
        if (cause != null && future instanceof CompletableFuture<?> stage) {
            stage.completeExceptionally(cause instanceof CompletionException ? cause : new CompletionException(cause));
        } else {
            future.cancel(false);
        }
    }

    /**
     * Whether the thread is running a future of this class. A future does not say which thread runs it. A caller's result
     * depends on the answer, so the stack is read whatever the budget says.
     */
    public static boolean isRunBy(Thread thread, Future<?> future) {
        return Arrays.stream(Stacks.of(thread))
                .filter(frame -> frame.getMethodName().equals("run"))
                .anyMatch(
                        frame -> Stream.<Class<?>>iterate(future.getClass(), type -> type != null, Class::getSuperclass)
                                .anyMatch(type -> type.getName().equals(frame.getClassName())));
    }

    /** It refuses to be completed from outside, and to say how it ended. */
    public static boolean isMinimalStage(@Nullable Future<?> future) {
        // Not a constant: the first use of CompletableFuture fixes the common pool's parallelism.
        return future instanceof CompletableFuture<?>
                && CompletableFuture.completedStage(0).getClass().isInstance(future);
    }

    /** The future or, for a minimal stage, a copy that can be asked how it ended. */
    public static Future<?> readable(Future<?> future) {
        return isMinimalStage(future) ? ((CompletableFuture<?>) future).toCompletableFuture() : future;
    }
}
