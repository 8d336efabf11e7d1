package dev.executors.boot.adapters;

import dev.executors.boot.internal.registry.FoundPool;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Finds the common pool once it has had work in this application's time. The first use of the class {@link ForkJoinPool}
 * fixes that pool's parallelism, which the application may be about to set. So it is not touched before it has a thread.
 */
final class CommonPool {
    private final long stealsAtStart = hasThread() ? ForkJoinPool.commonPool().getStealCount() : -1;
    private volatile boolean used;

    List<FoundPool> ifUsed() {
        if (!used && hasThread()) {
            ForkJoinPool pool = ForkJoinPool.commonPool();
            used = pool.getStealCount() != stealsAtStart || pool.getActiveThreadCount() > 0;
        }
        return used ? Wrappers.behind(ForkJoinPool.commonPool()) : List.of();
    }

    /** An idle worker stays for a minute, so a look every few seconds misses none. */
    private static boolean hasThread() {
        return !ForeignPools.threads(thread -> thread instanceof ForkJoinWorkerThread worker
                        && ForkJoinPool.commonPool().equals(worker.getPool()))
                .isEmpty();
    }
}
