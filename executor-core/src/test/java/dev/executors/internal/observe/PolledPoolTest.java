package dev.executors.internal.observe;

import static dev.executors.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.executors.FakeTicker;
import dev.executors.Growth;
import dev.executors.ObservedPool;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.internal.Stacks;
import dev.executors.internal.record.Recorder;
import dev.executors.internal.scaling.RecordedAdvice;
import dev.executors.scaling.Advice;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pool's counts are a function of the time, and the test makes each poll when it is due. */
class PolledPoolTest {
    private record Due(Runnable poll, long after) {}

    private final FakeTicker clock = new FakeTicker();
    private final Queue<Due> due = new ArrayDeque<>();
    private final List<Thread> threads = new ArrayList<>();
    private final Semaphore gate = new Semaphore(0);
    private final AtomicInteger threadsListed = new AtomicInteger();
    private final AtomicInteger stacksRead = new AtomicInteger();
    private DoubleFunction<PoolStats.Builder> counts = seconds -> counts(0, 0, 0);
    private Runnable beforePoll = () -> {};
    volatile Object allocated;
    private boolean servesRequests;
    private boolean threadsBusy = true;
    private int threadLimit = 4;

    private final Poller poller = Poller.start(
            new PolledPool(
                    "legacy",
                    new Fake(() -> counts.apply(clock.now() / 1e9)
                            .threadLimit(threadLimit)
                            .build()),
                    clock),
            (poll, after) -> due.add(new Due(poll, after)));
    private final Recorder recorder = poller.recorder();

    private class Fake implements ObservedPool {
        private final Supplier<PoolStats> stats;

        Fake(Supplier<PoolStats> stats) {
            this.stats = stats;
        }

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
            return PoolSettings.builder()
                    .growth(Growth.THREADS_FIRST)
                    .coreSize(2)
                    .maxSize(4)
                    .build();
        }

        @Override
        public Collection<Thread> threads() {
            threadsListed.incrementAndGet();
            return threads;
        }

        @Override
        public boolean isBusy(List<StackTraceElement> stack) {
            stacksRead.incrementAndGet();
            return threadsBusy;
        }

        @Override
        public boolean servesRequests() {
            return servesRequests;
        }
    }

    @AfterEach
    void endThreads() {
        gate.release(threads.size());
    }

    @Test
    void theThreadsOfAnIdlePoolAreLeftAloneUntilItHasWork() {
        pass(60);
        assertThat(threadsListed).hasValue(1);

        counts = seconds -> counts(0, 0, 1);
        pass(60);
        assertThat(threadsListed).hasValue(3);
        List<Point> points = recorder.timeline();
        assertThat(points).extracting(Point::completed).containsExactly(0L, 1L, 0L);
        assertThat(points.get(1).seconds()).isEqualTo(1);
        assertThat(points.stream().mapToDouble(Point::seconds).sum()).isBetween(119.0, 121.0);
    }

    @Test
    void ratesAndTimesFollowFromTheCounts() {
        counts = seconds -> counts(3, 2, 200 * seconds);
        pass(20);

        assertThat(lastPoint())
                .returns(200L, Point::arrivals)
                .returns(200L, Point::completed)
                .returns(false, point -> point.has(Figure.REJECTED))
                .returns(false, point -> point.has(Figure.FAILED_TASK_COUNT))
                .returns(Duration.ofMillis(15), Point::meanRun)
                .returns(Duration.ofMillis(10), Point::meanWait);
        assertThat(recorder.usual().orElseThrow().arrivalsPerSecond()).isCloseTo(200, within(1.0));
    }

    @Test
    void tasksThatAreNeverSeenHaveNoTimes() {
        counts = seconds -> counts(0, 0, 20 * seconds);
        pass(10);

        assertThat(lastPoint())
                .returns(20L, Point::completed)
                .returns(null, Point::meanRun)
                .returns(null, Point::meanWait);
    }

    @Test
    void aPoolThatIsAlwaysBusyAndKeepsUpIsInNoTroubleAndHasNoStackRead() {
        holdThreads();
        counts = seconds -> counts(3, 100, 10_000 * seconds);
        pass(600);

        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.timeline()).extracting(Point::condition).containsOnly(PoolCondition.OK);
        assertThat(stacksRead).hasValue(0);
    }

    @Test
    void theOldestWaitIsTheLeastThatTheCountsProve() {
        counts = seconds -> counts(4, 40, 8 * seconds);
        pass(20);

        assertThat(recorder.pool().stats().oldestWait()).isBetween(Duration.ofMillis(4500), Duration.ofSeconds(5));
        assertThat(recorder.condition()).isEqualTo(PoolCondition.SATURATED);
        assertThat(recorder.troubles()).singleElement().matches(trouble -> trouble.ended() == null);

        counts = seconds -> counts(0, 0, 300);
        pass(7);
        assertThat(recorder.troubles()).singleElement().matches(trouble -> trouble.ended() != null);
    }

    @Test
    void theMeanWaitOfAQueueThatEmptiesIsNoLongerThanItsOldestWait() {
        // Ten tasks a second arrive, and each starts 30 s later.
        counts = seconds -> counts(4, (int) (10 * Math.min(seconds, 30)), 10 * Math.max(0, seconds - 30));
        pass(200);
        assertThat(lastPoint().meanWait()).isBetween(Duration.ofSeconds(29), Duration.ofSeconds(31));

        // No more arrive, and the rest start as before.
        counts = seconds -> counts(4, (int) (10 * Math.max(0, 230 - seconds)), 10 * (Math.min(seconds, 230) - 30));
        pass(32);

        assertThat(recorder.timeline())
                .filteredOn(point -> point.meanWait() != null)
                .allSatisfy(point -> assertThat(point.meanWait()).isLessThan(Duration.ofSeconds(31)));
    }

    @ParameterizedTest
    @CsvSource({"20, 0", "30, 0", "100, 0", "10, 300", "0, 500"})
    void theMeanWaitFollowsABacklogFromItsStart(int arrivals, int burst) {
        // Ten tasks start each second, in the order in which they came.
        counts = seconds -> counts(4, (int) (burst + (arrivals - 10) * seconds), 10 * seconds);
        for (int second = 1; second <= 25; second++) {
            pass(1);
            double started = second - 0.5;
            double arrived = 10 * started > burst ? (10 * started - burst) / arrivals : 0;

            assertThat(lastPoint().meanWait().toMillis() / 1e3)
                    .as("second %d", second)
                    .isCloseTo(started - arrived, within(0.6));
        }
    }

    @Test
    void theEndOfTroubleIsToldAgainToTheListenerThatFoundTheHeapFull() {
        AtomicInteger tries = new AtomicInteger();
        List<Trouble> ends = new ArrayList<>();
        recorder.addListener(trouble -> {
            if (trouble.ended() != null && tries.incrementAndGet() < 20) {
                throw new OutOfMemoryError("staged");
            }
        });
        recorder.addListener(trouble -> ends.addAll(trouble.ended() == null ? List.of() : List.of(trouble)));
        counts = seconds -> counts(4, 40, 0);
        pass(5);
        counts = seconds -> counts(0, 0, 44);
        pass(60);

        assertThat(tries).hasValue(20);
        assertThat(ends).hasSize(1).isEqualTo(recorder.troubles());
    }

    @Test
    void aPoolInWhichNothingEndsIsStalled() {
        counts = seconds -> counts(4, 1, 7);
        pass(29);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.SATURATED);
        pass(2);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.STALLED);
    }

    @Test
    void loopsThatNeverEndAreNoTrouble() {
        counts = seconds -> counts(4, 0, 0);
        pass(600);

        assertThat(recorder.condition()).isEqualTo(PoolCondition.UNKNOWN);
        assertThat(recorder.troubles()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"20, 0", "90, 1"})
    void aRareLongJobThatHoldsUpNoOtherIsStuckAtMostOnce(int jobSeconds, int troubles) {
        for (int job = 0; job < 3; job++) {
            counts = seconds -> counts(1, 0, 100 * seconds);
            pass(1900);
            double before = 100 * clock.now() / 1e9;
            counts = seconds -> counts(4, 0, before);
            pass(jobSeconds);
        }

        assertThat(recorder.troubles()).hasSize(troubles);
    }

    @Test
    void aLongJobThatLeavesNoRoomForAnotherIsStuckWithinSeconds() {
        counts = seconds -> counts(1, 0, 100 * seconds).queueRemainingCapacity(0);
        pass(10);
        counts = seconds -> counts(4, 0, 1000).queueRemainingCapacity(0);
        pass(8);

        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void aPoolWithNoLimitAlwaysHasAThreadToSpare() {
        holdThreads();
        threadLimit = Integer.MAX_VALUE;
        counts = seconds -> PoolStats.builder();
        pass(120);

        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void aForgottenPoolThatRefersToItsRecorderIsNotPolledForEver() {
        WeakReference<PoolRecorder> forgotten = forgottenRecorder();

        until(() -> {
            // Collections without a pause would sooner or later fall between a timer and its poll.
            LockSupport.parkNanos(100_000_000);
            System.gc();
            return forgotten.refersTo(null);
        });
    }

    private WeakReference<PoolRecorder> forgottenRecorder() {
        AtomicReference<PoolRecorder> own = new AtomicReference<>();
        own.set(PoolRecorder.poll(
                "forgotten",
                new Fake(() -> counts(own.get() == null ? 0 : 1, 0, 0).build())));
        until(() -> !own.get().timeline().isEmpty());
        return new WeakReference<>(own.get());
    }

    @Test
    void aServerWhoseThreadsAreAllHeldIsInTroubleBeforeAnyRequestWaits() {
        servesRequests = true;
        counts = seconds -> counts(3, 0, 0);
        pass(60);
        assertThat(recorder.troubles()).isEmpty();

        counts = seconds -> counts(4, 0, 0);
        pass(3);
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void consumersWithNoCountsAreStuckWhenTheirStacksSayThatTheyAreBusy() {
        holdThreads();
        counts = seconds -> PoolStats.builder().poolSize(4);
        pass(70);

        assertThat(recorder.condition()).isEqualTo(PoolCondition.STUCK);
        assertThat(recorder.troubles()).hasSize(1);
        assertThat(stacksRead).as("a thread that has not moved is read once").hasValueLessThanOrEqualTo(8);
        assertThat(lastPoint())
                .returns(false, Point::hasArrivals)
                .returns(false, point -> point.has(Figure.ACTIVE_COUNT));
        assertThat(recorder.recent(Duration.ofSeconds(5)).arrivalsPerSecond()).isNaN();
    }

    @Test
    void ofManyHeldConsumersOnlyASampleIsRead() {
        holdThreads(600);
        threadLimit = 600;
        counts = seconds -> PoolStats.builder().poolSize(600);
        pass(70);

        assertThat(recorder.condition()).isEqualTo(PoolCondition.STUCK);
        assertThat(stacksRead).hasValueBetween(1, 2 * Stacks.SAMPLE);
        assertThat(recorder.pool().activity().running())
                .filteredOn(task -> !task.runningFor().isZero())
                .hasSizeBetween(Stacks.SAMPLE, ThreadWatch.MAX_WATCHED);
    }

    @Test
    void idleConsumersAreInNoTroubleWhateverTheBrokersCountSays() {
        holdThreads();
        threadsBusy = false;
        counts = seconds -> PoolStats.builder().poolSize(4).queueSize(50);
        pass(120);

        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void withNoCompletionsOnlyABacklogThatLastsIsTrouble() {
        counts = seconds -> PoolStats.builder().activeCount(4).queueSize(seconds % 3 < 2.5 ? 9 : 0);
        pass(60);
        assertThat(recorder.troubles()).isEmpty();

        counts = seconds -> PoolStats.builder().activeCount(4).queueSize(9);
        pass(7);
        assertThat(recorder.troubles()).hasSize(1);
        assertThat(RecordedAdvice.from(recorder).summary()).contains("does not count the tasks that end");
    }

    @Test
    void aFewPartsOfAComputationAreNoBacklogButManyAre() {
        AtomicLong steps = new AtomicLong();
        Thread computing = new Thread(() -> {
            while (!gate.tryAcquire()) {
                allocated = new int[steps.incrementAndGet() % 2 == 0 ? 1 : 2];
            }
        });
        computing.start();
        threads.add(computing);
        beforePoll = () -> {
            long before = steps.get();
            until(() -> steps.get() > before + 1);
        };

        counts = seconds -> PoolStats.builder().poolSize(1).activeCount(1).queueSize(7);
        pass(8);
        assertThat(recorder.troubles()).isEmpty();

        counts = seconds -> PoolStats.builder().poolSize(1).activeCount(1).queueSize(500);
        pass(6);
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void idleThreadsAboveALoweredLimitAreNotHeld() {
        holdThreads();
        servesRequests = true;
        counts = seconds -> PoolStats.builder().poolSize(50).activeCount(5).queueSize(0);
        pass(10);

        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void aFigureThatComesAndGoesOrStartsAgainMakesNoSpike() {
        counts = seconds -> counts(1, 0, 1_000_000 + 20 * seconds);
        pass(3);
        counts = seconds -> PoolStats.builder();
        pass(3);
        assertThat(lastPoint().has(Figure.COMPLETED_TASK_COUNT)).isFalse();
        counts = seconds -> counts(1, 0, 1_000_000 + 20 * seconds);
        pass(3);
        counts = seconds -> counts(1, 0, 20 * seconds);
        pass(3);

        assertThat(recorder.timeline()).allMatch(point -> point.completed() <= 25 && point.arrivals() <= 25);
        assertThat(lastPoint().completed()).isEqualTo(20);
    }

    @Test
    void adviceFollowsFromTheEstimatesAndKeepsTheMaxSize() {
        counts = seconds -> counts(seconds % 1 < 0.2 ? 1 : 0, 0, 100 * seconds);
        pass(60);

        Advice advice = RecordedAdvice.from(recorder);
        assertThat(advice.measured().arrivalsPerSecond()).isCloseTo(100, within(2.0));
        assertThat(advice.measured().runSeconds()).isCloseTo(0.0025, within(0.0003));
        assertThat(advice.sizes()).returns(1, Advice.Sizes::coreSize).returns(4, Advice.Sizes::maxSize);
    }

    @Test
    void aPoolThatThrowsIsPolledAgainUntilThePollingIsStopped() {
        counts = seconds -> {
            throw new NoClassDefFoundError("a library of the adapter");
        };
        pass(3);
        counts = seconds -> counts(1, 0, 20 * seconds);
        pass(3);
        assertThat(lastPoint().completed()).isEqualTo(20);

        poller.stop();
        due.remove().poll.run();
        assertThat(due).isEmpty();
    }

    @Test
    void poolsThatHangHoldUpNeitherOtherPoolsNorTheirOwnTimeline() {
        Semaphore hang = new Semaphore(0);
        List<PoolRecorder> recorders = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            recorders.add(PoolRecorder.poll("hung", new Fake(() -> {
                hang.acquireUninterruptibly();
                return PoolStats.builder().build();
            })));
        }
        until(() -> hang.getQueueLength() == 8);
        PoolRecorder sound =
                PoolRecorder.poll("sound", new Fake(() -> counts(0, 0, 0).build()));
        try {
            until(() -> !sound.timeline().isEmpty());
            assertThat(recorders.get(0).timeline()).isEmpty();
            assertThat(hang.getQueueLength()).as("one poll for each pool").isEqualTo(8);
        } finally {
            sound.stopPolling();
            recorders.forEach(PoolRecorder::stopPolling);
            hang.release(8);
        }
    }

    private static PoolStats.Builder counts(int active, int waiting, double completed) {
        return PoolStats.builder()
                .poolSize(4)
                .activeCount(active)
                .queueSize(waiting)
                .completedTaskCount(Math.round(completed));
    }

    private void holdThreads() {
        holdThreads(4);
    }

    private void holdThreads(int count) {
        until(Stacks::hasSpare);
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(gate::acquireUninterruptibly);
            thread.start();
            threads.add(thread);
        }
        until(() -> threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));
    }

    private void pass(int seconds) {
        for (long end = clock.now() + seconds * 1_000_000_000L; clock.now() < end; ) {
            Due next = due.remove();
            clock.advance(Duration.ofNanos(next.after));
            beforePoll.run();
            next.poll.run();
        }
    }

    private Point lastPoint() {
        List<Point> points = recorder.timeline();
        return points.get(points.size() - 1);
    }
}
