package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.DOUBLE;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.boot.DocPage;
import dev.executors.boot.actuate.RunningApp.Answer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the recorder adds to the endpoint, over HTTP and in real time. */
class RecordedViewsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static RunningApp app;

    @BeforeAll
    static void start() {
        app = new RunningApp(
                RunningApp.Plain.class,
                RunningApp.WRITABLE,
                "management.endpoint.health.show-details=always",
                "management.health.executors.stalled-after=1s",
                "executors.pools.mail.core-size=1",
                "executors.pools.mail.queue-capacity=2",
                "executors.pools.idle.core-size=1",
                "executors.pools.orders.core-size=8",
                "executors.pools.orders.queue-capacity=5000",
                "executors.pools.orders.shutdown-timeout=0");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void troubleShowsWhileItLastsAndAfterwards() throws Exception {
        ManagedPool mail = app.context.getBean("mail", ManagedPool.class);
        Semaphore gate = new Semaphore(0);
        mail.named("receipt").submit(() -> {}).get();
        try {
            await().until(() -> mail.stats().activeCount() == 0);
            mail.named("newsletter").execute(gate::acquireUninterruptibly);
            await().until(() -> mail.stats().activeCount() == 1);
            mail.named("receipt").execute(() -> {});
            mail.named("receipt").execute(() -> {});

            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(app.get("").at("pools.mail"))
                        .asInstanceOf(MAP)
                        .containsEntry("condition", "stalled")
                        .containsKey("lastTrouble");
                assertThat(app.get("/mail/tasks").at("tasks[0]"))
                        .asInstanceOf(MAP)
                        .containsEntry("share", 1.0);
            });
            assertThat(app.send("GET", "health", "").at("components.executors.details.mail.condition"))
                    .isEqualTo("stalled");
            assertThat(app.get("/mail").at("lastTrouble")).asInstanceOf(MAP).containsOnlyKeys("began");
            Answer tasks = app.get("/mail/tasks");
            assertThat(tasks.at("tasks[0]"))
                    .asInstanceOf(MAP)
                    .containsAllEntriesOf(Map.of("name", "newsletter", "running", 1))
                    .doesNotContainKey("runMillis");
            assertThat(tasks.at("tasks[1]"))
                    .asInstanceOf(MAP)
                    .containsAllEntriesOf(Map.of("name", "receipt", "waiting", 2, "completed", 1));
        } finally {
            gate.release();
        }

        await().atMost(PATIENCE).until(() -> app.get("/mail").body().contains("\"ended\""));
        Answer timeline = app.get("/mail/timeline");
        assertThat(timeline.at("$.sum($.timeline[*].arrivals)"))
                .asInstanceOf(DOUBLE)
                .isEqualTo(4);
        assertThat(timeline.at("timeline[*].waiting")).asInstanceOf(LIST).contains(2);
        assertThat(app.get("/mail/timeline?since=" + timeline.at("timeline[1].time"))
                        .at("timeline[0]"))
                .isEqualTo(timeline.at("timeline[2]"));
    }

    @Test
    void whatIsUnknownIsLeftOut() {
        await().atMost(PATIENCE).until(() -> app.get("/idle/timeline").body().contains("time"));

        assertThat(app.get("/idle/timeline").at("timeline[0]"))
                .asInstanceOf(MAP)
                .containsOnlyKeys(
                        "time",
                        "seconds",
                        "threads",
                        "threadLimit",
                        "active",
                        "waiting",
                        "arrivals",
                        "completed",
                        "failed",
                        "turnedAway",
                        "oldestWait",
                        "oldestRunning",
                        "condition");
        assertThat(app.get("/idle/tasks").at("tasks")).isEqualTo(List.of());
        assertThat(app.get("/idle").at("$")).asInstanceOf(MAP).doesNotContainKeys("trial", "lastTrouble");
    }

    @Test
    void sinceTakesATimeWithItsZone() {
        assertThat(app.get("/idle/timeline?since=2999-01-01T00:00:00+02:00").at("timeline"))
                .isEqualTo(List.of());
        for (String since : List.of("yesterday", "2030-01-31T14:02:00", "", "1700000000")) {
            Answer answer = app.get("/idle/timeline?since=" + since);
            assertThat(answer.status()).isEqualTo(400);
            assertThat(answer.body()).contains("since", "is not a time");
        }
    }

    @Test
    void anAdoptedPoolHasATimelineOfWhatItCountsAndNoTasks() {
        assertThat(app.get("/applicationTaskExecutor").at("condition")).isEqualTo("ok");
        await().atMost(PATIENCE)
                .until(() -> !app.get("/applicationTaskExecutor/timeline")
                        .at("timeline")
                        .equals(List.of()));
        assertThat(app.get("/applicationTaskExecutor/timeline").at("timeline[0]"))
                .asInstanceOf(MAP)
                .containsKeys("threads", "active", "waiting", "arrivals", "completed")
                .doesNotContainKeys("failed", "turnedAway", "runMillis", "waitMillis");

        Answer tasks = app.get("/applicationTaskExecutor/tasks");
        assertThat(tasks.status()).isEqualTo(404);
        assertThat(tasks.body()).contains("have no names");
    }

    @Test
    void theRunbooksTrialIsKeptWhenTasksOnlyWait() {
        ManagedPool orders = app.context.getBean("orders", ManagedPool.class);
        for (int i = 0; i < 5000; i++) {
            var unused = orders.submit(() -> {
                Thread.sleep(200);
                return null;
            });
        }
        await().atMost(PATIENCE).until(() -> orders.stats().completedTaskCount() > 200);
        String example = DocPage.named("runbooks.md").block("sh", "\"trial\"");

        Answer answer = app.post("orders", example.substring(example.indexOf('{'), example.indexOf('}') + 1));

        assertThat(answer.at("trial.outcome")).isEqualTo("running");
        await().atMost(PATIENCE)
                .until(() -> !app.get("/orders").at("trial.outcome").equals("running"));
        assertThat(app.get("/orders").at("trial")).asInstanceOf(MAP).containsEntry("outcome", "kept");
        assertThat(app.get("/orders/history").at("history[*].trial")).isEqualTo(List.of("kept", "running"));
        assertThat(orders.settings().coreSize()).isEqualTo(32);
    }
}
