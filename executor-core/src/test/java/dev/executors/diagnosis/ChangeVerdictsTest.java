package dev.executors.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What changed. Each test observes a real congested pool of 8 threads, and gives the rules a past for it. */
class ChangeVerdictsTest {
    private static final Load USUAL = load(143, 8, Map.of("fulfil", runs(143, 10)));

    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    @Test
    void tasksThatGotSlowerAreNamedWithBothTimesAndGetATrial() throws Exception {
        Finding finding = decide(USUAL, load(140, 8, Map.of("fulfil", runs(40, 200))));

        assertThat(finding.verdict).isEqualTo(Verdict.SLOWED);
        assertThat(finding.moreThreads).isEqualTo(MoreThreads.UNKNOWN);
        assertThat(finding.summary)
                .matches(
                        "fulfil takes 200ms, against 10ms before, sleeping at .*callSupplier.* Arrivals are unchanged.");
        assertThat(finding.changes).singleElement().satisfies(change -> {
            assertThat(change.settings()).isEqualTo(Map.of(Setting.CORE_SIZE, 32, Setting.MAX_SIZE, 32));
            assertThat(change.trial()).isTrue();
        });
    }

    @Test
    void aSmallSlowdownIsTheCauseOnlyIfItTipsTheBalance() throws Exception {
        Load nearlyFull = load(140, 8, Map.of("fulfil", runs(140, 50)));

        assertThat(decide(nearlyFull, load(140, 8, Map.of("fulfil", runs(110, 72)))).verdict)
                .isEqualTo(Verdict.SLOWED);
        assertThat(decide(nearlyFull, load(900, 8, Map.of("fulfil", runs(110, 72)))).verdict)
                .isEqualTo(Verdict.OVERLOADED);
    }

    @Test
    void moreArrivalsAreGivenWithBothRates() throws Exception {
        Finding finding = decide(USUAL, load(1000, 8, Map.of("fulfil", runs(800, 10))));

        assertThat(finding.verdict).isEqualTo(Verdict.OVERLOADED);
        assertThat(finding.summary).isEqualTo("More tasks arrive: 1000 a second, against 143 before.");
        assertThat(finding.changes.get(0).label()).isEqualTo("Try 13 threads");
    }

    @Test
    void aSmallerPoolIsTheCause() throws Exception {
        Finding finding =
                decide(load(143, 20, Map.of("fulfil", runs(143, 100))), load(143, 8, Map.of("fulfil", runs(80, 100))));

        assertThat(finding.summary)
                .isEqualTo("The pool got smaller: it may have 8 threads, against 20 before. Arrivals are unchanged.");
    }

    @Test
    void moreTasksOfASlowKindAreNoSlowdown() throws Exception {
        Finding finding = decide(
                load(143, 8, Map.of("fulfil", runs(143, 10), "export", runs(0.1, 2000))),
                load(143, 8, Map.of("fulfil", runs(52, 10), "export", runs(3.7, 2000))));

        assertThat(finding.verdict).isEqualTo(Verdict.OVERLOADED);
        assertThat(finding.summary).startsWith("export takes 93% of the threads' time, against 12% before");
    }

    @Test
    void withoutAUsualLoadNoChangeIsClaimed() throws Exception {
        Finding finding = decide(null, load(140, 8, Map.of("fulfil", runs(40, 200))));

        assertThat(finding.verdict).isEqualTo(Verdict.OVERLOADED);
        assertThat(finding.summary + finding.evidence)
                .contains("it is not known what changed")
                .doesNotContain("before", "unchanged");
    }

    @Test
    void failuresCountByTheirTimeAndNotByTheirNumber() throws Exception {
        TaskLoad slowFailures = new TaskLoad(100, 14, Duration.ofMillis(80), 8, 7);
        TaskLoad quickFailures = new TaskLoad(100, 90, Duration.ofMillis(80), 8, 0.1);

        Finding failing = decide(USUAL, load(143, 8, Map.of("fulfil", slowFailures)));
        Finding slowed = decide(USUAL, load(143, 8, Map.of("fulfil", quickFailures)));

        assertThat(failing.verdict).isEqualTo(Verdict.FAILING);
        assertThat(failing.summary).startsWith("fulfil fails after 500ms, lately with java.lang.IllegalStateException");
        assertThat(failing.changes).singleElement().matches(Diagnosis.Change::trial);
        assertThat(slowed.verdict).isEqualTo(Verdict.SLOWED);
        assertThat(slowed.evidence).anyMatch(fact -> fact.startsWith("90% of the runs of fulfil fail"));
    }

    @Test
    void slowFailuresGetATrialOnlyIfOtherRunsSucceed() throws Exception {
        TaskLoad timeouts = new TaskLoad(14, 14, Duration.ofMillis(500), 7, 7);

        Finding alone = decide(USUAL, load(143, 8, Map.of("fulfil", timeouts)));
        Finding amongOthers = decide(USUAL, load(143, 8, Map.of("fulfil", timeouts, "export", runs(42, 10))));

        assertThat(alone.verdict).isEqualTo(Verdict.FAILING);
        assertThat(alone.moreThreads).isEqualTo(MoreThreads.WOULD_NOT_HELP);
        assertThat(alone.changes).isEmpty();
        assertThat(amongOthers.verdict).isEqualTo(Verdict.FAILING);
        assertThat(amongOthers.moreThreads).isEqualTo(MoreThreads.UNKNOWN);
        assertThat(amongOthers.evidence).contains("Of all the pool's runs, 75% still succeed.");
        assertThat(amongOthers.changes).singleElement().matches(Diagnosis.Change::trial);
    }

    @Test
    void aJobThatAlwaysDelaysAnotherIsNotBlockedWhileItIsOnTime() throws Exception {
        ManagedScheduler jobs = fixture.watch(ManagedScheduler.builder("jobs")
                .settings(PoolSettings.scheduled(1))
                .build());
        Recorder recorder = Diagnoser.recorderOf(jobs);
        DiagnosisFixture.submit(jobs.named("report"), 20, () -> Thread.sleep(900));
        DiagnosisFixture.await(() -> !recorder.longestSuccess("report").isZero());
        DiagnosisFixture.awaitRunning(jobs, 1, Duration.ofMillis(200));
        Thresholds thresholds = new Thresholds(Duration.ofMillis(100), recorder::stuckAfter, () -> 2);
        Observation observation = Observation.of(recorder, thresholds.window());
        WaitGraph waits =
                new WaitGraph(Scene.around(new WatchedPool(recorder, jobs, false), List.of()), thresholds.minWaitAge());
        // Its earlier runs are in no usual load, and not in the present trouble.
        Load none = load(0, 1, Map.of());

        Finding finding =
                new VerdictRules(observation, waits, new Trend(none, none, null, Instant.now()), thresholds).decide();

        assertThat(finding.verdict).as(finding.summary).isEqualTo(Verdict.OVERLOADED);
    }

    private Finding decide(Load usual, Load recent) throws InterruptedException {
        ManagedPool pool = fixture.pool("orders", 8);
        boolean fails = recent.tasks().get("fulfil").failedPerSecond() > 0;
        for (int i = 0; i < 400; i++) {
            keepOneWaiting(pool, fails);
        }
        Thresholds thresholds = new Thresholds(Duration.ofMillis(500), task -> Duration.ofSeconds(5), () -> 2);
        Observation observation = Observation.of(Diagnoser.recorderOf(pool), thresholds.window());
        WaitGraph waits = new WaitGraph(
                Scene.around(new WatchedPool(observation.recorder(), pool, false), List.of()), thresholds.minWaitAge());
        pool.shutdownNow();
        return new VerdictRules(observation, waits, new Trend(recent, recent, usual, Instant.now()), thresholds)
                .decide();
    }

    private static void keepOneWaiting(ManagedPool pool, boolean fails) {
        pool.named("fulfil").submit(() -> {
            callSupplier();
            keepOneWaiting(pool, fails);
            if (fails) {
                throw new IllegalStateException();
            }
            return true;
        });
    }

    private static void callSupplier() throws InterruptedException {
        Thread.sleep(50);
    }

    private static TaskLoad runs(double perSecond, int millis) {
        return new TaskLoad(perSecond, 0, Duration.ofMillis(millis), perSecond * millis / 1000, 0);
    }

    private static Load load(double arrivals, int threads, Map<String, TaskLoad> tasks) {
        double completed = tasks.values().stream()
                .mapToDouble(TaskLoad::completedPerSecond)
                .sum();
        double failed =
                tasks.values().stream().mapToDouble(TaskLoad::failedPerSecond).sum();
        double busy = tasks.values().stream().mapToDouble(TaskLoad::busyThreads).sum();
        return new Load(
                10, arrivals, completed, failed, 0, threads, Duration.ofNanos((long) (1e9 * busy / completed)), tasks);
    }
}
