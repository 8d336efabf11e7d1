package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.await;
import static dev.executors.diagnosis.DiagnosisFixture.quietly;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.Growth;
import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ObservedPool;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.internal.Stacks;
import dev.executors.internal.hooks.Hooks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pools of another kind, each of which shows only a part of what our own do. */
class PolledVerdictsTest {
    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<ManagedExecutor> others = new ArrayList<>();
    private final AtomicInteger stacksRead = new AtomicInteger();
    private Set<Setting> changeable = Set.of(Setting.CORE_SIZE);
    private PoolSettings settings = PoolSettings.fixed(2);
    private PoolRecorder recorder;

    @AfterEach
    void stop() {
        recorder.stopPolling();
        threads.forEach(Thread::interrupt);
    }

    @Test
    void consumersThatNeverRestAreToldToRaiseTheOneSizeThatTheyHave() throws Exception {
        start(2, () -> {
            while (true) {
                Thread.sleep(50);
            }
        });

        Diagnosis diagnosis = diagnose(PoolStats.builder().poolSize(2).threadLimit(2));

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.OVERLOADED);
        assertThat(diagnosis.summary()).contains("sleeping at", "PolledVerdictsTest.java");
        assertThat(diagnosis.toString())
                .contains("it is not known whether tasks wait", "Raise core-size for a while. Watch what")
                .doesNotContain("max-size", "trial", "0 finished");
        assertThat(diagnosis.changes())
                .singleElement()
                .returns(Map.of(Setting.CORE_SIZE, 3), Diagnosis.Change::settings);
    }

    @Test
    void busyConsumersWithTwoSizesAreNotOkAndAreToldToRaiseBoth() throws Exception {
        changeable = Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);
        settings = PoolSettings.builder()
                .growth(Growth.THREADS_FIRST)
                .coreSize(2)
                .maxSize(2)
                .build();
        start(2, () -> {
            while (true) {
                Thread.sleep(50);
            }
        });

        Diagnosis diagnosis = diagnose(PoolStats.builder().poolSize(2).threadLimit(2));

        assertThat(recorder.condition()).isEqualTo(PoolCondition.UNKNOWN);
        assertThat(diagnosis.changes())
                .singleElement()
                .returns(Map.of(Setting.CORE_SIZE, 3, Setting.MAX_SIZE, 3), Diagnosis.Change::settings);
    }

    @Test
    void oneBlockedConsumerAmongIdleOnesIsNoReasonToHaveFewer() throws Exception {
        settings = PoolSettings.fixed(8);
        start(1, fixture.end::await);

        Diagnosis diagnosis =
                diagnose(backlog().poolSize(8).threadLimit(8).activeCount(1).oldestWait(Duration.ofMinutes(1)));

        assertThat(diagnosis.summary()).startsWith("The only busy worker is blocked");
        assertThat(diagnosis.changes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {200, Integer.MAX_VALUE})
    void aServerWithThreadsToSpareIsNotSaidToLackThem(int limit) throws Exception {
        record(PoolStats.builder().threadLimit(limit).poolSize(2).activeCount(2).queueSize(0));
        Observation seen = Observation.of(Diagnoser.recorderOf(recorder), Duration.ofMillis(10));

        Finding finding = new CongestionRules(seen, new TaskFlow(seen), Trend.of(seen.recorder()), 2).decide();

        assertThat(finding.summary).doesNotContain("Every thread is in use");
        assertThat(finding.moreThreads).isEqualTo(Diagnosis.MoreThreads.WOULD_NOT_HELP);
        assertThat(finding.changes).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theShareThatFailsNeedsTheCountOfAllTasksAndIsNeverAboveAll(boolean countsAll) throws Exception {
        AtomicLong failed = new AtomicLong();
        recorder =
                poll(() -> (countsAll ? PoolStats.builder().completedTaskCount(failed.get() / 2) : PoolStats.builder())
                        .activeCount(0)
                        .queueSize(0)
                        .failedTaskCount(failed.addAndGet(10))
                        .build());
        await(() -> recorder.recent(Duration.ofSeconds(10)).failedPerSecond() > 0);

        assertThat(FailureRules.mostFailLately(Diagnoser.recorderOf(recorder))).isEqualTo(countsAll);
        assertThat(diagnose().summary()).startsWith(countsAll ? "100% of the tasks fail" : "The pool keeps up");
    }

    @Test
    void aPoolThatCannotSeeFailuresDoesNotSayThatThreadsHelp() throws Exception {
        start(2, () -> {
            while (true) {
                Thread.sleep(50);
            }
        });
        AtomicLong completed = new AtomicLong();
        recorder = poll(() -> backlog()
                .threadLimit(2)
                .queueSize(5000)
                .completedTaskCount(completed.incrementAndGet())
                .build());
        await(() -> !recorder.timeline().isEmpty());

        try (Diagnoser diagnoser = Diagnoser.watch(recorder, List::of)) {
            Diagnosis diagnosis = diagnoser.diagnose();

            assertThat(diagnosis.verdict()).isEqualTo(Verdict.OVERLOADED);
            assertThat(diagnosis.moreThreads()).isEqualTo(Diagnosis.MoreThreads.UNKNOWN);
            assertThat(diagnosis.toString()).contains("cannot see whether its tasks fail");
        }
    }

    @Test
    void aBacklogThatShrinksSlowlyUnderTrafficIsBeingWorkedOff() throws Exception {
        start(2, () -> {
            while (true) {
                Thread.sleep(50);
            }
        });
        AtomicInteger readings = new AtomicInteger();
        recorder = poll(() -> {
            int reading = readings.incrementAndGet();
            // Nine tasks arrive for each ten that end.
            return backlog()
                    .threadLimit(2)
                    .queueSize(5000 - reading)
                    .queueRemainingCapacity(reading)
                    .completedTaskCount(10L * reading)
                    .build();
        });
        await(() -> !recorder.timeline().isEmpty());

        try (Diagnoser diagnoser = Diagnoser.watch(recorder, List::of)) {
            assertThat(diagnoser.diagnose().summary())
                    .contains("is working off a backlog")
                    .doesNotContain("do not catch up");
        }
    }

    @Test
    void ofALargePoolOnlyASampleIsReadAndTheDiagnosisSaysSo() throws Exception {
        start(600, fixture.end::await);
        record(PoolStats.builder()
                .poolSize(600)
                .threadLimit(600)
                .activeCount(600)
                .queueSize(20_000)
                .completedTaskCount(0));

        Observation.of(Hooks.get().recorderBehind(recorder), Duration.ofMillis(50));
        assertThat(stacksRead).hasValueBetween(Stacks.SAMPLE, 7 * Stacks.SAMPLE);

        try (Diagnoser diagnoser = Diagnoser.watch(recorder, List::of)) {
            assertThat(diagnoser.diagnose().toString())
                    .startsWith("About 600 of 600 busy workers are blocked at one place")
                    .contains("at least 20000 tasks wait", "estimated from a sample");
        }
    }

    @Test
    void aFewBusyThreadsAreFoundAmongManyIdleOnes() throws Exception {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(600, 600, 0, SECONDS, new LinkedBlockingQueue<>(), task -> {
            Thread thread = new Thread(task);
            threads.add(thread);
            return thread;
        });
        try {
            DiagnosisFixture.submit(pool, 3, fixture.end::await);
            pool.prestartAllCoreThreads();

            Diagnosis diagnosis =
                    diagnose(PoolStats.builder().threadLimit(600).activeCount(3).queueSize(0));

            assertThat(diagnosis.stacks()).singleElement().returns(3, Diagnosis.StackGroup::workers);
            assertThat(diagnosis.toString()).contains("3 threads are busy").doesNotContain("sample");
        } finally {
            pool.shutdownNow();
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadThatStaysAtOnePlaceIsNotCalledHealthy() throws Exception {
        Runnable hang = () -> quietly(fixture.end::await);
        threads.add((Thread)
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, hang));

        Diagnosis diagnosis = diagnose(PoolStats.builder().activeCount(1));

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.UNKNOWN);
        assertThat(diagnosis.summary()).contains("is still waiting for a result at ");
    }

    @Test
    void theBacklogOfConsumersIsALowerBound() throws Exception {
        Diagnosis diagnosis = diagnose(PoolStats.builder().threadLimit(1).queueSize(9));

        assertThat(diagnosis.evidence().get(0)).contains("at least 9 tasks wait");
    }

    @Test
    void aPoolWithNoThreadsToShowAndNoSizeToChangeSaysBoth() throws Exception {
        changeable = Set.of();

        recordFlowing(backlog().threadLimit(2));

        Diagnosis diagnosis = diagnose();

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.OVERLOADED);
        assertThat(diagnosis.moreThreads()).isEqualTo(Diagnosis.MoreThreads.UNKNOWN);
        assertThat(diagnosis.toString())
                .contains("2 threads are busy", "does not show its threads", "where the pool is configured");
        assertThat(diagnosis.changes()).isEmpty();
    }

    @Test
    void aBacklogInWhichNoTaskEndsIsNoReasonForMoreThreads() throws Exception {
        Diagnosis diagnosis = diagnose(backlog().threadLimit(2));

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.BLOCKED);
        assertThat(diagnosis.summary()).startsWith("No task has ended");
        assertThat(diagnosis.toString()).doesNotContain("Raise");
        assertThat(diagnosis.changes()).isEmpty();
    }

    /** A listener can borrow more threads than it has consumers. */
    @Test
    void aThreadThatIsIdleAboveTheLimitHidesNoBlockedOne() throws Exception {
        start(1, () -> Thread.sleep(Duration.ofHours(1).toMillis()));
        threads.add(new Thread());

        Diagnosis diagnosis = diagnose(PoolStats.builder().poolSize(1).threadLimit(1));

        assertThat(diagnosis.summary()).startsWith("The only busy worker is blocked");
    }

    @Test
    void aBacklogBesideIdleThreadsIsNoOverload() throws Exception {
        threads.add(new Thread());

        Diagnosis diagnosis =
                diagnose(PoolStats.builder().threadLimit(1).queueSize(9).completedTaskCount(0));

        assertThat(diagnosis.summary()).isEqualTo("Tasks wait, but no thread takes them.");
        assertThat(diagnosis.changes()).isEmpty();
    }

    @Test
    void aPoolThatShowsNothingIsNotCalledHealthy() throws Exception {
        Diagnosis diagnosis = diagnose(PoolStats.builder());

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.UNKNOWN);
        assertThat(diagnosis.toString()).contains("with no limit").doesNotContain(" 0 ", "2147483647");
    }

    @Test
    void threadsThatWaitForOneOfOurPoolsPointToIt() throws Exception {
        ManagedPool orders = fixture.pool("orders", 1);
        others.add(orders);
        start(2, () -> orders.submit(() -> quietly(fixture.end::await)).get());

        Diagnosis diagnosis = diagnose(PoolStats.builder()
                .poolSize(2)
                .threadLimit(2)
                .activeCount(2)
                .queueSize(1)
                .completedTaskCount(0));

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.BLOCKED);
        assertThat(diagnosis.cause().pool()).isEqualTo("orders");
        assertThatThrownBy(() -> Diagnoser.watch(PoolRecorder.of(orders), List::of))
                .hasMessageContaining("Pass the pool itself");
    }

    @Test
    void aPoolThatGivesNoThreadLimitHasNotShrunkAndIsNotToldToTryBillions() throws Exception {
        settings =
                PoolSettings.builder().growth(Growth.THREADS_FIRST).coreSize(2).build();
        recordFlowing(backlog());
        Load load = recorder.recent(Duration.ofSeconds(1));
        Observation observation = Observation.of(Hooks.get().recorderBehind(recorder), Duration.ofMillis(50));

        Finding finding = new CongestionRules(
                        observation, new TaskFlow(observation), new Trend(load, load, load, null), 2)
                .decide();

        assertThat(finding.summary).doesNotContain("smaller");
        assertThat(finding.changes).singleElement().returns(Map.of(Setting.CORE_SIZE, 3), Diagnosis.Change::settings);
    }

    @Test
    void poolsThatHangInTheirDiagnosesKeepNoOtherFromItsOwn() throws Exception {
        Semaphore hang = new Semaphore(0);
        List<PoolRecorder> hung = new ArrayList<>();
        List<Diagnoser> diagnosers = new ArrayList<>();
        try {
            for (int i = 0; i < LookQueue.AT_ONCE; i++) {
                hung.add(poll(() -> {
                    if (Thread.currentThread().getName().startsWith("pool-diagnosis")) {
                        hang.acquireUninterruptibly();
                    }
                    return backlog().threadLimit(2).build();
                }));
                diagnosers.add(Diagnoser.watch(hung.get(i), List::of));
            }
            recorder = poll(() -> backlog().threadLimit(2).build());
            await(() -> hang.getQueueLength() == hung.size());

            Diagnoser sound = Diagnoser.watch(recorder, List::of);
            diagnosers.add(sound);

            await(() -> sound.incidents().stream().anyMatch(incident -> incident.diagnosis() != null));
            assertThat(hang.getQueueLength()).as("one look for each pool").isEqualTo(hung.size());
        } finally {
            diagnosers.forEach(Diagnoser::close);
            hung.forEach(PoolRecorder::stopPolling);
            hang.release(1000);
        }
    }

    private void start(int count, DiagnosisFixture.Work work) {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> quietly(work));
            thread.start();
            threads.add(thread);
        }
    }

    private Diagnosis diagnose(PoolStats.Builder counts) throws InterruptedException {
        record(counts);
        return diagnose();
    }

    private Diagnosis diagnose() throws InterruptedException {
        try (Diagnoser diagnoser = Diagnoser.watch(recorder, () -> others)) {
            return diagnoser.diagnose();
        }
    }

    private void record(PoolStats.Builder counts) throws InterruptedException {
        PoolStats stats = counts.build();
        recorder = poll(() -> stats);
        await(() -> !recorder.timeline().isEmpty());
    }

    /** Five tasks end each second. */
    private void recordFlowing(PoolStats.Builder counts) throws InterruptedException {
        long began = System.nanoTime();
        recorder = poll(() -> {
            synchronized (counts) {
                return counts.completedTaskCount((System.nanoTime() - began) / 200_000_000)
                        .build();
            }
        });
        await(() -> !recorder.timeline().isEmpty());
    }

    private static PoolStats.Builder backlog() {
        return PoolStats.builder().poolSize(2).activeCount(2).queueSize(9).completedTaskCount(0);
    }

    private PoolRecorder poll(Supplier<PoolStats> stats) {
        return PoolRecorder.poll("legacy", new ObservedPool() {
            @Override
            public PoolState state() {
                return PoolState.RUNNING;
            }

            @Override
            public PoolStats stats() {
                return stats.get();
            }

            @Override
            public PoolSettings settings() {
                return settings;
            }

            @Override
            public Set<Setting> changeable() {
                return changeable;
            }

            @Override
            public Collection<Thread> threads() {
                return threads;
            }

            @Override
            public boolean isBusy(List<StackTraceElement> stack) {
                stacksRead.incrementAndGet();
                return ObservedPool.super.isBusy(stack);
            }
        });
    }
}
