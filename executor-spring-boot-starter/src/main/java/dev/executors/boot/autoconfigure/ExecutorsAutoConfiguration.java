package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.beans.AdapterBeans;
import dev.executors.boot.internal.beans.DeclaredPools;
import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.config.ConfigurationReloader;
import dev.executors.boot.internal.config.ExecutorsConfiguration;
import dev.executors.boot.internal.lifecycle.PoolLifecycle;
import dev.executors.boot.internal.lifecycle.SchedulerSuspension;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.task.SpringTasksConfiguration;
import java.time.Clock;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.TaskDecorator;

/** Makes a bean of each entry under {@code executors.pools} and {@code executors.schedulers}, and of their registry, and stops them. */
@AutoConfiguration
@ConditionalOnSwitch
@Import(SpringTasksConfiguration.class)
public final class ExecutorsAutoConfiguration {

    ExecutorsAutoConfiguration() {}

    @Bean
    static PoolBeanRegistrar executorsPoolBeanRegistrar(ConfigurableApplicationContext context) {
        return new PoolBeanRegistrar(context.getEnvironment(), (DefaultListableBeanFactory) context.getBeanFactory());
    }

    /** Having no order, this runs after any library that installs a resolver of its own. */
    @Bean
    static BeanFactoryPostProcessor executorsResolverInstaller(PoolBeanRegistrar registrar) {
        return factory -> registrar.installCandidateResolver();
    }

    @Bean(PoolBeanRegistrar.FACTORY)
    DeclaredPools executorsDeclaredPools(
            PoolBeanRegistrar registrar,
            ConfigurableApplicationContext context,
            ObjectProvider<TaskDecorator> decorators) {
        ExecutorsConfiguration configuration = registrar.loader().initial();
        DefaultPoolRegistry registry = new DefaultPoolRegistry(Clock.systemUTC(), context::publishEvent);
        registry.startWith(configuration.keys());
        return new DeclaredPools(configuration, context.getBeanFactory(), decorators, registry);
    }

    @Bean(PoolBeanRegistrar.REGISTRY)
    DefaultPoolRegistry executorsPoolRegistry(DeclaredPools pools) {
        return pools.registry();
    }

    @Bean
    ConfigurationReloader executorsConfigurationReloader(PoolBeanRegistrar registrar, DeclaredPools pools) {
        return new ConfigurationReloader(registrar.loader(), pools.registry(), pools.executors());
    }

    @Bean
    AdapterBeans executorsAdapterBeans(ConfigurableApplicationContext context) {
        return new AdapterBeans(context);
    }

    @Bean
    @ConditionalOnMissingBean(name = "executorsLifecycle", search = SearchStrategy.CURRENT)
    PoolLifecycle executorsLifecycle(DeclaredPools pools, ConfigurableApplicationContext context) {
        return new PoolLifecycle(pools.registry(), context);
    }

    @Bean
    @ConditionalOnMissingBean(name = "executorsSchedulerSuspension", search = SearchStrategy.CURRENT)
    SchedulerSuspension executorsSchedulerSuspension(DeclaredPools pools, ConfigurableApplicationContext context) {
        return new SchedulerSuspension(pools.registry(), context);
    }
}
