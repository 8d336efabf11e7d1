package dev.executors.sample;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import example.drill.OwnService;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.Environment;

/** Follows the tutorial, with its settings, its controller and its commands. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The commands are for a Unix shell")
class FirstIncidentIT {
    @TempDir
    Path folder;

    @Test
    void theOutageIsNamedCuredAndHandedOn() throws Exception {
        Page page = Page.at("docs/start.md");
        assertThat(Path.of("src/test/java/example/drill/Drill.java")).content().contains(page.block("java", "Drill"));
        Path settings = Files.writeString(folder.resolve("application.yml"), page.block("yaml", "management:"));

        try (var service = SpringApplication.run(
                OwnService.class,
                "--spring.config.location=" + settings.toUri(),
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.shutdown=immediate",
                "--management.server.port=0")) {
            Environment ports = service.getEnvironment();
            String outage = page.block("sh", "LOAD=")
                    .replace("localhost:8080", "127.0.0.1:" + ports.getProperty("local.server.port"))
                    .replace("localhost:8081", "127.0.0.1:" + ports.getProperty("local.management.port"));
            Process load =
                    Shell.of(outage + "wait").redirectOutput(Redirect.DISCARD).start();
            try {
                cureAndHandOn(page, "cd '" + folder + "'\n" + outage.substring(0, outage.indexOf("for ")));
            } finally {
                List<ProcessHandle> loops = load.descendants().toList();
                load.destroy();
                loops.forEach(ProcessHandle::destroy);
            }
        }
    }

    private void cureAndHandOn(Page page, String setUp) throws Exception {
        String login = setUp + page.block("sh", "time_total");
        String culprit = page.block("text", "crowds out");

        await().atMost(1, MINUTES).until(() -> Double.parseDouble(Shell.run(login)) > 2);
        await().atMost(1, MINUTES)
                .untilAsserted(() -> assertThat(gist(Shell.run(setUp + page.block("sh", ".summary"))))
                        .isEqualTo(gist(culprit)));

        assertThat(Shell.run(setUp + page.block("sh", ".changes[0]")))
                .contains("GET /drill/report", "maxRunning", "revertsAt");
        await().atMost(1, MINUTES).until(() -> Double.parseDouble(Shell.run(login)) < 0.2);

        Shell.run(setUp + page.block("sh", "incident.json"));
        assertThat(folder.resolve("incident.json")).content().contains("GET /drill/report", "Drill.java:11");
    }

    /** The times and the rate of arrivals differ from run to run. */
    private static String gist(String summary) {
        return summary.replaceAll("[\\d.]+m?s\\b", "some time").replaceAll("\\)\\. .*\\. GET", "). GET");
    }
}
