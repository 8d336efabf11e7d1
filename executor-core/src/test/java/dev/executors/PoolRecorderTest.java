package dev.executors;

import static dev.executors.Eventually.until;
import static dev.executors.Eventually.untilCollected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.internal.BackgroundThreads;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test takes the place of the recorder's thread, so each reading happens at an exact time. */
class PoolRecorderTest extends PoolFixture {
    private static final Duration PERIOD = Duration.ofMillis(250);

    private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();
    private final ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(2));
    private final PoolRecorder recorder = pool.recorder.acquire((task, nanos) -> due.add(task)).view;

    @Test
    void aPoolThatWasNeverUsedIsNeverReadAndHasOnePoint() {
        clock.advance(Duration.ofHours(1));
        assertThat(due).isEmpty();
        recorder.timeline();
        clock.advance(Duration.ofHours(1));

        assertThat(recorder.timeline())
                .singleElement()
                .returns(0L, Point::arrivals)
                .returns(null, Point::meanRun)
                .satisfies(point -> assertThat(point.seconds()).isCloseTo(7200, within(1.0)));
        assertThat(recorder.usual()).isEmpty();
        assertThat(due).isEmpty();
    }

    @Test
    void aReadingDeliversTheTimesThatAHeldWorkerHasKept() {
        Times times = Times.of(pool);
        Gate first = gate().occupy(pool, 1);
        pool.execute(NOTHING);
        Gate last = gate();
        pool.execute(last);
        first.open();
        last.awaitEntered(1);
        assertThat(times.runs).isEmpty();

        clock.advance(PERIOD);
        due.remove().run();

        assertThat(times.runs).hasSize(2);
    }

    @Test
    void aLongTaskAfterShortOnesWakesARestingRecorder() {
        pool.execute(NOTHING);
        awaitAsleep(pool);
        pass(Duration.ofSeconds(2));
        assertThat(due).isEmpty();

        gate().occupy(pool, 1);

        assertThat(due).hasSize(1);
    }

    @Test
    void eachSecondHasItsCountsAndTimes() {
        work(2, "order", 10);
        for (int i = 0; i < 4; i++) {
            run("export", 200, i == 0);
            pass(Duration.ofMillis(50));
        }

        Duration none = Duration.ZERO;
        assertThat(recorder.timeline())
                .hasSize(3)
                .endsWith(new Point(
                        Instant.ofEpochSecond(3),
                        1,
                        1,
                        1,
                        0,
                        0,
                        4,
                        4,
                        1,
                        0,
                        none,
                        Duration.ofMillis(200),
                        none,
                        none,
                        PoolCondition.OK,
                        Set.of()));
        PoolRecorder.TaskLoad export =
                recorder.recent(Duration.ofSeconds(1)).tasks().get("export");
        assertThat(export.busyThreads()).isCloseTo(0.8, within(1e-6));
        assertThat(export.failingThreads()).isCloseTo(0.2, within(1e-6));
        assertThat(recorder.recent(Duration.ofSeconds(3)).tasks()).containsOnlyKeys("order", "export");
        assertThat(due).as("an idle pool is not read").isEmpty();
    }

    @Test
    void aSecondHasTheFailuresOfCompletableFuturesOrSaysThatItLacksThem() {
        failInStages(10, Duration.ofMillis(10));
        failInStages(1000, Duration.ZERO);
        run("slow", 1, false);
        failInStages(10, Duration.ofMillis(10));

        assertThat(recorder.timeline())
                .filteredOn(point -> point.completed() > 0)
                .extracting(point -> point.has(PoolStats.Figure.FAILED_TASK_COUNT) ? point.failed() : null)
                .containsExactly(10L, null, 10L);
    }

    @Test
    void aSecondLacksTheFailuresOfATaskWhoseFutureIsOutOfSight() {
        new ExecutorCompletionService<>(task -> pool.execute(wrap(task))).submit(this::throwFailure, null);

        assertOnlyTheFirstSecondLacksFailures();
    }

    @Test
    void aSecondLacksTheFailuresOfATaskThatItsCallerRan() {
        Gate gate = gate();
        pool.reconfigure(s -> s.coreSize(1).maxSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.CALLER_RUNS));
        gate.occupy(pool, 1);
        pool.execute(NOTHING);
        gate.open();

        assertOnlyTheFirstSecondLacksFailures();
    }

    @Test
    void aStageThatWasCancelledInTheQueueIsNoSuccess() {
        pool.reconfigure(s -> s.paused(true));
        CompletableFuture.runAsync(NOTHING, pool).cancel(false);
        pool.reconfigure(s -> s.paused(false));

        assertOnlyTheFirstSecondLacksFailures();
    }

    @Test
    void aTaskThatWasCancelledAsItRanIsNoSuccess() {
        Gate gate = gate();
        Future<?> future = pool.submit(() -> {
            gate.run();
            throwFailure();
        });
        gate.awaitEntered(1);
        future.cancel(false);
        gate.open();

        assertOnlyTheFirstSecondLacksFailures();
    }

    private void assertOnlyTheFirstSecondLacksFailures() {
        atRest(pool);
        passSeconds(2);
        assertThat(recorder.timeline())
                .extracting(point -> point.has(PoolStats.Figure.FAILED_TASK_COUNT))
                .containsExactly(false, true);
    }

    @Test
    void aTaskRunsThoughTheSearchForItsFutureFails() {
        class Unsearchable extends CompletableFuture<Integer> implements Serializable {
            private static final long serialVersionUID = 1L;

            @SuppressWarnings({"UnusedMethod", "DoNotCallSuggester"}) // the search calls it
            private Object writeReplace() {
                throw new OutOfMemoryError("The test's own.");
            }
        }
        CompletableFuture<Integer> future = new Unsearchable().completeAsync(() -> 42, pool);
        atRest(pool);
        assertThat(future).isCompletedWithValue(42);

        passSeconds(2);
        assertThat(recorder.timeline().get(0).has(PoolStats.Figure.FAILED_TASK_COUNT))
                .isFalse();
    }

    private void failInStages(int tasks, Duration each) {
        for (int i = 0; i < tasks; i++) {
            causeOf(CompletableFuture.runAsync(
                    () -> {
                        clock.advance(each);
                        throwFailure();
                    },
                    pool));
        }
        atRest(pool);
        passSeconds(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void aStepOfTheWallClockKeepsTheSecondsAndTheirOrder(int minutes) {
        work(5, "order", 10);
        clock.stepWallClock(Duration.ofMinutes(minutes));
        work(5, "order", 10);

        assertThat(recorder.timeline()).extracting(Point::seconds).hasSize(10).containsOnly(1.0);
        assertThat(recorder.timeline()).extracting(Point::end).isSorted().doesNotHaveDuplicates();

        clock.advance(Duration.ofHours(2));
        List<Point> later = recorder.timeline();
        assertThat(later.get(later.size() - 1).end())
                .as("in the end it shows the wall clock again")
                .isCloseTo(Instant.ofEpochSecond(10 + 7200 + 60L * minutes), within(1, ChronoUnit.SECONDS));
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void aStepOfTheWallClockDoesNotChangeHowLongTroubleLasted(int minutes) {
        Gate held = gate().occupy(pool, 1);
        pool.execute(NOTHING);
        passSeconds(6);
        Instant began = recorder.troubles().get(0).began();
        clock.stepWallClock(Duration.ofMinutes(minutes));
        passSeconds(4);
        held.open();
        atRest(pool);
        work(8, "order", 10);

        assertThat(recorder.troubles()).containsExactly(new Trouble(began, Instant.ofEpochSecond(10), 0));
        assertThat(recorder.timeline()).extracting(Point::end).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aBurstBetweenQuietSpellsKeepsItsOwnSecond() {
        clock.advance(Duration.ofMinutes(2));
        run("order", 10, false);
        pass(PERIOD);
        clock.advance(Duration.ofMinutes(2));

        assertThat(recorder.timeline()).extracting(Point::completed).containsExactly(0L, 1L, 0L);
        assertThat(recorder.timeline().get(1).seconds()).isOne();
    }

    @Test
    void aLongIncidentIsOneTroubleAndNeverBecomesUsual() {
        List<Trouble> heard = new ArrayList<>();
        recorder.recorder.addListener(heard::add);
        work(20, "order", 10);
        work(2, "order", 200); // They slow down before the queue shows it.

        Gate stuck = gate().occupy(pool.named("order"), 1);
        pool.named("mail").execute(NOTHING);
        pool.named("mail").execute(NOTHING);
        assertRejected(() -> pool.execute(NOTHING));
        passSeconds(29);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.FULL);
        passSeconds(3571);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.STALLED);
        assertThat(recorder.recent(Duration.ofSeconds(5)).tasks().get("order").busyThreads())
                .isCloseTo(1, within(1e-6));
        assertThat(recorder.troubles()).containsExactly(new Trouble(Instant.ofEpochSecond(22), null, 1));

        stuck.open();
        atRest(pool);
        passSeconds(10);

        Trouble whole = new Trouble(Instant.ofEpochSecond(22), Instant.ofEpochSecond(3622), 1);
        assertThat(recorder.troubles()).containsExactly(whole);
        assertThat(heard).hasSize(3605).endsWith(whole);
        Load usual = recorder.usual().orElseThrow();
        assertThat(usual.meanRun()).isEqualTo(Duration.ofMillis(10));
        assertThat(usual.arrivalsPerSecond()).isCloseTo(4, within(1e-6));
        assertThat(due).isEmpty();
    }

    @Test
    void aSlownessThatOutlastsItsTroubleBecomesUsualOnlyAfterAQuarterOfAnHour() {
        work(20, "order", 10);
        Gate slow = gate().occupy(pool.named("order"), 1);
        pool.execute(NOTHING);
        passSeconds(3);
        slow.open();
        atRest(pool);

        work(880, "order", 200);
        assertThat(recorder.usual().orElseThrow().meanRun()).isEqualTo(Duration.ofMillis(10));
        work(60, "order", 200);
        assertThat(recorder.usual().orElseThrow().meanRun()).isGreaterThan(Duration.ofMillis(100));
    }

    @Test
    void aTrialDoesNotBecomeUsual() {
        work(20, "order", 100);
        recorder.recorder.setOnTrial(true);
        work(15, "order", 10);
        recorder.recorder.setOnTrial(false);
        work(10, "order", 100);
        assertThat(recorder.usual().orElseThrow().meanRun()).isCloseTo(Duration.ofMillis(100), Duration.ofNanos(1));
    }

    @Test
    void aTaskIsStuckOnlyAgainstWhatItsNameUsuallyTakes() {
        work(1, "order", 10);
        run("nightly", 600_000, false);
        pass(PERIOD);
        assertThat(recorder.recorder.stuckAfter("nightly")).isEqualTo(Duration.ofMinutes(40));

        gate().occupy(pool.named("order"), 1);
        passSeconds(4);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.OK);
        passSeconds(3);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.STUCK);
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void slowTasksThatRecurAndSucceedAreNoTroubleAfterTheFirst() {
        for (int round = 0; round < 12; round++) {
            work(10, "order", 10);
            Gate slow = gate().occupy(pool.named("order"), 1);
            passSeconds(8);
            slow.open();
            atRest(pool);
        }
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void aTaskThatNeverEndsDoesNotHideLaterTrouble() {
        work(1, "order", 10);
        gate().occupy(pool.named("order"), 1);
        passSeconds(400);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.STUCK);

        pool.execute(NOTHING);
        passSeconds(2);

        assertThat(recorder.troubles()).hasSize(2);
    }

    @Test
    void longTasksThatWaitWithinTheirTargetAreNoTrouble() {
        pool.reconfigure(s -> s.targetWait(Duration.ofHours(1)));
        gate().occupy(pool, 1);
        pool.execute(NOTHING);
        passSeconds(120);
        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void anIdleNightChangesNeitherWhatIsUsualNorWhatIsRecentHoweverOftenItIsRead() {
        work(120, "order", 10);
        for (int i = 0; i < 1000; i++) {
            clock.advance(Duration.ofSeconds(30));
            recorder.timeline();
        }
        work(4, "order", 10);

        assertThat(recorder.usual().orElseThrow().arrivalsPerSecond()).isBetween(2.5, 4.0);
        assertThat(recorder.recent(Duration.ofSeconds(5)).arrivalsPerSecond()).isCloseTo(3.2, within(0.3));
    }

    @Test
    void anIdleSpanHasTheStateFromBeforeAChange() {
        clock.advance(Duration.ofHours(1));
        pool.reconfigure(s -> s.coreSize(64).paused(true));
        passSeconds(1);
        assertThat(recorder.timeline().get(0))
                .returns(1, Point::threadLimit)
                .returns(PoolCondition.OK, Point::condition);
    }

    /** Such a task tells no timer that it has started. */
    @Test
    void anUntimedTaskThatHangsStraightAfterAHighRateIsRecorded() {
        pool.reconfigure(s -> s.queueCapacity(1_000_000));
        for (int i = 0; i < 300; i++) {
            IntStream.range(0, 1000).forEach(task -> pool.execute(NOTHING));
            atRest(pool);
            pass(Duration.ofMillis(5));
        }
        Gate hung = gate().occupy(pool.named("PoolFixture"), 1);
        passSeconds(10);
        assertThat(recorder.troubles()).hasSize(1);
        hung.open();
    }

    @Test
    @SuppressWarnings("UnusedVariable")
    void aPausedPoolThatIsForgottenIsCollected() {
        ManagedPool forgotten = ManagedPool.builder("forgotten")
                .settings(settings(s -> s.paused(true)))
                .build();
        PoolRecorder.of(forgotten);
        List<WeakReference<ManagedPool>> references = List.of(new WeakReference<>(forgotten));
        forgotten = null;
        untilCollected(references);
    }

    /** As with a message consumer on a pool of its own. */
    @Test
    void aLoopThatNeverEndsIsNoTrouble() {
        pool.reconfigure(s -> s.queueCapacity(0));
        gate().occupy(pool, 1);
        passSeconds(600);
        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void aPoolThatHangsFromItsFirstTaskIsNotOk() {
        gate().occupy(pool, 1);
        passSeconds(4);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.OK);
        passSeconds(600);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.UNKNOWN);
        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void aPausedPoolShowsWhatPilesUp() {
        pool.pause();
        passSeconds(5);
        pool.execute(NOTHING);
        passSeconds(1);
        assertThat(recorder.timeline())
                .last()
                .returns(1, Point::waiting)
                .returns(PoolCondition.PAUSED, Point::condition);
        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void aListenerThatThrowsStopsNothing() {
        recorder.recorder.addListener(trouble -> throwFailure());
        gate().occupy(pool, 1);
        pool.execute(NOTHING);
        passSeconds(3);
        assertThat(logged("listener")).hasSize(1);
        assertThat(recorder.timeline()).hasSize(3);
    }

    @Test
    void anIdlePoolIsReadUntilAFullHeapLetsItsListenerHearTheEnd() {
        List<Boolean> ends = new ArrayList<>();
        recorder.recorder.addListener(trouble -> {
            if (trouble.ended() != null && ends.add(true) && ends.size() < 20) {
                throw new OutOfMemoryError("staged");
            }
        });
        Gate gate = gate().occupy(pool, 1);
        pool.execute(NOTHING);
        passSeconds(3);
        gate.open();
        awaitAsleep(pool);
        passSeconds(30);

        assertThat(ends).hasSize(20);
        assertThat(logged("listener")).isNotEmpty();
        assertThat(due).isEmpty();
    }

    @Test
    void poolsShareTheThreadsThatRecordThem() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<PoolRecorder> recorders = new ArrayList<>();
        Gate gate = gate();
        for (int i = 0; i < 20; i++) {
            ManagedPool real = checked.track(ManagedPool.builder("real").build());
            recorders.add(PoolRecorder.of(real));
            assertThat(PoolRecorder.of(real)).isSameAs(recorders.get(i));
            gate.occupy(real, 1);
        }
        until(() ->
                recorders.stream().allMatch(each -> each.timeline().stream().anyMatch(point -> point.active() == 1)));
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("executors-") && !before.contains(thread))
                .hasSizeLessThan(recorders.size() / 2);
    }

    @Test
    void aTimerThatBlocksHoldsUpNoOtherPoolsRecord() {
        Gate timer = gate();
        ManagedPool blocked = checked.track(ManagedPool.builder("blocked")
                .settings(PoolSettings.builder().coreSize(1).build())
                .build());
        PoolRecorder.of(blocked);
        blocked.addTimer(new TaskTimer() {
            @Override
            public void waited(long nanos) {}

            @Override
            public void ran(long nanos) {
                if (BackgroundThreads.includeCurrentThread()) {
                    timer.run();
                }
            }
        });
        // While a task waits, the times of short ones are left for the recorder to deliver.
        Gate busy = gate();
        blocked.pause();
        for (int i = 0; i < 100; i++) {
            blocked.execute(NOTHING);
        }
        blocked.execute(busy);
        blocked.execute(NOTHING);
        blocked.resume();
        timer.awaitEntered(1);

        ManagedPool other = checked.track(ManagedPool.builder("other").build());
        PoolRecorder recorded = PoolRecorder.of(other);
        gate().occupy(other, 1);

        until(() -> recorded.timeline().stream().anyMatch(point -> point.active() == 1));
    }

    /** Four tasks a second. */
    private void work(int seconds, String name, long millis) {
        for (int i = 0; i < 4 * seconds; i++) {
            run(name, millis, false);
            pass(PERIOD.minusMillis(millis));
        }
    }

    private void run(String name, long millis, boolean fails) {
        pool.named(name).submit(() -> {
            clock.advance(Duration.ofMillis(millis));
            if (fails) {
                throw failure;
            }
        });
        atRest(pool);
    }

    private void passSeconds(int seconds) {
        until(() -> !due.isEmpty());
        for (int i = 0; i < 4 * seconds; i++) {
            pass(PERIOD);
        }
    }

    private void pass(Duration time) {
        clock.advance(time);
        Runnable reading = due.poll();
        if (reading != null) {
            reading.run();
        }
    }
}
