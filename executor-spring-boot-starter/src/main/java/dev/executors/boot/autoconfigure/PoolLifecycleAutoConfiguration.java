package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.lifecycle.PoolLifecycle;
import dev.executors.boot.internal.lifecycle.SchedulerSuspension;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Lets the declared pools finish their work when the application stops, and suspends the schedulers while it is paused. */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnSwitch
@ConditionalOnBean(name = PoolBeanRegistrar.REGISTRY)
public final class PoolLifecycleAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "executorsLifecycle", search = SearchStrategy.CURRENT)
    PoolLifecycle executorsLifecycle(DefaultPoolRegistry registry, ConfigurableApplicationContext context) {
        return new PoolLifecycle(registry, context);
    }

    @Bean
    @ConditionalOnMissingBean(name = "executorsSchedulerSuspension", search = SearchStrategy.CURRENT)
    SchedulerSuspension executorsSchedulerSuspension(
            DefaultPoolRegistry registry, ConfigurableApplicationContext context) {
        return new SchedulerSuspension(registry, context);
    }
}
