package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.boot.DocPage;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** The pools' meters beside those of other executors. The time limit is for a deadlock in a composite registry. */
@Timeout(value = 2, unit = MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StandardNamesTest {
    private static final String POOL = "executors.pools.orders.core-size=3";
    private static final String DISTRIBUTION = "management.metrics.distribution.";

    private final ExecutorService other = Executors.newFixedThreadPool(1);

    /** Boot's own executor is kept out: its gauges would settle the tag keys before anyone else's. */
    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withUserConfiguration(Plain.class)
            .withPropertyValues(
                    "management.metrics.use-global-registry=false", "management.metrics.tags.application=shop")
            .withBean("unmeasured", Executor.class, () -> Runnable::run);

    @EnableAutoConfiguration
    static class Plain {
        @Bean
        InitializingBean firstMeters(MeterRegistry registry, ObjectProvider<AtStart> meters) {
            return () -> meters.ifAvailable(atStart -> atStart.register.accept(registry));
        }
    }

    record AtStart(Consumer<MeterRegistry> register) {}

    enum Neighbour {
        PLAIN("unused=", Tags.empty()),
        PERCENTILES_BY_PROPERTY(DISTRIBUTION + "percentiles.executor=0.95", Tags.empty()),
        PERCENTILES_OF_WAITS(DISTRIBUTION + "percentiles.executor.idle=0.95", Tags.empty()),
        PERCENTILES_IN_CODE("unused=", Tags.empty()),
        BUCKETS_IN_CODE(DISTRIBUTION + "percentiles.all=0.5", Tags.empty()),
        EXTRA_TAG("unused=", Tags.of("team", "billing")),
        EXTRA_TAG_AND_PERCENTILES(DISTRIBUTION + "percentiles.executor=0.95", Tags.of("a", "1", "z", "2"));

        final String property;

        @SuppressWarnings("ImmutableEnumChecker") // Tags is immutable, but not marked so.
        final Tags tags;

        Neighbour(String property, Tags tags) {
            this.property = property;
            this.tags = tags;
        }

        void register(MeterRegistry registry, ExecutorService executor) {
            Timer.Builder waits = Timer.builder("executor.idle").tag("name", "other");
            if (this == PERCENTILES_IN_CODE) {
                waits.publishPercentiles(0.5).register(registry);
            } else if (this == BUCKETS_IN_CODE) {
                waits.serviceLevelObjectives(Duration.ofSeconds(7)).register(registry);
            }
            ExecutorServiceMetrics.monitor(registry, executor, "other", tags);
        }
    }

    @AfterEach
    void stop() {
        other.shutdownNow();
    }

    static Stream<Arguments> neighbours() {
        return Stream.of(Neighbour.values())
                .flatMap(neighbour -> Stream.of(
                        Arguments.of(neighbour, true, false),
                        Arguments.of(neighbour, false, false),
                        Arguments.of(neighbour, false, true)));
    }

    @ParameterizedTest(name = "{0}, registered first: {1}, in a composite: {2}")
    @MethodSource("neighbours")
    void anotherExecutorKeepsEverySeriesAndThePoolHasItsOwn(Neighbour neighbour, boolean first, boolean composite) {
        ApplicationContextRunner runner = application.withPropertyValues(neighbour.property);
        if (composite) {
            runner = runner.withBean("second", SimpleMeterRegistry.class);
        }
        Consumer<MeterRegistry> register = registry -> neighbour.register(registry, other);
        Set<String> without = new TreeSet<>();
        runner.withBean(AtStart.class, () -> new AtStart(register))
                .run(context -> without.addAll(scrape(context).keySet()));
        without.removeIf(series -> !series.contains("name=\"other\""));
        assertThat(without).hasSizeGreaterThanOrEqualTo(13);

        if (first) {
            runner = runner.withBean(AtStart.class, () -> new AtStart(register));
        }
        runner.withPropertyValues(POOL).run(context -> {
            if (!first) {
                register.accept(context.getBean(MeterRegistry.class));
            }
            context.getBean("orders", ManagedPool.class).submit(() -> {}).get();
            System.gc();

            assertThat(scrape(context).keySet()).containsAll(without);
            await().untilAsserted(() -> assertThat(scrape(context))
                    .containsEntry(orders("executor_pool_core_threads"), 3.0)
                    .containsEntry(orders("executor_completed_tasks_total"), 1.0)
                    .containsEntry(orders("executor_idle_seconds_count"), 1.0)
                    .containsEntry(orders("executor_seconds_count"), 1.0));
            assertTheAlertHasData(context);
            if (composite) {
                assertThat(context.getBean(SimpleMeterRegistry.class)
                                .get("executor.idle")
                                .tag("name", "orders")
                                .timer()
                                .count())
                        .isOne();
            }
        });
    }

    @Test
    void aPoolHasThePercentilesThatTheManualAsksFor() {
        application
                .withPropertyValues(POOL, example("percentiles"))
                .run(context -> assertThat(scrape(context))
                        .containsKey("executor_idle_seconds{application=\"shop\",name=\"orders\",quantile=\"0.95\"}"));
    }

    @Test
    void theManualsBucketsLeaveTheAlertItsOwn() {
        application.withPropertyValues(POOL, example("slo")).run(context -> {
            context.getBean("orders", ManagedPool.class).submit(() -> {}).get();

            assertThat(scrape(context).keySet())
                    .filteredOn(series -> series.startsWith("executor_idle_seconds_bucket"))
                    .hasSize(4);
            assertTheAlertHasData(context);
        });
    }

    @Test
    void anAdoptedPoolsGaugesMakeRoomToo() {
        application
                .withBean(
                        "legacy", ThreadPoolExecutor.class, () -> (ThreadPoolExecutor) Executors.newFixedThreadPool(5))
                .run(context -> {
                    Neighbour.EXTRA_TAG.register(context.getBean(MeterRegistry.class), other);

                    assertThat(scrape(context))
                            .containsEntry("executor_pool_max_threads{application=\"shop\",name=\"legacy\"}", 5.0)
                            .containsEntry(
                                    "executor_pool_max_threads{application=\"shop\",name=\"other\",team=\"billing\"}",
                                    1.0);
                });
    }

    @Test
    void aMeterWithNoNameTagKeepsItsSeriesAndTheAlertItsData() {
        application.withPropertyValues(POOL).run(context -> {
            context.getBean(MeterRegistry.class).timer("executor.idle").record(Duration.ofSeconds(1));
            context.getBean("orders", ManagedPool.class).submit(() -> {}).get();

            assertThat(scrape(context)).containsEntry("executor_idle_seconds_count{application=\"shop\"}", 1.0);
            assertTheAlertHasData(context);
        });
    }

    @Test
    void anExecutorThatHasLeftNoLongerSetsTheShape() {
        application.withPropertyValues(POOL).run(context -> {
            MeterRegistry registry = context.getBean(MeterRegistry.class);
            registry.remove(registry.timer("executor", "name", "gone", "team", "billing"));
            Timer.builder("executor")
                    .tag("name", "other")
                    .publishPercentiles(0.5)
                    .register(registry);

            assertThat(scrape(context))
                    .containsKey("executor_seconds{application=\"shop\",name=\"other\",quantile=\"0.5\"}")
                    .containsKey(orders("executor_seconds_count"));
        });
    }

    @Test
    void withoutSpringTheFilterFitsAPoolAndDoesNotKeepItAlive() {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        registry.config().meterFilter(PoolMetrics.sharedBuckets());
        registry.throwExceptionOnRegistrationFailure();
        ManagedPool pool = ManagedPool.builder("orders").build();
        new PoolMetrics(pool).bindTo(registry);
        Neighbour.EXTRA_TAG.register(registry, other);

        assertThat(asPrometheusStoresIt(registry))
                .containsKey("executor_seconds_bucket{name=\"orders\",le=\"2.5\"}")
                .containsKey("executor_seconds_bucket{name=\"other\",team=\"billing\",le=\"2.5\"}");

        WeakReference<ManagedPool> forgotten = new WeakReference<>(pool);
        pool = null;
        await().until(() -> {
            System.gc();
            return forgotten.refersTo(null);
        });
        assertThat(registry.scrape()).contains("executor_pool_max_threads");
    }

    @Test
    void withoutPrometheusAPoolGetsNoEmptyTags() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        registry.config().meterFilter(PoolMetrics.sharedBuckets());
        Neighbour.EXTRA_TAG.register(registry, other);
        try (ManagedPool pool = ManagedPool.builder("orders").build()) {
            new PoolMetrics(pool).bindTo(registry);

            assertThat(registry.get("executor")
                            .tag("name", "orders")
                            .timer()
                            .getId()
                            .getTags())
                    .hasSize(1);
        }
    }

    /** The rule's quantile can pass 2.5 s only if a finite bucket lies above that. */
    private static void assertTheAlertHasData(ApplicationContext context) {
        assertThat(scrape(context))
                .containsKey("executor_waited_tasks_total{application=\"shop\",le=\"2.5\",name=\"orders\"}")
                .containsEntry("executor_waited_tasks_total{application=\"shop\",le=\"60.0\",name=\"orders\"}", 1.0)
                .containsEntry("executor_waited_tasks_total{application=\"shop\",le=\"+Inf\",name=\"orders\"}", 1.0);
    }

    private static String example(String property) {
        return DocPage.named("meters.md").block("properties", property).strip();
    }

    private static String orders(String name) {
        return name + "{application=\"shop\",name=\"orders\"}";
    }

    private static Map<String, Double> scrape(ApplicationContext context) {
        return asPrometheusStoresIt(context.getBean(PrometheusMeterRegistry.class));
    }

    /** Prometheus drops an empty label. */
    private static Map<String, Double> asPrometheusStoresIt(PrometheusMeterRegistry registry) {
        Map<String, Double> stored = new TreeMap<>();
        Scrape.of(registry)
                .forEach((series, value) -> stored.put(series.replaceAll("\\w+=\"\",|,\\w+=\"\"", ""), value));
        return stored;
    }
}
