package dev.executors.boot.metrics;

import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Optional;

/** The meters of every pool in a registry, now or later, and of its reloads. */
final class RegistryMetrics implements MeterBinder {
    private final DefaultPoolRegistry pools;

    RegistryMetrics(DefaultPoolRegistry pools) {
        this.pools = pools;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        pools.attach(pool -> pool.executor().map(executor -> new PoolMetrics(executor).bind(registry)));
        pools.attach(pool -> Optional.of(bind(pool, registry)));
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

    /** The meters that {@link PoolMetrics} does not give. */
    private static Meters<DefaultRegisteredPool> bind(DefaultRegisteredPool pool, MeterRegistry registry) {
        var meters = new Meters<>(registry, pool.name(), pool, DefaultRegisteredPool::stats);
        meters.flag(
                "executor.overridden",
                "1 while the pool's settings differ from its configuration",
                DefaultRegisteredPool::differsFromConfiguration);
        if (pool.executor().isEmpty()) {
            meters.largestGauge();
            // Pools are adopted after the context is refreshed. By then Boot has bound those that it measures.
            if (registry.find(Meters.POOL_SIZE).tag("name", pool.name()).gauge() == null) {
                meters.standardGauges(DefaultRegisteredPool::settings);
            }
        }
        return meters;
    }
}
