package dev.executors.boot.metrics;

import dev.executors.Setting;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Verdict;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One series for each pool, whose tags give its present verdict and cause. Micrometer does not say when a scrape begins,
 * so a job replaces the series, and a scrape reads only constants.
 */
final class VerdictGauge {
    private static final String NONE = "none";

    private final Map<RegisteredPool, MultiGauge.Row<?>> rows = new ConcurrentHashMap<>();
    private final PoolDiagnosers diagnosers;
    private final MultiGauge gauge;

    VerdictGauge(DefaultPoolRegistry pools, PoolDiagnosers diagnosers, MeterRegistry registry) {
        this.diagnosers = diagnosers;
        this.gauge = MultiGauge.builder("executor.verdict")
                .description("1 for the pool's present verdict, and the work that causes it")
                .register(registry);
        pools.attach(pool -> Optional.of(add(pool)));
    }

    void refresh() {
        rows.replaceAll((pool, old) -> row(pool));
        publish();
    }

    /** A series comes and goes with its pool, as the pool's other meters do. */
    private AutoCloseable add(RegisteredPool pool) {
        rows.put(pool, row(pool));
        publish();
        return () -> {
            rows.remove(pool);
            publish();
        };
    }

    private synchronized void publish() {
        gauge.register(List.copyOf(rows.values()));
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
