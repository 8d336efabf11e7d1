package dev.executors.boot.metrics;

import dev.executors.Setting;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Verdict;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.Optional;

/**
 * One series for each pool, whose tags give its present verdict and cause. Micrometer does not say when a scrape begins,
 * so a job replaces the series, and a scrape reads only constants.
 */
final class VerdictGauge {
    private static final String NONE = "none";

    private final PoolRegistry pools;
    private final PoolDiagnosers diagnosers;
    private final MultiGauge gauge;

    VerdictGauge(PoolRegistry pools, PoolDiagnosers diagnosers, MeterRegistry registry) {
        this.pools = pools;
        this.diagnosers = diagnosers;
        this.gauge = MultiGauge.builder("executor.verdict")
                .description("1 for the pool's present verdict, and the work that causes it")
                .register(registry);
    }

    void refresh() {
        gauge.register(pools.pools().stream().map(this::row).toList());
    }

    private MultiGauge.Row<?> row(RegisteredPool pool) {
        Verdict verdict = diagnosers.verdictOf(pool).orElse(Verdict.UNKNOWN);
        Optional<Cause> cause = diagnosers.of(pool).flatMap(Diagnoser::cause);
        Tags tags = Tags.of("name", pool.name(), "verdict", Setting.format(verdict))
                .and("cause.pool", cause.map(Cause::pool).orElse(NONE))
                .and("cause.task", cause.map(Cause::task).orElse(NONE));
        return MultiGauge.Row.of(tags, 1);
    }
}
