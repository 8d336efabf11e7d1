package example;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.http.MediaType;
import org.springframework.web.client.RestClient;

/** The main job as a new user would try it, on an image that has Java SE alone. */
@Timeout(300)
class SmallImageTest {
    private static final String PORT = "The port is ";

    @Test
    void anOverloadedPoolIsDiagnosedResizedAsATrialAndSeenInPrometheus(@TempDir Path folder) throws Exception {
        Path image = folder.resolve("image");
        ToolProvider jlink = ToolProvider.findFirst("jlink").orElseThrow();
        assertThat(jlink.run(System.out, System.err, "--add-modules", "java.se", "--output", image.toString()))
                .isZero();
        Path log = folder.resolve("log");
        Process service = new ProcessBuilder(
                        image.resolve("bin/java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OverloadedShop.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(2, MINUTES).until(() -> Files.readString(log).contains(PORT) || !service.isAlive());
            assertThat(Files.readString(log)).contains(PORT);
            String port = Files.readString(log).replaceAll("(?s).*" + PORT + "(\\d+).*", "$1");
            resize(RestClient.create("http://127.0.0.1:" + port + "/actuator"));
            assertThat(Files.readString(log)).doesNotContain("NoClassDefFoundError");
        } finally {
            service.destroyForcibly().waitFor();
        }
    }

    private static void resize(RestClient actuator) {
        // A trial needs some seconds of waiting tasks to compare with.
        await().atMost(1, MINUTES).pollInterval(500, MILLISECONDS).until(() -> completed(actuator) >= 100);
        assertThat(get(actuator, "/executors/orders/diagnosis")).contains("OverloadedShop.order");
        assertThat(get(actuator, "/executors/tomcat/diagnosis")).contains("\"verdict\"");

        actuator.post()
                .uri("/executors/orders")
                .contentType(MediaType.APPLICATION_JSON)
                .body(Map.of("coreSize", 8, "trial", true))
                .retrieve()
                .toBodilessEntity();
        await().atMost(1, MINUTES).pollInterval(500, MILLISECONDS).until(() -> !outcome(actuator).equals("running"));

        assertThat(outcome(actuator)).as(get(actuator, "/executors/orders")).isEqualTo("kept");
        List<String> series = get(actuator, "/prometheus").lines().toList();
        assertThat(series)
                .contains("executor_pool_max_threads{name=\"orders\"} 8.0", "executor_overridden{name=\"orders\"} 1.0")
                .anyMatch(line -> line.matches("executor_rejected_tasks_total\\{name=\"orders\",reason=\"full\"} [1-9].*"));
    }

    private static int completed(RestClient actuator) {
        return JsonPath.read(get(actuator, "/executors/orders"), "stats.completedTaskCount");
    }

    private static String outcome(RestClient actuator) {
        return JsonPath.read(get(actuator, "/executors/orders"), "trial.outcome");
    }

    private static String get(RestClient actuator, String path) {
        return actuator.get().uri(path).retrieve().body(String.class);
    }

    /** Gets 100 orders a second, of which its one thread can serve 20. */
    static final class OverloadedShop {
        public static void main(String[] arguments) throws InterruptedException {
            var context = SpringApplication.run(Shop.class);
            System.out.println(PORT + context.getEnvironment().getProperty("local.server.port") + ".");
            ExecutorService orders = context.getBean(Shop.class).orders;
            while (context.isActive()) {
                try {
                    orders.submit(OverloadedShop::order);
                } catch (RejectedExecutionException full) {
                    // The meters count it.
                }
                Thread.sleep(10);
            }
        }

        private static String order() throws InterruptedException {
            Thread.sleep(50);
            return "sent";
        }
    }
}
