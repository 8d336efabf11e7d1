package dev.executors.boot.internal.config;

import static dev.executors.boot.autoconfigure.Configs.RUNNER;
import static dev.executors.boot.autoconfigure.Configs.pool;
import static dev.executors.boot.autoconfigure.Configs.variables;
import static dev.executors.boot.autoconfigure.Configs.yaml;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.DocPage;
import dev.executors.boot.Problem;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.ReloadStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.PropertySource;

@ExtendWith(CapturedLog.class)
class WatchedFileTest {
    @TempDir
    Path folder;

    private Path file;
    private ApplicationContextRunner runner;

    @BeforeEach
    void writeFile() throws IOException {
        file = Files.writeString(folder.resolve("executors.yml"), orders("core-size: 2, max-size: 4"));
        runner = RUNNER.withPropertyValues("executors.watch.file=" + file, "executors.watch.interval=1h");
    }

    private static String orders(String settings) {
        return "executors.pools.orders: {" + settings + "}\n";
    }

    private static ReloadStatus poll(ApplicationContext context) {
        context.getBean(ConfigurationReloader.class).poll();
        return context.getBean(DefaultPoolRegistry.class).reloadStatus();
    }

    private ReloadStatus update(ApplicationContext context, String text) throws IOException {
        Files.writeString(file, text);
        poll(context);
        return poll(context);
    }

    private static String settings(ApplicationContext context) {
        return pool(context, "orders").settings().toString();
    }

    @Test
    void theFileLiesAboveOtherFilesAndBelowVariablesAndOverrides() {
        runner.withInitializer(yaml(orders("core-size: 1, max-size: 6")))
                .withInitializer(variables("EXECUTORS_POOLS_ORDERS_KEEPALIVE=5s"))
                .run(context -> {
                    assertThat(settings(context)).isEqualTo("{core-size: 2, max-size: 4, keep-alive: 5s}");
                    pool(context, "orders").change(Map.of("queueCapacity", 7), null);

                    update(context, orders("core-size: 3, keep-alive: 9s, queue-capacity: 9"));

                    assertThat(settings(context))
                            .isEqualTo("{core-size: 3, max-size: 6, queue-capacity: 7, keep-alive: 5s}");
                });
    }

    @Test
    void everySpellingOfItsKeyThatIsAcceptedCounts() {
        RUNNER.withPropertyValues("executors.watch-file=" + file)
                .run(context -> assertThat(settings(context)).isEqualTo("{core-size: 2, max-size: 4}"));
    }

    @Test
    void aKeyRemovedFromAnImportedFileIsGone() {
        runner.withPropertyValues("spring.config.import=file:" + file)
                .withInitializer(new ConfigDataApplicationContextInitializer())
                .run(context -> {
                    update(context, "threads: 3\n" + orders("core-size: '${threads}'"));
                    assertThat(settings(context)).isEqualTo("{core-size: 3}");
                });
    }

    @Test
    void onlyTheDocumentsOfActiveProfilesCount() {
        runner.withPropertyValues("spring.profiles.active=prod").run(context -> {
            update(
                    context,
                    orders("core-size: 1")
                            + "---\nspring.config.activate.on-profile: prod\n" + orders("core-size: 5")
                            + "---\nspring.config.activate.on-profile: '!prod'\n" + orders("core-size: 7"));
            assertThat(settings(context)).isEqualTo("{core-size: 5}");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            executors.pools.orders: {core-size: 3, max-size: x}\\n       | executors.yml], line 1
            executors.pools: {orders.core-size: 3, mail.core-szie: 1}\\n | Did you mean core-size?
            executors.pools.orders: {core-size: 3\\n                     | is not valid YAML
            executors.pools.orders: {core-size: 3, core-size: 4}\\n       | repeats a key at line 1, column 40
            executors.pools:\\n  orders: &base\\n    mail: *base\\n         | has an alias inside its own anchor at line 2
            executors.pools.orders: &list [*list]\\n                      | has an alias inside its own anchor
            executors.pools.orders: &base {*base : 1}\\n                  | has an alias inside its own anchor
            executors.pools.orders: &base {<<: *base}\\n                  | has an alias inside its own anchor
            executors.pools.orders.core-size: !!int x\\n                  | is not YAML in UTF-8
            spring.config.activate.on-cloud-platform: moon\\n             | spring.config.activate that cannot be read
            ''                                                           | is empty
            pools.orders.core-size: 3\\n                                 | is not read from a watched file
            """)
    void aBadUpdateChangesNothingUntilAGoodOneComes(String text, String message, CapturedOutput output) {
        runner.run(context -> {
            ReloadStatus status = update(context, text.replace("\\n", "\n"));

            assertThat(status.errors())
                    .singleElement()
                    .satisfies(error -> assertThat(error.message()).contains(message));
            assertThat(output).contains("No pool was changed", message);
            assertThat(settings(context)).isEqualTo("{core-size: 2, max-size: 4}");
            assertThat(poll(context).failureCount()).isOne();
            assertThat(update(context, orders("core-size: 3")).failed()).isFalse();
            assertThat(settings(context)).isEqualTo("{core-size: 3}");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"[*a, *a, *a, *a, *a, *a]", "{p: *a, q: *a, r: *a, s: *a}", "{<<: [*a, *a, *a, *a]}"})
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aliasesThatMultiplyAreRefused(String level) {
        StringBuilder text = new StringBuilder("a0: &a0 {x: 1}\n");
        for (int i = 1; i < 20; i++) {
            text.append("a%d: &a%d %s\n".formatted(i, i, level.replace("*a", "*a" + (i - 1))));
        }
        runner.run(context -> assertThat(update(context, text.toString()).errors())
                .singleElement()
                .satisfies(error -> assertThat(error.cause()).contains("grows too large")));
    }

    @Test
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void placeholdersThatMultiplyAreRefused() {
        StringBuilder text = new StringBuilder(orders("core-size: '${a40}'") + "a0: ''\n");
        for (int i = 1; i <= 40; i++) {
            text.append("a" + i + ": " + ("${a" + (i - 1) + "}").repeat(3) + "\n");
        }
        runner.withPropertyValues("spring.config.import=file:" + file)
                .withInitializer(new ConfigDataApplicationContextInitializer())
                .run(context -> assertThat(update(context, text.toString()).errors())
                        .singleElement()
                        .satisfies(error -> assertThat(error.cause()).contains("placeholder that cannot be resolved")));
    }

    @Test
    void poolsMayShareAnAnchor() {
        runner.run(context -> {
            update(context, "executors.pools:\n  mail: &base {core-size: 3}\n  orders: {<<: *base, max-size: 5}\n");
            assertThat(settings(context)).isEqualTo("{core-size: 3, max-size: 5}");
        });
    }

    @Test
    void aFileThatHasLostItsFinalLineBreakIsAppliedAfterALongerWait() {
        runner.run(context -> {
            update(context, "executors.pools.orders.max-size: 1");
            poll(context);
            assertThat(poll(context).lastAttempt()).isNull();
            assertThat(poll(context).failed()).isFalse();
            assertThat(settings(context)).isEqualTo("{max-size: 1}");

            update(context, "executors.pools.orders.max-size: 16");
            assertThat(settings(context)).isEqualTo("{max-size: 16}");
        });
    }

    @Test
    void aDirectoryInThePlaceOfTheFileIsRefused() {
        runner.run(context -> {
            Files.delete(file);
            Files.createDirectory(file);
            poll(context);
            assertThat(poll(context).errors()).extracting(Problem::cause).containsExactly("is not a regular file");
        });
    }

    @Test
    void theWatcherReportsAnErrorAndGoesOn(CapturedOutput output) {
        runner.withPropertyValues("executors.watch.interval=10ms").run(context -> {
            context.getEnvironment().getPropertySources().addLast(new PropertySource<>("broken", new Object()) {
                @Override
                public Object getProperty(String name) {
                    if (name.equals("broken")) {
                        throw new NoClassDefFoundError("hunter2");
                    }
                    return null;
                }
            });

            Files.writeString(file, orders("core-size: '${broken}'"));
            await().untilAsserted(
                            () -> assertThat(output).contains("could not be read: java.lang.NoClassDefFoundError"));
            Files.writeString(file, orders("core-size: 3"));

            await().untilAsserted(() -> assertThat(settings(context)).isEqualTo("{core-size: 3}"));
            assertThat(output).doesNotContain("hunter2");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReloadSkipsAPoolThatWasUnregistered(boolean anotherTakesItsName) {
        runner.withPropertyValues("executors.pools.mail=").run(context -> {
            DefaultPoolRegistry registry = context.getBean(DefaultPoolRegistry.class);
            ManagedPool other = ManagedPool.builder("mail").build();
            registry.unregister("mail");
            if (anotherTakesItsName) {
                registry.register(other, null);
            }

            ReloadStatus status = update(context, orders("core-size: 3") + "executors.pools.mail.core-size: 1\n");

            assertThat(status.errors()).isEmpty();
            assertThat(settings(context)).isEqualTo("{core-size: 3}");
            assertThat(other.settings().given()).isEmpty();
            other.shutdown();
        });
    }

    @Test
    void aChangeDoesNotWaitForAReload() {
        runner.run(context -> {
            synchronized (context.getBean(ConfigurationReloader.class)) {
                assertThat(CompletableFuture.runAsync(
                                () -> pool(context, "orders").change(Map.of("coreSize", 3), null)))
                        .succeedsWithin(Duration.ofSeconds(10));
            }
        });
    }

    @Test
    void anUpdateThatAnOverrideHeldBackAppliesWhenThatEnds() {
        runner.withPropertyValues("executors.pools.mail=").run(context -> {
            pool(context, "orders").change(Map.of("coreSize", 4), null);
            assertThat(update(context, orders("core-size: 1, max-size: 3")).failed())
                    .isTrue();

            pool(context, "mail").change(Map.of("coreSize", 1), null);
            assertThat(poll(context).failureCount()).isOne();
            assertThat(pool(context, "orders").reset(Map.of(), null).overrides())
                    .isEmpty();

            assertThat(settings(context)).isEqualTo("{core-size: 1, max-size: 3}");
            assertThat(poll(context).failed()).isFalse();
        });
    }

    @Test
    void aFileThatIsStillBeingWrittenIsNotRead() {
        runner.run(context -> {
            Files.writeString(file, "executors.pools.orders:\n  core-size: 1\n");
            assertThat(poll(context).lastAttempt()).isNull();
            update(context, "executors.pools.orders:\n  core-size: 1\n  max-size: 4\n");
            assertThat(pool(context, "orders").history()).hasSize(1);
        });
    }

    @Test
    void whatNeedsARestartIsPendingUntilItIsTakenBack() {
        runner.run(context -> {
            ReloadStatus status =
                    update(context, orders("core-size: 3, daemon: true, size-limit: 9") + "executors.pools.mail:\n");

            assertThat(status.pendingRestart())
                    .containsExactlyInAnyOrder(
                            "executors.pools.mail",
                            "executors.pools.orders.daemon",
                            "executors.pools.orders.size-limit");
            assertThat(settings(context)).isEqualTo("{core-size: 3}");
            assertThat(update(context, "# no pools\n").pendingRestart()).containsExactly("executors.pools.orders");
            assertThat(update(context, orders("core-size: 3")).pendingRestart()).isEmpty();
        });
    }

    @Test
    void aMissingFileStopsTheStartUnlessItIsOptional() throws IOException {
        Files.delete(file);

        runner.run(context -> assertThat(context.getStartupFailure()).hasMessageContaining("does not exist"));
        runner.withPropertyValues("executors.watch.file=optional:" + file, "executors.pools.orders=")
                .run(context -> {
                    update(context, orders("core-size: 3"));
                    Files.delete(file);
                    poll(context);
                    assertThat(poll(context).failed()).isTrue();
                    assertThat(settings(context)).isEqualTo("{core-size: 3}");
                });
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aConfigMapsSymlinkSwapIsSeen() throws IOException {
        Files.delete(file);
        swapIn("..first", orders("core-size: 2"));
        Files.createSymbolicLink(file, Path.of("..data/executors.yml"));
        String example = DocPage.named("fleet.md").block("yaml", "watch:").replace("/etc/executors", folder.toString());

        RUNNER.withInitializer(yaml(example))
                .withPropertyValues("executors.watch.interval=10ms")
                .run(context -> {
                    swapIn("..second", orders("core-size: 5"));
                    await().untilAsserted(() -> assertThat(settings(context)).isEqualTo("{core-size: 5}"));
                });
    }

    private void swapIn(String version, String text) throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve(version)).resolve("executors.yml"), text);
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of(version));
        Files.move(link, folder.resolve("..data"), ATOMIC_MOVE);
    }
}
