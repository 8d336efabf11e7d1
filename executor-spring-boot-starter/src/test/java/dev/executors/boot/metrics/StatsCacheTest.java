package dev.executors.boot.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StatsCacheTest {
    private final MockClock clock = new MockClock();
    private final PrometheusMeterRegistry registry =
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT, new PrometheusRegistry(), clock);

    /** The pool. Each of its counts is the number of times that its stats were read. */
    private final AtomicInteger reads = new AtomicInteger();

    @BeforeEach
    void bind() {
        Meters<AtomicInteger> meters = new Meters<>(registry, "orders", reads, pool -> {
            int count = pool.incrementAndGet();
            return PoolStats.builder()
                    .poolSize(count)
                    .activeCount(count)
                    .queueSize(count)
                    .queueRemainingCapacity(count)
                    .completedTaskCount(count)
                    .oldestWait(Duration.ofSeconds(count))
                    .build();
        });
        meters.standardGauges(pool -> PoolSettings.fixed(1000));
        meters.largestGauge();
        meters.timeGauge("executor.queue.oldest", "", PoolStats::oldestWait);
        meters.statsCounter("executor.completed", Tags.empty(), "", PoolStats::completedTaskCount);
    }

    @Test
    void eachScrapeReadsTheStatsOnce() {
        int before = reads.get();
        for (int scrape = 1; scrape <= 3; scrape++) {
            assertThat(Scrape.of(registry).values()).hasSize(9).containsOnly((double) before + scrape, 1000.0);
            assertThat(reads).hasValue(before + scrape);
        }
    }

    @Test
    void aMeterThatIsReadAloneNeverShowsOldStats() {
        double active = registry.get("executor.active").gauge().value();
        assertThat(registry.get("executor.active").gauge().value()).isEqualTo(active + 1);

        clock.add(Duration.ofMillis(100));

        assertThat(registry.get("executor.queued").gauge().value()).isEqualTo(active + 2);
    }
}
