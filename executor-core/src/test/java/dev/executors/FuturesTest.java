package dev.executors;

import static dev.executors.Eventually.until;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No future hangs, and no failure goes unseen. */
class FuturesTest extends PoolFixture {
    private ManagedPool full(RejectionPolicy policy) {
        ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(1).rejectionPolicy(policy));
        gate().occupy(pool, 1);
        pool.execute(NOTHING);
        return pool;
    }

    @ParameterizedTest
    @EnumSource(names = {"DISCARD", "DISCARD_OLDEST"})
    void aDiscardedOrEvictedTaskHasItsFutureCancelled(RejectionPolicy policy) {
        ManagedPool pool = full(policy);
        FutureTask<Integer> foreign = new FutureTask<>(() -> 1);
        pool.execute(foreign);
        List<Future<?>> futures = List.of(
                foreign,
                pool.submit(NOTHING),
                pool.submit(() -> 1),
                pool.runAsync(NOTHING),
                pool.supplyAsync(() -> 1),
                CompletableFuture.runAsync(NOTHING, pool),
                CompletableFuture.supplyAsync(() -> 1, pool),
                pool.forKey("k").submit(NOTHING));
        pool.execute(NOTHING);
        assertThat(futures).allMatch(Future::isCancelled);
    }

    @ParameterizedTest
    @EnumSource(names = {"DISCARD", "DISCARD_OLDEST"})
    void aFutureGivenToSubmitIsCancelledToo(RejectionPolicy policy) {
        ManagedPool pool = full(policy);
        FutureTask<Integer> foreign = new FutureTask<>(() -> 1);
        pool.submit(foreign);
        pool.execute(NOTHING);
        assertThat(foreign).isCancelled();
    }

    @ParameterizedTest
    @EnumSource(names = {"DISCARD", "DISCARD_OLDEST"})
    void bulkCallsDoNotWaitForDiscardedTasks(RejectionPolicy policy) throws Exception {
        ManagedPool pool = full(policy);
        List<Callable<Integer>> tasks = List.of(() -> 1, () -> 2);
        Caller<List<Future<Integer>>> all = call(() -> pool.invokeAll(tasks));
        Caller<Integer> any = call(() -> pool.invokeAny(tasks));
        until(() -> {
            pool.execute(NOTHING);
            return all.result().isDone() && any.result().isDone();
        });
        assertThat(all.result().get()).hasSize(2).allMatch(Future::isCancelled);
        assertThat(causeOf(any.result()))
                .isInstanceOf(ExecutionException.class)
                .hasCauseInstanceOf(CancellationException.class);
    }

    @ParameterizedTest
    @EnumSource(names = {"DISCARD", "DISCARD_OLDEST"})
    void aTaskThatMustRunIsRejectedRatherThanDiscarded(RejectionPolicy policy) {
        ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(policy));
        gate().occupy(pool, 1);
        assertRejected(() -> new ExecutorCompletionService<Integer>(pool).submit(() -> 1));
        assertThat(causeOf(CompletableFuture.completedFuture(1).thenApplyAsync(n -> n, pool)))
                .isInstanceOf(RejectedExecutionException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void suchATaskIsNeverEvictedOrExpired(boolean decorated) throws Exception {
        ManagedPool pool = pool(
                s -> s.coreSize(1)
                        .queueCapacity(3)
                        .rejectionPolicy(RejectionPolicy.DISCARD_OLDEST)
                        .queueTimeout(ofSeconds(1)),
                b -> {
                    if (decorated) {
                        b.taskDecorator(PoolFixture::wrap);
                    }
                });
        Gate gate = gate().occupy(pool, 1);
        ExecutorCompletionService<Integer> service = new ExecutorCompletionService<>(pool);
        CompletableFuture<Integer> stage = CompletableFuture.completedFuture(1).thenApplyAsync(n -> n, pool);
        service.submit(() -> 2);
        Future<?> evicted = pool.submit(NOTHING);
        Future<?> expired = pool.submit(NOTHING);
        assertThat(evicted).isCancelled();
        clock.advance(ofSeconds(2));
        assertThat(causeOf(expired)).isInstanceOf(TimeoutException.class);
        gate.open();
        assertThat(stage.get()).isOne();
        assertThat(service.take().get()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void aCompletionServiceDeliversEveryTaskThatItAccepted(RejectionPolicy policy) throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(2).queueCapacity(2).rejectionPolicy(policy));
        ExecutorCompletionService<Integer> service = new ExecutorCompletionService<>(pool);
        Set<Integer> accepted = new HashSet<>();
        for (int i = 0; i < 200; i++) {
            try {
                service.submit(NOTHING, i);
                accepted.add(i);
            } catch (RejectedExecutionException e) {
                assertThat(policy).isNotIn(RejectionPolicy.BLOCK, RejectionPolicy.CALLER_RUNS);
            }
        }
        assertThat(accepted).isNotEmpty();
        while (!accepted.isEmpty()) {
            assertThat(accepted.remove(service.take().get())).isTrue();
        }
    }

    @Test
    void shutdownNowReleasesEveryQueuedFuture() {
        ManagedPool pool = pool(s -> s.coreSize(1).queueType(QueueType.PRIORITY));
        gate().occupy(pool.forKey("k"), 1);
        List<Future<?>> futures = List.of(
                pool.submit(NOTHING),
                pool.supplyAsync(() -> 1),
                pool.runAsync(NOTHING),
                pool.withPriority(1).submit(NOTHING),
                pool.forKey("k").submit(NOTHING));
        Caller<Object> waiter = call(() -> (Object) futures.get(0).get()).whenBlocked();
        assertThat(pool.shutdownNow()).hasSize(5).contains((Runnable) futures.get(0));
        assertThat(futures).allMatch(Future::isCancelled);
        assertThat(causeOf(waiter.result())).isInstanceOf(CancellationException.class);
        assertThat(pool.stats().dropped()).containsEntry(DropReason.STOPPED, 5L);
        assertThat(logged("cancelled 5")).hasSize(1);
    }

    @Test
    void aFailureThatNobodyFetchesIsCountedAndHeard() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Heard heard = Heard.on(pool);
        Runnable runnable = this::throwFailure;
        Callable<Object> callable = Executors.callable(runnable);
        FutureTask<Object> foreign = new FutureTask<>(callable);
        pool.submit(runnable);
        pool.submit(callable);
        pool.runAsync(runnable);
        pool.execute(foreign);
        assertThat(atRest(pool)).returns(4L, PoolStats::failedTaskCount).returns(4L, PoolStats::completedTaskCount);
        assertThat(heard.events)
                .containsSubsequence(
                        Heard.after(runnable, failure),
                        Heard.after(callable, failure),
                        Heard.after(runnable, failure),
                        Heard.after(foreign, failure));
    }

    @Test
    void aTaskThatItsOwnerCancelledHasNotFailed() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(2));
        CountDownLatch loserRuns = new CountDownLatch(1);
        Callable<Boolean> loser = () -> {
            loserRuns.countDown();
            return new CountDownLatch(1).await(1, HOURS);
        };
        assertThat(pool.invokeAny(List.of(loser, () -> loserRuns.await(1, HOURS))))
                .isTrue();
        assertThat(atRest(pool)).returns(2L, PoolStats::completedTaskCount).returns(0L, PoolStats::failedTaskCount);
    }

    @Test
    void aFailureOfAnExecutedTaskIsLoggedAndItsThreadLivesOn() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Thread worker = pool.submit(Thread::currentThread).get();
        Error error = new OutOfMemoryError("The test's own.");
        pool.execute(this::throwFailure);
        pool.execute(() -> {
            throw error;
        });
        assertThat(pool.submit(Thread::currentThread).get()).isSameAs(worker);
        assertThat(logged("orders")).extracting(LogRecord::getThrown).contains(failure, error);
        assertThat(pool.stats().failedTaskCount()).isEqualTo(2);
    }

    @Test
    void aFutureThatIsHandedOnToAnotherPoolCountsThereAsItEnds() {
        ManagedPool first = pool(s -> s.paused(true));
        ManagedPool second = pool(s -> s.coreSize(1));
        first.submit(this::throwFailure);
        first.submit(NOTHING);
        List<Runnable> futures = first.queue();
        ((Future<?>) futures.get(1)).cancel(false);

        futures.forEach(second::execute);

        assertThat(atRest(second)).returns(1L, PoolStats::failedTaskCount).returns(1L, PoolStats::droppedTaskCount);
    }

    @Test
    void aFutureNamesItsTaskAndItsFailureByClassAlone() {
        record Login(String password) implements Runnable {
            @Override
            public void run() {
                throw new IllegalArgumentException(password);
            }
        }
        ManagedPool pool = pool(s -> s.paused(true));
        Future<?> future = pool.submit(new Login("secret"));
        assertThat(future.toString()).endsWith("[waiting: " + Login.class.getName() + "]");
        assertThat(pool.activity().toString()).doesNotContain("secret");

        pool.resume();
        causeOf(future);

        assertThat(future.toString()).endsWith("[failed: java.lang.IllegalArgumentException]");
    }

    @Test
    void aFutureThatIsKeptLetsGoOfItsPool() throws Exception {
        ManagedPool pool = ManagedPool.builder("untracked").build();
        Future<String> future = pool.submit(() -> "kept");
        pool.close();
        WeakReference<Object> remains = new WeakReference<>(pool);
        pool = null;

        Eventually.untilCollected(List.of(remains));

        assertThat(future.get()).isEqualTo("kept");
    }

    @Test
    @EnabledForJreRange(minVersion = 19)
    void aFutureAnswersWithoutWaitingWhereTheJdkHasThoseMethods() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Future<?> succeeded = pool.submit(() -> "value");
        Future<?> failed = pool.submit(this::throwFailure);
        gate().occupy(pool, 1);
        Future<?> waiting = pool.submit(NOTHING);
        Future<?> cancelled = pool.submit(NOTHING);
        cancelled.cancel(false);

        for (Future<?> future : List.of(succeeded, failed, waiting, cancelled)) {
            ran.add(Future.class.getMethod("state").invoke(future).toString());
        }

        assertThat(ran).containsExactly("SUCCESS", "FAILED", "RUNNING", "CANCELLED");
        assertThat(Future.class.getMethod("resultNow").invoke(succeeded)).isEqualTo("value");
        assertThat(Future.class.getMethod("exceptionNow").invoke(failed)).isSameAs(failure);
    }

    @Test
    void ownStagesCompleteAsTheJdksDo() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        assertThat(pool.supplyAsync(() -> 6).thenApply(n -> n * 7).get()).isEqualTo(42);
        assertThat(pool.runAsync(NOTHING).get()).isNull();
        for (CompletableFuture<?> failed :
                List.of(pool.runAsync(this::throwFailure), CompletableFuture.runAsync(this::throwFailure, pool))) {
            assertThat(causeOf(failed)).isSameAs(failure);
            assertThat(failed.handle((value, thrown) -> thrown).get())
                    .isInstanceOf(CompletionException.class)
                    .hasCause(failure);
        }
    }

    @Test
    void cancellingAnOwnStageRemovesOrInterruptsItsTask() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Gate gate = gate();
        CompletableFuture<Void> running = pool.runAsync(gate);
        CompletableFuture<Void> waiting = pool.runAsync(task("waiting"));
        gate.awaitEntered(1);
        assertThat(waiting.cancel(true)).isTrue();
        assertThat(pool.queue()).isEmpty();
        assertThat(running.cancel(true)).isTrue();
        gate.awaitInterrupts(1);
        assertThat(running).isCancelled();
        assertThat(atRest(pool).droppedTaskCount()).isOne();
        assertThat(ran).isEmpty();
    }

    @Test
    void completingAnOwnStageFromOutsideWithdrawsItsTask() throws Exception {
        ManagedPool pool = pool(s -> s.paused(true));
        CompletableFuture<Integer> given = pool.supplyAsync(() -> 1);
        assertThat(given.complete(2)).isTrue();
        assertThat(given.get()).isEqualTo(2);
        assertThat(causeOf(pool.supplyAsync(() -> 1).orTimeout(1, MILLISECONDS)))
                .isInstanceOf(TimeoutException.class);
        assertThat(pool.queue()).isEmpty();
    }

    @Test
    void aReportedFailureCountsForThatTaskAlone() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Heard heard = Heard.on(pool);
        Callable<Boolean> reporting = () -> pool.reportFailure(failure);
        assertThat(pool.submit(reporting).get()).isTrue();
        pool.execute(NOTHING);
        assertThat(atRest(pool).failedTaskCount()).isOne();
        assertThat(heard.events).contains(Heard.after(reporting, failure), Heard.after(NOTHING, null));
        assertThat(checked.log()).isEmpty();
    }

    @Test
    void whatACancelledTaskReportsIsNoFailure() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Gate gate = gate();
        Future<?> future = pool.submit(() -> {
            gate.run();
            pool.reportFailure(failure);
        });
        gate.awaitEntered(1);
        future.cancel(true);
        assertThat(atRest(pool)).returns(1L, PoolStats::completedTaskCount).returns(0L, PoolStats::failedTaskCount);
    }

    @Test
    void aFailureReportedFromAnotherThreadIsIgnored() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        ManagedPool other = pool(s -> s.coreSize(1));
        assertThat(pool.reportFailure(failure)).isFalse();
        assertThat(other.submit(() -> pool.reportFailure(failure)).get()).isFalse();
        assertThat(atRest(other).failedTaskCount() + pool.stats().failedTaskCount())
                .isZero();
    }

    @Test
    void aFailureReportedByATaskThatAWorkerRanAsCallerIsNotTheWorkersOwn() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.CALLER_RUNS));
        Heard heard = Heard.on(pool);
        Runnable outer = () -> pool.execute(() -> pool.reportFailure(failure));
        pool.submit(outer).get();
        atRest(pool);
        assertThat(heard.events).contains(Heard.after(outer, null));
    }
}
