package dev.executors.boot.actuate;

import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.incident.FirstAid;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;

/**
 * Watches each pool for diagnosis and sizing advice. With Actuator on the class path, it also adds the endpoint, the
 * console and the health indicator.
 */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnSwitch
@ConditionalOnBean(name = PoolBeanRegistrar.REGISTRY)
@Import({EndpointConfiguration.class, ConsoleConfiguration.class, HealthConfiguration.class})
public final class ExecutorsMonitoringAutoConfiguration {

    ExecutorsMonitoringAutoConfiguration() {}

    @Bean
    @Lazy(false) // it must be listening before the first rejection
    PoolDiagnosers executorsPoolDiagnosers(DefaultPoolRegistry registry, ConfigurableApplicationContext context) {
        return new PoolDiagnosers(registry, context);
    }

    /** It has no condition, which an ahead-of-time build would settle for good. */
    @Bean
    @Nullable
    SmartLifecycle executorsFirstAid(
            PoolBeanRegistrar registrar, DefaultPoolRegistry registry, PoolDiagnosers diagnosers) {
        return registrar.loader().initial().automaticFirstAid() ? new FirstAid(registry, diagnosers) : null;
    }

    @Bean
    @Lazy(false) // it must be measuring before anyone asks for advice
    @ConditionalOnMissingBean(PoolAdvisors.class)
    DefaultPoolAdvisors executorsPoolAdvisors(DefaultPoolRegistry registry, PoolDiagnosers diagnosers) {
        return new DefaultPoolAdvisors(registry, diagnosers);
    }
}
