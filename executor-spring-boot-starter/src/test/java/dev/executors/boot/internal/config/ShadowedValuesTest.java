package dev.executors.boot.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.CapturedLog;
import dev.executors.boot.internal.registry.ReloadStatus.Shadowed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

@ExtendWith(CapturedLog.class)
class ShadowedValuesTest {
    private static final String KEY = "executors.pools.orders.max-size";

    @TempDir
    Path folder;

    private Instance start(String file, String... settings) throws IOException {
        Path path = Files.writeString(folder.resolve("executors.yml"), file + "\n");
        return Instance.start(path, AdoptedKeysTest.Beans.class, settings);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pools.orders | --executors.pools.orders.maxSize=4 | the command-line argument --executors.pools.orders.maxSize
            pools.orders | EXECUTORS_POOLS_ORDERS_MAX_SIZE=4  | the environment variable EXECUTORS_POOLS_ORDERS_MAX_SIZE
            defaults     | EXECUTORS_DEFAULTS_MAXSIZE=4       | the environment variable EXECUTORS_DEFAULTS_MAXSIZE
            defaults     | EXECUTORS_POOLS_ORDERS_MAXSIZE=4   | the environment variable EXECUTORS_POOLS_ORDERS_MAXSIZE
            """)
    void aHigherSourceIsNamedUntilTheValuesAgree(String path, String setting, String by, CapturedOutput log)
            throws IOException {
        String file = "executors.pools.orders.core-size: 1\nexecutors." + path + ".max-size: ";
        try (var app = start(file + 16, setting)) {
            assertThat(app.status().shadowed()).containsExactly(new Shadowed(KEY, "16", "4", by));
            assertThat(app.reload(file + 32).shadowed()).containsExactly(new Shadowed(KEY, "32", "4", by));
            assertThat(app.reload("[").shadowed()).hasSize(1);
            assertThat(log).containsOnlyOnce(KEY + " 32 is not in force: the pool has 4, from " + by);

            assertThat(app.reload(file + 4).shadowed()).isEmpty();
            assertThat(log).contains(KEY + " is no longer outranked");
        }
    }

    @Test
    void anOverrideIsNamedForAsLongAsItLasts() throws IOException {
        try (var app = start(KEY + ": 32")) {
            app.pool("orders").change(Map.of("maxSize", 6), null);
            assertThat(app.status().shadowed()).containsExactly(new Shadowed(KEY, "32", "6", "an override"));

            app.pool("orders").reset(Map.of(), null);
            assertThat(app.status().shadowed()).isEmpty();

            var until = app.pool("orders")
                    .change(Map.of("maxSize", 6, "revertAfter", "1h"), null)
                    .revertsAt();
            assertThat(app.status().shadowed())
                    .extracting(Shadowed::by)
                    .containsExactly(
                            "an override until " + until.values().iterator().next());

            assertThat(app.reload("executors.pools.orders:").shadowed()).isEmpty();
        }
    }

    @Test
    void javaCodeAndAVariableAreBothNamedForAnAdoptedPool() throws IOException {
        String key = "executors.adopted.mailExecutor.max-size";
        String variable = "the environment variable EXECUTORS_ADOPTED_MAILEXECUTOR_MAXSIZE";
        try (var app = start(key + ": 32", "EXECUTORS_ADOPTED_MAILEXECUTOR_MAXSIZE=8")) {
            assertThat(app.status().shadowed()).containsExactly(new Shadowed(key, "32", "8", variable));

            app.context().getBean("mailExecutor", ThreadPoolTaskExecutor.class).setMaxPoolSize(6);
            app.pool("mailExecutor").snapshot(); // as the endpoint and the meters do

            assertThat(app.status().shadowed())
                    .containsExactly(
                            new Shadowed(key, "32", "6", "an override by Java code, and beneath it " + variable));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "executors: {defaults.max-size: 32, pools.orders.max-size: 4}",
                "executors.pools.orders.max-size: 32\n---\nexecutors.pools.orders.max-size: 4",
                "executors.pools.orders: {max-size: 4, keep-alive: 60s}"
            })
    void layersOfTheFileAndEqualValuesAreNoNews(String file) throws IOException {
        try (var app = start(file, "EXECUTORS_POOLS_ORDERS_KEEPALIVE=1m")) {
            assertThat(app.pool("orders").settings().maxSize()).isEqualTo(4);
            assertThat(app.status().shadowed()).isEmpty();
        }
    }

    @Test
    void aValueOfAnyOtherSourceCountsOnceItHasChanged() throws IOException {
        Path base = Files.writeString(folder.resolve("application.yml"), KEY + ": 8\n");
        try (var app = start("# 1", "--spring.config.location=file:" + base, "--" + KEY + "=4")) {
            assertThat(app.reload("# 2").shadowed()).isEmpty();

            app.context()
                    .getEnvironment()
                    .getPropertySources()
                    .addAfter("systemEnvironment", new MapPropertySource("consul", Map.of(KEY, 32)));

            assertThat(app.reload("# 3").shadowed()).extracting(Shadowed::value).containsExactly("32");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"${PIN}", "pin-731942", "${MISSING}"})
    void aValueThatMayBeASecretIsHidden(String value, CapturedOutput log) throws IOException {
        try (var app = start(KEY + ": " + value, "PIN=731942", "--" + KEY + "=4")) {
            assertThat(app.status().shadowed()).extracting(Shadowed::value).containsExactly("******");
            assertThat(log).doesNotContainPattern("\\b731942\\b");
        }
    }
}
