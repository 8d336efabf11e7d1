package dev.executors;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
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
        atRest(pool);
        assertThat(times.waits).containsExactly(Duration.ZERO, ofSeconds(2));
        assertThat(times.runs).containsExactly(ofSeconds(3), ofSeconds(5));

        pool.removeTimer(times);
        pool.execute(NOTHING);
        atRest(pool);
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
        assertThat(atRest(pool).completedTaskCount()).isEqualTo(60_000);
        assertThat(times.waits.size()).isEqualTo(60_000);
        assertThat(times.runs.size()).isEqualTo(60_000);
    }

    @Test
    void aboveThatEveryPlaceInARhythmHasTheSameChance() {
        arrive(100_000, 2, 100, NOTHING);
        atRest(pool);
        int[] timedByPlace = new int[8];
        AtomicInteger place = new AtomicInteger();
        pool.addTimer(new TaskTimer() {
            @Override
            public void waited(long nanos) {}

            @Override
            public void ran(long nanos) {
                timedByPlace[place.get() % 8]++;
            }
        });
        arrive(100_000, 2, 8, place::incrementAndGet);
        assertThat(atRest(pool).completedTaskCount()).isEqualTo(400_000);
        int timed = Arrays.stream(timedByPlace).sum();
        assertThat(timed).isBetween(10_000, 100_000);
        assertThat(Arrays.stream(timedByPlace))
                .allSatisfy(count -> assertThat(count).isCloseTo(timed / 8, withinPercentage(15)));
    }

    @Test
    void everyTaskIsTimedAgainOnceTheRushIsOver() {
        arrive(100_000, 2, 100, NOTHING);
        atRest(pool);
        clock.advance(ofSeconds(2));
        times.runs.clear();
        arrive(1000, 1, 1, NOTHING);
        atRest(pool);
        assertThat(times.runs.size()).isEqualTo(1000);
    }

    /** They are submitted at the high rate, so only the worker can notice. It reads the clock every eighth task. */
    @Test
    void slowTasksStraightAfterAHighRateAreTimed() {
        arrive(200_000, 2, 1000, NOTHING);
        Gate gate = gate().occupy(pool, 1);
        times.runs.clear();
        IntStream.range(0, 100).forEach(i -> pool.execute(NOTHING));
        IntStream.range(0, 200).forEach(i -> pool.execute(() -> clock.advance(ofMillis(5))));
        gate.open();
        atRest(pool);
        assertThat(times.runs).filteredOn(ofMillis(5)::equals).hasSizeBetween(192, 200);
        assertThat(times.runs).filteredOn(Duration::isZero).hasSizeLessThan(30);
    }

    @Test
    void aSlowTaskThatWakesAWorkerIsTimedToo() {
        arrive(200_000, 2, 1000, NOTHING);
        IntStream.range(0, 100).forEach(i -> pool.execute(NOTHING));
        awaitAsleep(pool);
        times.runs.clear();
        pool.execute(() -> clock.advance(ofMillis(5)));
        atRest(pool);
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
        atRest(pool);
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
