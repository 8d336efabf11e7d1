package dev.executors.boot.internal.registry;

import static dev.executors.Setting.CORE_SIZE;
import static dev.executors.Setting.MAX_SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry.Adoption;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.Trial.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;

/** A timed change and a trial that is not kept end, whatever fails meanwhile. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ExtendWith(CapturedLog.class)
class RevertsTest extends RegistryFixture {
    private static final Map<String, Object> TIMED = Map.of("coreSize", 8, "maxSize", 8, "revertAfter", "1h");
    private static final Map<String, Object> TRIAL = Map.of("coreSize", 8, "maxSize", 8, "trial", true);
    private static final String WARNING = "Pool 'reverted' is overdue";

    private final Semaphore hang = new Semaphore(0);
    private final Rigged adapter = new Rigged();
    private final DefaultRegisteredPool pool = registry.register("reverted", adapter);

    private static final class Rigged extends Foreign implements BackgroundAdapter {
        final AtomicInteger applies = new AtomicInteger();
        volatile Consumer<PoolSettings> onApply = this::take;
        volatile boolean applying;
        volatile Runnable onRead = () -> {};
        volatile Runnable onDescribe = () -> {};

        @Override
        public PoolSettings settings() {
            onRead.run();
            return settings;
        }

        @Override
        public PoolState state() {
            onDescribe.run();
            return super.state();
        }

        @Override
        public List<String> notes(PoolSettings next) {
            onDescribe.run();
            return List.of();
        }

        void take(PoolSettings next) {
            settings = next;
        }

        @Override
        public PoolStats stats() {
            return PoolStats.builder().completedTaskCount(0).build();
        }

        @Override
        public void apply(PoolSettings next) {
            applies.incrementAndGet();
            onApply.accept(next);
        }

        @Override
        public boolean isApplying() {
            return applying;
        }
    }

    @Override
    Duration patience() {
        return Duration.ofSeconds(1);
    }

    @AfterEach
    void letGo() {
        hang.release(100);
    }

    private void breakAdapter(String fault) {
        adapter.onApply = next -> {
            switch (fault) {
                case "refuses" -> throw new IllegalArgumentException("Not now.");
                case "ignores" -> {}
                case "stops halfway" -> {
                    adapter.take(sizes(next.coreSize(), adapter.settings.maxSize()));
                    throw new IllegalStateException("password=1");
                }
                default -> throw new IllegalStateException("password=1");
            }
        };
    }

    private void pass(long seconds) {
        now = now.plusSeconds(seconds);
        pool.trials().check();
        pool.reverts().check();
    }

    private void awaitSettings(PoolSettings expected) {
        await().untilAsserted(() -> {
            assertThat(adapter.settings).isEqualTo(expected);
            assertThat(pool.overdue()).isEmpty();
        });
    }

    /** A check gives way to the timer's own threads, so it may have to be repeated. */
    private void awaitOutcome(Outcome outcome) {
        await().untilAsserted(() -> {
            pass(0);
            assertThat(pool.trial().orElseThrow().outcome()).isEqualTo(outcome);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"throws", "refuses", "ignores", "stops halfway"})
    void aRevertIsOverdueUntilTheTimerGetsItThrough(String fault) {
        Instant until = pool.change(TIMED, null).revertsAt().get(MAX_SIZE);
        breakAdapter(fault);

        pass(3600);
        assertThat(pool.overdue().orElseThrow().since()).isEqualTo(until);
        assertThat(pool.overdue().orElseThrow().reason()).doesNotContain("password");
        assertThat(pool.snapshot().revertsAt()).containsOnlyKeys(CORE_SIZE, MAX_SIZE);

        adapter.onApply = adapter::take;
        awaitSettings(sizes(1, 5));
        assertThat(pool.snapshot().overrides()).isEmpty();
        assertThat(pool.history()).extracting(PoolChange::source).containsExactly(Source.REVERT, Source.OPERATOR);
        assertThat(pool.history().get(0).differences())
                .containsExactly(new Difference("coreSize", 8, 1), new Difference("maxSize", 8, 5));
    }

    @Test
    void aLongFailureFloodsNeitherThePoolNorTheLog(CapturedOutput log) {
        pool.change(TIMED, null);
        breakAdapter("throws");

        pass(3600);
        for (int second = 1; second < 600; second++) {
            pass(1);
        }
        assertThat(log.getAll()).containsOnlyOnce(WARNING).containsOnlyOnce("password=1");
        assertThat(adapter.applies).hasValueBetween(10, 25);
        assertThat(pool.history()).hasSize(1);

        adapter.onApply = adapter::take;
        pass(60);
        awaitSettings(sizes(1, 5));
    }

    @Test
    void aRevertThatHangsIsShownAndHoldsOneThread(CapturedOutput log) {
        pool.change(Map.of("maxSize", 8, "revertAfter", "10ms"), null);
        adapter.onApply = next -> {
            hang.acquireUninterruptibly();
            adapter.take(next);
        };
        now = now.plusMillis(10);
        await().until(() -> !pool.snapshot().revertsAt().isEmpty() && hang.hasQueuedThreads());
        assertThat(pool.overdue()).isEmpty();

        pass(5);

        assertThat(pool.overdue().orElseThrow().reason()).contains("does not answer");
        await().untilAsserted(() -> assertThat(log).contains(WARNING));
        assertThat(hang.getQueueLength()).isOne();
        letGo();
        awaitSettings(sizes(1, 5));
    }

    @Test
    void aRevertThatFailsInTheBackgroundIsNoChangeByJavaCode() {
        pool.change(TIMED, null);
        adapter.onApply = next -> {
            adapter.applying = true;
            adapter.take(next);
        };
        pass(3600);
        assertThat(pool.snapshot().revertsAt()).isNotEmpty();

        adapter.take(sizes(8, 8));
        adapter.applying = false;
        pass(1);
        await().until(() -> adapter.applying);
        assertThat(pool.overdue().orElseThrow().reason()).contains("does not have them");

        adapter.applying = false;
        pass(0);
        awaitSettings(sizes(1, 5));
        assertThat(pool.history()).extracting(PoolChange::source).containsExactly(Source.REVERT, Source.OPERATOR);
        assertThat(adapter.applies).hasValue(3);
    }

    @Test
    void aTrialWhoseUndoFailsIsNeverKeptAndReturnsToTheEarlierTimer() {
        PoolSnapshot earlier = pool.change(Map.of("maxSize", 6, "revertAfter", "1h"), null);
        pool.change(TRIAL, null);
        breakAdapter("throws");

        pass(13);
        awaitOutcome(Outcome.OVERDUE);
        assertThat(pool.overdue().orElseThrow().reason()).contains("IllegalStateException");

        adapter.onApply = adapter::take;
        awaitOutcome(Outcome.INCONCLUSIVE);
        assertThat(adapter.settings).isEqualTo(sizes(1, 6));
        assertThat(pool.snapshot().revertsAt()).isEqualTo(earlier.revertsAt());
        assertThat(pool.history())
                .extracting(PoolChange::source, PoolChange::trial)
                .containsExactly(
                        tuple(Source.TRIAL, Outcome.INCONCLUSIVE),
                        tuple(Source.OPERATOR, Outcome.RUNNING),
                        tuple(Source.OPERATOR, null));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChangeEndsAlthoughThePoolTookAnotherValue(boolean trial) {
        adapter.onApply = next -> adapter.take(sizes(Math.min(6, next.coreSize()), Math.min(6, next.maxSize())));
        assertThat(pool.change(trial ? TRIAL : TIMED, null).settings()).containsEntry(MAX_SIZE, 6);

        pass(3600);

        awaitSettings(sizes(1, 5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAFailedRequestLeavesIsUndone(boolean trial) {
        adapter.onApply = next -> {
            adapter.onApply = adapter::take;
            adapter.take(sizes(1, 8));
            throw new AssertionError();
        };
        assertThatThrownBy(() -> pool.change(trial ? TRIAL : TIMED, null)).isInstanceOf(AssertionError.class);

        awaitSettings(sizes(1, 5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChangeEndsAlthoughItStoppedShortInTheBackground(boolean trial) {
        adapter.onApply = next -> {
            adapter.applying = true;
            adapter.take(next);
        };
        pool.change(trial ? TRIAL : TIMED, null);
        adapter.onApply = adapter::take;
        adapter.take(sizes(6, 6));
        adapter.applying = false;

        pass(3600);

        awaitSettings(sizes(1, 5));
    }

    @Test
    void aChangeByJavaCodeAfterOneInTheBackgroundStands() {
        adapter.onApply = next -> {
            adapter.applying = true;
            adapter.take(next);
        };
        pool.change(TIMED, null);
        adapter.applying = false;
        await().until(() -> !pool.applier().hasLooseEnd());

        adapter.take(sizes(6, 6));

        assertThat(pool.snapshot().revertsAt()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRevertThatFailsAtAnotherValueGoesOn(boolean inBackground) {
        pool.change(TIMED, null);
        adapter.onApply = next -> {
            adapter.onApply = adapter::take;
            adapter.applying = inBackground;
            adapter.take(sizes(6, 6));
            if (!inBackground) {
                throw new IllegalStateException();
            }
        };
        pass(3600);
        adapter.applying = false;
        pass(1);

        awaitSettings(sizes(1, 5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChangeThatThePoolTakesLateEnds(boolean trial) {
        Foreign late = new Foreign() {
            @Override
            public PoolStats stats() {
                return adapter.stats();
            }

            @Override
            public void apply(PoolSettings next) {
                if (next.maxSize() == 5) {
                    super.apply(next);
                }
            }
        };
        DefaultRegisteredPool slow = registry.register("late", late);
        slow.change(trial ? TRIAL : TIMED, null);
        if (trial) {
            await().until(() -> slow.trial().orElseThrow().summary().contains("No value differs"));
        }

        late.settings = sizes(8, 8);
        now = now.plusSeconds(3600);

        await().until(() -> late.settings.equals(sizes(1, 5)));
    }

    @Test
    void anErrorFromDescribingAChangeDoesNotPreventItsRevert() {
        pool.change(TIMED, null);
        adapter.onDescribe = () -> {
            throw new NoSuchMethodError();
        };

        pass(3600);

        awaitSettings(sizes(1, 5));
    }

    @Test
    void aChangeEndsAlthoughReadingItBackThrewAnError() {
        Thread caller = Thread.currentThread();
        adapter.onApply = next -> {
            adapter.onApply = adapter::take;
            adapter.take(next);
            adapter.onRead = () -> {
                if (caller.equals(Thread.currentThread())) {
                    adapter.onRead = () -> {};
                    throw new NoSuchMethodError();
                }
            };
        };
        assertThat(pool.change(TIMED, null).revertsAt()).containsOnlyKeys(CORE_SIZE, MAX_SIZE);

        pass(3600);

        awaitSettings(sizes(1, 5));
    }

    @Test
    void aClosedRegistryStartsNothingThatItCouldNotEnd() {
        registry.close();

        assertThatThrownBy(() -> pool.change(TIMED, null)).hasMessageContaining("the application has stopped");
        assertThatThrownBy(() -> pool.change(TRIAL, null)).hasMessageContaining("the application has stopped");
        assertThat(adapter.applies).hasValue(0);
    }

    @Test
    void aTimedChangeThatIsUnderWayAtTheCloseIsUndone() {
        var foreign = new FoundPool.Foreign("", new Object(), new Object(), () -> adapter);
        registry.unregister("reverted");
        registry.adoptions().adopt("borrowed", foreign, true);
        adapter.onApply = next -> {
            hang.acquireUninterruptibly();
            adapter.take(next);
        };
        var change = onNewThread(() -> registry.find("borrowed").orElseThrow().change(TIMED, null));
        await().until(hang::hasQueuedThreads);

        registry.close();
        assertThatThrownBy(change::join).hasCauseInstanceOf(AdapterCaller.NoAnswer.class);
        letGo();

        awaitSettings(sizes(1, 5));
    }

    @Test
    void noRetryIsPromisedAfterTheClose(CapturedOutput log) {
        pool.change(TIMED, null);
        breakAdapter("throws");
        registry.close();

        registry.unregister("reverted");

        assertThat(log).contains(WARNING, "nothing will try again").doesNotContain("It is tried again");
    }

    @Test
    void aTrialIsOverdueWhileItsPoolDoesNotAnswer() {
        pool.change(TRIAL, null);
        adapter.onApply = next -> {
            hang.acquireUninterruptibly();
            throw new IllegalStateException();
        };
        var unused = onNewThread(() -> pool.change(Map.of("maxSize", 9), null));
        await().until(hang::hasQueuedThreads);

        pass(20);
        assertThat(pool.overdue()).isPresent();

        adapter.onApply = adapter::take;
        letGo();
        awaitOutcome(Outcome.INCONCLUSIVE);
        awaitSettings(sizes(1, 5));
    }

    @Test
    void anOperatorCanKeepWhatIsOverdue() {
        pool.change(TRIAL, null);
        breakAdapter("throws");
        pass(13);
        awaitOutcome(Outcome.OVERDUE);

        pool.change(Map.of("coreSize", 8, "maxSize", 8), null);
        adapter.onApply = adapter::take;
        pass(3600);

        awaitSettings(sizes(8, 8));
        assertThat(pool.trial().orElseThrow().summary()).contains("A later change came before the undo");
    }

    @Test
    void aChangeByJavaCodeEndsTheRetries() {
        pool.change(Map.of("maxSize", 8, "revertAfter", "1h"), null);
        breakAdapter("throws");
        pass(3600);

        adapter.take(sizes(1, 7));
        pass(1);

        awaitSettings(sizes(1, 7));
        assertThat(pool.snapshot().overrides()).containsOnly(entry(MAX_SIZE, 7));
    }

    @Test
    void aTrialThatCannotBeKeptSaysSoBeforeItBegins() {
        assertThat(pool.change(Map.of("maxSize", 8, "trial", true, "dryRun", true), null)
                        .notes())
                .containsExactly(TrialJudge.CANNOT_BE_KEPT);
        assertThat(orders.change(TRIAL, null).notes()).isEmpty();
    }

    @Test
    void closingAnAdoptionUndoesOnlyItsTimedChanges() {
        var tenant = new ThreadPoolExecutor(2, 4, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(10));
        Adoption adoption = registry.adopt("tenant", tenant);
        registry.find("tenant").orElseThrow().change(Map.of("maxSize", 6), null);
        registry.find("tenant").orElseThrow().change(TIMED, null);

        adoption.close();

        assertThat(sizes(tenant.getCorePoolSize(), tenant.getMaximumPoolSize())).isEqualTo(sizes(2, 6));
        assertThat(events.get(2).reason()).isEqualTo("The pool has left the registry.");
    }

    @Test
    void aPoolThatHasLeftIsStillTriedAgain() {
        pool.change(TIMED, null);
        breakAdapter("throws");
        registry.unregister("reverted");
        assertThat(pool.overdue()).isPresent();

        adapter.onApply = adapter::take;

        awaitSettings(sizes(1, 5));
    }

    @Test
    void aPoolThatOutlivesTheRegistryIsNotLeftPaused() {
        try (ManagedPool shared = ManagedPool.builder("shared").build()) {
            registry.adopt("shared", shared);
            registry.find("shared").orElseThrow().change(Map.of("paused", true, "revertAfter", "1h"), null);

            registry.close();

            await().until(() -> !shared.settings().paused());
        }
    }
}
