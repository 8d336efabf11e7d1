package dev.executors.sample;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.springframework.web.client.HttpClientErrorException;
import tools.jackson.databind.JsonNode;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Windows has no SIGTERM")
class QuickStartIT {

    @Test
    void thePackagedSampleDoesTheMainJob() throws Exception {
        try (SampleProcess sample = SampleProcess.ofJar("127.0.0.1")) {
            assertThat(sample.get("/actuator/executors").get("pools").propertyNames())
                    .contains(
                            "orders", "notifications", "reports", "applicationTaskExecutor", "taskScheduler", "tomcat");
            assertThatExceptionOfType(HttpClientErrorException.BadRequest.class)
                    .isThrownBy(() -> sample.post("/load?perSecond=-1"))
                    .withMessageContaining("perSecond -1 is out of range");
            assertThatExceptionOfType(HttpClientErrorException.BadRequest.class)
                    .isThrownBy(() -> sample.post("/orders?count=many"))
                    .withMessageContaining("count 'many' is not a whole number");
            followTheReadme(sample);
            calmDown(sample);
            MainJob.runOn(sample);
        }
    }

    /** Runs the README's commands in a shell. Each of its sleeps becomes a wait for the output that it shows. */
    private static void followTheReadme(SampleProcess sample) throws Exception {
        Page readme = Page.at("README.md");
        String script = readme.block("sh", "/incidents/").replace("localhost:8080", "127.0.0.1:" + sample.port());
        String variable = script.lines().findFirst().orElseThrow() + "\n";
        String[] steps = script.split("(?m)^sleep .*\n", -1);
        List<String> askAndCure = steps[1].lines().toList();
        List<String> shown = readme.block("text", "crowds out").lines().toList();

        Shell.run(steps[0]);
        await().atMost(1, MINUTES).until(() -> orders(sample, "rejected") > 0);
        awaitOutput(variable + askAndCure.get(0), shown.subList(0, 2));
        assertThat(askAndCure.get(1)).contains(shown.get(1));
        Shell.run(variable + askAndCure.get(1));
        long rejected = orders(sample, "rejected");
        long accepted = orders(sample, "accepted");
        awaitOutput(variable + steps[2], shown.subList(2, shown.size()));

        assertThat(orders(sample, "accepted")).isGreaterThan(accepted);
        assertThat(orders(sample, "rejected")).isEqualTo(rejected);
    }

    private static void calmDown(SampleProcess sample) throws Exception {
        Shell.run("curl -X DELETE 'http://127.0.0.1:%d/incidents'".formatted(sample.port()));
        sample.reset("orders");
        await().atMost(1, MINUTES).until(() -> {
            JsonNode stats = sample.stats("orders");
            return stats.get("queueSize").asInt() + stats.get("activeCount").asInt() == 0;
        });
    }

    private static void awaitOutput(String commands, List<String> lines) {
        await().atMost(1, MINUTES)
                .untilAsserted(() -> assertThat(Shell.run(commands).lines()).containsExactlyElementsOf(lines));
    }

    private static long orders(SampleProcess sample, String total) {
        return sample.get("/orders").get(total).asLong();
    }
}
