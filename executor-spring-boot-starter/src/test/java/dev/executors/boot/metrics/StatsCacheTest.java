package dev.executors.boot.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import io.micrometer.core.instrument.MockClock;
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

    private Duration readingTakes = Duration.ZERO;

    @BeforeEach
    void bind() {
        Meters<AtomicInteger> meters = new Meters<>(registry, "orders", reads, pool -> {
            clock.add(readingTakes);
            return stats(pool.incrementAndGet());
        });
        new StatsMeters<>(meters, stats(0)).register(pool -> PoolSettings.fixed(1000), false);
    }

    private static PoolStats stats(int count) {
        return PoolStats.builder()
                .threadLimit(count)
                .poolSize(count)
                .largestPoolSize(count)
                .activeCount(count)
                .queueSize(count)
                .queueRemainingCapacity(count)
                .completedTaskCount(count)
                .oldestWait(Duration.ofSeconds(count))
                .build();
    }

    @Test
    void eachScrapeReadsTheStatsOnce() {
        int before = reads.get();
        for (int scrape = 1; scrape <= 3; scrape++) {
            assertThat(Scrape.of(registry).values()).hasSize(12).containsOnly((double) before + scrape, 1000.0, 0.1);
            assertThat(reads).hasValue(before + scrape);
        }
    }

    @Test
    void aSlowPoolIsReadOnceAlthoughTheScrapeIsSlowToo() {
        readingTakes = Duration.ofMillis(300);
        double active = registry.get("executor.active").gauge().value();

        clock.add(Duration.ofSeconds(1));

        assertThat(registry.get("executor.queued").gauge().value()).isEqualTo(active);
    }

    @Test
    void aMeterThatIsReadAloneNeverShowsOldStats() {
        double active = registry.get("executor.active").gauge().value();
        assertThat(registry.get("executor.active").gauge().value()).isEqualTo(active + 1);

        clock.add(Duration.ofMillis(100));

        assertThat(registry.get("executor.queued").gauge().value()).isEqualTo(active + 2);
    }
}
