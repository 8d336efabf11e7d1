package dev.executors.boot.metrics;

import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.internal.BackgroundThreads;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The meters of every pool in a registry, now or later, and of its reloads. */
final class RegistryMetrics implements MeterBinder, AutoCloseable {
    private static final long VERDICT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final DefaultPoolRegistry pools;
    private final @Nullable PoolDiagnosers diagnosers;
    private final List<BackgroundThreads.Job> jobs = new CopyOnWriteArrayList<>();

    RegistryMetrics(DefaultPoolRegistry pools, @Nullable PoolDiagnosers diagnosers) {
        this.pools = pools;
        this.diagnosers = diagnosers;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        RegisteredMeters.bind(pools, registry);
        if (diagnosers != null) {
            VerdictGauge verdicts = new VerdictGauge(pools, diagnosers, registry);
            jobs.add(BackgroundThreads.every("executors-meters", VERDICT_NANOS, verdicts::refresh));
        }
        Gauge.builder("executor.revert.overdue", pools, RegistryMetrics::countOverdue)
                .description("Pools with a timed change or a trial that should have been undone")
                .register(registry);
        Gauge.builder("executor.reload.failing", pools, p -> p.reloadStatus().failed() ? 1 : 0)
                .description("1 while the last reload of the pools' configuration stands refused")
                .register(registry);
        FunctionCounter.builder(
                        "executor.reload.failures", pools, p -> p.reloadStatus().failureCount())
                .description("Reloads of the pools' configuration that were refused")
                .register(registry);
        Gauge.builder(
                        "executor.reload.shadowed",
                        pools,
                        p -> p.reloadStatus().shadowed().size())
                .description("Reloaded values that are not in force, because something outranks them")
                .register(registry);
        Gauge.builder(
                        "executor.reload.unapplied",
                        pools,
                        p -> p.reloadStatus().unapplied().size())
                .description("Faults that keep keys of executors.adopted from a pool")
                .register(registry);
    }

    private static double countOverdue(DefaultPoolRegistry registry) {
        return (double) registry.pools().stream()
                .filter(pool -> pool.overdue().isPresent())
                .count();
    }

    @Override
    public void close() {
        jobs.forEach(BackgroundThreads.Job::stop);
    }
}
