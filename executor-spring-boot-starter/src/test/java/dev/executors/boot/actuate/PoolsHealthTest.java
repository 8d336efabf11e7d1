package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.boot.DocPage;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.actuate.RunningApp.Answer;
import dev.executors.boot.autoconfigure.StarterContexts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

class PoolsHealthTest {
    private static RunningApp app;

    private final Semaphore gate = new Semaphore(0);

    @BeforeAll
    static void startWithTheManualsExample(@TempDir Path directory) throws Exception {
        Path example = directory.resolve("health.yml");
        Files.writeString(example, DocPage.named("diagnosis.md").block("yaml", "out-of-service"));
        app = new RunningApp(
                RunningApp.Plain.class,
                "spring.config.additional-location=" + example.toUri(),
                "management.health.executors.stalled-after=2s",
                "management.endpoint.health.show-details=always",
                "executors.defaults.core-size=1",
                "executors.defaults.queue-capacity=2",
                "executors.pools.orders.target-wait=10ms",
                "executors.pools.imports.core-size=1",
                "executors.pools.mail.target-wait=10ms");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void recover() {
        gate.release(3);
        await().until(() -> readiness().status() == 200);
    }

    @Test
    void aPoolThatWasNotNamedShowsItsTroubleAndStaysInService() {
        hold("mail", 1);
        assertThat(condition("mail")).isEqualTo("ok");
        hold("mail", 2);
        assertThat(condition("mail")).isIn("full", "stalled");
        await().until(() -> condition("mail").equals("stalled"));

        assertThat(readiness().status()).isEqualTo(200);
        assertThat(app.send("GET", "health", "").at("components.executors.status"))
                .isEqualTo("UP");
    }

    @Test
    void aStallTakesTheInstanceOutOfServiceIfThePoolWasNamed() {
        hold("orders", 2);

        await().until(() -> readiness().status() == 503);

        assertThat(condition("orders")).isEqualTo("stalled");
        assertThat(app.send("GET", "health/liveness", "").status()).isEqualTo(200);
    }

    @Test
    void soDoesAFullQueue() {
        hold("imports", 2);
        assertThat(readiness().status()).isEqualTo(200);
        hold("imports", 1);

        assertThat(readiness().at("status")).isEqualTo("OUT_OF_SERVICE");
    }

    @Test
    void conditionsFollowTheQueueAndTheDefaultIsAlwaysUp() {
        StarterContexts.runner()
                .withPropertyValues("executors.pools.mail.core-size=1", "executors.pools.mail.queue-capacity=2")
                .run(context -> {
                    ManagedPool pool = context.getBean("mail", ManagedPool.class);
                    HealthIndicator indicator = context.getBean(HealthIndicator.class);
                    pool.execute(gate::acquireUninterruptibly);
                    pool.execute(() -> {});
                    await().until(() -> indicator.health().toString().contains("mail={condition=saturated"));
                    pool.execute(() -> {});
                    assertThat(indicator.health().toString()).startsWith("UP").contains("mail={condition=full");
                    pool.pause();
                    assertThat(indicator.health().toString()).startsWith("UP").contains("mail={condition=paused");
                    gate.release();
                });
    }

    @ParameterizedTest
    @CsvSource({
        "stalled-after=30s, UP",
        "out-of-service-when-full=mail, OUT_OF_SERVICE",
        "out-of-service-when-stalled=mail, OUT_OF_SERVICE"
    })
    void aPoolThatIsShutDownSaysSo(String setting, String status) {
        StarterContexts.runner()
                .withPropertyValues("executors.pools.mail.paused=true", "management.health.executors." + setting)
                .withBean("legacy", ExecutorService.class, () -> Executors.newFixedThreadPool(1))
                .run(context -> {
                    context.getBean("mail", ManagedPool.class).shutdown();
                    context.getBean("legacy", ExecutorService.class).shutdown();

                    assertThat(context.getBean(HealthIndicator.class).health().toString())
                            .startsWith(status)
                            .contains("mail={condition=shut-down", "legacy={condition=shut-down");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "out-of-service-when-full=ordres, Did you mean orders?",
        "out-of-service-when-stalled=legacy, does not count its busy threads",
        "stalled-after=30, with a unit"
    })
    void aSettingThatCouldNeverActStopsTheStart(String setting, String fix) {
        assertThatThrownBy(() -> new RunningApp(
                                Legacy.class,
                                "executors.pools.orders.core-size=1",
                                "management.health.executors." + setting)
                        .close())
                .hasStackTraceContaining(fix);
    }

    static class Legacy {
        @Bean
        SparseAdapter legacy() {
            return new SparseAdapter();
        }
    }

    @Test
    void aStallOfAnAdoptedPoolTakesTheInstanceOutOfServiceIfThePoolWasNamed() {
        try (var adopting = new RunningApp(
                RunningApp.Plain.class,
                "spring.task.execution.pool.core-size=1",
                "management.health.executors.stalled-after=1s",
                "management.health.executors.out-of-service-when-stalled=applicationTaskExecutor")) {
            Executor pool = adopting.context.getBean("applicationTaskExecutor", Executor.class);
            pool.execute(gate::acquireUninterruptibly);
            pool.execute(() -> {});

            await().until(() -> adopting.send("GET", "health", "").status() == 503);
            gate.release();
            await().until(() -> adopting.send("GET", "health", "").status() == 200);
        }
    }

    @Test
    void theIndicatorFollowsBootsSwitchesAndNeedsActuator() {
        ApplicationContextRunner runner = StarterContexts.runner();
        runner.withPropertyValues("management.health.executors.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
        runner.withPropertyValues("management.health.defaults.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
        runner.withPropertyValues(
                        "management.health.defaults.enabled=false", "management.health.executors.enabled=true")
                .run(context -> assertThat(context).hasSingleBean(HealthIndicator.class));
        runner.withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .run(context -> assertThat(context).doesNotHaveBean(PoolsHealth.class));
    }

    private void hold(String pool, int tasks) {
        for (int i = 0; i < tasks; i++) {
            app.context.getBean(pool, ManagedPool.class).execute(gate::acquireUninterruptibly);
        }
    }

    private static Answer readiness() {
        return app.send("GET", "health/readiness", "");
    }

    private static Object condition(String pool) {
        return readiness().at("components.executors.details." + pool + ".condition");
    }
}
