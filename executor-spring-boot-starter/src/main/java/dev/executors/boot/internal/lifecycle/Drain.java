package dev.executors.boot.internal.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.ManagedExecutor;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.List;

/**
 * One wait in which all pools finish their work. A task in one pool may yet submit to another, so no pool is shut down
 * until all are quiet at once. Each pool's shutdown timeout counts from the same instant.
 */
final class Drain {
    private static final Log log = Logs.of(Drain.class);

    private static final long POLL_MILLIS = 10;

    /** Interrupted tasks get a moment to roll back and release what they hold, while their resources are still open. */
    private static final long UNWIND_NANOS = SECONDS.toNanos(1);

    private final long startedAt = System.nanoTime();
    private final List<StoppingPool> pools;
    private final List<ManagedExecutor> executors;

    private Drain(List<StoppingPool> pools) {
        this.pools = pools;
        this.executors = pools.stream().map(pool -> pool.executor).toList();
    }

    /** Returns when the pools have ended, or have been stopped by force. */
    static void of(List<StoppingPool> pools) {
        new Drain(pools).run();
    }

    private void run() {
        working().forEach(Drain::begin);
        try {
            awaitQuiet();
            for (StoppingPool pool : working()) {
                pool.executor.shutdown();
                pool.cancelDelayedTasks();
            }
            awaitQuiet(); // for a task that slipped in between the last poll and the shutdown
            long deadline = System.nanoTime() + UNWIND_NANOS;
            for (StoppingPool pool : pools) {
                pool.awaitEnd(deadline);
            }
        } catch (InterruptedException interrupted) {
            pools.forEach(pool -> pool.stopByForce("the wait for it was interrupted"));
            Thread.currentThread().interrupt();
        }
    }

    private List<StoppingPool> working() {
        return pools.stream().filter(pool -> !pool.isForced()).toList();
    }

    private static void begin(StoppingPool pool) {
        pool.endPeriodicTasks();
        if (pool.isBusy(pool.executor.stats())) {
            log.info("Waiting up to %s for pool '%s' to finish %s"
                    .formatted(
                            Setting.format(pool.executor.settings().shutdownTimeout()),
                            pool.executor.name(),
                            pool.work()));
        }
    }

    /**
     * The pools are read one after another, so work can hop from one that is yet to be read to one that has been. If
     * two readings in a row find them idle, with no task accepted in between, there was an instant when all were idle.
     */
    private void awaitQuiet() throws InterruptedException {
        long acceptedWhenLastIdle = -1;
        while (true) {
            long accepted = 0;
            boolean idle = true;
            for (StoppingPool pool : pools) {
                PoolStats stats = pool.executor.stats();
                accepted += stats.taskCount();
                if (!pool.isForced() && pool.isBusy(stats)) {
                    idle = false;
                    enforceTimeout(pool);
                }
            }
            if (idle && accepted == acceptedWhenLastIdle) {
                return;
            }
            acceptedWhenLastIdle = idle ? accepted : -1;
            if (!idle) {
                MILLISECONDS.sleep(POLL_MILLIS);
            }
        }
    }

    /**
     * At first any thread may submit, since a task's work may come back through an HTTP client's thread. But a producer
     * that nobody has stopped would keep the queue full to the deadline, so most of the time is kept for the backlog.
     */
    private void enforceTimeout(StoppingPool pool) {
        if (pool.executor.settings().paused()) {
            pool.executor.resume(); // at each poll, since a task or the end of a timed change may pause it again
        }
        Duration timeout = pool.executor.settings().shutdownTimeout();
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startedAt);
        if (elapsed.compareTo(timeout.dividedBy(4)) >= 0) {
            pool.acceptOnlyFrom(executors);
        }
        if (elapsed.compareTo(timeout) >= 0) {
            pool.stopByForce("its shutdown-timeout of " + Setting.format(timeout) + " has passed");
        }
    }
}
