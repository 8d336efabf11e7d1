package dev.executors.boot.metrics;

import dev.executors.ManagedExecutor;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Offers the pools' meters to Actuator, which binds them to the application's meter registries. */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnSwitch
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean(name = PoolBeanRegistrar.REGISTRY)
public final class ExecutorMetricsAutoConfiguration {

    ExecutorMetricsAutoConfiguration() {}

    @Bean
    RegistryMetrics executorsRegistryMetrics(DefaultPoolRegistry pools, ObjectProvider<PoolDiagnosers> diagnosers) {
        return new RegistryMetrics(pools, diagnosers.getIfAvailable());
    }

    @Bean
    static PrometheusMarker executorsPrometheusMarker(ListableBeanFactory beans) {
        return new PrometheusMarker(() -> beans.getBean("executorsStandardNames", MeterFilter.class));
    }

    /** It has no order, so it follows Boot's filter and the application's, and sees what they made of a meter. */
    @Bean
    MeterFilter executorsStandardNames(ListableBeanFactory beans, PrometheusMarker marker) {
        boolean hasTimers = beans.getBeanNamesForType(ManagedExecutor.class, true, false).length > 0;
        return new StandardNames(hasTimers, marker::takeMark);
    }
}
