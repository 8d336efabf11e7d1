package dev.executors;

import static dev.executors.Eventually.eventually;
import static dev.executors.Eventually.until;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scheduler adds to {@link SchedulerContract}, and its exact times. */
class SchedulerTest extends PoolFixture {
    private final ManagedScheduler scheduler = scheduler(s -> s.coreSize(1));

    @Test
    void runsTasksInTheOrderThatTheyAreDueAndNoneEarly() {
        scheduler.schedule(task("3"), 3, SECONDS);
        scheduler.schedule(task("2a"), 2, SECONDS);
        scheduler.schedule(task("2b"), 2, SECONDS);
        scheduler.schedule(task("1"), 1, SECONDS);
        clock.advance(ofSeconds(3).minusNanos(1));
        scheduler.execute(task("now"));
        awaitRan("1", "2a", "2b", "now");
        assertThat(atRest(scheduler).delayedCount()).isOne();
        clock.advance(ofNanos(1));
        awaitRan("1", "2a", "2b", "now", "3");
    }

    @Test
    void aRateCountsFromTheStartOfARunAndADelayFromItsEnd() {
        Runnable slow = () -> clock.advance(ofSeconds(3));
        ScheduledFuture<?> rate = scheduler.scheduleAtFixedRate(slow, 0, 10, SECONDS);
        atRest(scheduler);
        assertThat(rate.getDelay(SECONDS)).isEqualTo(7);
        ScheduledFuture<?> delay = scheduler.scheduleWithFixedDelay(slow, 0, 10, SECONDS);
        atRest(scheduler);
        assertThat(delay.getDelay(SECONDS)).isEqualTo(10);
    }

    @Test
    void aRateCatchesUpAndADelayDoesNot() {
        scheduler.scheduleAtFixedRate(task("rate"), 1, 1, SECONDS);
        scheduler.scheduleWithFixedDelay(task("delay"), 1, 1, SECONDS);
        clock.advance(ofSeconds(3));
        until(() -> scheduler.stats().completedTaskCount() == 4);
        assertThat(atRest(scheduler)).returns(6L, PoolStats::taskCount).returns(2, PoolStats::delayedCount);
        assertThat(ran).containsExactlyInAnyOrder("rate", "rate", "rate", "delay");
    }

    @Test
    void latenessCountsFromWhenATaskWasDue() {
        Gate gate = gate().occupy(scheduler, 1);
        Times times = Times.of(scheduler);
        scheduler.schedule(NOTHING, 10, SECONDS);
        clock.advance(ofSeconds(4));
        assertThat(scheduler.stats().oldestWait()).isZero();
        clock.advance(ofSeconds(9));
        eventually(() -> assertThat(scheduler.stats().oldestWait()).isEqualTo(ofSeconds(3)));
        gate.open();
        atRest(scheduler);
        assertThat(times.waits).containsExactly(ofSeconds(3));
    }

    @Test
    void isResizedAndPausedLive() {
        Gate gate = gate();
        IntStream.range(0, 4).forEach(i -> scheduler.schedule(gate, 1, SECONDS));
        scheduler.pause();
        clock.advance(ofSeconds(1));
        until(() -> scheduler.stats().delayedCount() == 0);
        assertThat(scheduler.stats().queueSize()).isEqualTo(4);
        scheduler.resume();
        gate.awaitEntered(1);
        scheduler.reconfigure(s -> s.coreSize(3));
        gate.awaitEntered(3);
        scheduler.reconfigure(s -> s.maxSize(4));
        gate.awaitEntered(4);
    }

    @Test
    void aDelayedTaskRunsAfterEveryThreadHasTimedOut() throws Exception {
        scheduler.reconfigure(s -> s.allowCoreThreadTimeout(true));
        ScheduledFuture<Integer> future = scheduler.schedule(() -> 42, 1, HOURS);
        awaitAsleep(scheduler);
        clock.advance(ofMinutes(2));
        awaitPoolSize(scheduler, 0);
        clock.advance(ofHours(1));
        assertThat(future.get()).isEqualTo(42);
    }

    @Test
    void aPeriodicTaskThatThrowsEndsButIsLoggedAndCounted() {
        ScheduledFuture<?> future = scheduler.scheduleAtFixedRate(this::throwFailure, 0, 1, SECONDS);
        assertThat(causeOf(future)).isSameAs(failure);
        assertThat(atRest(scheduler)).returns(1L, PoolStats::failedTaskCount).returns(0, PoolStats::queueSize);
        assertThat(logged("will not run again"))
                .extracting(LogRecord::getThrown)
                .containsExactly(failure);
    }

    @Test
    void aSettingLetsItContinue() {
        scheduler.reconfigure(s -> s.continueOnFailure(true));
        ScheduledFuture<?> future = scheduler.scheduleAtFixedRate(this::throwFailure, 1, 1, SECONDS);
        clock.advance(ofSeconds(3));
        until(() -> scheduler.stats().failedTaskCount() == 3);
        assertThat(future.isDone()).isFalse();
        assertThat(logged("will run again")).hasSize(1);
        clock.advance(ofSeconds(10));
        until(() -> scheduler.stats().failedTaskCount() == 13);
        assertThat(logged("will run again")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRunPastTheTimeoutIsAFailureLikeAnother(boolean continues) {
        scheduler.reconfigure(s -> s.runTimeout(ofSeconds(1)).continueOnFailure(continues));
        Gate gate = gate();
        ScheduledFuture<?> future = scheduler.scheduleAtFixedRate(gate, 0, 1, HOURS);
        gate.awaitEntered(1);
        clock.advance(ofSeconds(2));
        until(() -> scheduler.stats().failedTaskCount() == 1);
        assertThat(scheduler.stats().delayedCount()).isEqualTo(continues ? 1 : 0);
        assertThat(future.isDone()).isEqualTo(!continues);
    }

    @Test
    void aPeriodicTaskMayCancelItself() {
        CompletableFuture<Future<?>> self = new CompletableFuture<>();
        self.complete(scheduler.scheduleAtFixedRate(() -> self.join().cancel(true), 0, 1, SECONDS));
        assertThat(atRest(scheduler)).returns(1L, PoolStats::taskCount).returns(0L, PoolStats::failedTaskCount);
        assertThat(checked.log()).isEmpty();
    }

    @Test
    void cancellingAMillionTasksFreesTheirMemoryAtOnce() {
        long before = heapInUse();
        WeakReference<Object> sample = scheduleAndCancel(1_000_000);
        assertThat(scheduler.stats()).returns(0, PoolStats::queueSize).returns(1_000_000L, PoolStats::droppedTaskCount);
        // Even an empty array with a slot for each would take 4 MB.
        eventually(() -> assertThat(heapInUse() - before).isLessThan(3_000_000));
        assertThat(sample.refersTo(null)).isTrue();
    }

    private WeakReference<Object> scheduleAndCancel(int tasks) {
        List<Future<?>> futures = new ArrayList<>();
        for (int i = 0; i < tasks; i++) {
            futures.add(scheduler.schedule(NOTHING, 1, HOURS));
        }
        futures.forEach(future -> future.cancel(false));
        return new WeakReference<>(futures.get(0));
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** On JDK 19 and later, the interface has a {@code close} of its own, which would wait out the hour. */
    @Test
    void closeStopsAtOnceAndSaysWhatItCancelled() throws Exception {
        Runnable report = task("report");
        Future<?> later = scheduler.schedule(report, 1, HOURS);
        Method close =
                (Runtime.version().feature() >= 19 ? ExecutorService.class : AutoCloseable.class).getMethod("close");
        close.invoke(scheduler);
        assertThat(scheduler.isTerminated()).isTrue();
        assertThat(later).isCancelled();
        assertThat(logged("1 of PoolFixture")).extracting(LogRecord::getLevel).containsExactly(Level.WARNING);
    }

    @Test
    void closeStillRunsWhatIsDue() {
        scheduler.pause();
        scheduler.schedule(task("due"), 1, SECONDS);
        clock.advance(ofSeconds(1));
        scheduler.close();
        assertThat(ran).containsExactly("due");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancelsPeriodicOrAllDelayedTasksAndGoesOnRunning(boolean delayedToo) throws Exception {
        Gate gate = gate();
        Future<?> underWay = scheduler.scheduleAtFixedRate(gate, 0, 1, SECONDS);
        gate.awaitEntered(1);
        Future<?> periodic = scheduler.scheduleWithFixedDelay(NOTHING, 1, 1, HOURS);
        Future<?> delayed = scheduler.schedule(NOTHING, 1, HOURS);
        Future<Integer> due = scheduler.schedule(() -> 42, 0, SECONDS);

        assertThat(delayedToo ? scheduler.cancelDelayed() : scheduler.cancelPeriodic())
                .isEqualTo(delayedToo ? 2 : 1);
        assertThat(periodic).isCancelled();
        assertThat(delayed.isCancelled()).isEqualTo(delayedToo);
        gate.open();
        assertThatThrownBy(underWay::get).isInstanceOf(CancellationException.class);
        assertThat(gate.interrupts()).isZero();
        assertThat(due.get()).isEqualTo(42);
        assertThat(scheduler.isShutdown()).isFalse();
        assertThat(logged("cancelled")).hasSize(1);
    }

    @Test
    void aDelayedTaskCanBeSeenAndRemoved() {
        Runnable task = task("later");
        Future<?> far = scheduler.schedule(task, 2, HOURS);
        Future<?> near = scheduler.schedule(NOTHING, 1, HOURS);
        assertThat(scheduler.queue()).containsExactly((Runnable) near, (Runnable) far);
        assertThat(scheduler.remove(task)).isTrue();
        assertThat(far).isCancelled();
    }
}
