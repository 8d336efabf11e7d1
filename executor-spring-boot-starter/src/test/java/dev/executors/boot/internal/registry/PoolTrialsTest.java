package dev.executors.boot.internal.registry;

import static dev.executors.Setting.CORE_SIZE;
import static dev.executors.Setting.KEEP_ALIVE;
import static dev.executors.Setting.MAX_SIZE;
import static dev.executors.Setting.PAUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.Trial.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolTrialsTest extends RegistryFixture {
    private static final Map<String, Object> RESIZE = Map.of("coreSize", 32, "maxSize", 32, "trial", true);

    @BeforeEach
    void congest() {
        pass(10, 40);
    }

    /** Lets seconds pass, with a backlog and the given rate of successes. */
    private void pass(int seconds, int rate) {
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            int threads = executor.settings().maxSize();
            Duration run = Duration.ofMillis(200);
            timeline.add(new Point(
                    now,
                    1,
                    threads,
                    threads,
                    threads,
                    200,
                    500,
                    rate,
                    0,
                    0,
                    null,
                    run,
                    null,
                    null,
                    PoolCondition.FULL,
                    Set.of()));
            orders.trials().check();
        }
    }

    private void assertTrial(Outcome outcome, String summary) {
        assertThat(orders.trial().orElseThrow().outcome()).isEqualTo(outcome);
        assertThat(orders.trial().orElseThrow().summary()).contains(summary);
    }

    private void assertSizes(int core, int max) {
        assertThat(List.of(executor.settings().coreSize(), executor.settings().maxSize()))
                .containsExactly(core, max);
    }

    @Test
    void aChangeThatHelpsActsAtOnceAndStays() {
        long revision = orders.change(RESIZE, "ops").revision();
        assertSizes(32, 32);
        pass(12, 160);
        assertTrial(Outcome.RUNNING, "40 before, 160 after");
        pass(1, 160);

        assertTrial(Outcome.KEPT, "40 before, 160 after");
        assertSizes(32, 32);
        assertThat(orders.history())
                .extracting(PoolChange::source, PoolChange::trial, PoolChange::revision)
                .containsExactly(
                        tuple(Source.TRIAL, Outcome.KEPT, revision), tuple(Source.OPERATOR, Outcome.RUNNING, revision));
        await().untilAsserted(() -> assertThat(events).containsExactlyInAnyOrderElementsOf(orders.history()));
    }

    @Test
    void undoingRestoresTheEarlierOverridesWithTheirTimes() {
        orders.change(Map.of("maxSize", 6), null);
        PoolSnapshot earlier = orders.change(Map.of("maxSize", 8, "revertAfter", "1m"), null);
        pass(10, 40);
        orders.change(RESIZE, null);
        pass(13, 40);

        assertTrial(Outcome.UNDONE, "40 before, 40 after");
        assertThat(orders.snapshot().overrides()).isEqualTo(earlier.overrides());
        assertThat(orders.snapshot().revertsAt()).isEqualTo(earlier.revertsAt());
        assertThat(orders.history().get(0).differences())
                .containsExactly(new Difference("coreSize", 32, 2), new Difference("maxSize", 32, 8));
        assertThat(orders.history().get(0).toString()).contains("source: trial; trial: undone; reason: Successful");
        pass(40, 40);
        assertThat(orders.snapshot().overrides()).containsOnly(entry(MAX_SIZE, 6));
    }

    @Test
    void anEarlierTimedChangeThatRanOutMeanwhileDoesNotComeBack() {
        orders.change(Map.of("maxSize", 8, "revertAfter", "15s"), null);
        pass(10, 40);
        orders.change(RESIZE, null);
        pass(13, 40);

        assertSizes(2, 4);
    }

    @Test
    void aKeptTrialStillRevertsAtItsTime() {
        Instant start = now;
        orders.change(Map.of("maxSize", 32, "trial", true, "revertAfter", "1m"), null);
        pass(13, 160);

        assertTrial(Outcome.KEPT, "helped");
        assertThat(orders.snapshot().revertsAt()).containsOnly(entry(MAX_SIZE, start.plusSeconds(60)));
        pass(47, 160);
        assertThat(orders.snapshot().overrides()).isEmpty();
    }

    @Test
    void aRevertBeforeTheDecisionEndsTheTrial() {
        orders.change(Map.of("maxSize", 32, "trial", true, "revertAfter", "3s"), null);
        pass(3, 160);

        assertTrial(Outcome.INCONCLUSIVE, "Nothing was left to undo");
        assertSizes(2, 4);
    }

    @Test
    void aLaterChangeEndsTheTrialAndStands() {
        orders.change(RESIZE, null);
        pass(3, 40);
        orders.change(Map.of("coreSize", 16), "colleague");
        pass(20, 40);

        assertTrial(Outcome.INCONCLUSIVE, "A later change ended the trial");
        assertSizes(16, 32);
        assertThat(orders.history())
                .extracting(PoolChange::source)
                .containsExactly(Source.OPERATOR, Source.TRIAL, Source.OPERATOR);
    }

    @Test
    void sendingTheSameValuesWithoutATrialKeepsThem() {
        orders.change(RESIZE, null);
        orders.change(Map.of("coreSize", 32, "maxSize", 32), "colleague");
        pass(20, 40);

        assertSizes(32, 32);
        assertThat(orders.history().get(0).user()).isEqualTo("colleague");
    }

    @Test
    void aResetEndsTheTrialAndNoEarlierOverrideReturns() {
        orders.change(Map.of("maxSize", 6), null);
        orders.change(RESIZE, null);
        orders.reset(Map.of(), null);
        pass(20, 40);

        assertTrial(Outcome.INCONCLUSIVE, "A later change");
        assertSizes(2, 4);
    }

    @Test
    void aRequestThatChangesNothingLeavesTheTrialRunning() {
        orders.change(RESIZE, null);
        orders.change(Map.of("maxSize", 64, "dryRun", true), null);
        orders.change(Map.of("reason", "looking"), null);
        assertThatThrownBy(() -> orders.change(Map.of("maxSize", 1), null)).hasMessageContaining("above maxSize");

        assertTrial(Outcome.RUNNING, "within 15 s");
    }

    @Test
    void aSecondTrialReturnsToWhatWasThereBeforeBoth() {
        orders.change(RESIZE, null);
        pass(5, 40);
        executor.reconfigure(settings -> settings.keepAlive(Duration.ofSeconds(5)));
        orders.change(Map.of("maxSize", 64, "trial", true), null);
        pass(12, 40);
        assertSizes(32, 64);
        pass(1, 40);

        assertSizes(2, 4);
        assertThat(orders.snapshot().overrides()).containsOnlyKeys(KEEP_ALIVE);
    }

    @Test
    void aTrialAfterAKeptOneMustBeatThatOne() {
        orders.change(Map.of("maxSize", 16, "trial", true), null);
        pass(13, 80);
        orders.change(RESIZE, null);
        pass(13, 80);

        assertTrial(Outcome.UNDONE, "80 before, 80 after");
        assertSizes(2, 16);
    }

    @Test
    void aTrialMayFollowAnUndoneOneAtOnce() {
        orders.change(RESIZE, null);
        pass(13, 30);
        orders.change(Map.of("maxSize", 8, "trial", true), null);
        pass(13, 60);

        assertTrial(Outcome.KEPT, "40 before, 60 after");
    }

    @Test
    void aChangeByJavaCodeStandsAndTheTrialIsUndone() {
        orders.change(RESIZE, null);
        executor.pause();
        pass(1, 0);

        assertTrial(Outcome.INCONCLUSIVE, "Java code changed the pool");
        assertThat(orders.snapshot().overrides()).containsOnly(entry(PAUSED, true));
    }

    @Test
    void aTrialThatJavaCodeBuiltOnIsOverdueUntilItCanBeUndone() {
        orders.change(RESIZE, null);
        executor.reconfigure(settings -> settings.coreSize(20));
        pass(1, 40);

        assertTrial(Outcome.OVERDUE, "still in force");
        assertSizes(20, 32);

        executor.reconfigure(settings -> settings.coreSize(3));
        orders.reverts().check();
        await().untilAsserted(() -> assertTrial(Outcome.INCONCLUSIVE, "The earlier settings are back."));
        assertSizes(3, 4);
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void aStepOfTheWallClockMovesNeitherATrialNorATimedPause(int minutes) {
        DefaultRegisteredPool mail = declare("mail", sizes(1, 1));
        Instant until = mail.change(Map.of("paused", true, "revertAfter", "13s"), null)
                .revertsAt()
                .get(PAUSED);
        orders.change(RESIZE, null);
        pass(3, 160);

        wallStep = Duration.ofMinutes(minutes);
        pass(9, 160);
        assertTrial(Outcome.RUNNING, "40 before, 160 after");
        assertThat(mail.snapshot().revertsAt()).containsOnly(entry(PAUSED, until.plus(wallStep)));
        pass(1, 160);

        assertTrial(Outcome.KEPT, "40 before, 160 after");
        assertThat(mail.snapshot().settings()).containsEntry(PAUSED, false);
        assertThat(mail.history().get(0).time()).isEqualTo(now.plus(wallStep));
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void theBaselineBeginsAtTheLastChangeWhateverTheWallClockSaid(int minutes) {
        wallStep = Duration.ofMinutes(minutes);
        orders.change(Map.of("maxSize", 16), null);
        pass(6, 80);
        orders.change(RESIZE, null);
        pass(13, 80);

        assertTrial(Outcome.UNDONE, "80 before, 80 after");
    }

    @Test
    void aReloadUnderTheTrialIsWhatItReturnsTo() {
        orders.change(RESIZE, null);
        registry.reload("a test", Map.of("orders", sizes(3, 5)), List.of());
        pass(12, 40);
        assertTrial(Outcome.RUNNING, "40 after");
        pass(1, 40);

        assertSizes(3, 5);
    }

    @Test
    void aReloadThatChangesAValueInForceEndsTheTrial() {
        orders.change(Map.of("maxSize", 32, "trial", true), null);
        registry.reload("a test", Map.of("orders", sizes(3, 5)), List.of());
        pass(1, 160);

        assertTrial(Outcome.INCONCLUSIVE, "A reload");
        assertSizes(3, 5);
    }

    @Test
    void aShutdownEndsTheTrial() {
        orders.change(RESIZE, null);
        executor.shutdown();
        pass(1, 160);

        assertTrial(Outcome.INCONCLUSIVE, "shut down");
        assertSizes(2, 4);
    }

    @Test
    void aPoolThatLeavesTakesNoUntestedChangeWithIt() {
        orders.change(RESIZE, null);
        registry.unregister("orders");

        assertSizes(2, 4);
        executor.close();
    }

    @Test
    void anyLiveSettingCanBeTried() {
        orders.change(Map.of("paused", true, "trial", true), null);
        pass(6, 0);
        assertTrial(Outcome.UNDONE, "did harm");
        assertThat(executor.settings().paused()).isFalse();

        orders.change(Map.of("runTimeout", "1s", "trial", true), null);
        pass(13, 90);
        assertTrial(Outcome.KEPT, "helped");
    }

    @Test
    void aPoolWithNoRecordOfCongestionGivesNoAnswer() {
        timeline.clear();
        orders.change(RESIZE, null);
        pass(13, 160);

        assertTrial(Outcome.INCONCLUSIVE, "had not been waiting");
        assertSizes(2, 4);
    }

    @Test
    void aDryRunBeginsNoTrial() {
        assertThat(orders.change(Map.of("coreSize", 3, "trial", true, "dryRun", true), null)
                        .overrides())
                .containsOnly(entry(CORE_SIZE, 3));

        assertThat(orders.trial()).isEmpty();
        assertSizes(2, 4);
    }

    @Test
    void aTrialThatCannotBeJudgedIsRefused() {
        RegisteredPool adopted = registry.register("legacy", new Foreign());

        assertThatThrownBy(() -> adopted.change(RESIZE, null)).hasMessageContaining("Use revertAfter instead.");
        assertThatThrownBy(() -> orders.change(Map.of("maxSize", 4, "trial", true), null))
                .hasMessageContaining("nothing to try");
        assertThatThrownBy(() -> orders.change(Map.of("maxSize", 9, "trial", "maybe"), null))
                .hasMessageContaining("trial maybe is neither true nor false");
        assertThatThrownBy(() -> orders.reset(Map.of("trial", true), null))
                .hasMessageContaining("Send only task, dryRun");
        assertThat(orders.history()).isEmpty();
    }

    @Test
    void theEndIsAnnouncedWithNoLockHeld() throws Exception {
        CompletableFuture<PoolSnapshot> seen = new CompletableFuture<>();
        orders.change(RESIZE, null);
        listener = change -> seen.complete(
                onNewThread(orders::snapshot).orTimeout(30, TimeUnit.SECONDS).join());
        pass(13, 40);

        assertThat(seen.get(30, TimeUnit.SECONDS).overrides()).isEmpty();
    }
}
