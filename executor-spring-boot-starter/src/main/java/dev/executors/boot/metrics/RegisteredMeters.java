package dev.executors.boot.metrics;

import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;

/** Gives each pool of a registry its meters, under the name that it has there, for as long as it is registered. */
final class RegisteredMeters {
    static final String OVERRIDDEN = "executor.overridden";
    static final String OVERRIDDEN_MEANS = "1 while the pool's settings differ from its configuration";

    private RegisteredMeters() {}

    static void bind(DefaultPoolRegistry pools, MeterRegistry registry) {
        OtherMeters others = OtherMeters.of(registry);
        pools.attach(pool -> pool.executor().map(executor -> new PoolMetrics(executor).bind(registry, pool.name())));
        pools.attach(pool -> Optional.<AutoCloseable>of(
                pool.executor().isPresent()
                        ? overridden(pool, registry)
                        : new AdoptedMeters(
                                        pool,
                                        pools.adoptions().coreOf(pool.name()).orElse(null),
                                        registry,
                                        others)
                                .bind()));
    }

    private static Meters<?> overridden(DefaultRegisteredPool pool, MeterRegistry registry) {
        var meters = new Meters<>(registry, pool.name(), pool, DefaultRegisteredPool::stats);
        meters.flag(OVERRIDDEN, OVERRIDDEN_MEANS, DefaultRegisteredPool::differsFromConfiguration);
        return meters;
    }
}
