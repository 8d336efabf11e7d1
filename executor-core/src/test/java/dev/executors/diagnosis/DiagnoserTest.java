package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.internal.Log;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DiagnoserTest {
    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private final Logger logger = Logger.getLogger("dev.executors.diagnosis");
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

    @BeforeEach
    void listen() {
        Log.flush(Duration.ofSeconds(20));
        logger.setFilter(line -> lines.add(Thread.currentThread().getName() + ": " + line.getMessage()));
    }

    @AfterEach
    void stopListening() {
        logger.setFilter(null);
    }

    @Test
    void theFirstRejectionLogsTheCauseFromAnotherThread() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(2).queueCapacity(1));
        submit(pool, 3, fixture.end::await);
        DiagnosisFixture.awaitBlocked(pool, 2);

        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));

        assertThat(lines.poll(60, SECONDS))
                .startsWith("pool-diagnosis: Pool 'orders' has begun to turn tasks away: it was full. ")
                .contains("2 of 2 busy workers are blocked", "What to do: ");
    }

    @Test
    void aBurstThatIsOverByThenIsNotCalledHealthy() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(1).queueCapacity(0));
        submit(pool, 1, fixture.end::await);

        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));
        fixture.end.countDown();

        assertThat(lines.poll(60, SECONDS))
                .contains("it was full. It recovered before a diagnosis could be made. If short bursts");
    }

    @Test
    void anIncidentKeepsItsDiagnosisWhenThePoolIsHealthyAgain() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(2).queueCapacity(1));
        Diagnoser diagnoser = fixture.diagnoser(pool);
        submit(pool, 3, fixture.end::await);
        DiagnosisFixture.awaitBlocked(pool, 2);
        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));
        DiagnosisFixture.await(() -> diagnoser.incidents().stream().anyMatch(spell -> spell.diagnosis() != null));

        fixture.end.countDown();
        DiagnosisFixture.await(() -> diagnoser.incidents().get(0).ended() != null);

        fixture.expect(Verdict.HEALTHY, pool);
        assertThat(diagnoser.incidents()).singleElement().satisfies(incident -> {
            assertThat(incident.turnedAway()).isOne();
            assertThat(incident.diagnosis().verdict()).isEqualTo(Verdict.BLOCKED);
        });
        Log.flush(Duration.ofSeconds(20));
        assertThat(lines).hasSize(2).last().asString().contains("has recovered after", "It turned away 1 task.");
    }

    @Test
    void troubleThatEndsDuringTheFirstLookKeepsItsCause() throws Exception {
        ManagedPool pool = fixture.pool("orders", 2);
        Diagnoser diagnoser = fixture.diagnoser(pool);
        CountDownLatch dependency = new CountDownLatch(1);
        submit(pool.named("hang"), 2, dependency::await);
        submit(pool.named("quick"), 10_000, () -> Thread.sleep(2));

        DiagnosisFixture.await(() -> Thread.getAllStackTraces().values().stream()
                .map(Arrays::toString)
                .anyMatch(stack -> stack.contains("IncidentKeeper.look") && stack.contains("TimeUnit.sleep")));
        dependency.countDown();
        DiagnosisFixture.await(() -> diagnoser.incidents().get(0).diagnosis() != null);

        Diagnosis kept = diagnoser.incidents().get(0).diagnosis();
        assertThat(kept.verdict()).as("%s", kept).isEqualTo(Verdict.BLOCKED);
        assertThat(kept.longestRunning())
                .extracting(Diagnosis.RunningTask::task)
                .containsExactly("hang", "hang");
        assertThat(kept.stacks().get(0).stack()).anyMatch(frame -> frame.contains("CountDownLatch.await"));
    }

    @Test
    void aPoolWhoseTasksMostlyFailIsFailingWithoutAnIncident() throws Exception {
        ManagedPool pool = fixture.pool("orders", 2);
        Diagnoser diagnoser = fixture.diagnoser(pool);
        assertThat(diagnoser.verdict()).contains(Verdict.HEALTHY);
        for (int i = 0; i < 22; i++) {
            pool.submit(() -> Integer.parseInt("no number"));
        }
        DiagnosisFixture.await(() -> diagnoser.verdict().equals(Optional.of(Verdict.FAILING)));

        // The only task that ends while it is observed succeeds.
        submit(pool, 1, () -> Thread.sleep(200));
        fixture.expect(Verdict.FAILING, pool);
        assertThat(diagnoser.incidents()).isEmpty();
    }

    @Test
    void aRejectionRightBeforeAStopIsStillLogged() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.paused(true).queueCapacity(0));

        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));
        pool.shutdownNow();

        assertThat(lines.poll(60, SECONDS))
                .endsWith("it was paused and full. It was then shut down, before a diagnosis could be made.");
    }

    @Test
    void manyPoolsInTroubleShareAFewThreads() throws Exception {
        int pools = 5 * LookQueue.AT_ONCE;
        for (int i = 0; i < pools; i++) {
            ManagedPool pool =
                    fixture.pool("pool" + i, settings -> settings.paused(true).queueCapacity(0));
            assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));
        }

        DiagnosisFixture.await(() -> threadsInALook() > 0);
        for (int i = 0; i < pools; i++) {
            assertThat(lines.poll(60, SECONDS)).contains("has begun to turn tasks away");
            assertThat(threadsInALook()).isLessThanOrEqualTo(LookQueue.AT_ONCE);
        }
    }

    @Test
    void aBlockedLogHoldsUpNoDiagnosis() throws Exception {
        logger.setFilter(line -> {
            DiagnosisFixture.quietly(fixture.end::await);
            return false;
        });
        List<Diagnoser> diagnosers = new ArrayList<>();
        for (int i = 0; i <= LookQueue.AT_ONCE; i++) {
            ManagedPool pool =
                    fixture.pool("pool" + i, settings -> settings.paused(true).queueCapacity(0));
            diagnosers.add(fixture.diagnoser(pool));
            assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));
        }

        DiagnosisFixture.await(() -> diagnosers.stream()
                .allMatch(diagnoser -> diagnoser.incidents().stream().anyMatch(spell -> spell.diagnosis() != null)));
        DiagnosisFixture.await(() -> threadsInALook() == 0);
    }

    private static long threadsInALook() {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack -> Arrays.stream(stack)
                        .anyMatch(frame -> Frames.method(frame).endsWith(".IncidentKeeper.look")))
                .count();
    }

    @Test
    void theManualsExampleRuns() throws Exception {
        ManagedPool orders = fixture.pool("orders", settings -> settings.paused(true));
        ManagedPool notifications = fixture.pool("notifications", 1);

        Diagnoser diagnoser = Diagnoser.watch(orders, notifications);
        Diagnosis diagnosis = diagnoser.diagnose();
        List<Diagnoser.Incident> incidents = diagnoser.incidents();

        assertThat(incidents).isEmpty();
        assertThat(diagnosis.verdict()).isEqualTo(Verdict.PAUSED);
        String manual = Files.readString(Path.of("../docs/diagnosis.md"));
        assertThat(Files.readString(Path.of("src/test/java/dev/executors/diagnosis/DiagnoserTest.java")))
                .containsIgnoringWhitespaces(manual.replaceAll("(?s).*```java(.*?)```.*", "$1"));
        for (Verdict verdict : Verdict.values()) {
            assertThat(manual).contains("\n| `" + Setting.format(verdict) + "` |");
        }
    }

    @Test
    void aDiagnosisIsSharedUntilItIsOldOrThePoolChanges() throws Exception {
        ManagedPool callers = fixture.pool("callers", 2);
        try (ManagedPool pool = ManagedPool.builder("orders")
                        .settings(PoolSettings.single())
                        .build();
                Diagnoser diagnoser = Diagnoser.watch(pool)) {
            Future<Diagnosis> first = callers.submit(diagnoser::diagnose);
            DiagnosisFixture.awaitBlocked(callers, 1);
            Diagnosis shared = diagnoser.diagnose();

            assertThat(shared).isSameAs(first.get());
            assertThat(diagnoser.diagnose()).isSameAs(shared);

            pool.reconfigure(settings -> settings.targetWait(Duration.ofSeconds(1)));
            assertThat(diagnoser.diagnose().time()).isAfter(shared.time());
        }
        Diagnosis old = fixture.diagnoser(callers).diagnose();
        while (fixture.diagnoser(callers).diagnose().equals(old)) {
            assertThat(old.time().plusSeconds(30)).isInTheFuture();
            Thread.sleep(50);
        }
    }
}
