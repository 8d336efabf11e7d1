package dev.executors.boot.actuate;

import dev.executors.boot.PoolRegistry;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** With Actuator on the class path, adds the {@code executors} health indicator. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Endpoint.class)
// Boot's own condition for this is in different packages in Boot 3 and Boot 4.
@ConditionalOnExpression(
        "'${management.health.executors.enabled:${management.health.defaults.enabled:true}}'.equalsIgnoreCase('true')")
@RegisterReflectionForBinding(PoolsHealth.HealthDescriptor.class)
final class HealthConfiguration {

    @Bean
    PoolsHealth executorsPoolsHealth(PoolRegistry registry, Environment environment) {
        return new PoolsHealth(registry, Binder.get(environment));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class Boot4 {
        @Bean
        @ConditionalOnMissingBean(name = "executorsHealthIndicator")
        HealthIndicator executorsHealthIndicator(PoolsHealth pools) {
            return () -> {
                PoolsHealth.Report report = pools.check();
                return Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = Boot3HealthIndicator.INDICATOR)
    @ImportRuntimeHints(Boot3HealthIndicator.Hints.class)
    static class Boot3 {
        @Bean
        @ConditionalOnMissingBean(name = "executorsHealthIndicator")
        Boot3HealthIndicator executorsHealthIndicator(ObjectProvider<PoolsHealth> pools) {
            return new Boot3HealthIndicator(pools);
        }
    }
}
