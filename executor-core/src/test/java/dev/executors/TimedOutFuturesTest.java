package dev.executors;

import static dev.executors.Eventually.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.Filter;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A task that returns when it is interrupted must not pass that off as its result. */
class TimedOutFuturesTest extends PoolFixture {
    enum Way {
        SUBMIT,
        OWN_RUN_ASYNC,
        RUN_ASYNC,
        WRAPPED_RUN_ASYNC,
        RUN_ASYNC_THROUGH_SUBMIT,
        LATER_STAGE,
        FUTURE_TASK,
        WRAPPED_FUTURE_TASK,
        FUTURE_TASK_THROUGH_SUBMIT,
        COMPLETION_SERVICE;

        Future<?> send(ManagedPool pool, Runnable task) {
            Executor wrapping = inner -> pool.execute(wrap(inner));
            return switch (this) {
                case SUBMIT -> pool.submit(task);
                case OWN_RUN_ASYNC -> pool.runAsync(task);
                case RUN_ASYNC -> CompletableFuture.runAsync(task, pool);
                case WRAPPED_RUN_ASYNC -> CompletableFuture.runAsync(task, wrapping);
                case RUN_ASYNC_THROUGH_SUBMIT -> CompletableFuture.runAsync(task, pool::submit);
                case LATER_STAGE -> completedFuture(1).thenRunAsync(task, pool);
                case FUTURE_TASK -> ForeignFuturesTest.futureTask(pool, task);
                case WRAPPED_FUTURE_TASK -> ForeignFuturesTest.futureTask(wrapping, task);
                case FUTURE_TASK_THROUGH_SUBMIT -> ForeignFuturesTest.futureTask(pool::submit, task);
                case COMPLETION_SERVICE -> new ExecutorCompletionService<>(pool).submit(task, null);
            };
        }

        void assertTimedOut(Future<?> future) {
            if (name().contains("FUTURE_TASK") || this == COMPLETION_SERVICE) {
                assertThatThrownBy(future::get).isInstanceOf(CancellationException.class);
            } else {
                assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void whileTheLogBlocks(Way way) {
        Gate slowLog = deafGate();
        Logger logger = Logger.getLogger("dev.executors");
        Filter usual = logger.getFilter();
        logger.setFilter(line -> {
            slowLog.run();
            return true;
        });
        try {
            ManagedPool pool = pool(s -> s.runTimeout(ofMillis(50)));
            Gate task = gate();
            Future<?> future = way.send(pool, task);
            task.awaitEntered(1);

            passTimeUntilInterrupted(task);

            way.assertTimedOut(future);
            slowLog.awaitEntered(1);
        } finally {
            logger.setFilter(usual);
        }
    }

    @ParameterizedTest
    @EnumSource
    void whenTheTimeoutIsSetWhileItRuns(Way way) {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Gate task = gate();
        Future<?> future = way.send(pool, task);
        task.awaitEntered(1);
        clock.advance(ofSeconds(1));

        pool.reconfigure(s -> s.runTimeout(ofMillis(50)));

        task.awaitInterrupts(1);
        way.assertTimedOut(future);
    }

    /** As in a fresh JVM, where the worker first has classes to load. */
    @Test
    void whenTheTimeIsUpBeforeTheWorkerHasFoundTheFuture() {
        ManagedPool pool = pool(s -> s.runTimeout(ofMillis(50)).coreSize(1));
        Gate slowWorker = deafGate();
        Gate slowCallback = deafGate();
        FutureTask<?> future = new FutureTask<>(task("partial"), null) {
            @Override
            public boolean isDone() {
                slowWorker.run();
                return super.isDone();
            }

            @Override
            public boolean cancel(boolean interrupt) {
                if (!slowWorker.threads().contains(Thread.currentThread())) {
                    slowCallback.run();
                }
                return super.cancel(interrupt);
            }
        };
        pool.execute(future);
        slowWorker.awaitEntered(1);

        passTimeUntilInterrupted(slowWorker);
        slowWorker.open();

        assertThatThrownBy(future::get).isInstanceOf(CancellationException.class);
        assertThat(ran).isEmpty();
    }

    @Test
    void aStageThatBlocksDoesNotHoldBackTheInterrupt() {
        ManagedPool pool = pool(s -> s.runTimeout(ofMillis(50)));
        Gate task = gate();
        Gate stage = gate();
        CompletableFuture<Void> future = CompletableFuture.runAsync(task, pool);
        future.whenComplete((nothing, thrown) -> stage.run());
        task.awaitEntered(1);

        passTimeUntilInterrupted(task);

        stage.awaitEntered(1);
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
    }

    /** Guava's scheduler gives the pool such a task, which is the future of all the runs. */
    @Test
    void aPeriodicTaskThatGoesOnKeepsItsFuture() {
        ManagedScheduler scheduler = scheduler(s -> s.runTimeout(ofMillis(50)).continueOnFailure(true));
        Gate task = gate();
        FutureTask<?> allRuns = new FutureTask<>(task, null) {
            @Override
            public void run() {
                runAndReset();
            }
        };
        scheduler.scheduleWithFixedDelay(allRuns, 0, 1, TimeUnit.HOURS);
        task.awaitEntered(1);

        passTimeUntilInterrupted(task);

        assertThat(atRest(scheduler).failedTaskCount()).isOne();
        assertThat(allRuns).isNotDone();
    }

    /** The task has run and has not timed out, so its result stands, as in the JDK. */
    @Test
    void aForcedStopOnlyInterrupts() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Gate task = gate();
        Future<?> future = CompletableFuture.runAsync(task, pool);
        task.awaitEntered(1);

        pool.shutdownNow();

        assertThat(future.get()).isNull();
        assertThat(task.interrupts()).isOne();
    }

    private void passTimeUntilInterrupted(Gate task) {
        until(() -> {
            clock.advance(ofMillis(50));
            return task.interrupts() == 1;
        });
    }
}
