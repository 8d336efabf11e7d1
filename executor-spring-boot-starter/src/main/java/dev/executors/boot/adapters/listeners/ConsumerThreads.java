package dev.executors.boot.adapters.listeners;

import dev.executors.Growth;
import dev.executors.ManagedExecutor;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.RejectionPolicy;
import java.util.Optional;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * A pool on which consumers run. Each holds a thread for life, and the container holds its lock while it starts one. So
 * the pool must have a thread for each, and must never make its caller wait or run a consumer.
 *
 * @param limit the threads that it starts before a task has to wait or is rejected
 */
record ConsumerThreads(int limit, int busy, boolean queues) {
    private static final String USE_DEFAULT = "Leave the container its default executor";

    /**
     * Gives nothing for an executor that starts a thread for each task, as the containers' default does.
     *
     * @throws UnsafeResize if it is neither that nor a known pool
     */
    static Optional<ConsumerThreads> of(@Nullable Object executor) {
        if (executor == null || executor instanceof VirtualThreadTaskExecutor) {
            return Optional.empty();
        } else if (executor instanceof ManagedExecutor pool) {
            return Optional.of(of(pool));
        } else if (executor instanceof ThreadPoolTaskExecutor pool) {
            return Optional.of(of(pool.getThreadPoolExecutor()));
        } else if (executor instanceof ThreadPoolExecutor pool) {
            return Optional.of(of(pool));
        } else if (executor.getClass() != SimpleAsyncTaskExecutor.class) {
            throw UnsafeResize.unknown("executor", executor, USE_DEFAULT);
        } else if (((SimpleAsyncTaskExecutor) executor).isThrottleActive()) {
            throw UnsafeResize.unless(
                    "Remove that limit", "its executor has a concurrency limit, at which the container can deadlock");
        }
        return Optional.empty();
    }

    private static ConsumerThreads of(ThreadPoolExecutor pool) {
        requireAbort(pool.getRejectedExecutionHandler().getClass() == ThreadPoolExecutor.AbortPolicy.class);
        boolean queues = !(pool.getQueue() instanceof SynchronousQueue);
        return new ConsumerThreads(
                queues ? pool.getCorePoolSize() : pool.getMaximumPoolSize(), pool.getActiveCount(), queues);
    }

    private static ConsumerThreads of(ManagedExecutor pool) {
        PoolSettings settings = pool.settings();
        requireAbort(settings.rejectionPolicy() == RejectionPolicy.ABORT);
        if (settings.paused()) {
            throw new UnsafeResize(
                    "its executor is paused, and would start no consumer", "Resume that executor first.");
        }
        boolean queues = settings.queueType() == QueueType.UNBOUNDED
                || (settings.queueType() != QueueType.SYNCHRONOUS && settings.queueCapacity() > 0);
        boolean reachesMax =
                settings.growth() == Growth.THREADS_FIRST || (!queues && settings.growth() == Growth.QUEUE_FIRST);
        return new ConsumerThreads(
                reachesMax ? settings.maxSize() : settings.coreSize(),
                pool.stats().activeCount(),
                queues);
    }

    private static void requireAbort(boolean aborts) {
        if (!aborts) {
            throw UnsafeResize.unless(
                    "Give that executor the rejection policy abort",
                    "its executor may drop a consumer that it has no thread for, or hold up the container");
        }
    }
}
