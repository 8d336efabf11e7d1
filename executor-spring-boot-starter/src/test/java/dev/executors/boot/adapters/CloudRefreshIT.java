package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.Found.names;
import static dev.executors.boot.adapters.Found.pool;
import static dev.executors.boot.adapters.Found.unmanaged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Existing pools that the real Spring Cloud refreshes. */
@Tag("spring-cloud")
class CloudRefreshIT {
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withConfiguration(AutoConfigurations.of(
                    RefreshAutoConfiguration.class, ConfigurationPropertiesRebinderAutoConfiguration.class))
            .withUserConfiguration(Pools.class)
            .withPropertyValues("mail.core-pool-size=2");

    @EnableConfigurationProperties
    static class Pools {
        @Bean
        @ConfigurationProperties("mail")
        ThreadPoolTaskExecutor mail() {
            return new ThreadPoolTaskExecutor();
        }

        @Bean
        @ConfigurationProperties("jobs")
        ThreadPoolTaskScheduler jobs() {
            return new ThreadPoolTaskScheduler();
        }

        @Bean
        @RefreshScope
        ThreadPoolTaskExecutor scoped() {
            return new ThreadPoolTaskExecutor();
        }
    }

    private static void refresh(ConfigurableApplicationContext context, String... properties) {
        TestPropertyValues.of(properties).applyTo(context);
        context.publishEvent(new EnvironmentChangeEvent(Set.of()));
    }

    @Test
    void aResizeAfterARefreshActsOnTheNewPool() {
        runner.run(context -> {
            refresh(context, "mail.queue-capacity=50", "mail.max-pool-size=10", "jobs.pool-size=3");

            assertThat(pool(context, "jobs").settings().coreSize()).isEqualTo(3);
            pool(context, "jobs").change(Map.of("coreSize", 5), null);
            pool(context, "mail").change(Map.of("coreSize", 4), null);

            assertThat(pool(context, "mail").settings().queueCapacity()).isEqualTo(50);
            assertThat(context.getBean("mail", ThreadPoolTaskExecutor.class).getThreadPoolExecutor())
                    .returns(4, it -> it.getCorePoolSize())
                    .returns(10, it -> it.getMaximumPoolSize());
            assertThat(context.getBean("jobs", ThreadPoolTaskScheduler.class)
                            .getScheduledThreadPoolExecutor()
                            .getCorePoolSize())
                    .isEqualTo(5);
        });
    }

    @Test
    void aPoolInTheRefreshScopeIsUnmanaged() {
        runner.run(context -> {
            assertThat(names(context)).containsExactly("jobs", "mail");
            assertThat(unmanaged(context)).map(Unmanaged::name).containsExactly("scoped");
        });
    }
}
