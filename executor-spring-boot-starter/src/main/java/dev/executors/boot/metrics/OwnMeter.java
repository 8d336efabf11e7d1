package dev.executors.boot.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's meter that can be registered again. A filter sees only a meter's id, and our ids look like those of any other
 * executor. So {@link StandardNames} asks here whether the thread is registering one of ours.
 */
final class OwnMeter {
    private static final ThreadLocal<OwnMeter> REGISTERING = new ThreadLocal<>();

    /** The Prometheus registries that the meter is in: the one that it was bound to, or members of that. */
    final List<MeterRegistry> prometheus;

    private final Consumer<MeterRegistry> registration;
    private final List<Runnable> onForget = new CopyOnWriteArrayList<>();

    private OwnMeter(MeterRegistry registry, Consumer<MeterRegistry> registration) {
        this.prometheus = prometheusIn(registry).toList();
        this.registration = registration;
    }

    static OwnMeter register(MeterRegistry registry, Consumer<MeterRegistry> registration) {
        OwnMeter meter = new OwnMeter(registry, registration);
        meter.addTo(registry);
        return meter;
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

    /** Takes an action that drops a reference to this meter. */
    void onForget(Runnable action) {
        onForget.add(action);
    }

    void forget() {
        onForget.forEach(Runnable::run);
    }

    static Stream<MeterRegistry> prometheusIn(MeterRegistry registry) {
        if (registry instanceof CompositeMeterRegistry composite) {
            return composite.getRegistries().stream().flatMap(OwnMeter::prometheusIn);
        }
        // By name, since Micrometer has two such registries and the starter depends on neither.
        boolean isPrometheus = Stream.<Class<?>>iterate(registry.getClass(), type -> type != null, Class::getSuperclass)
                .anyMatch(type -> type.getSimpleName().equals("PrometheusMeterRegistry"));
        return isPrometheus ? Stream.of(registry) : Stream.empty();
    }
}
