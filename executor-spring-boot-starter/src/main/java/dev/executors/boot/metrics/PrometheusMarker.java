package dev.executors.boot.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Tells {@link StandardNames} whether a timer is on its way into Prometheus. Boot gives that one filter to every registry,
 * and a filter is not told which registry calls it. So each registry of interest gets a first filter that leaves a mark.
 */
final class PrometheusMarker implements BeanPostProcessor {
    private final ThreadLocal<Boolean> mark = new ThreadLocal<>();
    private final Set<MeterRegistry> filtered = ConcurrentHashMap.newKeySet();
    private final Supplier<MeterFilter> standardNames;

    PrometheusMarker(Supplier<MeterFilter> standardNames) {
        this.standardNames = standardNames;
    }

    /** Boot adds the filter beans after the initialization, and only to registries that are beans. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof CompositeMeterRegistry composite) {
            for (MeterRegistry member : unfiltered(composite)) {
                addMark(member);
                member.config().meterFilter(standardNames.get());
            }
            // A member that joins later has no filter, so the composite has to act for it.
            composite.config().meterFilter(marking(() -> !unfiltered(composite).isEmpty()));
        } else if (bean instanceof MeterRegistry registry) {
            unfiltered(registry).forEach(this::addMark);
        }
        return bean;
    }

    /** Whether the timer that this thread is registering has the mark. Each timer must be asked for once. */
    boolean takeMark() {
        boolean marked = Boolean.TRUE.equals(mark.get());
        mark.remove();
        return marked;
    }

    private List<MeterRegistry> unfiltered(MeterRegistry registry) {
        return OwnMeter.prometheusIn(registry)
                .filter(member -> !filtered.contains(member))
                .toList();
    }

    private void addMark(MeterRegistry prometheus) {
        filtered.add(prometheus);
        prometheus.config().meterFilter(marking(() -> true));
    }

    private MeterFilter marking(Supplier<Boolean> applies) {
        return new MeterFilter() {
            @Override
            public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                if (StandardNames.isStandardTimer(id) && applies.get()) {
                    mark.set(true);
                }
                return config;
            }
        };
    }
}
