package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.executors.ManagedPool;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.DocPage;
import dev.executors.boot.autoconfigure.StarterContexts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class DiagnosisViewTest {
    private static RunningApp app;

    @EnableAsync
    @Import(Shop.class)
    static class Beans {
        @Bean
        ThreadPoolExecutor legacy() {
            return new ThreadPoolExecutor(2, 2, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(5));
        }

        @Bean
        ExecutorService ledger() {
            return Executors.newFixedThreadPool(1);
        }
    }

    static class Shop {
        @Async("orders")
        CompletableFuture<String> order(Shop self) throws InterruptedException, ExecutionException {
            return CompletableFuture.completedFuture(self.reserve(self).get());
        }

        @Async("stock")
        CompletableFuture<String> reserve(Shop self) throws InterruptedException, ExecutionException {
            return CompletableFuture.completedFuture(self.price().get());
        }

        @Async("orders")
        CompletableFuture<String> price() {
            return CompletableFuture.completedFuture("42");
        }

        @Async("mail")
        void bounce() {
            throw new IllegalStateException("card 4111");
        }
    }

    @BeforeAll
    static void start() {
        app = new RunningApp(
                Beans.class,
                RunningApp.WRITABLE,
                "executors.pools.orders.core-size=2",
                "executors.pools.orders.size-limit=3",
                "executors.pools.stock.core-size=2",
                "executors.pools.mail.core-size=1");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void asyncMethodsThatWaitForEachOtherAcrossPoolsAreDeadlockedUntilTheAdviceIsTaken() throws Exception {
        Shop shop = app.context.getBean(Shop.class);
        ManagedPool stock = app.context.getBean("stock", ManagedPool.class);
        stock.pause(); // until both orders hold a thread
        CompletableFuture<String> order = shop.order(shop);
        var unused = shop.order(shop);
        stock.resume();
        await().until(() -> app.get("/orders").at("stats.queueSize").equals(2));

        var answer = app.get("/orders/diagnosis");

        assertThat(answer.at("verdict")).as(answer.body()).isEqualTo("deadlocked");
        assertThat(answer.at("actions[0]")).asString().contains("raise core-size and max-size of 'orders'");
        assertThat(answer.at("stacks[0].threads[0]")).isIn("orders-1", "orders-2");
        assertThat((Integer) answer.at("longestRunning[0].runningMillis")).isGreaterThanOrEqualTo(1000);
        Map<String, Object> example =
                JsonPath.read(DocPage.named("diagnosis.md").block("json", "verdict"), "$");
        assertThat(JsonPath.<Map<String, Object>>read(answer.body(), "$").keySet())
                .containsAll(example.keySet());

        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(app.get("/orders/incidents").at("incidents[*].diagnosis.verdict"))
                        .isEqualTo(List.of("deadlocked")));
        assertThat(app.get("/orders/advice").at("summary")).asString().contains("The diagnosis is deadlocked");

        assertThat(answer.at("changes[0].label")).isEqualTo("Resize to 3 threads, the pool's size-limit");
        app.post("orders", JsonPath.parse(answer.at("changes[0].request")).jsonString());
        assertThat(order).succeedsWithin(Duration.ofSeconds(30)).isEqualTo("42");
    }

    @Test
    void aFailureIsListedWithoutItsMessage() {
        app.context.getBean(Shop.class).bounce();
        await().until(() -> app.get("/mail").at("stats.failedTaskCount").equals(1));

        var answer = app.get("/mail/diagnosis");

        assertThat(answer.at("verdict")).isEqualTo("healthy");
        assertThat(answer.at("recentFailures[0].exception")).isEqualTo("java.lang.IllegalStateException");
        assertThat(answer.at("recentFailures[0].task")).asString().endsWith("Shop.bounce");
        assertThat(answer.body()).doesNotContain("card 4111");
    }

    @Test
    void anAdoptedPoolWithABacklogIsToldOnlyWhatItCanChange() {
        assertThat(app.get("/legacy/diagnosis").at("verdict")).isEqualTo("healthy");
        BlockingQueue<String> gate = new LinkedBlockingQueue<>();
        ThreadPoolExecutor legacy = app.context.getBean("legacy", ThreadPoolExecutor.class);
        var unused = legacy.submit(gate::take);
        CompletableFuture<Void> elsewhere = new CompletableFuture<>();
        legacy.execute(elsewhere::join);
        legacy.execute(() -> {});
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !app.get("/legacy/incidents").at("incidents").equals(List.of()));

        var answer = app.get("/legacy/diagnosis");
        gate.add("go");
        elsewhere.complete(null);

        assertThat(answer.at("evidence[0]")).asString().contains("1 task waits, the oldest for at least");
        assertThat(answer.at("changes[0].request"))
                .isEqualTo(Map.of("coreSize", 4, "maxSize", 4, "revertAfter", "10m"));
        assertThat(answer.body()).doesNotContain("turned away", "run-timeout", "target-wait");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mail", "ledger"})
    void aSecondThreadComesWithANoteOnOrder(String pool) {
        assertThat(app.post(pool, "{\"coreSize\": 2, \"dryRun\": true}").body()).contains("ran its tasks in order");
        assertThat(app.post(pool, "{\"coreSize\": 2}").body()).contains("ran its tasks in order");
        assertThat(app.post(pool, "{\"coreSize\": 3}").body()).doesNotContain("in order");
    }

    @Test
    @ExtendWith(CapturedLog.class)
    void theFirstRejectionIsLoggedEvenInALazyApplicationWithoutActuator(CapturedOutput log) {
        StarterContexts.runner()
                .withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .withPropertyValues("executors.pools.imports.queue-capacity=0", "executors.pools.imports.paused=true")
                .run(context -> {
                    ManagedPool pool = context.getBean("imports", ManagedPool.class);
                    assertThatExceptionOfType(RejectedExecutionException.class)
                            .isThrownBy(() -> pool.execute(() -> {}));

                    await().atMost(Duration.ofSeconds(60))
                            .untilAsserted(
                                    () -> assertThat(log)
                                            .contains(
                                                    "Pool 'imports' has begun to turn tasks away: it was paused and full. The"));
                });
    }
}
