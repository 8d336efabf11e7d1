package dev.executors.boot.metrics;

import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The default buckets. They are the same in every pool and instance, so that histograms add up. */
final class Buckets {
    static final List<Duration> BOUNDS = Stream.of(1, 5, 25, 100, 250, 1000, 2500, 10_000, 60_000)
            .map(Duration::ofMillis)
            .toList();

    private Buckets() {}

    /** Whether a pool's timer was asked for percentiles, and for no buckets but the default ones. */
    static boolean giveWayToPercentiles(DistributionStatisticConfig config) {
        return config.isPublishingPercentiles()
                && !Boolean.TRUE.equals(config.isPercentileHistogram())
                && Arrays.equals(config.getServiceLevelObjectiveBoundaries(), nanos());
    }

    /** The configuration as that of a histogram, or of a timer with no buckets. */
    static DistributionStatisticConfig set(boolean histogram, DistributionStatisticConfig config) {
        if (histogram == config.isPublishingHistogram()) {
            return config;
        }
        return DistributionStatisticConfig.builder()
                .percentilesHistogram(false)
                .serviceLevelObjectives(histogram ? nanos() : new double[0])
                .build()
                .merge(config);
    }

    /** The configuration with neither buckets nor percentiles. */
    static DistributionStatisticConfig none(DistributionStatisticConfig config) {
        return DistributionStatisticConfig.builder()
                .percentiles(new double[0])
                .build()
                .merge(set(false, config));
    }

    private static double[] nanos() {
        return BOUNDS.stream().mapToDouble(Duration::toNanos).toArray();
    }
}
