package dev.executors;

import static dev.executors.Eventually.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting and running times, and how they are sampled. */
class TimingTest extends PoolFixture {
    private final ManagedPool pool = pool(s -> s.coreSize(1).queueType(QueueType.UNBOUNDED));
    private final Times times = Times.of(pool);

    @Test
    void timesTheWaitAndTheRunOfEachTask() {
        Gate gate = gate().occupy(pool, 1);
        clock.advance(ofSeconds(1));
        pool.submit(() -> {
            clock.advance(ofSeconds(5));
            throw failure;
        });
        clock.advance(ofSeconds(2));
        gate.open();
        awaitAsleep(pool);
        assertThat(times.waits).containsExactly(Duration.ZERO, ofSeconds(2));
        assertThat(times.runs).containsExactly(ofSeconds(3), ofSeconds(5));

        pool.removeTimer(times);
        pool.execute(NOTHING);
        awaitAsleep(pool);
        assertThat(times.runs).hasSize(2);
    }

    @Test
    void idleTimeIsNeitherWaitingNorRunning() {
        for (int i = 0; i < 3; i++) {
            pool.execute(NOTHING);
            awaitAsleep(pool);
            clock.advance(ofSeconds(10));
        }
        assertThat(times.waits).hasSize(3).containsOnly(Duration.ZERO);
        assertThat(times.runs).hasSize(3).containsOnly(Duration.ZERO);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 200, 20_000})
    void everyTaskIsTimedUpTo20000ASecondHoweverTheyBunch(int bunch) {
        arrive(20_000, 3, bunch, NOTHING);
        awaitAsleep(pool);
        assertThat(pool.stats().completedTaskCount()).isEqualTo(60_000);
        assertThat(times.waits.size()).isEqualTo(60_000);
        assertThat(times.runs.size()).isEqualTo(60_000);
    }

    @Test
    void aboveThatEveryPlaceInARhythmHasTheSameChance() {
        arrive(100_000, 2, 100, NOTHING);
        awaitAsleep(pool);
        int[] timedByPlace = new int[8];
        pool.addTimer(new TaskTimer() {
            @Override
            public void waited(long nanos) {}

            @Override
            public void ran(long nanos) {}

            @Override
            public void ran(String task, long nanos, boolean failed) {
                timedByPlace[Integer.parseInt(task)]++;
            }
        });
        for (int i = 0; i < 200_000; i++) {
            clock.advance(Duration.ofNanos(i % 8 == 0 ? 80_000 : 0));
            pool.named(Integer.toString(i % 8)).execute(NOTHING);
        }
        awaitAsleep(pool);
        assertThat(pool.stats().completedTaskCount()).isEqualTo(400_000);
        int timed = Arrays.stream(timedByPlace).sum();
        assertThat(timed).isBetween(10_000, 100_000);
        assertThat(Arrays.stream(timedByPlace))
                .allSatisfy(count -> assertThat(count).isCloseTo(timed / 8, withinPercentage(15)));
    }

    @Test
    void everyTaskIsTimedAgainOnceTheRushIsOver() {
        arrive(100_000, 2, 100, NOTHING);
        awaitAsleep(pool);
        clock.advance(ofSeconds(2));
        times.runs.clear();
        arrive(1000, 1, 1, NOTHING);
        awaitAsleep(pool);
        assertThat(times.runs.size()).isEqualTo(1000);
    }

    @Test
    void samplingBeginsWithinTheFirstSecondOfARush() {
        for (int i = 0; i < 200_000; i++) {
            pool.execute(NOTHING);
        }
        awaitAsleep(pool);
        assertThat(times.runs.size()).isBetween(20_000, 21_000);
    }

    /** They are submitted at the high rate, so only the worker can notice. */
    @ParameterizedTest
    @ValueSource(strings = {"quick", "slow"})
    void slowTasksStraightAfterAHighRateHaveTheirOwnTimes(String name) {
        rush();
        Gate gate = gate().occupy(pool, 1);
        IntStream.range(0, 100).forEach(i -> pool.named("quick").execute(NOTHING));
        IntStream.range(0, 200).forEach(i -> pool.named(name).execute(() -> clock.advance(ofMillis(5))));
        gate.open();
        awaitAsleep(pool);
        assertThat(times.runs).filteredOn(ofMillis(5)::equals).hasSize(200);
        assertThat(times.runs).filteredOn(Duration::isZero).hasSizeLessThan(30);
        assertThat(times.runs.stream().reduce(Duration::plus)).contains(ofSeconds(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"quick", "rare"})
    void aRareSlowTaskIsNeverMissedAndKeepsItsName(String name) {
        rush();
        List<String> slow = new CopyOnWriteArrayList<>();
        pool.addTimer(new Times() {
            @Override
            public void ran(String task, long nanos, boolean failed) {
                if (nanos > 0) {
                    slow.add(task + " " + Duration.ofNanos(nanos).toMillis());
                }
            }
        });
        Gate gate = gate().occupy(pool, 1);
        for (int i = 0; i < 40; i++) {
            IntStream.range(0, 300).forEach(each -> pool.named("quick").execute(NOTHING));
            pool.named(name).execute(() -> clock.advance(ofMillis(1)));
        }
        gate.open();
        awaitAsleep(pool);
        assertThat(slow).hasSize(40).containsOnly(name + " 1");
        assertThat(times.runs).hasSizeLessThan(4000);
    }

    @Test
    void theTimesOfShortTasksAreExactThoughTheyAreToldLater() {
        Gate gate = gate().occupy(pool, 1);
        for (int i = 1; i <= 3; i++) {
            Duration run = Duration.ofNanos(1000L * i);
            pool.execute(() -> clock.advance(run));
        }
        gate.open();
        awaitAsleep(pool);
        assertThat(times.runs).map(Duration::toNanos).containsExactly(0L, 1000L, 2000L, 3000L);
        assertThat(times.waits).map(Duration::toNanos).containsExactly(0L, 0L, 1000L, 3000L);
    }

    @Test
    void belowThatRateSlowTasksAfterShortOnesHaveTheirOwnTimes() {
        Gate gate = gate().occupy(pool, 1);
        IntStream.range(0, 400).forEach(i -> pool.named("a").execute(NOTHING));
        IntStream.range(0, 8).forEach(i -> pool.named("a").execute(() -> clock.advance(ofMillis(100))));
        gate.open();
        atRest(pool);
        assertThat(times.runs).filteredOn(run -> !run.isZero()).hasSize(8).containsOnly(ofMillis(100));
    }

    @Test
    void aTaskThatIsCancelledAsItBeginsLeavesNoTraceInTheNextOnesTimes() {
        pool.pause();
        Runnable doomed = task("doomed");
        Future<?> future = pool.submit(doomed);
        pool.addListener(new PoolListener() {
            @Override
            public void beforeTask(ManagedExecutor pool, Object task) {
                future.cancel(false);
            }
        });
        pool.resume();
        awaitAsleep(pool);
        clock.advance(ofSeconds(1));
        pool.execute(NOTHING);
        atRest(pool);
        assertThat(times.waits).containsOnly(Duration.ZERO);
        assertThat(times.runs).hasSize(1);
    }

    @Test
    void aTimerMayRemoveItselfWhileABacklogIsDelivered() {
        pool.addTimer(new Times() {
            @Override
            public void ran(long nanos) {
                pool.removeTimer(this);
            }
        });
        pool.pause();
        IntStream.range(0, 15_000).forEach(i -> pool.execute(NOTHING));
        pool.close();
        assertThat(times.runs).hasSize(15_000);
        assertThat(logged("listener")).isEmpty();
    }

    @Test
    void aTimerThatBlocksHoldsUpOnlyItsOwnWorker() throws Exception {
        Gate inTimer = blockTimerOn("first");
        pool.pause();
        pool.named("first").execute(NOTHING);
        pool.execute(NOTHING);
        pool.resume();
        inTimer.awaitEntered(1);
        pool.reconfigure(s -> s.coreSize(2).maxSize(2).prestart(true));

        assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
    }

    @Test
    void aWorkerHandsOnItsKeyBeforeItTurnsToTheBacklog() {
        blockTimerOn("first");
        pool.pause();
        pool.named("first").execute(NOTHING);
        pool.forKey("k").submit(this::throwFailure);
        pool.forKey("k").execute(task("next"));
        pool.resume();
        awaitRan("next");
    }

    private Gate blockTimerOn(String name) {
        Gate inTimer = gate();
        pool.addTimer(new Times() {
            @Override
            public void ran(String task, long nanos, boolean failed) {
                if (task.equals(name)) {
                    inTimer.run();
                }
            }
        });
        return inTimer;
    }

    @Test
    void aBusyKeyHoldsBackNoOtherTasksTimes() {
        pool.reconfigure(s -> s.coreSize(2).maxSize(2));
        gate().occupy(pool.forKey("k"), 1);
        pool.forKey("k").execute(NOTHING);
        IntStream.range(0, 100).forEach(i -> pool.execute(NOTHING));
        eventually(() -> assertThat(times.runs).hasSize(100));
    }

    @Test
    void periodicTasksThatAreDueTogetherAreAllTimed() {
        ManagedScheduler scheduler = scheduler(s -> s.coreSize(1));
        Times scheduled = Times.of(scheduler);
        IntStream.range(0, 3).forEach(i -> scheduler.scheduleAtFixedRate(NOTHING, 1, 1, TimeUnit.SECONDS));
        clock.advance(ofSeconds(1));
        eventually(() -> assertThat(scheduled.runs).hasSize(3));
    }

    @Test
    void aTerminatedPoolHasToldAllItsTimes() {
        pool.pause();
        IntStream.range(0, 1000).forEach(i -> pool.execute(NOTHING));
        pool.close();
        assertThat(times.runs).hasSize(1000);
        assertThat(times.waits).hasSize(1000);
    }

    @Test
    void aTimerHearsOfTheTasksThatEndedWhileItWasThere() {
        Gate first = gate().occupy(pool, 1);
        IntStream.range(0, 100).forEach(i -> pool.execute(NOTHING));
        Gate last = gate();
        pool.execute(last);
        first.open();
        last.awaitEntered(1);

        Times later = Times.of(pool);
        pool.removeTimer(times);

        assertThat(times.runs).hasSize(101);
        assertThat(later.runs).isEmpty();
    }

    @Test
    void aSlowTaskThatWakesAWorkerIsTimedToo() {
        arrive(200_000, 2, 1000, NOTHING);
        IntStream.range(0, 100).forEach(i -> pool.execute(NOTHING));
        awaitAsleep(pool);
        times.runs.clear();
        pool.execute(() -> clock.advance(ofMillis(5)));
        awaitAsleep(pool);
        assertThat(times.runs).containsExactly(ofMillis(5));
    }

    /** The worker's last clock reading is from before the slow task, and must not count against the one after it. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void aNewRunTimeoutSparesAnUntimedTaskThatIsWithinIt(int tasksBefore) throws Exception {
        arrive(200_000, 2, 1000, NOTHING);
        Gate first = gate().occupy(pool, 1);
        IntStream.range(0, tasksBefore + 20).forEach(i -> pool.execute(NOTHING));
        pool.execute(() -> clock.advance(ofSeconds(10)));
        Gate last = gate();
        Future<?> future = pool.submit(last);
        first.open();
        last.awaitEntered(1);

        pool.reconfigure(s -> s.runTimeout(ofSeconds(5)));

        last.open();
        assertThat(future.get()).isNull();
    }

    @Test
    void aTaskThatIsNotTimedStillHasAnAge() {
        arrive(200_000, 2, 1000, NOTHING);
        awaitAsleep(pool);
        gate().occupy(pool, 1);
        clock.advance(ofMinutes(5));
        assertThat(pool.activity().running().get(0).runningFor()).isEqualTo(ofMinutes(5));
    }

    @Test
    void timeoutsHoldForTasksThatAreNotTimed() {
        pool.reconfigure(s -> s.runTimeout(ofHours(1)).queueTimeout(ofHours(2)));
        arrive(50_000, 2, 100, NOTHING);
        Gate gate = deafGate().occupy(pool, 1);
        Future<?> waiting = pool.submit(NOTHING);
        clock.advance(ofMinutes(61));
        gate.awaitInterrupts(1);
        assertThat(waiting).isNotDone();
        clock.advance(ofHours(1));
        assertThat(causeOf(waiting)).isInstanceOf(TimeoutException.class);
    }

    private void rush() {
        arrive(200_000, 2, 1000, NOTHING);
        awaitAsleep(pool);
        times.runs.clear();
    }

    private void arrive(int perSecond, int seconds, int bunch, Runnable task) {
        Duration gap = ofSeconds(bunch).dividedBy(perSecond);
        for (int sent = 0; sent < perSecond * seconds; sent++) {
            if (sent % bunch == 0) {
                clock.advance(gap);
            }
            pool.execute(task);
        }
    }
}
