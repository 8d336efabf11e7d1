package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.ref.WeakReference;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PoolMetricsTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ManagedPool pool = ManagedPool.builder("orders")
            .settings(PoolSettings.builder()
                    .coreSize(1)
                    .maxSize(2)
                    .queueCapacity(3)
                    .build())
            .build();

    @BeforeEach
    void bind() {
        new PoolMetrics(pool).bindTo(registry);
    }

    @AfterEach
    void stop() {
        pool.shutdownNow();
    }

    @Test
    void gaugesShowAFullPoolAndThenItsResize() {
        Semaphore gate = new Semaphore(0);
        for (int i = 0; i < 5; i++) {
            pool.execute(gate::acquireUninterruptibly);
        }
        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));

        await().untilAsserted(() -> assertThat(Scrape.of(registry))
                .containsEntry("executor_pool_size_threads{name=\"orders\"}", 2.0)
                .containsEntry("executor_pool_core_threads{name=\"orders\"}", 1.0)
                .containsEntry("executor_pool_max_threads{name=\"orders\"}", 2.0)
                .containsEntry("executor_active_threads{name=\"orders\"}", 2.0)
                .containsEntry("executor_queued_tasks{name=\"orders\"}", 3.0)
                .containsEntry("executor_queue_remaining_tasks{name=\"orders\"}", 0.0)
                .containsEntry("executor_rejected_tasks_total{name=\"orders\",reason=\"full\"}", 1.0));
        assertThat(Scrape.of(registry).get("executor_queue_oldest_seconds{name=\"orders\"}"))
                .isStrictlyBetween(0.0, 60.0);

        pool.reconfigure(settings -> settings.coreSize(5).maxSize(6));
        await().until(() -> pool.stats().poolSize() == 5);
        gate.release(5);

        await().untilAsserted(() -> assertThat(Scrape.of(registry))
                .containsEntry("executor_pool_core_threads{name=\"orders\"}", 5.0)
                .containsEntry("executor_pool_max_threads{name=\"orders\"}", 6.0)
                .containsEntry("executor_pool_limit_threads{name=\"orders\"}", 6.0)
                .containsEntry("executor_pool_largest_threads{name=\"orders\"}", 5.0)
                .containsEntry("executor_queue_oldest_seconds{name=\"orders\"}", 0.0)
                .containsEntry("executor_pool_completed_tasks{name=\"orders\"}", 5.0)
                .containsEntry("executor_completed_tasks_total{name=\"orders\"}", 5.0));
    }

    @Test
    void countersAndTimersRecordEachOutcome() {
        pool.pause();
        pool.submit(() -> {}).cancel(false);
        pool.submit(() -> Integer.parseInt("no number"));
        pool.submit(() -> {
            Thread.sleep(30);
            return null;
        });
        assertThat(Scrape.of(registry)).containsEntry("executor_paused{name=\"orders\"}", 1.0);
        pool.resume();

        await().untilAsserted(() -> assertThat(Scrape.of(registry))
                .containsEntry("executor_paused{name=\"orders\"}", 0.0)
                .containsEntry("executor_completed_tasks_total{name=\"orders\"}", 2.0)
                .containsEntry("executor_failed_tasks_total{name=\"orders\"}", 1.0)
                .containsEntry("executor_dropped_tasks_total{name=\"orders\",reason=\"cancelled\"}", 1.0)
                .containsEntry("executor_idle_seconds_count{name=\"orders\"}", 2.0)
                .containsEntry("executor_seconds_count{name=\"orders\"}", 2.0)
                .containsEntry("executor_seconds_bucket{name=\"orders\",le=\"60.0\"}", 2.0));
        assertThat(Scrape.of(registry).get("executor_seconds_sum{name=\"orders\"}"))
                .isBetween(0.03, 60.0);
    }

    @Test
    void aSchedulersTaskThatIsNotDueIsNotWaiting() {
        try (ManagedScheduler scheduler = ManagedScheduler.builder("reports").build()) {
            new PoolMetrics(scheduler).bindTo(registry);
            scheduler.schedule(() -> {}, 1, HOURS);
            scheduler.schedule(() -> {}, 0, HOURS);

            await().untilAsserted(() -> assertThat(Scrape.of(registry))
                    .containsEntry("executor_idle_seconds_count{name=\"reports\"}", 1.0)
                    .containsEntry("executor_queued_tasks{name=\"reports\"}", 1.0)
                    .containsEntry("executor_delayed_tasks{name=\"reports\"}", 1.0)
                    .containsEntry("executor_queue_oldest_seconds{name=\"reports\"}", 0.0));
        }
    }

    @Test
    void theTimerOfTasksHasFiftyNamesAndOtherAndGoesWithThePool() {
        try (ManagedPool tenants = ManagedPool.builder("tenants").sameThread().build()) {
            Meters<?> meters = new PoolMetrics(tenants).bind(registry, tenants.name());
            for (int i = 0; i < 60; i++) {
                tenants.named("tenant-" + i).execute(() -> {});
            }
            assertThat(registry.get("executor.task").tag("outcome", "success").timers())
                    .hasSize(51);
            assertThat(registry.get("executor.task")
                            .tags("task", "other", "outcome", "success")
                            .timer()
                            .count())
                    .isEqualTo(10);

            meters.close();
            new TaskTimers(meters).add("ending-meanwhile", 1, false);

            assertThat(registry.scrape()).contains("orders").doesNotContain("tenants");
        }
    }

    @Test
    void metersDoNotKeepAPoolAlive() {
        WeakReference<ManagedPool> forgotten = boundPool();
        await().until(() -> {
            System.gc();
            return forgotten.refersTo(null);
        });
    }

    private WeakReference<ManagedPool> boundPool() {
        ManagedPool other = ManagedPool.builder("other").build();
        new PoolMetrics(other).bindTo(registry);
        return new WeakReference<>(other);
    }
}
