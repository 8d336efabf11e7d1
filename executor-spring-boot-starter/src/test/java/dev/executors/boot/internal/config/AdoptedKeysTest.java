package dev.executors.boot.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedPool;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.registry.ReloadStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

@ExtendWith(CapturedLog.class)
class AdoptedKeysTest {
    private static final String ORDERS = "executors.pools.orders.max-size: 4\n";

    @TempDir
    Path folder;

    static class Beans {
        @Bean
        ThreadPoolTaskExecutor mailExecutor() {
            var executor = new ThreadPoolTaskExecutor();
            executor.setCorePoolSize(2);
            executor.setMaxPoolSize(4);
            executor.setQueueCapacity(10);
            return executor;
        }

        @Bean("shop.Reports#0")
        @Lazy
        ThreadPoolExecutor reports() {
            return new ThreadPoolExecutor(2, 4, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(10));
        }

        @Bean
        ManagedPool ledger() {
            return ManagedPool.builder("ledger").build();
        }
    }

    private Instance start(String file, String... settings) throws IOException {
        return Instance.start(Files.writeString(folder.resolve("executors.yml"), file + "\n"), Beans.class, settings);
    }

    private static List<Integer> sizes(Instance app, String bean) {
        Object found = app.context().getBean(bean);
        var executor = found instanceof ThreadPoolTaskExecutor spring
                ? spring.getThreadPoolExecutor()
                : (ThreadPoolExecutor) found;
        return List.of(executor.getCorePoolSize(), executor.getMaximumPoolSize());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--executors.adopted.mailExecutor.maxSize=9",
                "--executors.adopted.mail-executor.max-size=9",
                "--executors.adopted.mail_executor.max_size=9",
                "--executors.adopted[mailExecutor].max_size=9",
                "EXECUTORS_ADOPTED_MAILEXECUTOR_MAXSIZE=9",
                "EXECUTORS_ADOPTED_MAIL_EXECUTOR_MAX_SIZE=9"
            })
    void everySpellingNamesThePoolOfTheFile(String setting) throws IOException {
        try (var app = start("executors.adopted.mailExecutor: {core-size: 3, max-size: 6}", setting)) {
            assertThat(sizes(app, "mailExecutor")).containsExactly(3, 9);
            assertThat(app.pool("mailExecutor").snapshot().overrides()).isEmpty();
            assertThat(app.status().unapplied()).isEmpty();
        }
    }

    @Test
    void aReloadResizesAndARemovedKeyGivesBackWhatThePoolHad() throws IOException {
        try (var app = start("executors.adopted: {mailExecutor.max-size: 6, ledger.max-size: 3}")) {
            assertThat(app.pool("ledger").settings().maxSize()).isEqualTo(3);

            app.reload("executors.adopted: {mailExecutor: {core-size: 8, max-size: 16}, ledger.paused: true}");
            assertThat(sizes(app, "mailExecutor")).containsExactly(8, 16);
            assertThat(app.pool("ledger").settings()).hasToString("{paused: true}");

            app.pool("mailExecutor").change(Map.of("maxSize", 20), null);
            app.pool("mailExecutor").reset(Map.of(), null);
            assertThat(sizes(app, "mailExecutor")).containsExactly(8, 16);

            assertThat(app.reload("# nothing").errors()).isEmpty();
            assertThat(sizes(app, "mailExecutor")).containsExactly(2, 4);
            assertThat(app.pool("ledger").settings().given()).isEmpty();
        }
    }

    @Test
    void theDefaultsAreNotForAdoptedPools() throws IOException {
        try (var app = start("executors: {defaults.core-size: 1, adopted.mailExecutor.max-size: 6}")) {
            assertThat(sizes(app, "mailExecutor")).containsExactly(2, 6);
        }
    }

    @Test
    void theCommonPoolMayBeNamedBeforeItsFirstUse(CapturedOutput log) throws IOException {
        try (var app = start("executors.adopted.commonPool.target-wait: 10m")) {
            assertThat(app.status().unapplied()).isEmpty();
            assertThat(log).doesNotContain("names no adopted pool");
        }
    }

    @Test
    void aPoolThatComesLaterGetsTheLatestKeys(CapturedOutput log) throws IOException {
        try (var app = start("executors.adopted.shop.reports-0.max-size: 6", "EXECUTORS_ADOPTED_TENANT_7_MAXSIZE=3");
                var tenant = ManagedPool.builder("tenant-7").build()) {
            assertThat(log).contains("EXECUTORS_ADOPTED_TENANT_7_MAXSIZE 3 names no adopted pool so far");
            assertThat(app.reload("executors.adopted.shop.reports-0.max-size: 7")
                            .unapplied())
                    .hasSize(2);

            app.context().getBean(PoolRegistry.class).adopt("tenant-7", tenant);

            assertThat(tenant.settings().maxSize()).isEqualTo(3);
            assertThat(sizes(app, "shop.Reports#0")).containsExactly(2, 7);
            assertThat(app.status().unapplied()).isEmpty();
        }
    }

    @Test
    void namesThatBootFoldsTogetherKeepTheirOwnKeys() throws IOException {
        String file = """
                executors.pools.shard-1-12.max-size: 2
                executors.adopted:
                  shard-11-2.max-size: 9
                  tenant-1-12.max-size: 3
                  tenant-11-2.max-size: 4
                  eu-west: {core-size: 2, max-size: 5}
                  '[euWest]': {max-size: 6}
                """;
        try (var app = start(file, "EXECUTORS_ADOPTED_TENANT_11_2_MAXSIZE=7")) {
            assertThat(Stream.of("tenant-1-12", "tenant-11-2", "tenant-112", "shard-11-2", "eu-west", "euWest")
                            .map(name -> {
                                var pool = new Beans().reports();
                                app.context().getBean(PoolRegistry.class).adopt(name, pool);
                                return pool.getMaximumPoolSize();
                            }))
                    .containsExactly(3, 7, 4, 9, 5, 6);
            assertThat(app.status().unapplied()).isEmpty();
        }
    }

    @Test
    void anExactNameHasTheRelaxedKeysOfHigherSourcesAndOfOtherSettings() throws IOException {
        String file = "executors.adopted: {mail-executor.core-size: 3, '[mailExecutor]': {max-size: 6}}";
        try (var app = start(file, "EXECUTORS_ADOPTED_MAILEXECUTOR_MAXSIZE=9")) {
            assertThat(sizes(app, "mailExecutor")).containsExactly(3, 9);

            assertThat(app.reload("executors.adopted: {'[mail-executor]': {core-size: 4}}")
                            .unapplied())
                    .singleElement()
                    .matches(problem -> problem.message().contains("Did you mean mailExecutor?"));
            assertThat(sizes(app, "mailExecutor")).containsExactly(2, 9);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--executors.pools.shard-11-2.max-size=9", "EXECUTORS_POOLS_SHARD_11_2_MAXSIZE=9"})
    void aDeclaredPoolDoesNotTakeTheKeysOfOtherNumbers(String setting) throws IOException {
        String file = "executors.pools.shard-1-12.max-size: 2";
        assertThatThrownBy(() -> start(file, setting))
                .hasMessageContaining("is another spelling of executors.pools.shard-1-12");

        try (var app = start(file, "EXECUTORS_POOLS_SHARD112_MAXSIZE=9")) {
            assertThat(app.pool("shard-1-12").settings().maxSize()).isEqualTo(9);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--executors.pools.ab-c.max-size=9", "EXECUTORS_POOLS_AB_C_MAXSIZE=9"})
    void norThoseOfOtherWords(String setting) {
        assertThatThrownBy(() -> start("executors.pools.a-bc.max-size: 2", setting))
                .hasMessageContaining("is another spelling of executors.pools.a-bc");
    }

    @ParameterizedTest
    @CsvSource({
        "ab-c, a-bc, 4",
        "ab-c, ab_c, 9",
        "abc, a-bc, 9",
        "myapp-mail-pool, my-app.mailPool, 9",
        "oauth2-tasks, oAuth2tasks, 9"
    })
    void anAdoptedPoolTakesOnlyTheKeysOfItsOwnWords(String key, String name, int maxSize) throws IOException {
        try (var app = start("executors.adopted: {%s.max-size: 9, '[%s]': {core-size: 3}}".formatted(key, name))) {
            var pool = new Beans().reports();
            app.context().getBean(PoolRegistry.class).adopt(name, pool);

            assertThat(List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize()))
                    .containsExactly(3, maxSize);
            assertThat(app.status().unapplied()).hasSize(maxSize == 9 ? 0 : 1);
            app.reload("executors.adopted.%s.max-size: 9".formatted(key));
            assertThat(List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize()))
                    .containsExactly(2, maxSize);
        }
    }

    @Test
    void twoAdoptedNamesWithTheSameLettersNeedBrackets() {
        assertThatThrownBy(() -> start("executors.adopted: {ab-c.max-size: 9, a-bc.core-size: 3}"))
                .hasMessageContainingAll("is another spelling of executors.adopted.ab-c", "brackets");
    }

    @Test
    void aMistypedNameIsReportedAndHoldsNothingUp(CapturedOutput log) throws IOException {
        try (var app = start(ORDERS)) {
            ReloadStatus status = app.reload("executors: {pools.orders.max-size: 5, adopted.mailExecuter.max-size: 6}");

            assertThat(status.failed()).isFalse();
            assertThat(app.pool("orders").settings().maxSize()).isEqualTo(5);
            assertThat(status.unapplied()).hasSize(1);
            assertThat(status.unapplied().get(0).message())
                    .contains("executors.adopted.mailExecuter.max-size 6", "line 1", "Did you mean mailExecutor?");
            assertThat(log).contains(status.unapplied().get(0).message());
        }
    }

    @Test
    void aLazyBeanThatRefusesItsKeysIsStillCreated(CapturedOutput log) throws IOException {
        try (var app = start("executors.adopted.shopReports0: {max-size: 6, paused: true}")) {
            assertThat(sizes(app, "shop.Reports#0")).containsExactly(2, 4);
            assertThat(app.status().unapplied())
                    .extracting(Problem::key)
                    .containsExactly("executors.adopted.shopReports0.paused");
            assertThat(log).contains("Pool 'shop.Reports#0' keeps its own settings");

            assertThat(app.reload("# nothing").unapplied()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mailExecutor.max-szie: 6           | mailExecutor.max-szie 6 is not a known setting       | Did you mean max-size?
            mailExecutor.daemon: true          | daemon true cannot be changed in an adopted pool     | where the pool is made
            mailExecutor.queue-capacity: 5     | queue-capacity 5 cannot be changed in this task-exec | Use any of core-size, max-size
            mailExecutor.core-size: 5          | core-size 5 is above max-size 4                      | Raise max-size to 5
            mailExecutor.max-size: 1           | core-size 2 is above max-size 1                      | or lower core-size
            mailExecutor: 6                    | mailExecutor 6 has a value in place of settings      | core-size: 4
            max-size: 6                        | max-size 6 names no pool                             | Indent it
            later.max-size: 0                  | max-size 0 is too small                              | Use 1 or more
            later.keep-alive: 60               | keep-alive 60 has no unit                            | as in 30s
            Orders.max-size: 6                 | max-size 6 names a declared pool                     | Move it to executors.pools.orders
            ledger.continue-on-failure: true   | true cannot be changed in this                       | Use any of core-size
            """)
    void aFaultStopsTheStartAndRefusesAReload(String key, String fault, String fix) throws IOException {
        String adopted = "executors.adopted." + key;
        assertThatThrownBy(() -> start(ORDERS + adopted))
                .isInstanceOf(RefusedSettingsException.class)
                .hasMessageContainingAll(fault, fix);

        try (var app = start(ORDERS, "--management.endpoint.env.show-values=always")) {
            ReloadStatus status = app.reload("executors.pools.orders.max-size: 5\n" + adopted);

            assertThat(status.errors()).hasSize(1);
            assertThat(status.errors().get(0).message()).contains(fault, fix);
            assertThat(app.pool("orders").settings().maxSize()).isEqualTo(4);
            assertThat(sizes(app, "mailExecutor")).containsExactly(2, 4);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EXECUTORS_ADOPTED_MAIL_EXECUTOR_MAX_SZIE=6 | Did you mean max-size?
            EXECUTORS_ADOPTED_MAILEXECUTOR=6           | Name it like EXECUTORS_ADOPTED_NAME_MAXSIZE
            EXECUTORS_ADOPTED_MAXSIZE=6                | Name it like EXECUTORS_ADOPTED_NAME_MAXSIZE
            EXECUTORS_ADOPT_MAILEXECUTOR_MAXSIZE=6     | Did you mean EXECUTORS_ADOPTED?
            --executors.adoptd.mailExecutor.max-size=6 | Did you mean executors.adopted?
            --executors.pools.mailExecutor.max-size=6  | move the keys to executors.adopted.mailExecutor
            """)
    void aMisplacedKeyStopsTheStart(String setting, String fix) {
        assertThatThrownBy(() -> start(ORDERS, setting)).hasMessageContaining(fix);
    }

    @Test
    void aReloadThatAnOverrideBlocksFollowsItsEnd() throws IOException {
        try (var app = start(ORDERS)) {
            app.pool("mailExecutor").change(Map.of("maxSize", 3), null);

            assertThat(app.reload(ORDERS + "executors.adopted.mail-executor.core-size: 4")
                            .errors())
                    .extracting(Problem::origin)
                    .containsExactly("with the running pool's overrides");
            app.pool("mailExecutor").reset(Map.of(), null);

            assertThat(sizes(app, "mailExecutor")).containsExactly(4, 4);
            assertThat(app.status().failed()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mailExecutor.core-size: ${PIN}",
                "mailExecutor.queue-capacity: ${PIN}",
                "mailExecutor.password: 731942",
                "later.core-size: ${PIN}",
                "later: {core-size: '${PIN}', max-size: 1}"
            })
    void aReportQuotesNoSecret(String key, CapturedOutput log) throws IOException {
        try (var app = start(ORDERS, "PIN=731942")) {
            assertThat(app.reload(ORDERS + "executors.adopted." + key).toString())
                    .contains("******")
                    .doesNotContainPattern("\\b731942\\b");
            assertThat(log).doesNotContainPattern("\\b731942\\b");
        }
    }
}
