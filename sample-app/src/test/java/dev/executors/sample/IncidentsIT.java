package dev.executors.sample;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;

/** Stages each incident of the manual's table, one after another as a reader would. */
class IncidentsIT {
    private static SampleProcess sample;

    @BeforeAll
    static void start() throws IOException {
        sample = SampleProcess.ofJar("127.0.0.1");
    }

    @AfterAll
    static void stop() {
        sample.close();
    }

    static Stream<Arguments> table() throws IOException {
        List<MatchResult> rows = Pattern.compile("(?m)^\\| `([a-z-]+)` \\|[^|]+\\| `([a-z-]+)` \\| `(\\w+)` \\|$")
                .matcher(Files.readString(Path.of("../docs/diagnosis.md")))
                .results()
                .toList();
        assertThat(rows).map(row -> row.group(1)).isEqualTo(Incidents.NAMES);
        return rows.stream().map(row -> Arguments.of(row.group(1), row.group(2), row.group(3)));
    }

    @ParameterizedTest
    @MethodSource("table")
    void anIncidentGetsItsVerdictAndEnds(String incident, String verdict, String method) {
        sample.post("/incidents/" + incident);

        await().atMost(60, SECONDS).untilAsserted(() -> {
            JsonNode diagnosis = sample.get("/actuator/executors/orders/diagnosis");
            assertThat(diagnosis.get("verdict").asString()).as("%s", diagnosis).isEqualTo(verdict);
            assertThat(diagnosis.at("/stacks/0/frame").asString()).contains("." + method + "(");
        });

        if (Set.of("cpu", "socket", "lock").contains(incident)) {
            await().atMost(60, SECONDS).untilAsserted(() -> {
                JsonNode advice = sample.get("/actuator/executors/orders/advice");
                assertThat(advice.get("verdict").asString()).as("%s", advice).isEqualTo("more-threads-would-not-help");
                assertThat(advice.get("settings")).isEmpty();
            });
        }

        RestClient.create()
                .delete()
                .uri("http://127.0.0.1:{port}/incidents", sample.port())
                .retrieve()
                .toBodilessEntity();
        for (String pool : List.of("orders", "notifications")) {
            await().atMost(60, SECONDS)
                    .until(() -> sample.stats(pool).get("activeCount").asInt() == 0);
        }
    }

    @Test
    void aDeadlockHoldsEveryThreadOfAPoolThatHadNotGrownYet() throws IOException {
        try (SampleProcess fresh = SampleProcess.ofJar("127.0.0.1")) {
            fresh.post("/incidents/deadlock");

            await().atMost(60, SECONDS)
                    .untilAsserted(() -> assertThat(fresh.get("/actuator/executors/orders/diagnosis")
                                    .get("summary")
                                    .asString())
                            .startsWith("Deadlock: 4 workers"));
            assertThat(fresh.stats("orders").get("failedTaskCount").asInt()).isZero();
        }
    }

    @Test
    void healthNamesEachPool() {
        assertThat(sample.get("/actuator/health")
                        .at("/components/executors/details")
                        .toString())
                .contains("orders", "notifications", "reports");
    }

    @Test
    void anUnknownIncidentIsAnsweredWithTheKnownOnes() {
        assertThatExceptionOfType(HttpClientErrorException.NotFound.class)
                .isThrownBy(() -> sample.post("/incidents/flood"))
                .withMessageContaining("cross-deadlock");
    }
}
