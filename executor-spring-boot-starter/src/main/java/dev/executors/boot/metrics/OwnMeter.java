package dev.executors.boot.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's meter that can be registered anew. Micrometer shows a filter only a meter's id, and ours look like any other
 * executor's, so {@link StandardNames} asks here whose meter the thread is registering.
 */
final class OwnMeter {
    private static final ThreadLocal<OwnMeter> REGISTERING = new ThreadLocal<>();

    /** The Prometheus registries that the meter is in: the one that it was bound to, or members of that. */
    final List<MeterRegistry> prometheus;

    private final Consumer<MeterRegistry> registration;

    private OwnMeter(MeterRegistry registry, Consumer<MeterRegistry> registration) {
        this.prometheus = prometheusIn(registry).toList();
        this.registration = registration;
    }

    static void register(MeterRegistry registry, Consumer<MeterRegistry> registration) {
        new OwnMeter(registry, registration).addTo(registry);
    }

    static @Nullable OwnMeter beingRegistered() {
        return REGISTERING.get();
    }

    void addTo(MeterRegistry registry) {
        REGISTERING.set(this);
        try {
            registration.accept(registry);
        } finally {
            REGISTERING.remove();
        }
    }

    private static Stream<MeterRegistry> prometheusIn(MeterRegistry registry) {
        if (registry instanceof CompositeMeterRegistry composite) {
            return composite.getRegistries().stream().flatMap(OwnMeter::prometheusIn);
        }
        // By name, since Micrometer has two such registries and the starter depends on neither.
        boolean isPrometheus = Stream.<Class<?>>iterate(registry.getClass(), type -> type != null, Class::getSuperclass)
                .anyMatch(type -> type.getSimpleName().equals("PrometheusMeterRegistry"));
        return isPrometheus ? Stream.of(registry) : Stream.empty();
    }
}
