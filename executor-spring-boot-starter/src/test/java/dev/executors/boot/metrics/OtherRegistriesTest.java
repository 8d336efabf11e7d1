package dev.executors.boot.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** The application's own timers gain buckets only in Prometheus. Like Datadog's, this registry makes a series of each. */
class OtherRegistriesTest {
    private static final String NO_PROMETHEUS = "management.prometheus.metrics.export.enabled=false";

    private final SimpleMeterRegistry other = new SimpleMeterRegistry();
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withUserConfiguration(Plain.class)
            .withPropertyValues("management.metrics.use-global-registry=false", "executors.pools.orders=");

    @EnableAutoConfiguration
    static class Plain {}

    private static void addOwnTimers(ApplicationContext context) {
        context.getBean(MeterRegistry.class).timer("executor", "name", "own");
        context.getBean(MeterRegistry.class).timer("executor.idle", "name", "own");
    }

    private void assertNoBucketsInTheOther() {
        assertThat(other.getMeters())
                .filteredOn(meter -> "own".equals(meter.getId().getTag("name")))
                .map(meter -> meter.getId().getName())
                .containsExactlyInAnyOrder("executor", "executor.idle");
    }

    private static void assertBucketsIn(PrometheusMeterRegistry registry) {
        assertThat(Scrape.of(registry))
                .containsKeys(
                        "executor_seconds_bucket{name=\"own\",le=\"2.5\"}",
                        "executor_seconds_bucket{name=\"orders\",le=\"2.5\"}");
    }

    @Test
    void alone() {
        runner.withPropertyValues(NO_PROMETHEUS)
                .withBean(SimpleMeterRegistry.class, () -> other)
                .run(context -> {
                    addOwnTimers(context);
                    assertNoBucketsInTheOther();
                });
    }

    @Test
    void inBootsCompositeWithPrometheus() {
        runner.withBean(SimpleMeterRegistry.class, () -> other).run(context -> {
            addOwnTimers(context);
            assertNoBucketsInTheOther();
            assertBucketsIn(context.getBean(PrometheusMeterRegistry.class));
        });
    }

    @ParameterizedTest(name = "Prometheus joins later: {0}")
    @ValueSource(booleans = {false, true})
    void inTheApplicationsOwnComposite(boolean later) {
        CompositeMeterRegistry composite = new CompositeMeterRegistry().add(other);
        runner.withPropertyValues(NO_PROMETHEUS)
                .withBean(CompositeMeterRegistry.class, () -> later ? composite : composite.add(prometheus))
                .run(context -> {
                    composite.add(prometheus);
                    addOwnTimers(context);
                    assertBucketsIn(prometheus);
                    if (!later) {
                        assertNoBucketsInTheOther();
                    }
                });
    }
}
