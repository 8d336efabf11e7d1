package dev.executors.boot.autoconfigure;

import dev.executors.ManagedExecutor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.util.ClassUtils;
import reactor.core.Scannable;

/** Tells the callers of a declared pool, each in the way that it expects, that a task will not run. */
final class Callers {
    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.Scannable", Callers.class.getClassLoader());

    private Callers() {}

    /** Spring's libraries catch this subclass alone. */
    static TaskRejectedException rejection(String message, @Nullable Throwable cause) {
        return cause == null ? new TaskRejectedException(message) : new TaskRejectedException(message, cause);
    }

    static void abandoned(ManagedExecutor pool, Object task, @Nullable Throwable cause) {
        if (REACTOR) {
            Reactor.fail(pool, task, cause);
        }
    }

    /** Reactor never reads the future of a task. But the task is an operator, which shows who subscribed to it. */
    private static final class Reactor {
        static void fail(ManagedExecutor pool, Object task, @Nullable Throwable cause) {
            if (task instanceof Scannable operator
                    && task instanceof Subscription upstream
                    && operator.scanUnsafe(Scannable.Attr.ACTUAL) instanceof Subscriber<?> subscriber
                    && !Boolean.TRUE.equals(operator.scanUnsafe(Scannable.Attr.CANCELLED))) {
                upstream.cancel();
                subscriber.onError(
                        cause != null
                                ? cause
                                : new RejectedExecutionException(
                                        "Pool '" + pool.name() + "' was stopped before the task ran."));
            }
        }
    }
}
