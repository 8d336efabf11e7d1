package dev.executors.boot.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.prometheus.PrometheusMetricsExportAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.task.TaskExecutorMetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ScheduledTasksObservationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class RegistryMetricsTest {
    private final ApplicationContextRunner withoutPools = StarterContexts.runner()
            .withPropertyValues("management.metrics.use-global-registry=false")
            .withConfiguration(AutoConfigurations.of(
                    MetricsAutoConfiguration.class,
                    PrometheusMetricsExportAutoConfiguration.class,
                    TaskExecutorMetricsAutoConfiguration.class,
                    ObservationAutoConfiguration.class,
                    ScheduledTasksObservationAutoConfiguration.class));
    private final ApplicationContextRunner runner = withoutPools.withPropertyValues(
            "executors.pools.orders.core-size=3", "executors.schedulers.reports.core-size=1");

    @Test
    void theDocsListEveryMeterAndCountTheSeries() throws Exception {
        String page = Files.readString(Path.of("../docs/meters.md"));
        runner.run(context -> {
            long beforeAnyTask = seriesOf(context, "orders");
            context.getBean("orders", ManagedPool.class).execute(() -> {});
            await().until(() -> seriesOf(context, "orders") == beforeAnyTask + 6);
            List<String> series = scrape(context).keySet().stream()
                    .filter(name -> name.startsWith("executor"))
                    .toList();
            List<String> documented = Pattern.compile("\\| `(executor_\\w+)` \\|")
                    .matcher(page)
                    .results()
                    .map(match -> match.group(1))
                    .toList();

            assertThat(series.stream()
                            .map(name -> name.replaceAll("(_bucket|_count|_sum|(?<=seconds)_max)?(\\{.*)?$", ""))
                            .distinct())
                    .containsExactlyInAnyOrderElementsOf(documented);
            assertThat(page)
                    .contains("A pool has %d series and a scheduler %d"
                            .formatted(beforeAnyTask, seriesOf(context, "reports")))
                    .contains("name adds 6");
        });
    }

    private static long seriesOf(ApplicationContext context, String pool) {
        return scrape(context).keySet().stream()
                .filter(name -> name.startsWith("executor") && name.contains('"' + pool + '"'))
                .count();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "slo.executor=10ms,1s",
                "percentiles.executor=0.95",
                "percentiles-histogram.executor=true",
                "percentiles.all=0.5"
            })
    void theTimerOfTasksStaysPlainWhileThePoolsTimerObeys(String property) {
        runner.withPropertyValues("management.metrics.distribution." + property).run(context -> {
            context.getBean("orders", ManagedPool.class).named("export").execute(() -> {});

            await().untilAsserted(() -> assertThat(scrape(context))
                    .containsEntry(
                            "executor_task_seconds_count{name=\"orders\",outcome=\"success\",task=\"export\"}", 1.0));
            assertThat(scrape(context).keySet())
                    .anyMatch(name -> name.matches("executor_seconds.*(quantile=|le=\"0.01).*"))
                    .filteredOn(name -> name.startsWith("executor_task"))
                    .hasSize(6)
                    .allMatch(name -> name.matches("executor_task_seconds_(count|sum|max)\\{.*"));
        });
    }

    @Test
    void anAsyncMethodsFailureIsTimedUnderItsName() {
        runner.withUserConfiguration(Failing.class).run(context -> {
            context.getBean(Failing.class).work();

            String series = "executor_task_seconds_count{name=\"orders\",outcome=\"%s\",task=\"Failing.work\"}";
            await().untilAsserted(() -> assertThat(scrape(context))
                    .containsEntry(series.formatted("failure"), 1.0)
                    .containsEntry(series.formatted("success"), 0.0));
        });
    }

    @EnableAsync
    static class Failing {
        @Async("orders")
        void work() {
            throw new IllegalStateException("no stock");
        }
    }

    @Test
    void theManualsPropertyTurnsTheTimerOfTasksOff() {
        runner.withPropertyValues(
                        DocPage.named("meters.md").block("properties", "enable").strip())
                .run(context -> {
                    ManagedPool orders = context.getBean("orders", ManagedPool.class);
                    orders.execute(() -> {});
                    await().until(() -> orders.stats().completedTaskCount() == 1);
                    assertThat(scrape(context))
                            .containsEntry("executor_seconds_count{name=\"orders\"}", 1.0)
                            .allSatisfy((name, value) -> assertThat(name).doesNotStartWith("executor_task"));
                });
    }

    @Test
    void noGaugeIsNanAfterGarbageCollection() {
        runner.run(context -> {
            System.gc();
            assertThat(scrape(context))
                    .containsEntry("executor_pool_core_threads{name=\"orders\"}", 3.0)
                    .doesNotContainValue(Double.NaN);
        });
    }

    @Test
    void bootsExecutorKeepsItsSeriesAndGainsTheLargestSize() {
        runner.run(context -> {
            context.getBean("applicationTaskExecutor", Executor.class).execute(() -> {});

            await().untilAsserted(() -> assertThat(scrape(context))
                    .containsEntry("executor_completed_tasks_total{name=\"applicationTaskExecutor\"}", 1.0)
                    .containsEntry("executor_pool_largest_threads{name=\"applicationTaskExecutor\"}", 1.0)
                    .containsEntry(
                            "executor_pool_max_threads{name=\"applicationTaskExecutor\"}", (double) Integer.MAX_VALUE)
                    .containsEntry("executor_completed_tasks_total{name=\"orders\"}", 0.0));
        });
    }

    @Test
    void anExistingPoolThatBootDoesNotMeasureGetsTheStandardGauges() {
        runner.withBean(
                        "legacy",
                        ThreadPoolExecutor.class,
                        () -> new ThreadPoolExecutor(2, 5, 1, SECONDS, new LinkedBlockingQueue<>(7)))
                .run(context -> assertThat(scrape(context))
                        .containsEntry("executor_pool_max_threads{name=\"legacy\"}", 5.0)
                        .containsEntry("executor_queue_remaining_tasks{name=\"legacy\"}", 7.0)
                        .containsEntry("executor_pool_largest_threads{name=\"legacy\"}", 0.0));
    }

    @Test
    void micrometersOwnTimersShareTheScrapeWithOurs() {
        runner.run(context -> {
            timeOneTaskWithMicrometer(context);
            assertThat(scrape(context))
                    .containsEntry("executor_seconds_bucket{name=\"wrapped\",le=\"60.0\"}", 1.0)
                    .containsEntry("executor_seconds_bucket{name=\"orders\",le=\"60.0\"}", 0.0);
        });
    }

    @Test
    void withoutPoolsMicrometersTimersStayAsTheyWere() {
        withoutPools.run(context -> {
            timeOneTaskWithMicrometer(context);
            assertThat(scrape(context).keySet())
                    .contains("executor_seconds_count{name=\"wrapped\"}")
                    .noneMatch(name -> name.contains("_bucket"));
        });
    }

    @Test
    void anApplicationCanChooseItsOwnBuckets() {
        runner.withPropertyValues("management.metrics.distribution.slo.executor=7ms,7s")
                .run(context -> {
                    timeOneTaskWithMicrometer(context);
                    assertThat(scrape(context).keySet())
                            .filteredOn(name -> name.contains("_bucket"))
                            .hasSize(3 * 2 * 3)
                            .allMatch(name -> name.matches(".*le=\"(0.007|7.0|\\+Inf)\"}"));
                });
    }

    @Test
    void gaugesShowOverridesAndRefusedReloads() {
        runner.run(context -> {
            DefaultPoolRegistry pools = context.getBean(DefaultPoolRegistry.class);
            RegisteredPool orders = pools.find("orders").orElseThrow();
            orders.change(Map.of("coreSize", 9), null);
            pools.refuseReload("a test", List.of(Problem.of("core-size", "x", "is no number", "Use one.")));
            assertThat(scrape(context))
                    .containsEntry("executor_pool_core_threads{name=\"orders\"}", 9.0)
                    .containsEntry("executor_overridden{name=\"orders\"}", 1.0)
                    .containsEntry("executor_overridden{name=\"reports\"}", 0.0)
                    .containsEntry("executor_reload_failing", 1.0);

            orders.reset(Map.of(), null);
            pools.reload("a test", Map.of(), List.of());
            assertThat(scrape(context))
                    .containsEntry("executor_overridden{name=\"orders\"}", 0.0)
                    .containsEntry("executor_reload_failing", 0.0)
                    .containsEntry("executor_reload_failures_total", 1.0);
        });
    }

    @Test
    void failuresThatSpringCatchesAreCounted() {
        runner.withUserConfiguration(Jobs.class).run(context -> {
            Jobs jobs = context.getBean(Jobs.class);
            jobs.succeed();
            jobs.throwFromVoid();
            assertThat(jobs.throwFromFuture())
                    .failsWithin(10, SECONDS)
                    .withThrowableThat()
                    .withMessageContaining("thrown");
            assertThat(jobs.returnFailure())
                    .failsWithin(10, SECONDS)
                    .withThrowableThat()
                    .withMessageContaining("returned");

            await().untilAsserted(() -> assertThat(scrape(context))
                    .containsEntry("executor_completed_tasks_total{name=\"orders\"}", 4.0)
                    .containsEntry("executor_failed_tasks_total{name=\"orders\"}", 3.0)
                    .containsEntry("executor_failed_tasks_total{name=\"reports\"}", 1.0)
                    .containsEntry("executor_delayed_tasks{name=\"reports\"}", 1.0));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnregisteredPoolLosesAllItsMetersAndASuccessorGetsItsOwn(boolean composite) {
        // With Boot's executor left out, the next executor decides the tags, and the pools' meters are registered
        // again.
        ApplicationContextRunner application = runner.withBean("unmeasured", Executor.class, () -> Runnable::run);
        if (composite) {
            application = application
                    .withConfiguration(AutoConfigurations.of(CompositeMeterRegistryAutoConfiguration.class))
                    .withBean("second", SimpleMeterRegistry.class);
        }
        application.run(context -> {
            ExecutorService other = Executors.newFixedThreadPool(1);
            ExecutorServiceMetrics.monitor(context.getBean(MeterRegistry.class), other, "other", Tags.of("team", "a"));
            DefaultPoolRegistry pools = context.getBean(DefaultPoolRegistry.class);
            Set<String> before = scrape(context).keySet();
            assertThat(before).contains("executor_pool_core_threads{name=\"orders\",team=\"\"}");

            pools.unregister("orders");

            assertThat(scrape(context).keySet())
                    .containsExactlyInAnyOrderElementsOf(before.stream()
                            .filter(name -> !name.contains("\"orders\""))
                            .toList());
            context.getBeansOfType(MeterRegistry.class)
                    .values()
                    .forEach(registry -> assertThat(registry.getMeters())
                            .noneMatch(meter -> "orders".equals(meter.getId().getTag("name"))));
            try (ManagedPool successor = ManagedPool.builder("orders")
                    .settings(PoolSettings.fixed(7))
                    .build()) {
                pools.register(successor, null);
                assertThat(scrape(context)).containsEntry("executor_pool_core_threads{name=\"orders\",team=\"\"}", 7.0);
            }
            other.shutdown();
        });
    }

    @Test
    void unregisteringAnAdoptedPoolLeavesBootsMeters() {
        runner.run(context -> {
            context.getBean(DefaultPoolRegistry.class).unregister("applicationTaskExecutor");

            assertThat(scrape(context))
                    .containsKey("executor_pool_size_threads{name=\"applicationTaskExecutor\"}")
                    .doesNotContainKey("executor_pool_largest_threads{name=\"applicationTaskExecutor\"}")
                    .doesNotContainKey("executor_overridden{name=\"applicationTaskExecutor\"}");
        });
    }

    @Test
    void backsOffWithoutMicrometer() {
        StarterContexts.runner()
                .withClassLoader(new FilteredClassLoader(MeterRegistry.class))
                .run(context ->
                        assertThat(context).hasSingleBean(PoolRegistry.class).doesNotHaveBean(RegistryMetrics.class));
    }

    private static void timeOneTaskWithMicrometer(ApplicationContext context) throws Exception {
        ExecutorService wrapped = ExecutorServiceMetrics.monitor(
                context.getBean(MeterRegistry.class), Executors.newFixedThreadPool(1), "wrapped");
        wrapped.submit(() -> {}).get();
        wrapped.shutdown();
    }

    private static Map<String, Double> scrape(ApplicationContext context) {
        return Scrape.of(context.getBean(PrometheusMeterRegistry.class));
    }

    @EnableAsync
    @EnableScheduling
    static class Jobs {
        @Async("orders")
        void succeed() {}

        @Async("orders")
        void throwFromVoid() {
            throw new IllegalStateException("thrown");
        }

        @Async("orders")
        CompletableFuture<String> throwFromFuture() {
            throw new IllegalStateException("thrown");
        }

        @Async("orders")
        CompletableFuture<String> returnFailure() {
            return CompletableFuture.failedFuture(new IllegalStateException("returned"));
        }

        @Scheduled(fixedDelayString = "PT1H", scheduler = "reports")
        void report() {
            throw new IllegalStateException("thrown");
        }
    }
}
