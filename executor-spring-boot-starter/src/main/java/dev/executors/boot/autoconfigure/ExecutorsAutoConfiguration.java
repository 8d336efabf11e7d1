package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.time.Clock;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.task.TaskDecorator;

/** Makes a bean of each entry under {@code executors.pools} and {@code executors.schedulers}, and of their registry. */
@AutoConfiguration
@Import(SpringTasksConfiguration.class)
@ImportRuntimeHints(ReplacedBean.Hints.class)
public final class ExecutorsAutoConfiguration {

    ExecutorsAutoConfiguration() {}

    @Bean
    static PoolBeanRegistrar executorsPoolBeanRegistrar(ConfigurableApplicationContext context) {
        return new PoolBeanRegistrar(context.getEnvironment(), (DefaultListableBeanFactory) context.getBeanFactory());
    }

    /** Having no order, this runs after any library that installs a resolver of its own. */
    @Bean
    static BeanFactoryPostProcessor executorsResolverInstaller(PoolBeanRegistrar registrar) {
        return factory -> {
            var pools = registrar.start().configuration().pools();
            if (!pools.isEmpty() && factory instanceof DefaultListableBeanFactory beans) {
                beans.setAutowireCandidateResolver(
                        new PoolCandidateResolver(beans.getAutowireCandidateResolver(), pools, beans));
            }
        };
    }

    @Bean(PoolBeanRegistrar.FACTORY)
    DeclaredPools executorsDeclaredPools(
            PoolBeanRegistrar registrar,
            ConfigurableApplicationContext context,
            ObjectProvider<TaskDecorator> decorators) {
        return new DeclaredPools(
                registrar.start().configuration(),
                context.getBeanFactory(),
                new TaskDecorators(context.getBeanFactory(), decorators, context.getClassLoader()),
                new DefaultPoolRegistry(Clock.systemUTC(), context::publishEvent));
    }

    @Bean
    DefaultPoolRegistry executorsPoolRegistry(DeclaredPools pools) {
        return pools.registry();
    }

    @Bean
    ConfigurationReloader executorsConfigurationReloader(
            PoolBeanRegistrar registrar, ConfigurableApplicationContext context, DefaultPoolRegistry registry) {
        return new ConfigurationReloader(registrar.start(), context, registry);
    }
}
