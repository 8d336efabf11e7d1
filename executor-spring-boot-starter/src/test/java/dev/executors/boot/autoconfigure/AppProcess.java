package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An application in a process of its own. Its server, if it has one, is on loopback. */
final class AppProcess implements AutoCloseable {
    final Process process;
    private final Path log;

    AppProcess(Path directory, List<String> options, Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(options);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", classPath(), main.getName()));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--server.address=127.0.0.1", "--server.port=0"));
        log = directory.resolve("log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Other tests bring Spring Security, which would answer with 401, and OpenTelemetry, which services seldom have. */
    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("spring-boot-security") && !entry.contains("opentelemetry"))
                .collect(Collectors.joining(File.pathSeparator));
    }

    Future<HttpResponse<String>> get(String path) {
        String port = awaitLog("Started ").replaceAll("(?s).*started on port (\\d+).*", "$1");
        return HttpClient.newHttpClient()
                .sendAsync(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    String awaitLog(String text) {
        return await(text).atMost(3, MINUTES).until(this::log, lines -> lines.contains(text));
    }

    /** Unlike {@link Process#destroy}, this leaves the process's input open. */
    void sigterm() {
        process.toHandle().destroy();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
