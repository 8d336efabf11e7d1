package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Under the real agent, which exports nothing and puts the present trace on each log line. */
class OpenTelemetryAgentIT {
    private static final List<String> ONCE =
            List.of("execute", "submit", "keyed", "stage", "async", "asyncVoid", "delayed", "callable");

    @Test
    void theTraceFollowsEachTaskThatRunsOnce(@TempDir Path directory) throws Exception {
        List<String> agent = List.of(
                "-javaagent:" + System.getProperty("opentelemetry.agent"),
                "-Dotel.traces.exporter=none",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none");
        try (AppProcess app = new AppProcess(
                directory,
                agent,
                Shop.class,
                "--logging.pattern.console=%m <%X{trace_id}>%n",
                "--executors.pools.orders.core-size=1",
                "--executors.schedulers.reports.core-size=1",
                "--executors.primary-pool=orders")) {
            assertThat(app.get("/checkout").get(2, MINUTES).statusCode()).isEqualTo(200);
            ONCE.forEach(step -> app.awaitLog("step " + step + " <"));

            Map<String, String> traces = Pattern.compile("step (\\w+) <(\\w*)>")
                    .matcher(app.awaitLog("step periodic <"))
                    .results()
                    .collect(Collectors.toMap(line -> line.group(1), line -> line.group(2)));
            String trace = traces.get("request");
            assertThat(trace).hasSize(32);
            assertThat(ONCE).allSatisfy(step -> assertThat(traces).containsEntry(step, trace));
            assertThat(traces).containsEntry("periodic", "");
        }
    }

    private static String step(String name) {
        LoggerFactory.getLogger(Shop.class).info("step {}", name);
        return name;
    }

    static class Service {
        @Async("orders")
        CompletableFuture<String> withFuture() {
            return CompletableFuture.completedFuture(step("async"));
        }

        @Async
        void forget() {
            step("asyncVoid");
        }
    }

    @EnableAutoConfiguration
    @EnableAsync
    @Import(Service.class)
    @RestController
    static class Shop {
        private final ManagedPool orders;
        private final TaskScheduler reports;
        private final Service service;

        Shop(ManagedPool orders, TaskScheduler reports, Service service) {
            this.orders = orders;
            this.reports = reports;
            this.service = service;
        }

        public static void main(String[] args) {
            SpringApplication.run(Shop.class, args);
        }

        @GetMapping("/checkout")
        Callable<String> checkout() {
            step("request");
            orders.execute(() -> step("execute"));
            orders.submit(() -> step("submit"));
            orders.forKey("k").execute(() -> step("keyed"));
            CompletableFuture.supplyAsync(() -> step("stage"), orders);
            service.withFuture();
            service.forget();
            reports.schedule(() -> step("delayed"), Instant.now().plusMillis(5));
            reports.scheduleWithFixedDelay(() -> step("periodic"), Duration.ofHours(1));
            return () -> step("callable");
        }
    }
}
