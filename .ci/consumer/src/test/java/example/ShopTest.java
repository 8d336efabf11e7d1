package example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

@Timeout(120)
class ShopTest {
    private static final boolean ACTUATOR = Boolean.getBoolean("expected.actuator");
    private static final String SERVER = System.getProperty("expected.server");

    private ConfigurableApplicationContext context;

    @AfterEach
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    @Test
    void aFullPoolIsResizedMeasuredAndDrained() throws Exception {
        context = SpringApplication.run(Shop.class);
        Shop shop = context.getBean(Shop.class);
        assertThreads("task-", "scheduling-");

        Semaphore gate = new Semaphore(0);
        for (int i = 0; i < 6; i++) {
            shop.orders.execute(gate::acquireUninterruptibly);
        }
        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> shop.orders.execute(() -> {}));
        change("orders", Map.of("coreSize", 6));
        await().until(() -> gate.getQueueLength() == 6);
        gate.release(6);

        assertThat(context.getBean(Shop.Mailer.class).bounce()).failsWithin(30, SECONDS);
        await().until(() -> pool("mail").stats().failedTaskCount() == 1);

        for (String existing : List.of(SERVER, "applicationTaskExecutor", "taskScheduler")) {
            change(existing, Map.of("coreSize", 13));
            assertThat(pool(existing).settings().coreSize()).isEqualTo(13);
        }
        if (ACTUATOR) {
            assertActuator();
        }

        change("orders", Map.of("paused", true));
        List<Future<String>> held = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            held.add(shop.orders.submit(() -> "ran"));
        }
        context.close();
        for (Future<String> order : held) {
            assertThat(order.get(0, SECONDS)).isEqualTo("ran");
        }
    }

    @Test
    void primariesTakeThePlacesOfBootsOwn() throws Exception {
        context = SpringApplication.run(
                Shop.class, "--executors.primary-pool=orders", "--executors.primary-scheduler=reports");
        assertThreads("orders-", "reports-");
    }

    private void assertThreads(String unqualifiedAsync, String unqualifiedScheduled) throws Exception {
        Shop.Mailer mailer = context.getBean(Shop.Mailer.class);
        assertThat(mailer.send().get()).startsWith("mail-");
        assertThat(mailer.unqualified().get()).startsWith(unqualifiedAsync);
        assertThat(context.getBean(Shop.class).reportThread.get()).startsWith("reports-");
        assertThat(context.getBean(Shop.class).unqualifiedThread.get()).startsWith(unqualifiedScheduled);
    }

    private void assertActuator() {
        assertThat(get("/executors")).contains("\"orders\"", "\"reports\"", "\"" + SERVER + "\"");
        assertThat(get("/health/executors")).contains("\"UP\"", "\"orders\"", "\"condition\"");
        assertThat(get("/executors/orders/diagnosis")).contains("\"verdict\"");
        assertThat(get("/executorconsole")).contains("data-writable=\"true\"");
        assertThat(get("/executorconsole/uPlot.iife.min.js")).contains("uPlot");
        assertThatExceptionOfType(HttpClientErrorException.BadRequest.class)
                .isThrownBy(() -> change("orders", Map.of("coreSzie", 2)))
                .withMessageContaining("coreSize");
        await().untilAsserted(() -> assertThat(get("/prometheus").lines())
                .contains(
                        "executor_pool_max_threads{name=\"orders\"} 6.0",
                        "executor_pool_largest_threads{name=\"orders\"} 6.0",
                        "executor_pool_completed_tasks{name=\"orders\"} 6.0",
                        "executor_rejected_tasks_total{name=\"orders\",reason=\"full\"} 1.0",
                        "executor_seconds_count{name=\"orders\"} 6",
                        "executor_pool_core_threads{name=\"" + SERVER + "\"} 13.0",
                        "executor_pool_core_threads{name=\"applicationTaskExecutor\"} 13.0",
                        "executor_pool_largest_threads{name=\"applicationTaskExecutor\"} 1.0"));
    }

    private void change(String pool, Map<String, ?> settings) {
        if (ACTUATOR) {
            actuator()
                    .post()
                    .uri("/executors/" + pool)
                    .contentType(MediaType.APPLICATION_JSON)
                    .body(settings)
                    .retrieve()
                    .toBodilessEntity();
        } else {
            pool(pool).change(settings, null);
        }
    }

    private RegisteredPool pool(String name) {
        return context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }

    private String get(String path) {
        return actuator().get().uri(path).retrieve().body(String.class);
    }

    private RestClient actuator() {
        return RestClient.create(
                "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/actuator");
    }
}
