package dev.executors.boot.internal.registry;

import static dev.executors.Setting.MAX_SIZE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.Problem;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.registry.ConfiguredKeys.PoolKeys;
import dev.executors.boot.internal.registry.ConfiguredKeys.Reloaded;
import dev.executors.boot.internal.registry.ConfiguredKeys.Value;
import dev.executors.diagnosis.Diagnosis.Change;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;

/** An adapter that hangs or throws harms no other pool, and leaves nothing running. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ExtendWith(CapturedLog.class)
class FaultyAdapterTest extends RegistryFixture {
    private final Semaphore hang = new Semaphore(0);
    private final Faulty adapter = new Faulty();
    private final DefaultRegisteredPool pool = registry.register("legacy", adapter);

    private static class Faulty extends Foreign {
        volatile Runnable onRead = () -> {};
        volatile Runnable onCheck = () -> {};
        volatile Runnable onApply = () -> {};

        @Override
        public PoolStats stats() {
            return PoolStats.builder().completedTaskCount(0).build();
        }

        @Override
        public PoolSettings settings() {
            if (!Thread.currentThread().getName().equals("executors-poll")) {
                onRead.run();
            }
            return super.settings();
        }

        @Override
        public void check(PoolSettings next) {
            onCheck.run();
        }

        @Override
        public void apply(PoolSettings next) {
            onApply.run();
            super.apply(next);
        }
    }

    @Override
    Duration patience() {
        return Duration.ofSeconds(2);
    }

    @AfterEach
    void letGo() {
        hang.release(100);
    }

    private static void fail() {
        throw new IllegalStateException("password=1");
    }

    private ReloadStatus reload(int ordersMax, int legacyMax) {
        PoolKeys keys = new PoolKeys(
                Map.of(SettingKey.of(MAX_SIZE), new Value("key", legacyMax, "shown", "a test")),
                Map.of(SettingKey.of(MAX_SIZE), new Reloaded("key", legacyMax, "shown", null)));
        return registry.reload(
                "a test",
                Map.of("orders", sizes(2, ordersMax)),
                new ConfiguredKeys(Map.of(), Map.of("legacy", keys)),
                List.of());
    }

    @Test
    void theStatusOfReloadsIsKnownWithoutIt() {
        reload(4, 8);
        adapter.onRead = FaultyAdapterTest::fail;

        assertThat(registry.reloadStatus().failed()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneThatHangsDoesNotEndReloading(boolean inApply) {
        if (inApply) {
            adapter.onApply = hang::acquireUninterruptibly;
        } else {
            adapter.onCheck = hang::acquireUninterruptibly;
        }

        List<Problem> errors = reload(6, 8).errors();
        assertThat(errors).extracting(Problem::cause).containsExactly("did not answer within 2s");
        assertThat(errors.get(0).fix()).contains("may still take effect");
        assertThat(executor.settings().maxSize()).isEqualTo(inApply ? 6 : 4);

        ReloadStatus withoutIt = registry.reload("a test", Map.of("orders", sizes(2, 7)), List.of());
        assertThat(executor.settings().maxSize()).isEqualTo(7);
        assertThat(withoutIt.failed()).isEqualTo(inApply);
        assertThat(hang.getQueueLength()).isEqualTo(1);

        letGo();
        await().until(() -> !reload(7, 9).failed());
        assertThat(pool.settings().maxSize()).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aTrialThatBeginsAfterFirstAidGaveUpIsUndone(int furtherTries) {
        Change more = new Change("More", "legacy", null, Map.of(MAX_SIZE, 8), null, true, null);
        adapter.onApply = hang::acquireUninterruptibly;
        for (int i = 0; i <= furtherTries; i++) {
            now = now.plusSeconds(60);
            Treatment treatment = new Treatment(pool, more);
            assertThatThrownBy(() -> treatment.begin("It is slow.")).isInstanceOf(AdapterCaller.NoAnswer.class);
        }

        letGo();
        pool.begin().close(); // waits for the call

        // The clock stands still, so no trial is ever judged.
        await().atMost(Duration.ofSeconds(25)).until(() -> !pool.isOnTrial());
        pool.trial().ifPresent(trial -> assertThat(trial.summary()).contains("First aid had given up", "are back"));
        assertThat(adapter.settings.maxSize()).isEqualTo(5);
    }

    /** There they have its security context, and their time does not count as the adapter's. */
    @Test
    void theListenersOfAReloadRunOnItsThread() {
        List<Thread> threads = new CopyOnWriteArrayList<>();
        listener = change -> threads.add(Thread.currentThread());

        reload(4, 8);

        assertThat(threads).containsExactly(Thread.currentThread());
    }

    @Test
    void aChangeWaitsOnlySoLongAndStillEndsAtItsTime() {
        adapter.onApply = hang::acquireUninterruptibly;

        assertThatThrownBy(() -> pool.change(Map.of("maxSize", 8, "revertAfter", "1s"), null))
                .hasMessage(
                        "Pool 'legacy' did not answer within 2s. A change that it has begun may still take effect.");
        assertThatThrownBy(() -> pool.change(Map.of("maxSize", 9), null))
                .hasMessage(
                        "Pool 'legacy' has still not answered an earlier change. A change that it has begun may still take effect.");
        assertThat(pool.snapshot().settings()).containsEntry(MAX_SIZE, 5);
        assertThat(hang.getQueueLength()).isEqualTo(1);

        letGo();
        await().until(() -> events.size() == 1);
        now = now.plusSeconds(1);
        await().until(() -> events.size() == 2);
        assertThat(pool.settings().maxSize()).isEqualTo(5);
    }

    @Test
    void aChangeWhoseCallerHasGivenUpIsNotBegun() {
        adapter.onCheck = hang::acquireUninterruptibly;
        assertThatThrownBy(() -> pool.change(Map.of("maxSize", 8), null)).isInstanceOf(AdapterCaller.NoAnswer.class);

        letGo();
        await().ignoreExceptions().until(() -> pool.reset(Map.of("dryRun", true), null) != null);

        assertThat(pool.settings().maxSize()).isEqualTo(5);
        assertThat(pool.history()).isEmpty();
    }

    @Test
    void aPoolThatHangsCanLeaveAndLosesItsTimedChangeWhenItAnswers() {
        pool.change(Map.of("maxSize", 8, "revertAfter", "1h"), null);
        adapter.onRead = hang::acquireUninterruptibly;

        registry.unregister("legacy");

        assertThat(registry.find("legacy")).isEmpty();
        adapter.onRead = () -> {};
        letGo();
        await().until(() -> pool.settings().maxSize() == 5);
    }

    @Test
    void readersOfOneThatHangsGetAnErrorOrWhatIsKnown() {
        pool.change(Map.of("maxSize", 8), null);
        adapter.onRead = hang::acquireUninterruptibly;

        assertThatThrownBy(pool.recording().recorder()::condition).isInstanceOf(AdapterCaller.NoAnswer.class);
        assertThatThrownBy(pool::settings).isInstanceOf(AdapterCaller.NoAnswer.class);
        assertThat(pool.history()).hasSize(1);
        assertThat(hang.getQueueLength()).isEqualTo(1);
    }

    @Test
    void theChecksOfATrialDoNotPileUpBehindOneThatHangs() throws Exception {
        pool.change(Map.of("maxSize", 8, "trial", true), null);
        adapter.onRead = hang::acquireUninterruptibly;
        var unused = onNewThread(pool::snapshot);
        await().until(hang::hasQueuedThreads);

        onNewThread(() -> {
                    pool.trials().check();
                    return null;
                })
                .get(20, SECONDS);

        assertThat(pool.trial().orElseThrow().outcome()).isEqualTo(Outcome.RUNNING);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTrialThatCannotBeCheckedIsLoggedOnce(boolean error, CapturedOutput log) {
        pool.change(Map.of("maxSize", 8, "trial", true), null);
        AtomicInteger checks = new AtomicInteger();
        adapter.onRead = () -> {
            checks.incrementAndGet();
            if (error) {
                throw new NoSuchMethodError();
            }
            fail();
        };

        await().until(() -> checks.get() >= 3);

        assertThat(log.getAll()).containsOnlyOnce("The trial of pool 'legacy' has failed");
    }

    @Test
    void aPoolLeavesAlthoughItsTrialCannotBeUndone(CapturedOutput log) {
        pool.change(Map.of("maxSize", 8, "trial", true), null);
        adapter.onApply = FaultyAdapterTest::fail;

        registry.unregister("legacy");

        assertThat(registry.find("legacy")).isEmpty();
        assertThat(pool.trial().orElseThrow().outcome()).isEqualTo(Outcome.OVERDUE);
        assertThat(pool.overdue().orElseThrow().reason()).doesNotContain("password");
        await().untilAsserted(() -> assertThat(log).contains("password=1"));

        adapter.onApply = () -> {};
        await().until(() -> pool.trial().orElseThrow().outcome() == Outcome.INCONCLUSIVE);
        assertThat(pool.settings().maxSize()).isEqualTo(5);
    }

    @Test
    void aRevertIsTriedAgainIfThePoolCouldNotBeReadAtItsTime() {
        pool.change(Map.of("maxSize", 8, "revertAfter", "1s"), null);
        adapter.onRead = () -> {
            adapter.onRead = () -> {};
            fail();
        };
        now = now.plusSeconds(1);

        await().until(() -> events.size() == 2);

        assertThat(pool.settings().maxSize()).isEqualTo(5);
    }

    @Test
    void nothingIsPolledForAPoolThatFailsToJoinOrJoinsAfterTheEnd() {
        Set<String> polled = new HashSet<>();
        DefaultPoolRegistry pools = new DefaultPoolRegistry(
                new RegistryClock(Clock.systemUTC(), System::nanoTime),
                change -> {},
                (name, recorded) -> {
                    polled.add(name);
                    return new Recording(name, recorded) {
                        @Override
                        void close() {
                            super.close();
                            polled.remove(name);
                        }
                    };
                },
                patience());
        adapter.onRead = FaultyAdapterTest::fail;

        assertThatThrownBy(() -> pools.register("unreadable", adapter)).isInstanceOf(IllegalStateException.class);
        pools.close();
        pools.register("late", new Foreign());

        assertThat(polled).isEmpty();
    }
}
