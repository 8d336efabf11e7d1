package dev.executors.boot.internal.task;

import dev.executors.boot.PoolRegistry;

/** Reports a failure that Spring is about to catch. Only the pool that owns the current thread counts it. */
record CaughtFailures(PoolRegistry registry) {

    void report(Throwable failure) {
        registry.pools().forEach(pool -> pool.executor().ifPresent(executor -> executor.reportFailure(failure)));
    }
}
