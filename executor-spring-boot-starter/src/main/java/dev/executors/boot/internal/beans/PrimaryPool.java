package dev.executors.boot.internal.beans;

import dev.executors.boot.internal.task.PoolStandIn;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.support.TaskExecutorAdapter;

/** The primary pool in the place of Boot's executor. It is not final, so that an aspect can proxy it as it did Boot's. */
class PrimaryPool extends TaskExecutorAdapter implements PoolStandIn {
    private final AsyncTaskExecutor pool;

    PrimaryPool(Executor pool) {
        super(pool);
        this.pool = pool instanceof AsyncTaskExecutor async ? async : new TaskExecutorAdapter(pool);
    }

    @Override
    public Executor pool() {
        return pool;
    }

    @Override
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return pool.submitCompletable(task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return pool.submitCompletable(task);
    }
}
