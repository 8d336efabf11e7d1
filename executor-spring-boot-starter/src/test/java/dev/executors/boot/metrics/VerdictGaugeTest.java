package dev.executors.boot.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class VerdictGaugeTest {
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withPropertyValues(
                    "executors.adoption.enabled=false",
                    "executors.pools.orders.core-size=2",
                    "executors.pools.jobs.core-size=2");

    private DefaultPoolRegistry pools;
    private VerdictGauge gauge;

    private void bind(ApplicationContext context) {
        CompositeMeterRegistry registry = new CompositeMeterRegistry().add(prometheus);
        registry.config().commonTags("application", "shop");
        pools = context.getBean(DefaultPoolRegistry.class);
        gauge = new VerdictGauge(pools, context.getBean(PoolDiagnosers.class), registry);
    }

    @Test
    void aVictimsOneSeriesNamesTheCulpritUntilItIsOver() {
        runner.run(context -> {
            bind(context);
            awaitSeries("orders", "healthy", "none", "none");
            ReentrantLock prices = new ReentrantLock();
            CountDownLatch end = new CountDownLatch(1);
            context.getBean("jobs", ManagedPool.class).named("reload").submit(() -> hold(prices, end));
            try {
                await().until(prices::isLocked);
                for (int i = 0; i < 10; i++) {
                    context.getBean("orders", ManagedPool.class).submit(() -> hold(prices, end));
                }

                awaitSeries("orders", "blocked", "jobs", "reload");
            } finally {
                end.countDown();
            }
            awaitSeries("orders", "healthy", "none", "none");
        });
    }

    @Test
    void aPoolThatCannotBeReadIsUnknownAndOneThatLeavesTakesItsSeries() {
        runner.run(context -> {
            bind(context);
            SparseAdapter legacy = new SparseAdapter();
            legacy.counts = () -> {
                throw new IllegalStateException("not started");
            };
            pools.register("legacy", legacy);
            gauge.refresh();
            assertThat(seriesOf("legacy")).containsExactly(series("legacy", "unknown", "none", "none"));

            pools.unregister("legacy");
            gauge.refresh();
            assertThat(seriesOf("legacy")).isEmpty();
        });
    }

    @Test
    void theStarterKeepsItUpToDate() {
        prometheus.config().commonTags("application", "shop");
        runner.run(context -> {
            context.getBean(RegistryMetrics.class).bindTo(prometheus);
            assertThat(seriesOf("orders")).containsExactly(series("orders", "healthy", "none", "none"));

            context.getBean(DefaultPoolRegistry.class)
                    .find("orders")
                    .orElseThrow()
                    .change(Map.of("paused", true), null);

            await().untilAsserted(() ->
                    assertThat(seriesOf("orders")).containsExactly(series("orders", "paused", "none", "none")));
        });
    }

    private static boolean hold(ReentrantLock lock, CountDownLatch end) throws InterruptedException {
        lock.lock();
        try {
            end.await();
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void awaitSeries(String pool, String verdict, String causePool, String causeTask) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            gauge.refresh();
            assertThat(seriesOf(pool)).containsExactly(series(pool, verdict, causePool, causeTask));
        });
    }

    private List<String> seriesOf(String pool) {
        return prometheus
                .scrape()
                .lines()
                .filter(line -> line.startsWith("executor_verdict") && line.contains("name=\"" + pool + '"'))
                .toList();
    }

    private static String series(String pool, String verdict, String causePool, String causeTask) {
        return "executor_verdict{application=\"shop\",cause_pool=\"%s\",cause_task=\"%s\",name=\"%s\",verdict=\"%s\"} 1.0"
                .formatted(causePool, causeTask, pool, verdict);
    }
}
