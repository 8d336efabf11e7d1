package dev.executors.boot.internal.registry;

import dev.executors.SizingAdvisor;
import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.PoolRegistry;
import dev.executors.scaling.Advice;
import java.util.Optional;

/** Keeps a {@link SizingAdvisor} on each of our own pools and schedulers. */
public final class DefaultPoolAdvisors implements PoolAdvisors, AutoCloseable {
    private final PoolRegistry registry;
    private final Attachments<SizingAdvisor> advisors;

    public DefaultPoolAdvisors(DefaultPoolRegistry registry) {
        this.registry = registry;
        this.advisors = registry.attach(pool -> pool.executor().map(SizingAdvisor::watch));
    }

    @Override
    public Optional<Advice> advice(String name) {
        return registry.find(name).flatMap(advisors::of).map(SizingAdvisor::advice);
    }

    @Override
    public void close() {
        advisors.close();
    }
}
