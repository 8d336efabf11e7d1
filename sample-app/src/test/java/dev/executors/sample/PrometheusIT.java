package dev.executors.sample;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.web.client.RestClient;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.utility.MountableFile;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus scrapes the packaged sample, with the files in {@code monitoring}. */
@Testcontainers(disabledWithoutDocker = true)
class PrometheusIT {
    private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.*), (\\w+)\\)");

    @AutoClose
    private static SampleProcess sample;

    @AutoClose
    private static GenericContainer<?> prometheus;

    @BeforeAll
    static void start() throws IOException {
        sample = SampleProcess.ofJar(addressThatContainersReach());
        String configuration = Files.readString(Path.of("monitoring/prometheus.yml"))
                .replace("sample-app:8080", "host.docker.internal:" + sample.port())
                .replace("_interval: 5s", "_interval: 1s");
        prometheus = new GenericContainer<>(System.getenv().getOrDefault("PROMETHEUS_IMAGE", "prom/prometheus"))
                .withExtraHost("host.docker.internal", "host-gateway")
                .withCopyToContainer(Transferable.of(configuration), "/etc/prometheus/prometheus.yml")
                .withCopyToContainer(
                        MountableFile.forHostPath("monitoring/alerts.yml", 0644), "/etc/prometheus/alerts.yml")
                .withExposedPorts(9090)
                .waitingFor(Wait.forHttp("/-/ready"));
        prometheus.start();
    }

    /** On Linux that is the Docker bridge. Where Docker runs in a virtual machine, it forwards to the loopback. */
    private static String addressThatContainersReach() throws IOException {
        var bridge = DockerClientFactory.instance()
                .client()
                .inspectNetworkCmd()
                .withNetworkId("bridge")
                .exec();
        NetworkInterface device = NetworkInterface.getByName(
                bridge.getOptions().getOrDefault("com.docker.network.bridge.name", "docker0"));
        return device == null
                ? "127.0.0.1"
                : device.inetAddresses()
                        .filter(Inet4Address.class::isInstance)
                        .findFirst()
                        .orElseThrow()
                        .getHostAddress();
    }

    @Test
    void anOverloadAndItsCureShowInAlertsQueriesAndTheDashboard() throws IOException {
        awaitData("executor_verdict{name='orders', verdict='healthy'}");
        awaitData("executor_pool_max_threads{name='orders'} == 4");
        assertThat(query("ALERTS")).isEmpty();

        sample.post("/load?perSecond=60");
        awaitData("ALERTS{alertname='ExecutorRejecting', alertstate='firing', name='orders'}");
        awaitData("executor_queued_tasks{name='orders'} > 90");
        awaitData("executor_verdict{name='orders', verdict='overloaded'}");

        sample.change("orders", "{\"coreSize\": 64, \"maxSize\": 64}");
        awaitData("executor_pool_max_threads{name='orders'} == 64");
        awaitData("executor_pool_largest_threads{name='orders'} == 64");
        awaitData("executor_queued_tasks{name='orders'} == 0");
        awaitData("rate(executor_completed_tasks_total{name='orders'}[5s]) > 40");

        sample.post("/load?perSecond=0");
        await().atMost(1, MINUTES)
                .untilAsserted(() -> assertThat(query("executor_pool_completed_tasks{name='orders'} == "
                                + sample.get("/orders").get("accepted")))
                        .isNotEmpty());

        // The table of verdicts leaves out the pools that are healthy.
        sample.change("notifications", "{\"paused\": true}");
        awaitData("executor_verdict{name='notifications', verdict='paused'}");
        everyDashboardQueryHasData();
        everyAlertReadsSeriesThatExist();
    }

    private static void everyDashboardQueryHasData() throws IOException {
        JsonNode dashboard = JsonMapper.shared().readTree(Files.readString(Path.of("monitoring/dashboard.json")));
        List<String> queries = dashboard.findValuesAsString("expr");
        assertThat(queries)
                .isNotEmpty()
                .allSatisfy(expression -> assertThat(query(withVariables(expression)))
                        .as(expression)
                        .anyMatch(series -> !series.at("/value/1").asString().equals("NaN")));

        assertThat(dashboard.findValuesAsString("definition")).hasSize(3).allSatisfy(variable -> {
            var parts = LABEL_VALUES.matcher(variable);
            assertThat(parts.matches()).as(variable).isTrue();
            assertThat(query(withVariables(parts.group(1))))
                    .as(variable)
                    .anyMatch(it -> it.get("metric").has(parts.group(2)));
        });
    }

    /** promtool tests the rules on made-up series, so it would not notice a wrong name. */
    private static void everyAlertReadsSeriesThatExist() throws IOException {
        assertThat(Pattern.compile("executor_\\w+")
                        .matcher(Files.readString(Path.of("monitoring/alerts.yml")))
                        .results())
                .isNotEmpty()
                .allSatisfy(
                        name -> assertThat(query(name.group())).as(name.group()).isNotEmpty());
    }

    private static String withVariables(String expression) {
        return expression
                .replace("$application", "sample-app")
                .replace("$instance", ".*")
                .replace("$pool", "orders")
                .replace("$__rate_interval", "5m");
    }

    private static void awaitData(String expression) {
        await(expression).atMost(1, MINUTES).until(() -> !query(expression).isEmpty());
    }

    private static JsonNode query(String expression) {
        return RestClient.create("http://" + prometheus.getHost() + ":" + prometheus.getMappedPort(9090))
                .get()
                .uri("/api/v1/query?query={query}", expression)
                .retrieve()
                .body(JsonNode.class)
                .at("/data/result");
    }
}
