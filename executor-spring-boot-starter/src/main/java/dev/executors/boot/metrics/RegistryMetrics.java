package dev.executors.boot.metrics;

import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;

/** The meters of every pool in a registry, now or later, and of its reloads. */
final class RegistryMetrics implements MeterBinder {
    private final DefaultPoolRegistry pools;

    RegistryMetrics(DefaultPoolRegistry pools) {
        this.pools = pools;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        RegisteredMeters.bind(pools, registry);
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
}
