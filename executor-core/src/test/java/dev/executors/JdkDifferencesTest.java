package dev.executors;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The differences in {@code docs/jdk.md} and in the Javadoc of the two executors that no other test shows. */
class JdkDifferencesTest extends PoolFixture {
    @Test
    void taskCountKeepsACancelledTask() {
        ManagedPool pool = pool(s -> s.paused(true));
        pool.submit(NOTHING).cancel(false);
        assertThat(pool.stats())
                .returns(1L, PoolStats::taskCount)
                .returns(0L, PoolStats::completedTaskCount)
                .returns(1L, PoolStats::droppedTaskCount);
    }

    @Test
    void aFactorysExceptionIsTheCauseOfARejection() {
        ThreadFactory broken = worker -> {
            throw failure;
        };
        ExecutorService jdks = checked.track(Executors.newCachedThreadPool(broken));
        ManagedPool ours = pool(s -> {}, builder -> builder.threadFactory(broken));

        assertThatThrownBy(() -> jdks.execute(NOTHING)).isSameAs(failure);
        assertThatThrownBy(() -> ours.execute(NOTHING))
                .isInstanceOf(RejectedExecutionException.class)
                .cause()
                .isSameAs(failure);
    }

    @Test
    void aSchedulerRefusesARejectionPolicy() {
        assertThatThrownBy(() -> scheduler(s -> s.rejectionPolicy(RejectionPolicy.ABORT)))
                .hasMessageContaining("does not apply to a scheduler");
    }

    @Test
    void aLargerCoreSizeStartsNoThreadForTasksThatAreNotDue() {
        ScheduledThreadPoolExecutor jdks = new ScheduledThreadPoolExecutor(1);
        ManagedScheduler ours = scheduler(s -> s.coreSize(1));
        for (int i = 0; i < 3; i++) {
            jdks.schedule(NOTHING, 1, TimeUnit.DAYS);
            ours.schedule(NOTHING, 1, TimeUnit.DAYS);
        }

        jdks.setCorePoolSize(3);
        ours.reconfigure(s -> s.coreSize(3));

        int threadsOfTheJdk = jdks.getPoolSize();
        jdks.shutdownNow();
        assertThat(threadsOfTheJdk).isEqualTo(3);
        assertThat(ours.stats().poolSize()).isOne();
    }

    @Test
    void aLowerKeepAliveCountsTheIdleTimeAlreadySpent() {
        ManagedPool pool = pool(s -> s.coreSize(0).maxSize(1));
        pool.execute(NOTHING);
        awaitAsleep(pool);
        clock.advance(Duration.ofSeconds(30));

        pool.reconfigure(s -> s.keepAlive(Duration.ofSeconds(20)));

        awaitPoolSize(pool, 0);
    }

    /** No difference: neither a pending interrupt nor a lack of time hides the rejection. */
    @Test
    void bulkCallsAfterShutdownAreRejectedAsInTheJdk() {
        List<Callable<Integer>> tasks = List.of(() -> 1);
        ThreadPoolExecutor jdks = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
        ManagedPool closedToUs = pool(s -> s.rejectionPolicy(RejectionPolicy.BLOCK));
        closedToUs.acceptOnlyFrom(List.of());
        assertThatThrownBy(() -> closedToUs.invokeAny(tasks, 0, SECONDS))
                .isInstanceOf(RejectedExecutionException.class);
        for (ExecutorService executor :
                List.of(jdks, pool(s -> {}), pool(s -> s.rejectionPolicy(RejectionPolicy.BLOCK)))) {
            executor.shutdown();
            assertThatThrownBy(() -> executor.invokeAny(tasks, 0, SECONDS))
                    .isInstanceOf(RejectedExecutionException.class);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> executor.invokeAny(tasks)).isInstanceOf(RejectedExecutionException.class);
            assertThatThrownBy(() -> executor.invokeAll(tasks)).isInstanceOf(RejectedExecutionException.class);
            assertThatThrownBy(() -> executor.invokeAll(tasks, 1, SECONDS))
                    .isInstanceOf(RejectedExecutionException.class);
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
