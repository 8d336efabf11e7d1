package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.actuate.RunningApp.Answer;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import example.shop.Warehouse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.test.util.ReflectionTestUtils;

/** What an operator sees of a service that declares no pool. */
class AdoptedPoolsTest {
    private static RunningApp app;

    private final SparseAdapter legacy = new SparseAdapter();
    private final CountDownLatch answer = new CountDownLatch(1);

    @BeforeAll
    static void start() {
        app = new RunningApp(
                RunningApp.Plain.class, RunningApp.WRITABLE, "management.endpoint.health.show-details=always");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void adopt() {
        app.context.getBean(DefaultPoolRegistry.class).register("legacy", legacy);
    }

    @AfterEach
    void letGo() {
        answer.countDown();
        app.context.getBean(DefaultPoolRegistry.class).unregister("legacy");
    }

    @Test
    void whatAPoolDoesNotKeepIsAbsent() {
        assertThat(app.get("/legacy").at("stats")).isEqualTo(Map.of("poolSize", 3, "threadLimit", 4));
        await().untilAsserted(() -> assertThat(health().at("components.executors.details.legacy"))
                .isEqualTo(Map.of("condition", "unknown", "threadLimit", 4)));
        assertThat(scrape().lines().filter(line -> line.contains("name=\"legacy\"")))
                // Every pool has a verdict, whatever it keeps.
                .filteredOn(line -> !line.startsWith("executor_verdict"))
                .containsExactlyInAnyOrder(
                        "executor_target_wait_seconds{name=\"legacy\"} 0.1",
                        "executor_pool_size_threads{name=\"legacy\"} 3.0",
                        "executor_pool_core_threads{name=\"legacy\"} 4.0",
                        "executor_pool_max_threads{name=\"legacy\"} 4.0",
                        "executor_pool_limit_threads{name=\"legacy\"} 4.0",
                        "executor_overridden{name=\"legacy\"} 0.0");
    }

    @Test
    void theAnswerToAChangeHasItsNotes() {
        List<String> notes = List.of(SparseAdapter.NOTE);

        assertThat(app.post("legacy", "{'coreSize': 8, 'maxSize': 8, 'dryRun': true}")
                        .at("notes"))
                .isEqualTo(notes);
        assertThat(app.post("legacy", "{'coreSize': 8, 'maxSize': 8}").at("notes"))
                .isEqualTo(notes);
        assertThat(app.get("/legacy").body()).doesNotContain("notes");
        assertThat(app.delete("legacy").at("notes")).isEqualTo(notes);
    }

    @Test
    void aRequestForAPoolThatHangsIsAnswered() {
        Object pool =
                app.context.getBean(DefaultPoolRegistry.class).find("legacy").orElseThrow();
        ReflectionTestUtils.setField(ReflectionTestUtils.getField(pool, "caller"), "patience", Duration.ofMillis(200));
        legacy.counts = () -> {
            Warehouse.reserve(answer);
            return legacy.sizes().build();
        };

        for (String path : List.of("/legacy", "/legacy/diagnosis", "/legacy/advice")) {
            Answer late = app.get(path);
            assertThat(late.status()).as(path).isEqualTo(503);
            assertThat(late.body()).contains("answer", "thread dump");
        }
        assertThat(app.post("legacy", "{'coreSize': 8, 'maxSize': 8, 'trial': true}")
                        .status())
                .isEqualTo(503);
        assertThat(app.get("/legacy/history").status()).isEqualTo(200);
        assertThat(app.get("/legacy/timeline").status()).isEqualTo(200);
    }

    @Test
    void aChangeAndADiagnosisGoOnWhileTheLogIsBlockedAndTheLinesKeepTheirContext() {
        List<ILoggingEvent> lines = new CopyOnWriteArrayList<>();
        AppenderBase<ILoggingEvent> pipe = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent line) {
                Warehouse.reserve(answer);
                line.prepareForDeferredProcessing();
                lines.add(line);
            }
        };
        pipe.start();
        Logger log = (Logger) LoggerFactory.getLogger("dev.executors");
        CapturedLog.flush();
        log.addAppender(pipe);
        try {
            try (var trace = MDC.putCloseable("traceId", "4bf9")) {
                app.context
                        .getBean(DefaultPoolRegistry.class)
                        .find("tomcat")
                        .orElseThrow()
                        .change(Map.of("maxSize", 201), null);
            }
            assertThat(app.delete("tomcat").status()).isEqualTo(200);
            assertThat(app.post("legacy", "{'coreSize': 8, 'maxSize': 8}").status())
                    .isEqualTo(200);
            assertThat(app.get("/legacy/diagnosis").status()).isEqualTo(200);
            assertThat(lines).isEmpty();

            answer.countDown();
            CapturedLog.flush();
            assertThat(lines)
                    .filteredOn(line -> line.getMessage().contains("revision"))
                    .hasSize(3)
                    .first()
                    .returns(Thread.currentThread().getName(), ILoggingEvent::getThreadName)
                    .returns(Map.of("traceId", "4bf9"), ILoggingEvent::getMDCPropertyMap);
            assertThat(lines.get(lines.size() - 1).getMDCPropertyMap()).isEmpty();
        } finally {
            log.detachAppender(pipe);
        }
    }

    @Test
    void aPoolThatIsFullLeavesHealthUp() {
        legacy.counts = () -> legacy.sizes()
                .activeCount(4)
                .queueSize(9)
                .queueRemainingCapacity(0)
                .build();

        await().untilAsserted(() -> assertThat(health().body()).contains("\"condition\":\"full\""));
        assertThat(health().at("components.executors.status")).isEqualTo("UP");
    }

    @ParameterizedTest
    @ValueSource(strings = {"threw java.lang.IllegalStateException", "did not answer"})
    void anAdapterThatFailsTakesOnlyItsOwnFigures(String fault) {
        legacy.counts = () -> {
            if (fault.contains("answer")) {
                Warehouse.reserve(answer);
            }
            throw new IllegalStateException("password=1");
        };

        await().pollInSameThread().untilAsserted(() -> {
            Answer list = app.get("");
            assertThat(list.at("pools.legacy.error")).asString().contains(fault);
            assertThat(list.at("pools.tomcat.stats.threadLimit")).isEqualTo(200);
            assertThat(list.body()).doesNotContain("password");
        });
        await().pollInSameThread().untilAsserted(() -> {
            Answer health = health();
            assertThat(health.at("components.executors.status")).isEqualTo("UP");
            assertThat(health.at("components.executors.details.legacy.error"))
                    .asString()
                    .contains(fault);
            assertThat(health.body()).contains("\"tomcat\":{\"condition\":\"ok\"");
        });
        assertThat(scrape())
                .contains("executor_pool_size_threads{name=\"legacy\"} NaN")
                .contains("executor_pool_max_threads{name=\"tomcat\"} 200.0");

        legacy.counts = () -> legacy.sizes().build();
        answer.countDown();

        await().untilAsserted(() -> {
            assertThat(app.get("").body()).doesNotContain("\"error\"");
            assertThat(scrape()).contains("executor_pool_size_threads{name=\"legacy\"} 3.0");
        });
    }

    @Test
    void aRevertThatIsOverdueShowsEvenWhileThePoolCannotBeRead() {
        legacy.beforeApply = next -> {
            if (next.coreSize() == 4) {
                throw new IllegalStateException("password=1");
            }
        };
        Object until =
                app.post("legacy", "{'coreSize': 2, 'revertAfter': '10ms'}").at("revertsAt.coreSize");
        Map<String, Object> overdue =
                Map.of("since", until, "reason", "The pool threw java.lang.IllegalStateException. The log says why.");

        await().untilAsserted(
                        () -> assertThat(app.get("/legacy").at("$..overdue")).isEqualTo(List.of(overdue)));
        legacy.counts = () -> {
            throw new IllegalStateException();
        };
        assertThat(app.get("").at("pools.legacy.overdue")).isEqualTo(overdue);
        assertThat(scrape()).contains("executor_revert_overdue 1.0");

        legacy.counts = () -> legacy.sizes().build();
        legacy.beforeApply = next -> {};
        await().untilAsserted(() -> assertThat(app.get("/legacy").body()).doesNotContain("overdue"));
        assertThat(scrape()).contains("executor_revert_overdue 0.0");
        assertThat(legacy.settings().coreSize()).isEqualTo(4);
    }

    @Test
    void theOverridesOfAPoolThatHasBeenReadAreWrittenWithoutReadingItAgain() {
        RegisteredPool pool =
                app.context.getBean(DefaultPoolRegistry.class).find("legacy").orElseThrow();
        PoolSnapshot snapshot = pool.change(Map.of("coreSize", 2), null);
        legacy.beforeSettings = () -> {
            throw new IllegalStateException("no broker");
        };

        assertThat(OverridesYaml.of(Map.of(pool, snapshot), List.of(pool))).contains("legacy:", "core-size: 2");
    }

    private static Answer health() {
        return app.send("GET", "health", "");
    }

    private static String scrape() {
        return app.send("GET", "prometheus", "").body();
    }
}
