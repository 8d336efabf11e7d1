package dev.executors.boot.internal.task;

import dev.executors.TaskSubmitter;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * A call of an {@code @Async} method, on its way from the proxy to a pool. Spring's task says nothing of the method, and
 * executors in between may wrap it, so the call waits on the caller's thread for the pool to ask. Only that thread uses it.
 */
final class AsyncCall {
    private static final ThreadLocal<@Nullable AsyncCall> CURRENT = new ThreadLocal<>();

    private final AsyncMethod method;
    private final MethodInvocation invocation;
    private final @Nullable Object key;

    /** Whether the task has reached a pool, or has begun to run on this thread. */
    private boolean delivered;

    AsyncCall(AsyncMethod method, MethodInvocation invocation) {
        this.method = method;
        this.invocation = invocation;
        this.key = method.keyAmong(invocation.getArguments());
    }

    /** Lets Spring submit the task. Calls nest, since a decorator or a task that its caller runs may make another. */
    @Nullable
    Object proceed() throws Throwable {
        AsyncCall outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return invocation.proceed();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Called as a method begins to run. An executor may run it on the caller's thread, where it submits other tasks. */
    static void begins(MethodInvocation invocation) {
        AsyncCall call = CURRENT.get();
        if (call != null && call.invocation == invocation) {
            call.delivered = true;
        }
    }

    /** The call that this task stands for, if the thread is making one. Takes the task as it reached the pool. */
    static @Nullable AsyncCall claim(Object task) {
        AsyncCall call = CURRENT.get();
        if (call == null || !TaskLayers.anyMatch(task, call::isTask)) {
            return null;
        }
        call.delivered = true;
        return call;
    }

    /** A layer that hides its content is taken for the task only while that is still to come. */
    private boolean isTask(Object layer) {
        return layer == invocation || (!delivered && TaskLayers.mayHideAsyncCall(layer));
    }

    TaskSubmitter submitter(TaskSubmitter pool) {
        TaskSubmitter named = pool.named(method.name());
        if (key != null) {
            return named.forKey(key);
        }
        Integer priority = method.priority();
        return priority == null ? named : named.withPriority(priority);
    }
}
