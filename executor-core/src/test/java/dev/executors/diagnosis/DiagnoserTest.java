package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.executors.DropReason;
import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.RejectReason;
import dev.executors.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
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
                .startsWith("diagnosis-of-orders: Pool 'orders' has begun to turn tasks away: it was full. ")
                .contains("2 of 2 busy workers are blocked", "What to do: ");
    }

    @Test
    void aBurstThatIsOverByThenIsNotCalledHealthy() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(1).queueCapacity(0));
        submit(pool, 1, fixture.end::await);

        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> pool.execute(() -> {}));
        fixture.end.countDown();

        assertThat(lines.poll(60, SECONDS)).contains("it was full. It recovered within a second. If short bursts");
    }

    @Test
    void aStopRightAfterARejectionIsNotGivenAsItsCause() throws Exception {
        ManagedPool pool = fixture.pool("orders", 1);

        logAfter(pool, pool::shutdownNow).taskRejected(pool, this, RejectReason.FULL);

        assertThat(lines.poll(60, SECONDS))
                .endsWith("it was full. It was then shut down, before a diagnosis could be made.");
    }

    @Test
    void aCauseThatHasPassedIsNotTakenForABurst() throws Exception {
        ManagedPool pool = fixture.pool("orders", settings -> settings.paused(true));

        logAfter(pool, pool::resume).taskRejected(pool, this, RejectReason.FULL);
        assertThat(lines.poll(60, SECONDS)).endsWith("it was paused and full. It recovered within a second.");

        logAfter(pool, () -> {}).taskRejected(pool, this, RejectReason.NO_THREAD);
        assertThat(lines.poll(60, SECONDS)).endsWith("could not start one. It recovered within a second.");

        logAfter(pool, () -> {}).taskDropped(pool, this, DropReason.EXPIRED);
        assertThat(lines.poll(60, SECONDS))
                .contains("longer than queue-timeout")
                .doesNotContain("queue-capacity");
    }

    private RejectionLog logAfter(ManagedPool pool, Runnable change) {
        return new RejectionLog(
                () -> {
                    change.run();
                    return fixture.diagnoser(pool).diagnose();
                },
                System::nanoTime);
    }

    @Test
    void anEpisodeEndsAfterAQuietMinute() throws Exception {
        ManagedPool pool = fixture.pool("orders", 1);
        AtomicLong clock = new AtomicLong();
        AtomicLong looks = new AtomicLong();
        RejectionLog log = new RejectionLog(
                () -> {
                    looks.incrementAndGet();
                    return fixture.diagnoser(pool).diagnose();
                },
                clock::get);

        log.taskRejected(pool, this, RejectReason.FULL);
        for (int i = 0; i < 5; i++) {
            clock.addAndGet(SECONDS.toNanos(59));
            log.taskRejected(pool, this, RejectReason.FULL);
        }
        clock.addAndGet(SECONDS.toNanos(60));
        log.taskRejected(pool, this, RejectReason.SHUTDOWN);
        log.taskDropped(pool, this, DropReason.CANCELLED);
        assertThat(lines.poll(60, SECONDS)).isNotNull();
        assertThat(looks).hasValue(1);

        log.taskDropped(pool, this, DropReason.EVICTED);
        assertThat(lines.poll(60, SECONDS)).isNotNull();
        assertThat(looks).hasValue(2);
    }

    @Test
    void theManualsExampleRuns() throws Exception {
        ManagedPool orders = fixture.pool("orders", settings -> settings.paused(true));
        ManagedPool notifications = fixture.pool("notifications", 1);

        Diagnoser diagnoser = Diagnoser.watch(orders, notifications);
        Diagnosis diagnosis = diagnoser.diagnose();

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.PAUSED);
        String manual = Files.readString(Path.of("../docs/diagnosis.md"));
        assertThat(Files.readString(Path.of("src/test/java/dev/executors/diagnosis/DiagnoserTest.java")))
                .containsIgnoringWhitespaces(manual.replaceAll("(?s).*```java(.*?)```.*", "$1"));
        for (Verdict verdict : Verdict.values()) {
            assertThat(manual).contains("\n| `" + Setting.format(verdict) + "` |");
        }
    }

    @Test
    void callersDuringALookShareItAndLaterOnesDoNot() throws Exception {
        ManagedPool callers = fixture.pool("callers", 2);
        try (ManagedPool pool = ManagedPool.builder("orders")
                        .settings(PoolSettings.single())
                        .build();
                Diagnoser diagnoser = Diagnoser.watch(pool)) {
            Future<Diagnosis> first = callers.submit(diagnoser::diagnose);
            DiagnosisFixture.awaitBlocked(callers, 1);
            Diagnosis shared = diagnoser.diagnose();

            assertThat(shared).isSameAs(first.get());
            assertThat(diagnoser.diagnose().time()).isAfter(shared.time());
        }
    }
}
