package dev.executors;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who waits for a task other than through the pool's own future, and tells them if it will not run. It looks
 * through {@link Wrappers}, so it is never called under the pool's lock.
 */
final class Waiters {
    /** Libraries whose callers wait for a plain task to call them back. */
    private static final List<String> CALLBACK_LIBRARIES = List.of(
            "reactor.",
            "org.springframework.batch.",
            "org.springframework.web.servlet.mvc.method.annotation.ReactiveTypeHandler");

    private static final Class<?> MINIMAL_STAGE =
            CompletableFuture.completedStage(0).getClass();

    // The values are of the JDK's types, since one of ours would keep our class loader alive from a class of the JDK.
    private static final ClassValue<Boolean> CALLS_BACK = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return CALLBACK_LIBRARIES.stream().anyMatch(type.getName()::startsWith);
        }
    };

    /** So that most tasks cost one look-up. */
    private static final ClassValue<Boolean> PLAIN = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !Future.class.isAssignableFrom(type) && !CALLS_BACK.get(type) && !Wrappers.isWrapper(type);
        }
    };

    private Waiters() {}

    /** Whether the task, or one that it wraps, is known to have somebody waiting for it. */
    static boolean exist(Object task) {
        return !PLAIN.get(task.getClass())
                && Wrappers.find(task, layer -> layer instanceof Future || CALLS_BACK.get(layer.getClass())) != null;
    }

    /** Whether the task must not be discarded, evicted or expired. */
    static boolean mustRun(Object task) {
        return !PLAIN.get(task.getClass()) && Wrappers.find(task, Waiters::mustRunItself) != null;
    }

    private static boolean mustRunItself(Object task) {
        return AsyncTasks.isOne(task)
                ? !AsyncTasks.isDroppable(task)
                : isFromCompletionService(task) || CALLS_BACK.get(task.getClass());
    }

    /** Such a task hides the future that its caller holds. */
    static boolean isFromCompletionService(Object task) {
        return task instanceof Future
                && task.getClass().getClassLoader() == null
                && task.getClass().getNestHost() == ExecutorCompletionService.class;
    }

    /** Whether the task schedules its own next run, as Spring's cron tasks do. As a future, it stands for all its runs. */
    static boolean reschedulesItself(Object task) {
        return task instanceof ScheduledFuture && !(task instanceof RunnableFuture);
    }

    /** Completes each future that is still waiting for this task: with the cause where it can take one, else by cancelling. */
    static void release(Object task, @Nullable Throwable cause) {
        if (PLAIN.get(task.getClass())) {
            return;
        }
        Wrappers.forEach(task, layer -> {
            if (AsyncTasks.isOne(layer)) {
                releaseFuture(AsyncTasks.futureOf(layer), cause);
                ((Future<?>) layer).cancel(false); // a listener could wait for the task itself
            } else {
                cancelIfOwnFuture(layer);
            }
        });
    }

    /** Cancels a task that is the very future that its caller holds. */
    static void cancelIfOwnFuture(Object task) {
        if (task instanceof Future<?> future
                && !AsyncTasks.isOne(task)
                && !isFromCompletionService(task)
                && !reschedulesItself(task)) {
            future.cancel(false);
        }
    }

    static void releaseFuture(@Nullable Future<?> future, @Nullable Throwable cause) {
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
