package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolStats;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import example.shop.CheckoutController;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** Tomcat has no management port here, so while its threads are held, nothing can ask it anything. */
@ExtendWith(CapturedLog.class)
class HeldTomcatIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int THREADS = 6;

    /** Integration tests have Spring Security on their class path, which would answer every request with 401. */
    @Import(CheckoutController.class)
    static class Shop {
        @Bean
        SecurityFilterChain open(HttpSecurity http) throws Exception {
            return http.build();
        }
    }

    private record Hold(String path, int requests, String doing, String method) {
        String place() {
            return doing + " at example.shop.CheckoutController." + method + "(CheckoutController.java:";
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<RunningApp> apps = new ArrayList<>();

    @AfterEach
    void stop() throws Exception {
        for (RunningApp app : apps) {
            release(app);
            app.close();
        }
    }

    /** The applications run side by side, since each incident takes ten seconds to be logged. */
    @Test
    void theLogAndAfterwardsTheIncidentNameTheCall(CapturedOutput log) throws Exception {
        Map<Hold, RunningApp> held = new LinkedHashMap<>();
        for (Hold hold : List.of(
                new Hold("sleep", THREADS + 4, "sleeping", "awaitApproval"),
                new Hold("socket", THREADS, "waiting for I/O", "askCarrier"),
                new Hold("lock", THREADS + 4, "waiting for a lock", "lookUpPrice"),
                new Hold("jdbc", THREADS + 4, "waiting for a permit or a pooled connection", "reserveStock"))) {
            held.put(hold, start());
        }
        held.forEach((hold, app) -> send(app, hold.path, hold.requests));

        for (Hold hold : held.keySet()) {
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(log.getAll().lines())
                            .anySatisfy(line -> assertThat(line)
                                    .contains(
                                            "WARN",
                                            "Pool 'tomcat' is in trouble.",
                                            "6 of 6 busy workers",
                                            hold.place())));
        }
        for (var each : held.entrySet()) {
            release(each.getValue());
            RunningApp.Answer incidents = each.getValue().get("/tomcat/incidents");

            assertThat(incidents.at("incidents[0]")).asInstanceOf(MAP).doesNotContainKey("turnedAway");
            assertThat(incidents.at("incidents[0].diagnosis.verdict")).isEqualTo("blocked");
            assertThat(incidents.at("incidents[0].diagnosis.summary"))
                    .asString()
                    .contains(each.getKey().place());
            assertThat(incidents.at("incidents[0].diagnosis.longestRunning[0].task"))
                    .isEqualTo("GET /" + each.getKey().path);
            assertThat(incidents.body())
                    .doesNotContain("run-timeout", "runTimeout", "target-wait", "growth", "turned away");
        }
    }

    @Test
    void aResizeActsAtOnceOrSaysWhenItWill() throws Exception {
        RunningApp app = start();
        RegisteredPool tomcat =
                app.context.getBean(PoolRegistry.class).find("tomcat").orElseThrow();
        assertThat(app.get("/tomcat/diagnosis").at("stacks"))
                .as("the request for a diagnosis is not part of it")
                .isEqualTo(List.of());
        List<? extends CompletableFuture<?>> requests = send(app, "lock", 10);
        until(tomcat, stats -> stats.activeCount() == THREADS && stats.queueSize() >= 4);

        assertThat(tomcat.change(Map.of("maxSize", 12), null).notes()).isEmpty();
        until(tomcat, stats -> stats.activeCount() == 10 && stats.queueSize() == 0);
        assertThat(tomcat.settings().coreSize()).isEqualTo(2);

        assertThat(tomcat.change(Map.of("maxSize", 3), null).notes())
                .containsExactly(
                        "10 threads are busy. Those above 3 end when their requests do, and none is interrupted.");
        release(app);
        requests.forEach(CompletableFuture::join);
        until(tomcat, stats -> stats.poolSize() <= 3);
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void onVirtualThreadsHeldRequestsAreAnIncidentToo() {
        RunningApp app = new RunningApp(Shop.class, "spring.threads.virtual.enabled=true");
        apps.add(app);

        // Requests keep coming. A few that came at once could be long polls, and would be trouble only after a minute.
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
            send(app, "sleep", 1);
            assertThat(app.get("/tomcat/incidents").body()).contains("GET /sleep", "CheckoutController.awaitApproval");
        });
    }

    private RunningApp start() {
        apps.add(new RunningApp(
                Shop.class, "server.tomcat.threads.min-spare=2", "server.tomcat.threads.max=" + THREADS));
        return apps.get(apps.size() - 1);
    }

    private List<? extends CompletableFuture<?>> send(RunningApp app, String path, int requests) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + app.port() + "/" + path))
                .build();
        return IntStream.range(0, requests)
                .mapToObj(i -> client.sendAsync(request, BodyHandlers.discarding()))
                .toList();
    }

    private static void release(RunningApp app) throws Exception {
        app.context.getBean(CheckoutController.class).release();
    }

    private static void until(RegisteredPool pool, Predicate<PoolStats> condition) {
        await().atMost(PATIENCE).until(pool::stats, condition);
    }
}
