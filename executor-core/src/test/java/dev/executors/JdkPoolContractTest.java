package dev.executors;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.internal.record.Counts;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/** Shows that the contract is the JDK's, and that the presets mean what their namesakes do. */
class JdkPoolContractTest extends PoolContract {
    @Override
    ExecutorService create(PoolSettings settings, ThreadFactory factory) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                settings.coreSize(),
                settings.maxSize(),
                settings.keepAlive().toNanos(),
                NANOSECONDS,
                queue(settings),
                factory != null ? factory : Executors.defaultThreadFactory(),
                switch (settings.rejectionPolicy()) {
                    case CALLER_RUNS -> new ThreadPoolExecutor.CallerRunsPolicy();
                    case DISCARD -> new ThreadPoolExecutor.DiscardPolicy();
                    case DISCARD_OLDEST -> new ThreadPoolExecutor.DiscardOldestPolicy();
                    default -> new ThreadPoolExecutor.AbortPolicy();
                });
        pool.allowCoreThreadTimeOut(settings.allowCoreThreadTimeout());
        if (settings.prestart()) {
            pool.prestartAllCoreThreads();
        }
        return pool;
    }

    private static BlockingQueue<Runnable> queue(PoolSettings settings) {
        if (settings.queueType() == QueueType.UNBOUNDED) {
            return new LinkedBlockingQueue<>();
        }
        boolean handOff = settings.queueType() == QueueType.SYNCHRONOUS || settings.queueCapacity() == 0;
        return handOff ? new SynchronousQueue<>() : new LinkedBlockingQueue<>(settings.queueCapacity());
    }

    @Override
    Counts counts(ExecutorService executor) {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) executor;
        return new Counts(
                pool.getPoolSize(),
                pool.getLargestPoolSize(),
                pool.getQueue().size(),
                pool.getTaskCount(),
                pool.getCompletedTaskCount());
    }

    @Override
    void resize(ExecutorService pool, int size) {
        ((ThreadPoolExecutor) pool).setMaximumPoolSize(size);
        ((ThreadPoolExecutor) pool).setCorePoolSize(size);
    }

    @Override
    boolean remove(ExecutorService pool, Runnable task) {
        return ((ThreadPoolExecutor) pool).remove(task);
    }

    @Override
    void purge(ExecutorService pool) {
        ((ThreadPoolExecutor) pool).purge();
    }
}
