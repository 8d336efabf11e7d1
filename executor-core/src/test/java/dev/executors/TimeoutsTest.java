package dev.executors;

import static dev.executors.Eventually.eventually;
import static dev.executors.Eventually.until;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue timeout and the run timeout. */
class TimeoutsTest extends PoolFixture {
    /** No task is slow, so the worker stays on its fast path until it meets one that has waited for 1 ms. */
    @Test
    void aWorkerThatGoesFromTaskToTaskStartsNoneThatHasExpired() {
        RiggedTicker rigged = new RiggedTicker(clock);
        ManagedPool pool = pool(s -> s.coreSize(1).queueTimeout(ofMillis(1)), builder -> builder.ticker(rigged));
        Gate gate = gate().occupy(pool, 1);
        for (int i = 0; i < 900; i++) {
            pool.execute(() -> rigged.unannounced.addAndGet(1250)); // The timer sleeps through this.
        }
        gate.open();

        PoolStats stats = atRest(pool);
        assertThat(stats.completedTaskCount()).isEqualTo(1 + 800);
        assertThat(stats.dropped()).containsEntry(DropReason.EXPIRED, 100L);
    }

    /** The timer is awake for an earlier task, which is gone by then. It must not oversleep for the later one. */
    @ParameterizedTest
    @ValueSource(ints = {10, 5000})
    void aTaskThatJoinsAnEmptyQueueBehindABusyWorkerExpiresOnTime(int millis) {
        ManagedPool pool = pool(s -> s.coreSize(1).queueTimeout(ofMillis(millis)));
        Gate first = gate().occupy(pool, 1);
        Gate second = gate();
        pool.execute(second);
        first.open();
        second.awaitEntered(1);
        for (int round = 0; round < 3; round++) {
            clock.advance(ofMillis(millis * 7L / 10));
            Future<?> future = pool.submit(NOTHING);
            clock.advance(ofMillis(millis).minusNanos(1));
            assertThat(future).isNotDone();
            clock.advance(Duration.ofNanos(1));
            assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void aRunTimeoutCountsFromTheStartOfATaskThatFollowsManyShortOnes() {
        ManagedPool pool = pool(s -> s.coreSize(1).runTimeout(ofMillis(10)));
        Gate first = gate().occupy(pool, 1);
        for (int i = 0; i < 900; i++) {
            pool.execute(() -> clock.advance(Duration.ofNanos(1000)));
        }
        Gate last = deafGate();
        Future<?> future = pool.submit(last);
        first.open();
        last.awaitEntered(1);

        clock.advance(ofMillis(10).minusNanos(1));
        until(() -> clock.isAwaitedUntil(Duration.ofNanos(1)));
        assertThat(future).isNotDone();
        clock.advance(Duration.ofNanos(1));
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
    }

    @Test
    void anExpiredTaskIsReleasedOnTimeWhileEveryWorkerIsStuck() {
        ManagedPool pool = pool(s -> s.coreSize(1).queueTimeout(ofSeconds(10)));
        Gate gate = gate().occupy(pool, 1);
        Heard heard = Heard.on(pool);
        Runnable old = task("old");
        Future<?> future = pool.submit(old);
        clock.advance(ofSeconds(9));
        pool.execute(task("young"));
        assertThat(future).isNotDone();

        clock.advance(ofMillis(1001));
        assertThat(causeOf(future))
                .isInstanceOf(TimeoutException.class)
                .hasMessageContainingAll("queue-timeout 10s", "orders");
        eventually(() -> assertThat(heard.events).containsExactly(Heard.dropped(old, DropReason.EXPIRED)));
        gate.open();
        awaitRan("young");
        assertThat(pool.stats().dropped()).containsEntry(DropReason.EXPIRED, 1L);
    }

    @Test
    void tasksExpireWhereverTheyWait() {
        ManagedPool pool = pool(
                s -> s.queueType(QueueType.PRIORITY).queueTimeout(ofSeconds(1)).paused(true));
        FutureTask<Integer> foreign = new FutureTask<>(() -> 1);
        pool.execute(foreign);
        List<Future<?>> futures = List.of(
                pool.supplyAsync(() -> 1),
                pool.withPriority(1).submit(NOTHING),
                pool.withPriority(-1).submit(NOTHING),
                pool.forKey("k").submit(NOTHING),
                pool.forKey("k").submit(NOTHING));
        clock.advance(ofSeconds(2));
        assertThat(futures).allSatisfy(future -> assertThat(causeOf(future)).isInstanceOf(TimeoutException.class));
        assertThatThrownBy(foreign::get).isInstanceOf(CancellationException.class);
    }

    @Test
    void anExpiredTaskNeverStartsEvenIfAWorkerFindsItFirst() {
        ManagedPool pool = pool(s -> s.coreSize(1).queueTimeout(ofSeconds(1)));
        Gate gate = gate().occupy(pool, 1);
        pool.execute(() -> clock.advance(ofSeconds(2)));
        IntStream.range(0, 100).forEach(i -> pool.execute(task(i)));
        gate.open();
        assertThat(atRest(pool).dropped()).containsEntry(DropReason.EXPIRED, 100L);
        assertThat(ran).isEmpty();
    }

    @Test
    void aStageThatBlocksDoesNotHoldBackOtherExpiries() {
        ManagedPool pool = pool(s -> s.queueTimeout(ofSeconds(1)).paused(true));
        Gate gate = gate();
        pool.supplyAsync(() -> 1).whenComplete((value, thrown) -> gate.run());
        Future<?> next = pool.submit(NOTHING);
        clock.advance(ofSeconds(2));
        gate.awaitEntered(1);
        until(() -> {
            clock.advance(ofMillis(100));
            return next.isDone();
        });
    }

    @Test
    void anIdleCallbackThreadIsUsedAtOnceWhileAnotherIsBlocked() {
        ManagedPool pool = pool(s -> s.queueTimeout(ofSeconds(1)).paused(true));
        Gate gate = gate();
        pool.supplyAsync(() -> 1).whenComplete((value, thrown) -> gate.run());
        Future<?> second = pool.submit(NOTHING);
        clock.advance(ofMillis(500));
        Future<?> third = pool.submit(NOTHING);
        clock.advance(ofMillis(500));
        gate.awaitEntered(1);
        clock.advance(ofMillis(100));
        until(() -> second.isDone() && clock.isAwaitedUntil(ofSeconds(1)));

        clock.advance(ofMillis(400));

        until(third::isDone);
    }

    @Test
    void stagesThatBlockTakeABoundedNumberOfThreads() {
        ManagedPool pool = pool(s -> s.queueTimeout(ofSeconds(1)).paused(true));
        Gate gate = gate();
        AtomicInteger blocked = new AtomicInteger();
        for (int i = 0; i < 300; i++) {
            pool.supplyAsync(() -> 1).whenComplete((value, thrown) -> {
                blocked.incrementAndGet();
                gate.run();
            });
        }
        until(() -> {
            clock.advance(ofSeconds(1));
            return blocked.get() >= 256;
        });
        // With no more threads to start, the timer has nothing to wait for, and ends.
        until(() -> {
            clock.advance(ofSeconds(1));
            return Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("timer-of-" + pool.name()));
        });
        assertThat(blocked).hasValueLessThan(300);
    }

    /** Each stage ends a little later, so the callback thread is never stalled. It is only too slow. */
    @Test
    void slowStagesGetMoreThreadsUntilTheyKeepUp() {
        ManagedPool pool = pool(s -> s.queueTimeout(ofSeconds(1)).paused(true));
        Gate stage = gate();
        for (int i = 0; i < 1000; i++) {
            pool.supplyAsync(() -> 1).whenComplete((value, thrown) -> stage.run());
        }
        clock.advance(ofSeconds(1));
        int finished = 0;
        for (int threads = 1; threads <= 64; threads *= 2) {
            stage.awaitEntered(finished + threads);
            stage.letThrough(threads);
            finished += threads;
            stage.awaitEntered(finished + threads);
            clock.advance(Duration.ofNanos(CallbackQueue.CHECK_NANOS));
        }
        stage.awaitEntered(finished + 128);
    }

    @Test
    void expiredTasksCannotPileUpBehindBlockedStages() {
        ManagedPool pool =
                pool(s -> s.queueTimeout(ofSeconds(1)).queueCapacity(100).paused(true));
        Gate stage = gate();
        List<Future<?>> futures = new ArrayList<>();
        until(() -> {
            try {
                while (true) {
                    CompletableFuture<Integer> future = pool.supplyAsync(() -> 1);
                    future.whenComplete((value, thrown) -> stage.run());
                    futures.add(future);
                }
            } catch (RejectedExecutionException full) {
                clock.advance(ofSeconds(1));
                PoolStats stats = pool.stats();
                return stage.entered() == CallbackQueue.MAX_THREADS
                        && stats.queueSize() == 0
                        && stats.queueRemainingCapacity() == 0;
            }
        });

        assertRejected(() -> pool.execute(NOTHING));
        assertThat(futures)
                .filteredOn(future -> !future.isDone())
                .hasSizeLessThanOrEqualTo(CallbackQueue.FREE_PLACES + 100);

        stage.open();
        until(() -> futures.stream().allMatch(Future::isDone));
        assertThat(pool.stats().queueRemainingCapacity()).isEqualTo(100);
    }

    @Test
    void newTimeoutsReachTasksThatAlreadyWaitOrRun() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Gate gate = deafGate();
        Future<?> running = pool.submit(gate);
        Future<?> waiting = pool.submit(NOTHING);
        gate.awaitEntered(1);
        clock.advance(ofSeconds(10));
        pool.reconfigure(s -> s.queueTimeout(ofSeconds(5)).runTimeout(ofSeconds(5)));
        assertThat(causeOf(waiting)).hasMessageContaining("queue-timeout");
        assertThat(causeOf(running)).hasMessageContaining("run-timeout");
    }

    @Test
    void aTimeoutOfZeroIsNone() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1).queueTimeout(ofSeconds(1)).runTimeout(ofSeconds(1)));
        Gate gate = gate().occupy(pool, 1);
        Future<Integer> waiting = pool.submit(() -> 42);
        pool.reconfigure(s -> s.queueTimeout(Duration.ZERO).runTimeout(Duration.ZERO));
        clock.advance(ofHours(1));
        gate.open();
        assertThat(waiting.get()).isEqualTo(42);
        assertThat(atRest(pool).failedTaskCount()).isZero();
    }

    @Test
    void theLongestDurationsDoNotOverflow() throws Exception {
        Duration forever = ofSeconds(Long.MAX_VALUE);
        ManagedPool pool = pool(
                s -> s.coreSize(0).queueTimeout(forever).runTimeout(forever).keepAlive(forever));
        pool.submit(() -> clock.advance(ofHours(1))).get();
        awaitAsleep(pool);
        assertThat(pool.stats()).returns(0L, PoolStats::failedTaskCount).returns(1, PoolStats::poolSize);
    }

    @Test
    void anOverdueTaskIsInterruptedAndReleasedEvenIfItGoesOn() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1).runTimeout(ofSeconds(10)));
        Gate gate = deafGate();
        CompletableFuture<Void> future = pool.runAsync(gate);
        Future<Boolean> next = pool.submit(Thread::interrupted);
        gate.awaitEntered(1);
        clock.advance(ofSeconds(11));
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class).hasMessageContaining("run-timeout 10s");
        gate.awaitInterrupts(1);
        assertThat(pool.stats().activeCount()).isOne();

        gate.open();
        assertThat(next.get()).isFalse();
        assertThat(atRest(pool).failedTaskCount()).isOne();
        eventually(() -> assertThat(logged("run-timeout")).hasSize(1));
    }

    @Test
    void eachTaskIsTimedFromItsOwnStart() {
        ManagedPool pool = pool(s -> s.coreSize(2).runTimeout(ofSeconds(10)));
        Gate first = gate().occupy(pool, 1);
        clock.advance(ofSeconds(6));
        Gate second = gate().occupy(pool, 1);
        Gate queued = gate();
        pool.execute(queued);
        clock.advance(ofSeconds(6));
        first.awaitInterrupts(1);
        queued.awaitEntered(1);
        assertThat(second.interrupts()).isZero();
        clock.advance(ofSeconds(6));
        second.awaitInterrupts(1);
        assertThat(queued.interrupts()).isZero();
        clock.advance(ofSeconds(6));
        queued.awaitInterrupts(1);
    }

    @Test
    void anInterruptThatIsSlowToArriveNeverReachesTheNextTask() throws Exception {
        Gate inTransit = deafGate();
        CountDownLatch arrived = new CountDownLatch(1);
        ManagedPool pool = pool(
                s -> s.coreSize(1).runTimeout(ofSeconds(1)),
                b -> b.threadFactory(worker -> new Thread(worker) {
                    @Override
                    public void interrupt() {
                        inTransit.run();
                        super.interrupt();
                        arrived.countDown();
                    }
                }));
        Gate overdue = gate().occupy(pool, 1);
        Future<Boolean> next = pool.submit(() -> arrived.await(1, HOURS) && Thread.interrupted());
        clock.advance(ofSeconds(2));
        inTransit.awaitEntered(1);
        overdue.open();
        until(() -> pool.stats().completedTaskCount() == 1);
        inTransit.open();
        assertThat(next.get()).isFalse();
    }
}
