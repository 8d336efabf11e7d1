package dev.executors.boot.actuate;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** With Actuator on the class path, adds the {@code executors} health indicator. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Endpoint.class)
@Conditional(HealthConfiguration.IsEnabled.class)
@RegisterReflectionForBinding(PoolsHealth.HealthDescriptor.class)
final class HealthConfiguration {

    /** Boot's own condition for this is in different packages in Boot 3 and Boot 4. */
    static final class IsEnabled extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            String key = "management.health.executors.enabled";
            String value =
                    environment.getProperty(key, environment.getProperty("management.health.defaults.enabled", "true"));
            return new ConditionOutcome(Boolean.parseBoolean(value), key + " is " + value);
        }
    }

    @Bean
    PoolsHealth executorsPoolsHealth(PoolRegistry registry, PoolDiagnosers diagnosers, Environment environment) {
        return new PoolsHealth(registry, diagnosers, Binder.get(environment));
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
