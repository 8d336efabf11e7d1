package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.awaitBlocked;
import static dev.executors.diagnosis.DiagnosisFixture.quietly;
import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.Growth;
import dev.executors.ManagedPool;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.QueueType;
import dev.executors.ThreadType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Trouble that looks like a lack of CPU or of threads, and is neither. */
class JvmVerdictsTest {
    private static final Thresholds SHORT =
            new Thresholds(Duration.ofMillis(300), task -> Duration.ofSeconds(5), () -> 2);
    private static final Semaphore INITIALIZING = new Semaphore(0);
    private static volatile CountDownLatch end;

    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private static void initializeSlowly() {
        INITIALIZING.release();
        quietly(end::await);
    }

    private static final class Rates {
        static {
            initializeSlowly();
        }

        static void use() {}
    }

    private static final class Tariffs {
        static {
            initializeSlowly();
        }

        static void use() {}
    }

    @Test
    void workersThatWaitForAStaticInitializerAreToldWhich() throws Exception {
        end = fixture.end;
        ManagedPool pool = fixture.pool("web", 6);
        submit(pool, 20, () -> Rates.use());
        INITIALIZING.acquire();
        DiagnosisFixture.await(() -> pool.activity().running().stream()
                        .filter(task -> Stream.of(task.thread().getStackTrace())
                                .anyMatch(frame -> frame.getMethodName().startsWith("lambda$workersThatWait")))
                        .count()
                == 6);

        assertThat(fixture.expect(Verdict.BLOCKED, pool).summary())
                .startsWith("5 workers wait for static initialization, at " + Rates.class.getName() + ".<clinit>(");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsThatPinEveryCarrierAreToldWhere() throws Exception {
        end = fixture.end;
        int threads = 2 * Runtime.getRuntime().availableProcessors();
        ManagedPool pool =
                fixture.pool("web", settings -> settings.coreSize(threads).threads(ThreadType.VIRTUAL));
        submit(pool.named("quote"), threads + 5, () -> Tariffs.use());
        INITIALIZING.acquire();

        assertThat(fixture.expect(Verdict.BLOCKED, pool).toString())
                .startsWith("Virtual threads pin ")
                .contains("quote keeps one", Tariffs.class.getName() + ".<clinit>(");
    }

    @Test
    void aQueueWithNoBoundIsNamedAsItGrowsAndThenTheCollector() throws Exception {
        ManagedPool pool = fixture.pool("mail", settings -> settings.coreSize(1).queueType(QueueType.UNBOUNDED));
        submit(pool, 200, fixture.end::await);
        submit(fixture.pool("sender", 1), 1, () -> {
            while (true) {
                pool.execute(() -> {});
                Thread.sleep(20);
            }
        });
        Observation seen = Observation.of(Diagnoser.recorderOf(pool), SHORT.window());
        Observation collecting = new Observation(
                seen.recorder(),
                seen.pool(),
                seen.state(),
                seen.settings(),
                seen.elapsed(),
                seen.counts(),
                seen.congested(),
                seen.condition(),
                seen.countsSuccesses(),
                seen.samples(),
                seen.rounds(),
                seen.activity(),
                seen.firstTasks(),
                seen.tasks(),
                seen.cpuPerWorker(),
                0.95);

        assertThat(decide(pool, seen, Trend.of(seen.recorder())).evidence)
                .anyMatch(fact -> fact.startsWith("The queue has no bound, and grows by "));
        assertThat(JvmRules.growingQueue(seen)).isEqualTo(seen.last().waitingCount());
        Finding finding = decide(pool, collecting, Trend.of(seen.recorder()));
        assertThat(finding.verdict).isEqualTo(Verdict.SHORT_OF_MEMORY);
        assertThat(finding.summary).contains("takes 95% of the time", "The queue of 'mail' has no bound");
        assertThat(finding.actions)
                .as("so short a queue may be a victim")
                .anyMatch(action -> action.contains("heap dump"));
    }

    @Test
    void aHangIsNoOverloadAlthoughTrafficDoublesAndTheLastFiguresStillShowRuns() throws Exception {
        ManagedPool pool = fixture.pool(
                "orders", settings -> settings.coreSize(4).maxSize(4).growth(Growth.THREADS_FIRST));
        submit(pool.named("fulfil"), 50, fixture.end::await);
        awaitBlocked(pool, 4);
        Observation seen = Observation.of(Diagnoser.recorderOf(pool), SHORT.window());

        Finding finding = decide(pool, seen, new Trend(load(200), load(200), load(100), Instant.now()));

        assertThat(finding.verdict).isEqualTo(Verdict.BLOCKED);
        assertThat(finding.changes).noneMatch(Remedies::resizes);
    }

    private static Load load(double arrivals) {
        Duration run = Duration.ofMillis(20);
        return new Load(1, arrivals, 100, 0, 0, 4, run, Map.of("fulfil", new TaskLoad(100, 0, run, 2, 0)));
    }

    private static Finding decide(ManagedPool pool, Observation seen, Trend trend) throws InterruptedException {
        Scene scene = Scene.around(new WatchedPool(seen.recorder(), pool, false), List.of());
        return new VerdictRules(seen, new WaitGraph(scene, SHORT.minWaitAge()), trend, SHORT).decide();
    }
}
