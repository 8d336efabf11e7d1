package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedExecutor;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.actuate.RunningApp.Answer;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.scaling.Advice;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ByteArrayResource;

class AdviceViewTest {
    private static RunningApp app;

    @BeforeAll
    static void start() {
        app = new RunningApp(
                RunningApp.Plain.class,
                RunningApp.WRITABLE,
                "executors.pools.orders.core-size=30",
                "executors.pools.quiet.core-size=2",
                "executors.pools.limited.size-limit=10",
                "executors.pools.direct.queue-type=synchronous",
                "executors.schedulers.reports.core-size=1",
                "executors.pools.adaptive.core-size=1",
                "executors.pools.adaptive.max-size=3",
                "executors.pools.adaptive.growth=adaptive");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theAdviceOfALoadedPoolAppliesAsARequestAndAsYaml() throws IOException {
        ManagedExecutor orders = app.context.getBean("orders", ManagedExecutor.class);
        await().atMost(60, SECONDS).pollInterval(Duration.ofMillis(200)).until(() -> {
            for (int i = 0; i < 10; i++) {
                orders.execute(() -> {});
            }
            return app.context
                            .getBean(PoolAdvisors.class)
                            .advice("orders")
                            .orElseThrow()
                            .sizes()
                    != null;
        });

        Answer advice = app.get("/orders/advice");

        assertThat(advice.at("verdict")).isEqualTo("resize");
        assertThat(advice.at("arithmetic")).asInstanceOf(LIST).hasSize(6);
        assertThat(advice.at("measured"))
                .asInstanceOf(MAP)
                .containsKeys("arrivalsPerSecond", "runSeconds", "cpuShare", "burstiness");
        assertThat(advice.at("settings")).asInstanceOf(MAP).containsOnlyKeys("coreSize", "maxSize", "queueCapacity");
        assertApplies(
                "orders", (Map<?, ?>) advice.at("settings"), (String) advice.at("request"), (String) advice.at("yaml"));
    }

    @ParameterizedTest
    @CsvSource({"limited, 10, 3", "direct, 22, 2", "reports, 22, 2"})
    void offersOnlyWhatThePoolTakes(String name, int maxSize, int keys) throws IOException {
        var advice = new Advice(Advice.Verdict.RESIZE, "", List.of(), null, new Advice.Sizes(12, 22, 150));
        var pool = app.context.getBean(PoolRegistry.class).find(name).orElseThrow();
        var view = new AdviceView(
                app.context.getBean(PoolRegistry.class),
                app.context.getBean(PoolAdvisors.class),
                () -> "/actuator/executors");

        Map<String, Object> json = PlainValues.of(view.describe(pool, advice));

        assertThat(json.get("settings"))
                .asInstanceOf(MAP)
                .containsEntry("maxSize", maxSize)
                .hasSize(keys);
        assertApplies(name, (Map<?, ?>) json.get("settings"), (String) json.get("request"), (String) json.get("yaml"));
    }

    @Test
    void offersNothingWithoutMeasurements() {
        Answer quiet = app.get("/quiet/advice");
        assertThat(quiet.at("verdict")).isEqualTo("too-little-data");
        assertThat(quiet.at("$"))
                .asInstanceOf(MAP)
                .containsEntry("settings", Map.of())
                .containsEntry("yaml", "")
                .containsEntry("request", "");

        assertThat(app.get("/applicationTaskExecutor/advice").at("summary"))
                .asString()
                .contains("Too little was seen");
    }

    @Test
    void adaptiveMovesShowInTheHistoryAndTheGauge() {
        ManagedExecutor pool = app.context.getBean("adaptive", ManagedExecutor.class);
        Semaphore permits = new Semaphore(0);
        for (int i = 0; i < 5; i++) {
            pool.execute(permits::acquireUninterruptibly);
        }
        try {
            await().atMost(30, SECONDS)
                    .untilAsserted(() -> assertThat(app.get("/adaptive/history").at("history[*].source"))
                            .isEqualTo(List.of("adaptive", "adaptive")));

            assertThat(app.get("/adaptive/history").at("history[0].reason"))
                    .asString()
                    .contains("no task ended");
            assertThat(app.context
                            .getBean(MeterRegistry.class)
                            .get("executor.pool.limit")
                            .tag("name", "adaptive")
                            .gauge()
                            .value())
                    .isEqualTo(3);
        } finally {
            permits.release(5);
        }
    }

    @Test
    void theExamplesInTheManualStart() throws IOException {
        for (String yaml : DocPage.named("sizing.md").blocks("yaml")) {
            startedWith(yaml)
                    .run(context -> assertThat(
                                    pool(context, "orders").settings().maxSize())
                            .isGreaterThan(8));
        }
    }

    private static void assertApplies(String name, Map<?, ?> settings, String request, String yaml) throws IOException {
        Matcher curl = Pattern.compile(
                        "curl \"\\$INSTANCE/actuator/(\\S+)\" -H 'Content-Type: application/json' -d '(.*)'")
                .matcher(request);
        assertThat(curl.matches()).as(request).isTrue();
        Answer changed = app.send("POST", curl.group(1), curl.group(2));
        assertThat(changed.at("name")).isEqualTo(name);
        assertThat(changed.at("settings")).asInstanceOf(MAP).containsAllEntriesOf(settings);

        startedWith(yaml).run(context -> {
            var started = pool(context, name).settings();
            assertThat(Map.<Object, Object>of(
                            "coreSize",
                            started.coreSize(),
                            "maxSize",
                            started.maxSize(),
                            "queueCapacity",
                            started.queueCapacity()))
                    .containsAllEntriesOf(settings);
        });
    }

    private static ApplicationContextRunner startedWith(String yaml) throws IOException {
        var source = new YamlPropertySourceLoader()
                .load("advice", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .get(0);
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(ExecutorsAutoConfiguration.class))
                .withInitializer(
                        context -> context.getEnvironment().getPropertySources().addFirst(source));
    }

    private static ManagedExecutor pool(ApplicationContext context, String name) {
        return context.getBean(name, ManagedExecutor.class);
    }
}
