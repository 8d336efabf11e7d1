package dev.executors;

import static dev.executors.Eventually.until;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rare interleavings, made certain by holding a thread in a factory, a listener or the clock. */
class InterleavingTest extends PoolFixture {
    private final RiggedTicker rigged = new RiggedTicker(clock);

    @Test
    void aStageOfADroppedTaskMayCloseThePool() throws Exception {
        ManagedPool pool = pool(settings -> settings.paused(true));
        Future<?> closed = pool.runAsync(NOTHING).exceptionally(cancelled -> {
            pool.close();
            return null;
        });

        call(pool::shutdownNow).result().get(20, SECONDS);

        assertThat(closed).isDone();
        assertThat(pool.isTerminated()).isTrue();
    }

    @Test
    void aFactoryMayCloseThePool() throws Exception {
        AtomicReference<ManagedPool> pool = new AtomicReference<>();
        ThreadFactory closing = worker -> {
            pool.get().close();
            return new Thread(worker);
        };
        pool.set(pool(settings -> {}, builder -> builder.threadFactory(closing)));

        call(() -> pool.get().submit(task("last"))).result().get(20, SECONDS);

        awaitRan("last");
        until(pool.get()::isTerminated);
    }

    @Test
    void aSlowListenerDoesNotHoldBackTheWakeUpOfIdleWorkers() {
        ManagedPool pool = pool(settings -> settings.coreSize(3).prestart(true).paused(true));
        awaitAsleep(pool);
        var workers = pool.activity().idleThreads();
        Gate listener = gate();
        pool.addListener(new PoolListener() {
            @Override
            public void taskDropped(ManagedExecutor pool, Object task, DropReason reason) {
                listener.run();
            }
        });
        pool.execute(NOTHING);

        call(pool::shutdownNow);

        listener.awaitEntered(1);
        assertThat(workers).hasSize(3);
        until(() -> workers.stream().noneMatch(Thread::isAlive));
    }

    @Test
    void aSlowFactoryDoesNotHoldBackTimeouts() {
        Gate factory = gate();
        ManagedScheduler scheduler = checked.track(ManagedScheduler.builder("reports")
                .settings(settings(settings -> settings.coreSize(1).maxSize(2).runTimeout(Duration.ofSeconds(1))))
                .threadFactory(holdingAfterFirst(factory))
                .ticker(clock)
                .build());
        Gate stuck = deafGate().occupy(scheduler, 1);
        scheduler.schedule(NOTHING, 500, MILLISECONDS);
        clock.advance(Duration.ofMillis(500));
        factory.awaitEntered(1);

        clock.advance(Duration.ofMillis(500));

        stuck.awaitInterrupts(1);
    }

    @Test
    void evictionSparesATaskThatANewThreadIsAboutToTake() {
        Gate factory = gate();
        ManagedPool pool = pool(
                settings -> settings.coreSize(1).queueCapacity(2).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST),
                builder -> builder.threadFactory(holdingAfterFirst(factory)));
        gate().occupy(pool.forKey("key"), 1);
        Future<?> aboutToStart = pool.submit(NOTHING);
        Future<?> behindKey = pool.forKey("key").submit(NOTHING);
        call(() -> pool.reconfigure(settings -> settings.coreSize(2).queueCapacity(1)));
        factory.awaitEntered(1);

        pool.forKey("key").execute(NOTHING);

        assertThat(behindKey).isCancelled();
        assertThat(aboutToStart).isNotDone();
    }

    @Test
    void aTaskThatTimesOutBeforeItIsEnteredCountsAsDropped() {
        ManagedPool pool = pool(settings -> settings.runTimeout(Duration.ofSeconds(1)));
        Gate listener = holdBeforeEachTask(pool);
        Future<?> future = pool.submit(task("never"));
        listener.awaitEntered(1);

        clock.advance(Duration.ofSeconds(1));
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
        listener.open();

        assertThat(atRest(pool).dropped()).containsEntry(DropReason.EXPIRED, 1L);
        assertThat(pool.stats().completedTaskCount()).isZero();
        assertThat(ran).isEmpty();
    }

    @Test
    void butOneThatHoldsAFutureStillRuns() {
        ManagedPool pool = pool(settings -> settings.runTimeout(Duration.ofSeconds(1)));
        Gate listener = holdBeforeEachTask(pool);
        FutureTask<String> held = new FutureTask<>(() -> "done");
        Future<?> future = pool.submit(holding(held));
        listener.awaitEntered(1);

        clock.advance(Duration.ofSeconds(1));
        listener.awaitInterrupts(1);
        listener.open();

        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
        assertThat(held).isDone();
        assertThat(atRest(pool).droppedTaskCount()).isZero();
    }

    @Test
    void andSoDoesAWrapperOfOneThatSchedulesItsOwnNextRun() {
        ManagedPool pool = pool(settings -> settings.runTimeout(Duration.ofSeconds(1)));
        Gate listener = holdBeforeEachTask(pool);
        Runnable cron = (Runnable) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Runnable.class, ScheduledFuture.class},
                (proxy, method, arguments) -> ran.add(method.getName()));
        Future<?> future = pool.submit(holding(cron));
        listener.awaitEntered(1);

        clock.advance(Duration.ofSeconds(1));
        listener.awaitInterrupts(1);
        until(() -> !logged("interrupted").isEmpty()); // this comes after the ending of futures
        listener.open();

        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
        assertThat(ran).containsExactly("run");
    }

    @Test
    void itIsInterruptedAlthoughAListenerTookTheInterrupt() {
        ManagedPool pool = pool(settings -> settings.runTimeout(Duration.ofSeconds(1)));
        Gate listener = gate();
        pool.addListener(new PoolListener() {
            @Override
            public void beforeTask(ManagedExecutor pool, Object task) {
                listener.run();
                Thread.interrupted();
            }
        });
        Future<?> future = pool.submit(holding(new FutureTask<>(gate(), "done")));
        listener.awaitEntered(1);

        clock.advance(Duration.ofSeconds(1));

        until(future::isDone);
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
    }

    /** The pool sees what a task holds only if that is declared as a task. */
    private static Runnable holding(Runnable task) {
        return () -> task.run();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCallerOfATaskThatStartsAfterItsTimeoutDoesNotWaitForItsEnd(boolean onRequest) {
        ManagedPool pool = pool(settings -> settings.runTimeout(onRequest ? Duration.ZERO : Duration.ofSeconds(1)));
        Gate listener = deafGate();
        pool.addListener(new PoolListener() {
            @Override
            public void beforeTask(ManagedExecutor pool, Object task) {
                listener.run();
            }
        });
        Gate body = deafGate();
        FutureTask<?> held = new FutureTask<>(body, null);
        Future<?> future = pool.named("export").submit(holding(held));
        listener.awaitEntered(1);

        if (onRequest) {
            pool.act("export", TaskAction.INTERRUPT);
        } else {
            clock.advance(Duration.ofSeconds(1));
        }
        listener.awaitInterrupts(1);
        pool.reconfigure(settings -> settings.queueCapacity(7));
        listener.open();
        body.awaitEntered(1);
        clock.advance(Duration.ofMillis(10));

        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
        assertThat(pool.stats().activeCount()).isEqualTo(1);
    }

    @Test
    void aTaskThatThrowsBecauseItWasCancelledHasNotFailed() {
        ManagedPool pool = pool(settings -> {});
        Gate gate = gate();
        Future<?> future = pool.submit(() -> {
            gate.run();
            throwFailure();
        });
        gate.awaitEntered(1);

        future.cancel(true);

        assertThat(atRest(pool).completedTaskCount()).isOne();
        assertThat(pool.stats().failedTaskCount()).isZero();
    }

    @Test
    void aDueTaskIsNotOvertakenWhileTheTimerIsLate() {
        ManagedScheduler scheduler = riggedScheduler();
        scheduler.schedule(task(1), 1, MILLISECONDS);
        scheduler.schedule(task(3), 2, MILLISECONDS);

        rigged.unannounced.addAndGet(MILLISECONDS.toNanos(1));
        scheduler.schedule(task(2), 0, MILLISECONDS);
        rigged.unannounced.addAndGet(MILLISECONDS.toNanos(1));
        scheduler.execute(task(4));

        awaitRan(1, 2, 3, 4);
    }

    @Test
    void theOnlyDelayedTaskIsNotOvertakenWhileTheTimerSleepsForOneThatIsGone() {
        ManagedScheduler scheduler = riggedScheduler();
        Gate busy = gate().occupy(scheduler, 1);
        Future<?> gone = scheduler.schedule(NOTHING, 5, MILLISECONDS);
        until(() -> clock.isAwaitedUntil(Duration.ofMillis(5)));
        gone.cancel(false);
        scheduler.schedule(task(1), 6, MILLISECONDS);

        rigged.unannounced.addAndGet(MILLISECONDS.toNanos(6));
        scheduler.execute(task(2));
        busy.open();

        awaitRan(1, 2);
    }

    @Test
    void schedulingFarAheadStartsWhatALateTimerHasNot() {
        ManagedScheduler scheduler = riggedScheduler();
        scheduler.schedule(task("due"), 5, MILLISECONDS);
        until(() -> clock.isAwaitedUntil(Duration.ofMillis(5)));

        rigged.unannounced.addAndGet(MILLISECONDS.toNanos(6));
        scheduler.schedule(NOTHING, 1000, SECONDS);

        awaitRan("due");
    }

    /** A virtual thread that waited for the workers' end while holding the other could lose its carrier with it. */
    @Test
    void aThreadThatWaitsForThePoolsLockHoldsNoPartOfIt() throws Exception {
        ManagedPool pool = pool(settings -> settings.coreSize(1), builder -> builder.ticker(rigged));
        Gate takingNextTask = holdWorkerUnderItsLock(pool, () -> pool.execute(task(1)));
        call(pool::stats).whenBlocked();

        call(() -> pool.submit(task(2))).result().get(20, SECONDS);

        takingNextTask.open();
        awaitRan(1, 2);
    }

    /** A worker claims a future with a plain write, which would undo whatever came between its look and that write. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFutureIsNeitherCancelledNorRunWhileAWorkerTakesIt(boolean cancel) throws Exception {
        ManagedPool pool = pool(settings -> settings.coreSize(1), builder -> builder.ticker(rigged));
        AtomicReference<Future<?>> future = new AtomicReference<>();
        Gate takingNextTask = holdWorkerUnderItsLock(pool, () -> future.set(pool.submit(task(1))));

        Caller<Boolean> rival = call(cancel
                        ? () -> future.get().cancel(false)
                        : Executors.callable((Runnable) future.get(), false))
                .whenBlocked();
        assertThat(future.get()).isNotDone();

        takingNextTask.open();
        assertThat(rival.result().get()).isEqualTo(future.get().isCancelled());
        until(future.get()::isDone);
        assertThat(atRest(pool).completedTaskCount()).isEqualTo(1 + ran.size());
    }

    @Test
    void anInterruptForATaskThatWasTakenAndNotStartedSparesTheNext() throws Exception {
        Gate interrupting = gate();
        ThreadFactory slowToInterrupt = worker -> new Thread(worker) {
            @Override
            public void interrupt() {
                interrupting.run();
                super.interrupt();
            }
        };
        ManagedPool pool = pool(settings -> settings.coreSize(1), builder -> builder.threadFactory(slowToInterrupt));
        Gate first = gate().occupy(pool, 1);
        Gate beforeStart = gate();
        Runnable doomed = task("doomed");
        pool.addListener(new PoolListener() {
            @Override
            public void beforeTask(ManagedExecutor pool, Object task) {
                if (task == doomed) {
                    beforeStart.run();
                }
            }
        });
        Future<?> future = pool.submit(doomed);
        Gate next = gate();
        pool.execute(next);
        first.open();
        beforeStart.awaitEntered(1);
        Caller<Boolean> canceller = call(() -> future.cancel(true));
        interrupting.awaitEntered(1);

        beforeStart.open();
        Thread worker = first.threads().get(0);
        until(() -> next.entered() > 0 || isIn(worker, "awaitInterrupt"));
        interrupting.open();
        assertThat(canceller.result().get()).isTrue();

        next.awaitEntered(1);
        next.open();
        assertThat(atRest(pool).droppedTaskCount()).isOne();
        assertThat(next.interrupts()).isZero();
        assertThat(ran).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadLeavesThePoolWithNoInterruptOfItsLastTask(boolean byCancelling) {
        ThreadFactory withEpilogue = worker -> new Thread(() -> {
            worker.run();
            ran.add(Thread.interrupted() ? "interrupted" : "clear");
        });
        ManagedPool pool = pool(settings -> settings.coreSize(1), builder -> builder.threadFactory(withEpilogue));
        Gate last = gate();
        Future<?> future = pool.submit(last);
        last.awaitEntered(1);
        pool.shutdown();

        if (byCancelling) {
            future.cancel(true);
        } else {
            pool.shutdownNow();
        }

        awaitRan("clear");
    }

    private ManagedScheduler riggedScheduler() {
        return checked.track(ManagedScheduler.builder("reports")
                .settings(PoolSettings.singleScheduled())
                .ticker(rigged)
                .build());
    }

    private static boolean isIn(Thread thread, String method) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }

    /** Stops the pool's one worker as it takes the task that the submission queues. */
    private Gate holdWorkerUnderItsLock(ManagedPool pool, Runnable submission) {
        Gate takingNextTask = gate();
        pool.addTimer(new TaskTimer() {
            @Override
            public void waited(long nanos) {}

            @Override
            public void ran(long nanos) {
                if (nanos >= Stopwatch.SLOW_NANOS) {
                    rigged.onNextReading.set(takingNextTask);
                }
            }
        });
        Gate first = gate().occupy(pool, 1);
        rigged.unannounced.addAndGet(Stopwatch.SLOW_NANOS);
        submission.run();
        first.open();
        takingNextTask.awaitEntered(1);
        return takingNextTask;
    }

    private static ThreadFactory holdingAfterFirst(Gate gate) {
        AtomicInteger made = new AtomicInteger();
        return worker -> {
            if (made.getAndIncrement() > 0) {
                gate.run();
            }
            return new Thread(worker);
        };
    }

    private Gate holdBeforeEachTask(ManagedPool pool) {
        Gate listener = deafGate();
        pool.addListener(new PoolListener() {
            @Override
            public void beforeTask(ManagedExecutor pool, Object task) {
                listener.run();
            }
        });
        return listener;
    }
}
