package dev.executors.boot.adapters.listeners;

import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.config.Switch;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Adds the application's Kafka, RabbitMQ and JMS listener containers to the registry. */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnSwitch(Switch.ADOPTION)
@ConditionalOnBean(name = PoolBeanRegistrar.REGISTRY)
public final class ListenerPoolsAutoConfiguration {

    private ListenerPoolsAutoConfiguration() {}

    @Bean
    static ListenerPools executorsListenerPools(ApplicationContext context, DefaultPoolRegistry registry) {
        return new ListenerPools(context, registry);
    }
}
