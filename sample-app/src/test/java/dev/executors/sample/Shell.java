package dev.executors.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;

/** Runs a reader's commands. An error of HTTP fails them. */
final class Shell {
    private static final String STRICT_CURL =
            "curl() { command curl -sS --fail --max-time 60 --noproxy '*' \"$@\"; }\n";

    private Shell() {}

    static ProcessBuilder of(String commands) {
        return new ProcessBuilder("bash", "-eo", "pipefail", "-c", STRICT_CURL + commands).redirectErrorStream(true);
    }

    static String run(String commands) throws IOException, InterruptedException {
        Process shell = of(commands).start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as("%s%s", commands, output).isZero();
        return output;
    }
}
