package routes;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.boot.PoolIncident;
import dev.executors.boot.PoolRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A route that hangs is named and limited, on the servers that the starter's own tests do not have. */
@Timeout(120)
class RoutesTest {
    private static final String SERVER = System.getProperty("expected.server");
    private static final String ROUTE = "GET /reports/{year}";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private String port;

    @EnableAutoConfiguration
    @RestController
    static class Reports {
        final Semaphore answers = new Semaphore(0);
        final List<PoolIncident> incidents = new CopyOnWriteArrayList<>();

        @GetMapping("/reports/{year}")
        void yearly() throws InterruptedException {
            answers.acquire();
        }

        @GetMapping("/login")
        void login() {}

        @EventListener
        void note(PoolIncident incident) {
            incidents.add(incident);
        }
    }

    @Test
    void aRouteThatHoldsEveryThreadIsNamedAndCanBeLimited() {
        try (var context = SpringApplication.run(
                Reports.class,
                "--server.jetty.threads.max=12",
                "--server.undertow.threads.worker=12",
                "--server.shutdown=immediate")) {
            port = context.getEnvironment().getProperty("local.server.port");
            Reports reports = context.getBean(Reports.class);
            try {
                var held = IntStream.range(2000, 2020)
                        .mapToObj(year -> get("/reports/" + year))
                        .toList();
                await().atMost(1, MINUTES)
                        .untilAsserted(() -> assertThat(reports.incidents).anySatisfy(incident -> {
                            assertThat(incident.pool()).isEqualTo(SERVER);
                            assertThat(incident.diagnosis().summary()).contains(ROUTE, "yearly(RoutesTest.java:");
                        }));
                reports.answers.release(held.size());
                assertThat(held).allMatch(answer -> answer.join().statusCode() == 200);

                context.getBean(PoolRegistry.class)
                        .find(SERVER)
                        .orElseThrow()
                        .change(Map.of("task", ROUTE, "maxRunning", 1), null);
                var admitted = get("/reports/2020");
                await().until(reports.answers::hasQueuedThreads);
                HttpResponse<Void> refused = get("/reports/2021").join();
                assertThat(refused.statusCode()).isEqualTo(503);
                assertThat(refused.headers().firstValue("Retry-After")).isPresent();
                assertThat(get("/login").join().statusCode()).isEqualTo(200);
                reports.answers.release();
                assertThat(admitted.join().statusCode()).isEqualTo(200);
            } finally {
                reports.answers.release(100);
            }
        }
    }

    private CompletableFuture<HttpResponse<Void>> get(String path) {
        URI address = URI.create("http://127.0.0.1:" + port + path);
        return client.sendAsync(HttpRequest.newBuilder(address).build(), BodyHandlers.discarding());
    }
}
