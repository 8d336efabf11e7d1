package dev.executors.boot.actuate;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolActivity;
import dev.executors.TaskStats;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.actuate.RunningApp.Answer;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.record.RecordedPool;
import example.shop.Warehouse;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** A real server that configures MVC itself. It runs on virtual threads where the JDK has them. */
class RoutesTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static RunningApp app;
    private static Shop shop;
    private static RecordedPool server;

    @EnableWebMvc
    @RestController
    static class Shop implements WebMvcConfigurer {
        final AtomicInteger intercepted = new AtomicInteger();
        volatile CountDownLatch gate;
        volatile SseEmitter events;
        volatile CompletableFuture<String> later;

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            HandlerInterceptor likeOpenInView = new HandlerInterceptor() {
                @Override
                public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
                    intercepted.incrementAndGet();
                    return true;
                }
            };
            registry.addInterceptor(likeOpenInView).order(Integer.MIN_VALUE).addPathPatterns("/reports/*");
        }

        /** Puts an id before the thread's name, and serves the login as Spring Security does. */
        @Bean
        Filter security() {
            return (request, response, chain) -> {
                String name = Thread.currentThread().getName();
                Thread.currentThread().setName("request-7 " + name);
                try {
                    if (((HttpServletRequest) request).getRequestURI().equals("/login")) {
                        Warehouse.reserve(gate);
                    } else {
                        chain.doFilter(request, response);
                    }
                } finally {
                    Thread.currentThread().setName(name);
                }
            };
        }

        @GetMapping({"/reports/{year}", "/exports/{id}"})
        String held() {
            Warehouse.reserve(gate);
            return "done";
        }

        @RequestMapping("/items/{id}")
        String item() {
            return "item";
        }

        @GetMapping("/throws")
        String fail() {
            throw new IllegalStateException();
        }

        @GetMapping("/refuses")
        ResponseEntity<String> refuse() {
            return ResponseEntity.status(502).build();
        }

        @GetMapping("/rejects")
        ResponseEntity<String> reject() {
            return ResponseEntity.status(400).build();
        }

        @GetMapping("/later")
        CompletableFuture<String> later() {
            return later;
        }

        @GetMapping("/poll")
        DeferredResult<String> poll() {
            return new DeferredResult<>(1L);
        }

        @GetMapping("/events")
        SseEmitter events() {
            events = new SseEmitter(0L);
            return events;
        }

        @GetMapping("/download")
        void download(HttpServletResponse response) throws IOException {
            response.flushBuffer();
            Warehouse.reserve(gate);
        }
    }

    @BeforeAll
    static void start() {
        app = new RunningApp(Shop.class, RunningApp.WRITABLE, "spring.threads.virtual.enabled=true");
        shop = app.context.getBean(Shop.class);
        var pool = app.context.getBean(PoolRegistry.class).find("tomcat").orElseThrow();
        server = Hooks.get().recorderBehind(Recordings.of(pool)).pool();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void closeTheGate() {
        shop.gate = new CountDownLatch(1);
        shop.later = new CompletableFuture<>();
    }

    @AfterEach
    void letGo() {
        shop.gate.countDown();
        shop.later.complete("done");
        app.delete("tomcat");
        await().until(() -> server.taskStats().stream().allMatch(task -> task.running() == 0));
    }

    @Test
    void aNameHasThePatternAndNeitherThePathNorAMadeUpMethod() {
        Stream.of("GET", "HEAD", "SECRET")
                .forEach(method -> send(method, "/items/secret?secret=1").join());
        send("GET", "/secret").join();

        awaitStats(new TaskStats("GET /items/{id}", 0, 0, 2, 0, 0));
        assertThat(server.taskStats()).noneMatch(task -> task.name().matches("(?i).*secret.*"));
        await().until(() -> app.context
                        .getBean(MeterRegistry.class)
                        .find("http.server.requests")
                        .tag("uri", "/items/{id}")
                        .timer()
                != null);
    }

    @ParameterizedTest
    @CsvSource({"/throws, 500, 1", "/refuses, 502, 1", "/rejects, 400, 0", "/poll, 503, 0"})
    void anExceptionAndA5xxAreFailuresButTheEndOfALongPollIsNot(String path, int status, int failed) {
        assertThat(send("GET", path).join().statusCode()).isEqualTo(status);

        awaitStats(new TaskStats("GET " + path, 0, 0, 1, failed, 0));
    }

    @Test
    void heldRequestsAreListedWithTheirThreadsAlsoInAFilterButADownloadHasNoAge() {
        send("GET", "/download");
        await().until(() -> running("GET /download").size() == 1);
        send("GET", "/exports/1");
        send("POST", "/login");

        for (String name : List.of("GET /exports/{id}", "POST (no route)")) {
            await().untilAsserted(() -> assertThat(running(name))
                    .singleElement()
                    .satisfies(request -> {
                        assertThat(request.runningFor()).isGreaterThan(Duration.ofSeconds(1));
                        assertThat(request.thread().getStackTrace())
                                .anyMatch(frame -> frame.getMethodName().equals("reserve"));
                    }));
        }
        assertThat(app.get("/tomcat/tasks").body()).contains("\"running\":1").doesNotContain("waiting");
        assertThat(running("GET /download"))
                .extracting(PoolActivity.Running::runningFor)
                .containsExactly(Duration.ZERO);
    }

    @Test
    void aLimitAnswersTheExcessAtOnceAndBeforeTheApplicationsInterceptors() throws Exception {
        assertThat(app.post("tomcat", "{'task': 'GET /reports/{year}', 'maxRunning': 1}")
                        .status())
                .isEqualTo(200);
        double before = countOverLimit();
        var first = send("GET", "/reports/2024");
        await().until(() -> shop.intercepted.get() == 1);

        for (String method : List.of("GET", "HEAD")) {
            HttpResponse<String> excess = send(method, "/reports/2025").get(10, SECONDS);
            assertThat(excess.statusCode()).isEqualTo(503);
            assertThat(excess.headers().firstValue("Retry-After")).hasValue("1");
        }
        assertThat(shop.intercepted).hasValue(1);
        assertThat(server.stats().turnedAwayCount()).isZero();
        assertThat(countOverLimit()).isEqualTo(before + 2);

        app.delete("tomcat");
        var second = send("GET", "/reports/2025");
        awaitStats(new TaskStats("GET /reports/{year}", 0, 2, 0, 0, 2));
        shop.gate.countDown();
        assertThat(List.of(
                        first.get(10, SECONDS).body(), second.get(10, SECONDS).body()))
                .containsOnly("done");
    }

    private static double countOverLimit() {
        return app.context
                .getBean(MeterRegistry.class)
                .get("executor.rejected")
                .tags("name", "tomcat", "reason", "limit")
                .functionCounter()
                .count();
    }

    @Test
    void anAsynchronousRequestHoldsNoThreadButCountsAgainstItsLimitUntilItEnds() throws Exception {
        app.post("tomcat", "{'task': 'GET /later', 'maxRunning': 1}");
        var first = send("GET", "/later");
        awaitStats(new TaskStats("GET /later", 0, 1, 0, 0, 0));
        await().until(() -> running("GET /later").isEmpty());
        assertThat(send("GET", "/later").get(10, SECONDS).statusCode()).isEqualTo(503);

        shop.later.completeExceptionally(new IllegalStateException());
        assertThat(first.get(10, SECONDS).statusCode()).isEqualTo(500);
        awaitStats(new TaskStats("GET /later", 0, 0, 1, 1, 1));

        shop.later = CompletableFuture.completedFuture("done");
        assertThat(send("GET", "/later").get(10, SECONDS).body()).isEqualTo("done");
        awaitStats(new TaskStats("GET /later", 0, 0, 2, 1, 1));
    }

    @Test
    void aStreamThatMayNeverEndUsesUpNoLimit() {
        send("GET", "/events");

        awaitStats(new TaskStats("GET /events", 0, 0, 1, 0, 0));
        shop.events.complete();
    }

    @ParameterizedTest
    @CsvSource({
        "GET /actuator/health, Actuator",
        "POST /actuator/executors/{name}, Actuator",
        "/reports/{year}, not a route",
        "get /reports/{year}, not a route",
        "POST (no route), not a route"
    })
    void whatCannotBeLimitedIsRefusedWithTheReason(String task, String reason) {
        Answer answer = app.post("tomcat", "{'task': '" + task + "', 'maxRunning': 1}");

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.body()).contains(reason);
        assertThat(server.settings().tasks()).isEmpty();
        assertThat(server.canChangeTask(task)).isFalse();
        assertThat(server.canChangeTask("GET /later")).isTrue();
    }

    private static void awaitStats(TaskStats expected) {
        await().untilAsserted(() -> assertThat(server.taskStats()).contains(expected));
    }

    private static List<PoolActivity.Running> running(String name) {
        return server.activity().running().stream()
                .filter(task -> task.name().equals(name))
                .toList();
    }

    private static CompletableFuture<HttpResponse<String>> send(String method, String path) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + app.port() + path))
                .method(method, BodyPublishers.noBody());
        return CLIENT.sendAsync(request.build(), BodyHandlers.ofString());
    }
}
