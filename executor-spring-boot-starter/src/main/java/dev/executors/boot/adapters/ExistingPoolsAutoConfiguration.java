package dev.executors.boot.adapters;

import dev.executors.boot.adapters.internal.web.RoutesConfiguration;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.config.Switch;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Adds the application's executor beans, its {@code PoolAdapter} beans and its web server's pool to the registry. */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnSwitch
@ConditionalOnBean(name = PoolBeanRegistrar.REGISTRY)
@Import(RoutesConfiguration.class)
public final class ExistingPoolsAutoConfiguration {

    private ExistingPoolsAutoConfiguration() {}

    @Bean
    static AdapterBeans executorsAdapterBeans(ConfigurableApplicationContext context) {
        return new AdapterBeans(context);
    }

    @Bean
    @ConditionalOnSwitch(Switch.ADOPTION)
    static ExistingPools executorsExistingPools(ConfigurableApplicationContext context) {
        Switch.ADOPTION.requireOn(context.getEnvironment());
        return new ExistingPools(context);
    }

    @Bean
    @ConditionalOnSwitch(Switch.ADOPTION)
    static ScheduledRuns executorsScheduledRuns() {
        return new ScheduledRuns();
    }
}
