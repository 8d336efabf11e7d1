package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a program in a JVM of its own, which has the tests' class path unless an option gives another. */
public final class ChildJvm {
    private final List<String> options;
    private Path directory = Path.of(".");
    private Duration patience = Duration.ofMinutes(2);

    public ChildJvm(String... options) {
        this.options = List.of(options);
    }

    public ChildJvm in(Path directory) {
        this.directory = directory;
        return this;
    }

    public ChildJvm within(Duration patience) {
        this.patience = patience;
        return this;
    }

    /** Returns what the program wrote to either stream. Fails unless it ends in time, and with status 0. */
    public String run(Class<?> main, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(options);
        command.add(main.getName());
        command.addAll(List.of(arguments));

        Path log = Files.createTempFile(main.getSimpleName(), ".log");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = process.waitFor(patience.toSeconds(), TimeUnit.SECONDS);
            String output = Files.readString(log);
            assertThat(ended).as("it ends within %s:%n%s", patience, output).isTrue();
            assertThat(process.exitValue()).as("its status:%n%s", output).isZero();
            return output;
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().waitFor();
            Files.delete(log);
        }
    }
}
