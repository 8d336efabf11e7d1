package dev.executors;

import dev.executors.internal.record.Counts;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;

class ManagedPoolContractTest extends PoolContract {
    @Override
    ExecutorService create(PoolSettings settings, ThreadFactory factory) {
        ManagedPool.Builder builder = ManagedPool.builder("orders").settings(settings);
        return (factory == null ? builder : builder.threadFactory(factory)).build();
    }

    @Override
    Counts counts(ExecutorService pool) {
        PoolStats stats = ((ManagedPool) pool).stats();
        return new Counts(
                stats.poolSize(),
                stats.largestPoolSize(),
                stats.queueSize(),
                stats.taskCount(),
                stats.completedTaskCount());
    }

    @Override
    void resize(ExecutorService pool, int size) {
        ((ManagedPool) pool).reconfigure(s -> s.coreSize(size).maxSize(size));
    }

    @Override
    boolean remove(ExecutorService pool, Runnable task) {
        return ((ManagedPool) pool).remove(task);
    }

    @Override
    void purge(ExecutorService pool) {
        ((ManagedPool) pool).purge();
    }
}
