package dev.executors.boot.internal.lifecycle;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import dev.executors.boot.CapturedLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.mock.env.MockEnvironment;

/** The test tells the watch how much time has passed. */
@ExtendWith(CapturedLog.class)
class ShutdownWatchTest {
    private final List<ManagedExecutor> executors = new ArrayList<>();
    private final MockEnvironment environment = new MockEnvironment();
    private List<StoppingPool> pools;

    @AfterEach
    void stop() {
        executors.forEach(ManagedExecutor::shutdownNow);
    }

    private ManagedPool pool(String name, UnaryOperator<PoolSettings.Builder> settings) {
        ManagedPool pool = ManagedPool.builder(name)
                .settings(settings.apply(PoolSettings.builder()).build())
                .build();
        executors.add(pool);
        return pool;
    }

    private ShutdownWatch watch() {
        pools = executors.stream()
                .map(executor -> new StoppingPool(executor, Thread.currentThread()))
                .toList();
        return new ShutdownWatch(() -> pools, environment);
    }

    @Test
    void itSaysWhatIsLeftAtOnceAndEveryThreeSeconds(CapturedOutput output) {
        pool("orders", settings -> settings.paused(true)).execute(() -> {});
        pool("idle", settings -> settings);
        ShutdownWatch watch = watch();

        for (int millis = 0; millis < 7000; millis += 130) {
            watch.poll(ofMillis(millis));
        }

        assertThat(output.getAll()
                        .lines()
                        .filter(line -> line.contains("Stopping, "))
                        .map(line -> line.substring(line.indexOf("Stopping, "))))
                .containsExactly(
                        "Stopping, 0s in: pool 'orders' has 0 running and 1 queued tasks (1 of ShutdownWatchTest) left",
                        "Stopping, 3s in: pool 'orders' has 0 running and 1 queued tasks (1 of ShutdownWatchTest) left",
                        "Stopping, 6s in: pool 'orders' has 0 running and 1 queued tasks (1 of ShutdownWatchTest) left");
    }

    @Test
    void at25SecondsOnlyAPoolWithATimeoutOfItsOwnGoesOn(CapturedOutput output) throws Exception {
        Future<?> queued = pool("orders", settings -> settings.paused(true)).submit(() -> {});
        ManagedPool idle = pool("idle", settings -> settings);
        ManagedPool patient = pool("exports", settings -> settings.paused(true).shutdownTimeout(ofSeconds(20)));
        Future<Future<String>> handedOn = patient.submit(() -> idle.submit(() -> "ran"));
        ManagedScheduler reports = ManagedScheduler.builder("reports").build();
        executors.add(reports);
        Future<?> later = reports.schedule(() -> {}, 1, HOURS);
        ShutdownWatch watch = watch();

        watch.poll(ofMillis(24_999));
        assertThat(pools).noneMatch(StoppingPool::isForced);
        watch.poll(ofSeconds(25));

        await().until(() -> queued.isCancelled() && later.isCancelled());
        await().untilAsserted(() ->
                assertThat(output).contains("Stopped pool 'orders' because the application has been stopping for 25s"));
        assertThatThrownBy(() -> idle.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        patient.resume();
        assertThat(handedOn.get(30, SECONDS).get(30, SECONDS)).isEqualTo("ran");
    }

    @ParameterizedTest
    @CsvSource({"10s, true", "30s, true", "2m, false"})
    void anApplicationThatGivesItsPhasesLongerHasNoLimit(String phase, boolean forced) {
        environment.setProperty("spring.lifecycle.timeout-per-shutdown-phase", phase);
        pool("orders", settings -> settings.paused(true)).execute(() -> {});
        watch().poll(Duration.ofHours(1));
        assertThat(pools.get(0).isForced()).isEqualTo(forced);
    }

    @Test
    void aCallbackThatBlocksHoldsUpNeitherTheReportNorAnotherPool(CapturedOutput output) {
        CompletableFuture<Void> release = new CompletableFuture<>();
        pool("orders", settings -> settings.paused(true))
                .runAsync(() -> {})
                .whenComplete((nothing, cancelled) -> release.join());
        Future<?> other = pool("mail", settings -> settings.paused(true)).submit(() -> {});
        try {
            watch().poll(ofSeconds(25));

            await().until(other::isCancelled);
            await().untilAsserted(() ->
                    assertThat(output).contains("Pool 'orders' is stopping, and cancelled 1 waiting task"));
        } finally {
            release.complete(null);
        }
    }
}
