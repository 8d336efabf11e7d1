package dev.executors.boot.internal.config;

import static dev.executors.boot.autoconfigure.Configs.RUNNER;
import static dev.executors.boot.autoconfigure.Configs.variables;
import static dev.executors.boot.autoconfigure.Configs.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RefusedSettingsException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

/** An application may have had keys under {@code executors} before it had the starter. */
class OwnKeysTest {
    private final ApplicationContextRunner runner = RUNNER.withInitializer(yaml("executors.pools.orders.max-size: 9"));

    private static void assertLeftAlone(ApplicationContextRunner runner) {
        runner.run(context -> assertThat(context.getBean(PoolRegistry.class).pools())
                .map(pool -> pool.name() + " " + pool.settings())
                .containsExactly("orders {max-size: 9}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "executors.mail.threads: 4",
                "executors.orders.threads: 4",
                "executors.threads: 4",
                "executors.mail: {core-pool-size: 2, queue-capacity: 50, enabled: true}",
                "executors: {timeout: 5s, keep-alive: 60}",
                "executors.mail.hosts: [a, b]",
                "executors: [{name: mail, core-size: 2}]",
                "executors.batch: {interval: 5s, file: in.csv}",
                "executors.pool.size: 4",
                "executors.scheduler.pool-size: 4",
                "executors.tools.mail.max-size: 4",
                "executors.mail:",
                "executors: {watch: , adoption: }",
                "executor.enabled: false"
            })
    void itsOwnKeysAreLeftAlone(String keys) {
        assertLeftAlone(runner.withInitializer(yaml(keys)));
    }

    @Test
    void itsOwnVariablesAndThoseOfKubernetesAreLeftAlone() {
        assertLeftAlone(runner.withInitializer(variables(
                "EXECUTORS_MAIL_THREADS=4",
                "EXECUTORS_ORDERS_THREADS=4",
                "EXECUTORS_BATCH_INTERVAL=5s",
                "EXECUTOR_ENABLED=false",
                "EXECUTORS_=x",
                "EXECUTORS_SERVICE_HOST=10.0.0.1",
                "EXECUTORS_PORT=tcp://10.0.0.1:80",
                "EXECUTORS_PORT_80_TCP_ADDR=10.0.0.1",
                "EXECUTORS_WATCH_SERVICE_HOST=10.0.0.2",
                "EXECUTORS_SCHEDULERS_SERVICE_HOST=10.0.0.3",
                "EXECUTORS_SCHEDULERS_SERVICE_PORT_HTTP=80",
                "EXECUTORS_SCHEDULERS_PORT=tcp://10.0.0.3:80",
                "EXECUTORS_SCHEDULERS_PORT_80_TCP_PROTO=tcp")));
    }

    @ConfigurationProperties("executors.mail")
    record Mail(int coreSize) {}

    @EnableConfigurationProperties(Mail.class)
    static class Readers {
        @Value("${executors.enable}")
        boolean enable;

        @Bean
        Map<String, Integer> sizes(@Value("${executors.orders.core-size:1}") int size) {
            return Map.of("orders", size);
        }
    }

    @Test
    void aKeyThatItsBeansReadIsNoSlip() {
        var keys = runner.withInitializer(yaml("executors: {mail.coreSize: 2, orders.core-size: 3, enable: true}"));

        assertLeftAlone(keys.withUserConfiguration(Readers.class));
        keys.run(context -> assertThat(context.getStartupFailure())
                .isInstanceOfSatisfying(
                        RefusedSettingsException.class,
                        e -> assertThat(e.problems()).hasSize(3)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            executors.enable: false                          | Did you mean executors.enabled?
            executors.adoption: false                        | Did you mean executors.adoption.enabled?
            executors.adoption.enable: false                 | Did you mean executors.adoption.enabled?
            executors.adopted.enabled: false                 | Did you mean executors.adoption.enabled?
            executors.adopt.enabled: false                   | Did you mean executors.adoption.enabled?
            executors.adoption.tomcat.max-size: 4            | Did you mean executors.adopted?
            executors.automatic-first-aid.enabled: true      | Did you mean executors.automatic-first-aid?
            executors.firstAid: true                         | Did you mean executors.automatic-first-aid?
            executors.same-thread.enabled: true              | Did you mean executors.same-thread?
            executors.watch: pools.yml                       | Did you mean executors.watch.file?
            executors.watch.path: pools.yml                  | Did you mean executors.watch.file?
            executors.primary-pol: orders                    | Did you mean executors.primary-pool?
            executors.default.keep-alive: 5s                 | Did you mean executors.defaults?
            executors.scheduler.reports:                     | Did you mean executors.schedulers?
            executors.pool.mail.core-szie: 4                 | Did you mean executors.pools?
            executors.orders: {core-size: 4, owner: ada}     | Did you mean executors.pools.orders.core-size?
            executors.mail.threads: virtual                  | Pools go under executors.pools
            executors.tomcat.max-size: 4                     | under executors.adopted
            executors: [{pools: {mail: {core-size: 4}}}]     | is in a list
            spring.executors.enabled: false                  | to the top level
            """)
    void aSlipForAKeyOfOursIsRefused(String keys, String message) {
        runner.withInitializer(yaml(keys))
                .run(context -> assertThat(context.getStartupFailure())
                        .isInstanceOf(RefusedSettingsException.class)
                        .hasMessageContaining(message));
    }
}
