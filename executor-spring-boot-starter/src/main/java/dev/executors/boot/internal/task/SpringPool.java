package dev.executors.boot.internal.task;

import dev.executors.ManagedPool;
import dev.executors.internal.hooks.Hooks;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingTaskExecutor;

/** A declared pool. It makes the futures that Spring asks for itself, so it can always complete them. */
public final class SpringPool extends ManagedPool implements SpringFramework, SchedulingTaskExecutor {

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
        return request == null
                ? super.submit(task)
                : request.submit(task, this, () -> Hooks.get().hasTimedOut(this));
    }

    @Override
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return runAsync(task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return Hooks.get().callAsync(this, task);
    }
}
