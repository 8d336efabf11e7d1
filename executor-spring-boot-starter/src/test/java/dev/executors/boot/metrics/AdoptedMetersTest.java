package dev.executors.boot.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.RejectReason;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdoptedMetersTest {
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final DefaultPoolRegistry pools = new DefaultPoolRegistry(Clock.systemUTC(), change -> {});
    private final SparseAdapter legacy = new SparseAdapter();

    @AfterEach
    void close() {
        pools.pools().forEach(pool -> pools.unregister(pool.name()));
        pools.close();
    }

    private MeterRegistry bind(boolean composite) {
        prometheus.config().meterFilter(new StandardNames(false, () -> true));
        MeterRegistry registry = composite ? new CompositeMeterRegistry().add(prometheus) : prometheus;
        RegisteredMeters.bind(pools, registry);
        return registry;
    }

    @Test
    void aFigureThatShowsLaterGetsItsMeterAndACounterStandsStillWhileItIsGone() {
        bind(false);
        pools.register("legacy", legacy);
        String rejected = "executor_rejected_tasks_total{name=\"legacy\",reason=\"full\"}";
        assertThat(series("executor_rejected")).isEmpty();

        legacy.counts = () -> legacy.sizes()
                .queueSize(5)
                .delayedCount(2)
                .rejected(Map.of(RejectReason.FULL, 7L))
                .build();
        await().untilAsserted(() -> assertThat(Scrape.of(prometheus))
                .containsEntry(rejected, 7.0)
                .containsEntry("executor_delayed_tasks{name=\"legacy\"}", 2.0));
        assertThat(series("executor_rejected")).containsExactly(rejected);

        legacy.counts = () -> legacy.sizes().build();
        await().untilAsserted(() -> assertThat(Scrape.of(prometheus))
                .containsEntry(rejected, 7.0)
                .containsEntry("executor_queued_tasks{name=\"legacy\"}", Double.NaN));
    }

    @Test
    void aPoolThatCannotBeReadAtFirstGetsItsMetersWhenItCan() {
        bind(false);
        legacy.counts = () -> {
            throw new IllegalStateException("not started");
        };
        pools.register("legacy", legacy);
        assertThat(series("executor")).containsExactly("executor_overridden{name=\"legacy\"}");

        legacy.counts = () -> legacy.sizes().build();

        await().untilAsserted(() ->
                assertThat(Scrape.of(prometheus)).containsEntry("executor_pool_size_threads{name=\"legacy\"}", 3.0));
    }

    @ParameterizedTest
    @CsvSource({
        "legacy, true, false",
        "legacy, false, true",
        "other, true, true",
        "other, false, false",
        "other, false, true"
    })
    void micrometersSeriesAreNeitherDoubledNorRemoved(String theirName, boolean theyAreFirst, boolean composite) {
        MeterRegistry registry = bind(composite);
        ExecutorService executor = Executors.newFixedThreadPool(2);
        var theirs = new ExecutorServiceMetrics(executor, theirName, Tags.of("team", "a"));
        if (theyAreFirst) {
            theirs.bindTo(registry);
        }
        var adoption = pools.adopt("legacy", executor);
        if (!theyAreFirst) {
            theirs.bindTo(registry);
        }

        String size = "executor_pool_size_threads{name=\"" + theirName + "\",team=\"a\"}";
        assertThat(series("executor_pool_size")).containsExactly(size);
        assertThat(series("executor_completed")).singleElement().asString().contains("team=\"a\"");
        assertThat(series("executor_pool_limit")).containsExactly("executor_pool_limit_threads{name=\"legacy\"}");

        adoption.close();

        assertThat(series("executor")).hasSize(7).contains(size);
        executor.shutdown();
    }

    @Test
    void closingAnAdoptionRemovesTheMetersThatWereUnderItsName() throws Exception {
        MeterRegistry registry = bind(true);
        try (ManagedPool pool = ManagedPool.builder("tenant").build()) {
            try (var adoption = pools.adopt("tenant-7", pool)) {
                pool.named("export").execute(() -> {});
                await().until(() -> series("executor_task").size() == 6);
                assertThat(series("executor")).allMatch(series -> series.contains("name=\"tenant-7\""));
            }

            assertThat(registry.getMeters()).isEmpty();
            assertThat(prometheus.getMeters()).isEmpty();
        }
    }

    private List<String> series(String prefix) {
        return Scrape.of(prometheus).keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .toList();
    }
}
