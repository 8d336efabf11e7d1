package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.await;
import static dev.executors.diagnosis.DiagnosisFixture.quietly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ObservedPool;
import dev.executors.PoolRecorder;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pools of another kind, each of which shows only a part of what our own do. */
class PolledVerdictsTest {
    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<ManagedExecutor> others = new ArrayList<>();
    private Set<Setting> changeable = Set.of(Setting.CORE_SIZE);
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
                .contains("it is not known whether tasks wait", "Raise core-size for a while")
                .doesNotContain("max-size", "trial", "0 finished");
        assertThat(diagnosis.changes())
                .singleElement()
                .returns(Map.of(Setting.CORE_SIZE, 3), Diagnosis.Change::settings);
    }

    @Test
    void aPoolWithNoThreadsToShowAndNoSizeToChangeSaysBoth() throws Exception {
        changeable = Set.of();

        Diagnosis diagnosis = diagnose(PoolStats.builder()
                .poolSize(2)
                .threadLimit(2)
                .activeCount(2)
                .queueSize(9)
                .completedTaskCount(0));

        assertThat(diagnosis.verdict()).isEqualTo(Verdict.OVERLOADED);
        assertThat(diagnosis.moreThreads()).isEqualTo(Diagnosis.MoreThreads.UNKNOWN);
        assertThat(diagnosis.toString())
                .contains("2 threads are busy", "does not show its threads", "where the pool is configured");
        assertThat(diagnosis.changes()).isEmpty();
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
        assertThat(diagnosis.actions()).startsWith("Diagnose 'orders' first.");
        assertThatThrownBy(() -> Diagnoser.watch(PoolRecorder.of(orders), List::of))
                .hasMessageContaining("Pass the pool itself");
    }

    private void start(int count, DiagnosisFixture.Work work) {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> quietly(work));
            thread.start();
            threads.add(thread);
        }
    }

    private Diagnosis diagnose(PoolStats.Builder counts) throws InterruptedException {
        PoolStats stats = counts.build();
        recorder = PoolRecorder.poll("legacy", new ObservedPool() {
            @Override
            public PoolState state() {
                return PoolState.RUNNING;
            }

            @Override
            public PoolStats stats() {
                return stats;
            }

            @Override
            public PoolSettings settings() {
                return PoolSettings.fixed(2);
            }

            @Override
            public Set<Setting> changeable() {
                return changeable;
            }

            @Override
            public Collection<Thread> threads() {
                return threads;
            }
        });
        await(() -> !recorder.timeline().isEmpty());
        try (Diagnoser diagnoser = Diagnoser.watch(recorder, () -> others)) {
            return diagnoser.diagnose();
        }
    }
}
