package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.executors.ManagedPool;
import dev.executors.Setting;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Verdict;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Waits for the connections of a real HikariCP, which has eight. */
class ConnectionDiagnosisTest {
    private final HikariDataSource source = new HikariDataSource();
    private final CountDownLatch end = new CountDownLatch(1);
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withPropertyValues("executors.pools.web.core-size=40", "executors.pools.jobs.core-size=20")
            .withBean("dataSource", HikariDataSource.class, () -> source);
    private ApplicationContext context;

    private interface Incident {
        void stage() throws Exception;
    }

    @Test
    void theNameThatHoldsThemAllIsBlamedByEveryPoolMarkedAndLimited() throws Exception {
        run(() -> {
            submit("jobs", "export", 20, () -> withConnection(this::query));
            awaitWaiters(12);
            submit("web", "login", 3, () -> withConnection(() -> null));
            awaitWaiters(15);

            for (String pool : List.of("dataSource", "web", "jobs")) {
                Diagnosis diagnosis = diagnose(pool);

                assertThat(diagnosis.verdict()).as("%s", diagnosis).isEqualTo(Verdict.BLOCKED);
                assertThat(diagnosis.summary())
                        .startsWith("login ")
                        .contains("waits for a connection of dataSource. export of 'jobs' holds 8 of 8, for ");
                assertThat(diagnosis.cause()).isEqualTo(new Cause("jobs", "export"));
                assertThat(diagnosis.changes()).hasSize(2);
                assertThat(diagnosis.changes().get(0))
                        .returns("jobs", Change::pool)
                        .returns("export", Change::task)
                        .returns(Map.of(Setting.MAX_RUNNING, 6), Change::settings);
                assertThat(diagnosis.changes().get(1))
                        .returns("dataSource", Change::pool)
                        .returns(true, Change::trial);
            }
            assertThat(context.getBean(PoolDiagnosers.class).heldUpBy(pool("jobs")))
                    .contains("dataSource");
            Map<String, Object> health =
                    context.getBean(PoolsHealth.class).check().details();
            assertThat(health)
                    .extractingByKey("jobs", MAP)
                    .extractingByKey("holdsUp", LIST)
                    .contains("dataSource");
            assertThat(health).extractingByKey("web", MAP).doesNotContainKey("holdsUp");

            pool("jobs").change(Map.of("task", "export", "maxRunning", 6), null);

            await().untilAsserted(() -> assertThat(diagnose("dataSource").toString())
                    .contains("8 of 8 connections are in use, and 15 threads wait for one.")
                    .contains("export is limited to 6 already", "since 12 more of export wait for a connection"));
            assertThat(diagnose("dataSource").changes())
                    .as("while the limit takes effect")
                    .isEmpty();
        });
    }

    @Test
    void twoNamesThatShareThemAreBothBlamedAndLimited() throws Exception {
        run(() -> {
            submit("jobs", "export", 5, () -> withConnection(this::query));
            submit("jobs", "invoice", 3, () -> withConnection(this::query));
            await().until(() -> pool("dataSource").stats().activeCount() == 8);
            submit("jobs", "invoice", 5, () -> withConnection(this::query));
            submit("web", "login", 3, () -> withConnection(() -> null));
            awaitWaiters(8);

            Diagnosis diagnosis = diagnose("dataSource");
            assertThat(diagnosis.summary())
                    .startsWith("login ")
                    .contains("export of 'jobs' holds 5 of 8")
                    .endsWith("invoice of 'jobs' keeps connections long too.");
            assertThat(diagnosis.changes())
                    .extracting(Change::label)
                    .containsExactly(
                            "Limit export to 3 at once for 10 minutes", "Limit invoice to 3 at once for 10 minutes");

            pool("jobs").change(Map.of("task", "export", "maxRunning", 5), null);
            await().untilAsserted(() -> assertThat(diagnose("dataSource").changes())
                    .extracting(Change::label)
                    .containsExactly("Limit invoice to 1 at once for 10 minutes"));
        });
    }

    /** Nothing is known of its usual loans, and it has what the export leaves. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aBusyNameWithShortLoansIsNotBlamedBesideTheHolder(int longLoans) throws Exception {
        run(() -> {
            submit("jobs", "export", 5, () -> withConnection(this::query));
            submit("web", "search", longLoans, () -> withConnection(this::query));
            await().until(() -> pool("dataSource").stats().activeCount() == 5 + longLoans);
            CountDownLatch loans = new CountDownLatch(80);
            Map.of("search", 250, "login", 20)
                    .forEach((name, millis) -> submit("web", name, 19, () -> {
                        while (end.getCount() > 0) {
                            withConnection(() -> end.await(millis, TimeUnit.MILLISECONDS));
                            loans.countDown();
                        }
                        return null;
                    }));
            assertThat(loans.await(1, TimeUnit.MINUTES)).isTrue();
            await().until(() -> !Recordings.of(pool("dataSource")).troubles().isEmpty());

            Diagnosis diagnosis = diagnose("dataSource");

            assertThat(diagnosis.summary())
                    .as("%s", diagnosis)
                    .contains("export of 'jobs' holds 5")
                    .doesNotContain("long too");
            assertThat(diagnosis.changes()).extracting(Change::task).doesNotContain("search");
        });
    }

    @Test
    void connectionsThatNobodyUsesHaveLeaked() throws Exception {
        run(() -> {
            submit("jobs", "export", 8, source::getConnection);
            await().until(() -> pool("jobs").stats().completedTaskCount() == 8);
            submit("web", "login", 3, () -> withConnection(() -> null));
            awaitWaiters(3);

            Diagnosis diagnosis = diagnose("web");

            assertThat(diagnosis.summary()).contains("Nobody uses 8 of 8: export borrowed them");
            assertThat(diagnosis.changes()).isEmpty();
        });
    }

    @Test
    void alsoIfTheirThreadsSoonWaitForAnother() throws Exception {
        run(() -> {
            context.getBean("web", ManagedPool.class)
                    .reconfigure(settings -> settings.coreSize(8).maxSize(8));
            CountDownLatch all = new CountDownLatch(8);
            submit("web", "export", 8, () -> {
                source.getConnection();
                all.countDown();
                all.await();
                return end.await(100, TimeUnit.MILLISECONDS);
            });
            submit("web", "login", 8, () -> withConnection(() -> null));
            awaitWaiters(8);

            assertThat(diagnose("web").summary()).contains("Nobody uses 8 of 8: export borrowed them");
        });
    }

    /** Another pool is slow to read. So by the time its stack is read, a holder has returned its connection and waits for the next. */
    @Test
    void shortLoansAreNeitherNestedNorLeaked() throws Exception {
        run(() -> {
            context.getBean(PoolRegistry.class).adopt("slow", new SlowToRead());
            context.getBean("web", ManagedPool.class)
                    .reconfigure(settings -> settings.coreSize(100).maxSize(100));
            submit("web", "search", 100, () -> {
                while (!end.await(5, TimeUnit.MILLISECONDS)) {
                    withConnection(() -> end.await(80, TimeUnit.MILLISECONDS));
                }
                return null;
            });
            await().until(() -> !Recordings.of(pool("dataSource")).troubles().isEmpty());

            Diagnosis diagnosis = diagnose("dataSource");

            assertThat(diagnosis.toString()).doesNotContain("REQUIRES_NEW", "Nobody uses", "does not show");
            assertThat(diagnosis.summary()).contains("search holds").doesNotContain("waiting for a permit");
        });
    }

    @Test
    void aHolderInNoPoolIsNotSaidToBeOfTheDataSource() throws Exception {
        run(() -> {
            for (int i = 0; i < 8; i++) {
                new Thread(new FutureTask<>(() -> withConnection(this::query))).start();
            }
            await().until(() -> pool("dataSource").stats().activeCount() == 8);
            submit("web", "login", 3, () -> withConnection(() -> null));
            awaitWaiters(3);

            assertThat(diagnose("web").summary()).contains(" holds 8 of 8").doesNotContain("of 'dataSource'");
        });
    }

    @Test
    void holdersThatWaitForASecondAreDeadlocked() throws Exception {
        run(() -> {
            CountDownLatch all = new CountDownLatch(8);
            submit(
                    "web",
                    "audit",
                    8,
                    () -> withConnection(() -> {
                        all.countDown();
                        all.await();
                        return withConnection(() -> null);
                    }));
            awaitWaiters(8);

            Diagnosis diagnosis = diagnose("web");

            assertThat(diagnosis.verdict()).as("%s", diagnosis).isEqualTo(Verdict.DEADLOCKED);
            assertThat(diagnosis.toString()).contains("the holders themselves wait for another", "REQUIRES_NEW");
            assertThat(diagnosis.changes()).singleElement().returns(Map.of(Setting.MAX_RUNNING, 4), Change::settings);
        });
    }

    @Test
    void aPoolThatGuardsAQueryIsOfferedNoMoreThreadsThanThereAreConnections() throws Exception {
        run(() -> {
            context.getBean("jobs", ManagedPool.class)
                    .reconfigure(settings -> settings.coreSize(6).maxSize(6));
            // Tasks of one length would end in step, and a sample could catch all of them between two queries.
            for (int i = 0; i < 400; i++) {
                long millis = 80L + i * 7 % 41;
                submit("jobs", "export", 1, () -> withConnection(() -> end.await(millis, TimeUnit.MILLISECONDS)));
            }
            // A data source that was idle at its last poll is left out, and an idle one is polled once a second.
            await().until(() -> pool("jobs").stats().completedTaskCount() >= 30);

            Diagnosis diagnosis = diagnose("jobs");

            assertThat(diagnosis.toString()).contains("of the 8 connections of dataSource");
            assertThat(diagnosis.changes())
                    .allMatch(change -> (int) change.settings().get(Setting.MAX_SIZE) <= 8);
        });
    }

    @Test
    void theAdviceToAddThreadsGoesWithItsOffer() throws Exception {
        run(() -> {
            context.getBean("jobs", ManagedPool.class)
                    .reconfigure(settings -> settings.coreSize(1).maxSize(1));
            submit("web", "search", 7, () -> withConnection(this::query));
            submit("jobs", "export", 5, () -> withConnection(this::query));

            Diagnosis diagnosis = await().atMost(Duration.ofMinutes(1))
                    .until(() -> diagnose("jobs"), made -> made.toString().contains("Add no thread"));

            assertThat(diagnosis.actions()).noneMatch(action -> action.matches(".*(more thread|Raise|raise).*"));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"executors.application-packages=com.shop,com.*", "executors.application-packages[0]=com.*"})
    void aPackageIsGivenByItsName(String property) {
        runner.withPropertyValues(property)
                .run(started -> assertThat(started)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("'com.*'", "such as com.shop"));
    }

    private static final class SlowToRead extends ThreadPoolExecutor {
        SlowToRead() {
            super(2, 2, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        }

        @Override
        public int getActiveCount() {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            return 1;
        }
    }

    private void run(Incident incident) throws SQLException {
        JdbcDataSource h2 = new JdbcDataSource();
        h2.setURL("jdbc:h2:mem:waits");
        source.setDataSource(h2);
        source.setMaximumPoolSize(8);
        source.getConnection().close();
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> source.getHikariPoolMXBean().getIdleConnections() == 8);
        runner.run(started -> {
            context = started;
            try {
                incident.stage();
            } finally {
                end.countDown();
                List.of("web", "jobs")
                        .forEach(
                                pool -> started.getBean(pool, ManagedPool.class).shutdownNow());
            }
        });
    }

    private void submit(String pool, String task, int times, Callable<?> work) {
        for (int i = 0; i < times; i++) {
            context.getBean(pool, ManagedPool.class).named(task).submit(work);
        }
    }

    @SuppressWarnings("try") // it is only held
    private Object withConnection(Callable<?> work) throws Exception {
        try (Connection held = source.getConnection()) {
            return work.call();
        }
    }

    private Object query() throws InterruptedException {
        end.await();
        return null;
    }

    private void awaitWaiters(int threads) {
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> pool("dataSource").stats().activeCount() == 8
                        && pool("dataSource").stats().waitingCount() == threads
                        && !Recordings.of(pool("dataSource")).troubles().isEmpty());
    }

    private RegisteredPool pool(String name) {
        return context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }

    private Diagnosis diagnose(String pool) {
        return context.getBean(PoolDiagnosers.class).diagnose(pool(pool)).orElseThrow();
    }
}
