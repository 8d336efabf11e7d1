package dev.executors.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LogTest {
    private final Log log = Log.named("dev.executors");
    private final CaughtLines caught = new CaughtLines();
    private final CompletableFuture<Void> unblocked = new CompletableFuture<>();

    @AfterEach
    void end() {
        unblock();
        caught.close();
    }

    private void unblock() {
        unblocked.complete(null);
        Log.flush(Duration.ofSeconds(20));
    }

    @Test
    void aBlockedLogKeepsTheFirstLinesInOrderAndCountsTheRest() {
        caught.beforeEach = unblocked::join;
        String thread = Thread.currentThread().getName();

        IntStream.range(0, Log.MAX_WAITING + 7).forEach(i -> log.warn("line " + i));
        unblock();
        Log.flush(Duration.ofSeconds(20)); // the count joins the queue once that has room

        assertThat(caught.lines)
                .startsWith(IntStream.range(0, Log.MAX_WAITING)
                        .mapToObj(i -> thread + ": line " + i)
                        .toArray(String[]::new))
                .hasSize(Log.MAX_WAITING + 1)
                .endsWith("executors-log: 7 lines about pools were dropped, because the log did not keep up.");
    }

    @Test
    void thousandsOfLinesAtOnceAreAllWritten() {
        caught.beforeEach = unblocked::join;

        IntStream.range(0, 5000).forEach(i -> log.error("a task failed"));
        unblock();

        assertThat(caught.lines.size()).isEqualTo(5000);
    }

    /** In a storm of failures, each line would otherwise wake every worker. */
    @Test
    void whoWaitsForTheLogIsNotWokenByEachLine() throws Exception {
        AtomicLong waits = new AtomicLong();
        Thread worker = new Thread(() -> Log.flush(Duration.ofSeconds(20)));
        caught.beforeEach = () -> {
            unblocked.join();
            ThreadInfo info;
            do {
                Thread.onSpinWait();
                info = ManagementFactory.getThreadMXBean().getThreadInfo(worker.getId());
            } while (info.getThreadState() != Thread.State.TIMED_WAITING);
            waits.set(info.getWaitedCount());
        };
        IntStream.range(0, 100).forEach(i -> log.error("a task failed"));

        worker.start();
        unblocked.complete(null);
        worker.join();

        assertThat(caught.lines).hasSize(100);
        assertThat(waits).hasValueBetween(1, 10);
    }

    @Test
    void aPoolRejectsRunsAndStopsWhileTheLogIsBlocked() throws Exception {
        caught.beforeEach = unblocked::join;
        CompletableFuture<Void> release = new CompletableFuture<>();
        try (ManagedPool pool = ManagedPool.builder("orders")
                .settings(PoolSettings.builder().coreSize(1).queueCapacity(1).build())
                .build()) {
            pool.execute(() -> {
                release.join();
                throw new IllegalStateException("expected");
            });
            var next = pool.submit(() -> "ran");

            assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
            release.complete(null);
            assertThat(next.get()).isEqualTo("ran");
        }

        assertThat(caught.lines).isEmpty();
        unblock();
        assertThat(caught.lines).hasSize(2);
        assertThat(caught.lines.get(0)).contains("rejected a task");
        assertThat(caught.lines.get(1)).startsWith("orders-1: Pool 'orders' ran a task that failed");
    }

    @Test
    void anOutputThatThrowsOrLogsCostsOnlyItsLine() {
        caught.beforeEach = () -> {
            caught.beforeEach = () -> {};
            log.warn("second");
            Log.flush(Duration.ofHours(1));
            throw new OutOfMemoryError("expected");
        };

        log.warn("first");
        unblock();
        Log.flush(Duration.ofSeconds(20));

        assertThat(caught.lines).singleElement().asString().endsWith("second");
    }
}
