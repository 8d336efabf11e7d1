package dev.executors.boot.autoconfigure;

import dev.executors.boot.PoolRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Lets the declared pools finish their work when the application stops, and the schedulers rest while it is paused. */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnBean(PoolRegistry.class)
public final class PoolLifecycleAutoConfiguration {

    @Bean
    PoolLifecycle executorsLifecycle(PoolRegistry registry, ConfigurableApplicationContext context) {
        return new PoolLifecycle(registry, context);
    }

    @Bean
    SchedulerSuspension executorsSchedulerSuspension(PoolRegistry registry, ConfigurableApplicationContext context) {
        return new SchedulerSuspension(registry, context);
    }
}
