package dev.executors.boot.actuate;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Instances that watch one file, as their endpoints and meters show them. */
@ExtendWith(CapturedLog.class)
class FleetTest {
    private static final DocPage PAGE = DocPage.named("fleet.md");

    @TempDir
    Path folder;

    static class Mail {
        @Bean
        ThreadPoolTaskExecutor mailExecutor() {
            var executor = new ThreadPoolTaskExecutor();
            executor.setMaxPoolSize(4);
            executor.setQueueCapacity(10);
            return executor;
        }
    }

    private RunningApp instance(String... arguments) {
        var watch = Stream.of(
                RunningApp.WRITABLE,
                "executors.watch.file=" + folder.resolve("executors.yml"),
                "executors.watch.interval=20ms");
        return new RunningApp(
                Mail.class, Stream.concat(watch, Stream.of(arguments)).toArray(String[]::new));
    }

    private void publish(String text, RunningApp... instances) throws IOException {
        List<Object> before = Stream.of(instances).map(FleetTest::attempts).toList();
        Files.move(Files.writeString(folder.resolve("next"), text), folder.resolve("executors.yml"), ATOMIC_MOVE);
        for (int i = 0; i < instances.length; i++) {
            RunningApp instance = instances[i];
            Object earlier = before.get(i);
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> !attempts(instance).equals(earlier));
        }
    }

    private static Object attempts(RunningApp instance) {
        return instance.get("").at("$..lastAttempt");
    }

    private static double gauge(RunningApp instance, String name) {
        return instance.context
                .getBean(MeterRegistry.class)
                .get("executor.reload." + name)
                .gauge()
                .value();
    }

    private static Object maxSize(RunningApp instance, String pool) {
        return instance.get("/" + pool).at("settings.maxSize");
    }

    @Test
    void eachInstanceSaysWhatOutranksTheFile(CapturedOutput log) throws IOException {
        publish("executors.pools.orders.core-size: 2\n");
        try (var plain = instance();
                var overridden = instance();
                var launched = instance("executors.pools.orders.max-size=4")) {
            overridden.post("orders", "{'maxSize': 6}");

            publish("executors.pools.orders: {core-size: 2, max-size: 32}\n", plain, overridden, launched);

            assertThat(Stream.of(plain, overridden, launched).map(each -> maxSize(each, "orders")))
                    .containsExactly(32, 6, 4);
            assertThat(Stream.of(plain, overridden, launched).map(each -> gauge(each, "shadowed")))
                    .containsExactly(0.0, 1.0, 1.0);
            assertThat(overridden.get("").at("reload.shadowed[0].by")).isEqualTo("an override");
            assertThat(launched.get("").at("reload.shadowed[0]"))
                    .isEqualTo(JsonPath.read(PAGE.block("json", "inForce"), "$"));
            assertThat(log)
                    .contains("max-size 32 is not in force: the pool has 6, from an override")
                    .contains("max-size 32 is not in force: the pool has 4, from the command-line argument");

            overridden.delete("orders");

            assertThat(maxSize(overridden, "orders")).isEqualTo(32);
            assertThat(gauge(overridden, "shadowed")).isZero();
        }
    }

    @Test
    void anOverrideReachesNoPoolOfALikeNameAtTheNextStart() throws IOException {
        List<String> overridden = List.of("tenant-1-12", "ab-c", "acmecorp", "Zone", "shop.it's #1: [x]", "café", "42");
        List<String> others = List.of("tenant-11-2", "a-bc", "acme-corp", "zone", "shop-its-1-x", "caf", "4-2");
        publish("# nothing\n");
        try (var app = instance()) {
            others.forEach(name -> adopt(app, name));
            overridden.forEach(name -> adopt(app, name).change(Map.of("coreSize", 3), null));
            Files.writeString(
                    folder.resolve("executors.yml"), (String) app.get("").at("overridesYaml"));
        }

        try (var app = instance()) {
            assertThat(others).allMatch(name -> adopt(app, name).settings().coreSize() == 1);
            assertThat(overridden).allMatch(name -> adopt(app, name).settings().coreSize() == 3);
            assertThat(gauge(app, "unapplied")).isZero();
        }
    }

    private static RegisteredPool adopt(RunningApp app, String name) {
        PoolRegistry registry = app.context.getBean(PoolRegistry.class);
        registry.adopt(name, new ThreadPoolExecutor(1, 4, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(1)));
        return registry.find(name).orElseThrow();
    }

    @Test
    void theManualsLimitsReachARouteAndATask() throws IOException {
        publish(DocPage.named("fairness.md").block("yaml", "max-running"));
        try (var app = instance()) {
            assertThat(app.get("/tomcat").at("tasks['GET /reports/{year}'].settings.maxRunning"))
                    .isEqualTo(4);
            assertThat(app.get("/orders").at("tasks['OrderService.export'].settings.maxRunning"))
                    .isEqualTo(2);
            assertThat(app.get("/orders").at("settings.fairBy")).isEqualTo("tenant");
        }
    }

    @Test
    void anAdoptedPoolsOverridesReadBackAsItsConfiguration() throws IOException {
        publish(PAGE.block("yaml", "adopted:"));
        try (var app = instance()) {
            assertThat(List.of(maxSize(app, "tomcat"), maxSize(app, "mailExecutor")))
                    .containsExactly(400, 16);
            app.post("tomcat", "{'maxSize': 50}");
            String yaml = (String) app.get("").at("overridesYaml");
            assertThat(yaml).isEqualTo("executors:\n  adopted:\n    tomcat:\n      max-size: 50\n");

            publish(yaml + "    tomact.max-size: 9\n", app);

            assertThat(List.of(maxSize(app, "tomcat"), maxSize(app, "mailExecutor")))
                    .containsExactly(50, 4);
            assertThat(app.get("").at("overridesYaml")).isEqualTo("");
            assertThat(gauge(app, "unapplied")).isOne();
        }
    }
}
