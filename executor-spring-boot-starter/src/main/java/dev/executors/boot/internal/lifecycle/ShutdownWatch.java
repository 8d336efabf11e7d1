package dev.executors.boot.internal.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.executors.ManagedExecutor;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Logs the work that is left during a stop, and ends the pools before the process is killed. It runs in the background
 * from the start of the stop, because the web server may use up the time before the {@link Drain} begins.
 */
final class ShutdownWatch {
    private static final Log log = Logs.of(ShutdownWatch.class);

    /** What Kubernetes allows by default, and what Spring allows each phase of a stop. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** Leaves time for requests to be answered and for the beans to close. */
    private static final Duration LIMIT = GRACE.minusSeconds(5);

    private static final Duration REPORT_EVERY = Duration.ofSeconds(3);
    private static final long POLL_MILLIS = 100;

    private final Supplier<List<StoppingPool>> pools;
    private final boolean limited;
    private BackgroundThreads.@Nullable Job polls;
    private volatile boolean hasReported;
    private Duration nextReport = Duration.ZERO;

    /** If the application allows each phase more than 30 s, its platform is assumed to wait longer too. */
    ShutdownWatch(Supplier<List<StoppingPool>> pools, Environment environment) {
        this.pools = pools;
        Duration phase = Binder.get(environment)
                .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
                .orElseGet(() -> GRACE);
        this.limited = phase.compareTo(GRACE) <= 0;
    }

    void start() {
        long began = System.nanoTime();
        poll(Duration.ZERO);
        polls = BackgroundThreads.every(
                "executors-shutdown",
                MILLISECONDS.toNanos(POLL_MILLIS),
                () -> poll(Duration.ofNanos(System.nanoTime() - began)));
    }

    void end() {
        if (polls != null) {
            polls.stop();
        }
        if (hasReported) {
            log.info("The pools have stopped"); // so that a log that ends early shows a kill
        }
    }

    void poll(Duration elapsed) {
        boolean reports = elapsed.compareTo(nextReport) >= 0;
        if (reports) {
            nextReport = Duration.ofSeconds(elapsed.toSeconds()).plus(REPORT_EVERY);
        }
        for (StoppingPool pool : pools.get()) {
            PoolStats stats = pool.executor.stats();
            if (reports && pool.isBusy(stats)) {
                hasReported = true;
                log.info("Stopping, %ds in: pool '%s' has %s left"
                        .formatted(elapsed.toSeconds(), pool.executor.name(), pool.work()));
            }
            if (limited && elapsed.compareTo(LIMIT) >= 0 && !hasOwnTimeout(pool.executor)) {
                endInTime(pool, stats);
            }
        }
    }

    private static boolean hasOwnTimeout(ManagedExecutor executor) {
        return executor.settings().given().containsKey(Setting.SHUTDOWN_TIMEOUT);
    }

    /** An idle pool stays open to the others, one of which may have been given longer. */
    private void endInTime(StoppingPool pool, PoolStats stats) {
        pool.acceptOnlyFrom(pools.get().stream().map(each -> each.executor).toList());
        if (pool.isBusy(stats) || stats.delayedCount() > 0) {
            pool.stopByForce("the application has been stopping for " + Setting.format(LIMIT)
                    + ", and the pool has no shutdown-timeout of its own");
        }
    }
}
