package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.TaskSubmitter;
import dev.executors.internal.hooks.Framework;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** How a declared pool or scheduler names Spring's tasks, and tells their callers when they will not run. */
interface SpringFramework extends Framework {
    @Override
    default TaskSubmitter submitterFor(Object task, TaskSubmitter plain) {
        return TaskNames.submitterFor(task, plain);
    }

    @Override
    default RejectedExecutionException rejection(String message, @Nullable Throwable cause) {
        return Callers.rejection(message, cause);
    }

    @Override
    default void abandoned(ManagedExecutor pool, Object task, @Nullable Throwable cause, boolean rejected) {
        Callers.abandoned(pool, task, cause, rejected);
    }
}
