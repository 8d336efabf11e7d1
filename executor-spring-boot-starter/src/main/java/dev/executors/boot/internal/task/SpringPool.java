package dev.executors.boot.internal.task;

import dev.executors.ManagedPool;
import dev.executors.TaskSubmitter;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingTaskExecutor;

/** A declared pool. It makes the futures that Spring asks for itself, so it can always complete them. */
public final class SpringPool extends ManagedPool implements SchedulingTaskExecutor {

    public SpringPool(ManagedPool.Builder builder) {
        super(builder);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the request has it
    public void execute(Runnable task) {
        if (WaitingRequest.waitsFor(task)) {
            submit(task);
        } else {
            super.execute(task);
        }
    }

    @Override
    public Future<?> submit(Runnable task) {
        WaitingRequest request = WaitingRequest.take();
        return request == null ? super.submit(task) : request.submit(task, this, this::hasTimedOut);
    }

    @Override
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return runAsync(task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return callAsync(task);
    }

    @Override
    protected TaskSubmitter submitterFor(Object task) {
        return TaskNames.submitterFor(task, super.submitterFor(task));
    }

    @Override
    protected RejectedExecutionException rejection(String message, @Nullable Throwable cause) {
        return Callers.rejection(message, cause);
    }

    @Override
    protected void abandoned(Object task, @Nullable Throwable cause, boolean rejected) {
        Callers.abandoned(this, task, cause, rejected);
    }
}
