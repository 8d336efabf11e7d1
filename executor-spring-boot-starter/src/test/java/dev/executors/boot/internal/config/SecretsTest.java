package dev.executors.boot.internal.config;

import static dev.executors.boot.autoconfigure.Configs.RUNNER;
import static dev.executors.boot.autoconfigure.Configs.variables;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.CapturedLog;
import dev.executors.boot.Problem;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.ApplicationContext;

/** A value that is refused may be a secret in the wrong place. */
@ExtendWith(CapturedLog.class)
class SecretsTest {
    private static final String SHOW_VALUES = "management.endpoint.env.show-values=";
    private static final String[] SECRETS = {"hunter2", "867530999"};

    @TempDir
    Path folder;

    private Path file;
    private ApplicationContextRunner runner;

    @BeforeEach
    void writeFile() throws IOException {
        file = Files.writeString(folder.resolve("executors.yml"), "executors.pools.a:\n");
        runner = RUNNER.withPropertyValues("executors.watch.file=" + file, "executors.watch.interval=1h")
                .withInitializer(variables("PASSWORD=hunter2", "PIN=867530999"));
    }

    private String refusalOf(ApplicationContext context, String pool) throws IOException {
        Files.writeString(file, "executors.pools.a: " + pool + "\n");
        context.getBean(ConfigurationReloader.class).poll();
        context.getBean(ConfigurationReloader.class).poll();
        return context.getBean(DefaultPoolRegistry.class).reloadStatus().errors().stream()
                .map(Problem::message)
                .collect(joining("\n"));
    }

    /** One case for each way in which a value gets into a message. */
    static Stream<String> faultyPools() {
        return Stream.of(
                "{core-size: '${PASSWORD}'}",
                "{keep-alive: '${PIN}'}",
                "{growth: '${PASSWORD}'}",
                "{core-size: '-${PIN}'}",
                "{core-size: '${PIN}', max-size: 4}",
                "{core-size: 999999999, max-size: '${PIN}'}",
                "{core-size: '${PIN}', max-size: 999999999, queue-type: unbounded}",
                "{max-size: '${PIN}', size-limit: 4}",
                "{core-size: '${PIN}', size-limit: 4}",
                "{thread-priority: '${PIN}'}",
                "{thread-factory: '${PASSWORD}', thread-group: '${PIN}'}",
                "{daemon: '${PASSWORD}', Daemon: '${PIN}'}",
                "${PASSWORD}");
    }

    @ParameterizedTest
    @MethodSource("faultyPools")
    void aPlaceholderIsNeverShownResolved(String pool, CapturedOutput output) {
        runner.withPropertyValues(SHOW_VALUES + "always")
                .run(context ->
                        assertThat(refusalOf(context, pool)).contains("${P").doesNotContain(SECRETS));
        runner.run(context -> assertThat(context.getStartupFailure().getMessage())
                .contains("${P")
                .doesNotContain(SECRETS));
        assertThat(output).doesNotContain(SECRETS);
    }

    @ParameterizedTest
    @MethodSource("faultyPools")
    void aReloadHidesValuesAsTheEnvEndpointDoes(String pool, CapturedOutput output) {
        String literal = pool.replace("${PASSWORD}", "hunter2").replace("${PIN}", "867530999");

        runner.run(context -> assertThat(refusalOf(context, literal))
                .contains("executors.pools.a", "******", "executors.yml], line 1")
                .doesNotContain(SECRETS));
        assertThat(output).doesNotContain(SECRETS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"*hunter2", "!hunter2 x", "!!int hunter2", "!!float hunter2", "[hunter2", "@hunter2"})
    void aSyntaxErrorQuotesNothing(String pool, CapturedOutput output) {
        runner.run(
                context -> assertThat(refusalOf(context, pool)).contains("YAML").doesNotContain(SECRETS));
        assertThat(output).doesNotContain(SECRETS);
    }

    @ParameterizedTest
    @CsvSource({"never, ******", "when-authorized, ******", "ALWAYS, lots"})
    void valuesAreShownOnlyIfEveryoneMaySeeThem(String showValues, String shown) {
        runner.withPropertyValues(SHOW_VALUES + showValues)
                .run(context ->
                        assertThat(refusalOf(context, "{max-size: lots}")).contains("max-size " + shown + " is not"));
    }

    @Test
    void theApplicationsSanitizingFunctionsApply() {
        runner.withPropertyValues(SHOW_VALUES + "always")
                .withBean(
                        SanitizingFunction.class,
                        () -> data -> data.getKey().endsWith("growth") ? data.withValue("hidden") : data)
                .run(context -> assertThat(refusalOf(context, "{max-size: lots, growth: hunter2}"))
                        .contains("max-size lots", "growth hidden"));
    }
}
