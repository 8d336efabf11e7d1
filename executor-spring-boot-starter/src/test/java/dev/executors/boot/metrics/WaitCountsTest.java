package dev.executors.boot.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolStats;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WaitCountsTest {
    private final WaitCounts waits = new WaitCounts();

    @Test
    void aWaitCountsInEachBucketThatReachesIt() {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        waits.register(new Meters<>(
                registry, "orders", this, pool -> PoolStats.builder().build()));

        waits.add(0);
        waits.add(Duration.ofMillis(2500).toNanos());
        waits.add(Duration.ofMillis(2500).toNanos() + 1);
        waits.add(Duration.ofHours(1).toNanos());

        assertThat(Scrape.of(registry))
                .containsEntry(upTo("0.001"), 1.0)
                .containsEntry(upTo("1.0"), 1.0)
                .containsEntry(upTo("2.5"), 2.0)
                .containsEntry(upTo("10.0"), 3.0)
                .containsEntry(upTo("60.0"), 3.0)
                .containsEntry(upTo("+Inf"), 4.0);
    }

    private static String upTo(String seconds) {
        return "executor_waited_tasks_total{le=\"" + seconds + "\",name=\"orders\"}";
    }
}
