package dev.executors;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Futures that the pool did not make, as they are and inside so many wrappers. */
class ForeignFuturesTest extends PoolFixture {

    private static Executor behind(int wrappers, Executor pool) {
        return wrappers == 0 ? pool : task -> behind(wrappers - 1, pool).execute(wrap(task));
    }

    static Future<?> futureTask(Executor executor, Runnable task) {
        FutureTask<?> future = new FutureTask<>(task, null);
        executor.execute(future);
        return future;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void aForcedStopCancelsThemAll(int wrappers) {
        ManagedPool pool = pool(s -> s.paused(true));
        Executor executor = behind(wrappers, pool);
        CompletableFuture<Integer> source = completedFuture(1);
        List<Future<?>> futures = List.of(
                futureTask(executor, task("task")),
                CompletableFuture.supplyAsync(() -> ran.add("supply"), executor),
                CompletableFuture.runAsync(task("run"), executor),
                new CompletableFuture<Boolean>().completeAsync(() -> ran.add("complete"), executor),
                source.thenApplyAsync(ran::add, executor),
                source.thenComposeAsync(value -> completedFuture(ran.add(value)), executor),
                source.thenCombineAsync(completedFuture(2), (a, b) -> ran.add(a), executor),
                source.applyToEitherAsync(new CompletableFuture<>(), ran::add, executor),
                source.whenCompleteAsync((value, thrown) -> ran.add(value), executor),
                CompletableFuture.failedFuture(failure).exceptionallyAsync(ran::add, executor));

        pool.shutdownNow().forEach(Runnable::run);

        assertThat(futures).allMatch(Future::isCancelled);
        assertThat(source).isCompletedWithValue(1);
        assertThat(ran).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void theQueueTimeoutEndsThemButNotALaterStageOrWhatMayBeShared(int wrappers) throws Exception {
        ManagedPool pool = pool(s -> s.paused(true).queueTimeout(ofSeconds(1)));
        Executor executor = behind(wrappers, pool);
        Future<Integer> later = completedFuture(1).thenApplyAsync(n -> n + 1, executor);
        Future<?> task = futureTask(executor, task("task"));
        Future<?> first = CompletableFuture.runAsync(task("first"), executor);

        clock.advance(ofSeconds(2));

        assertThat(causeOf(first)).isInstanceOf(TimeoutException.class);
        boolean mayBeShared = wrappers > 0;
        pool.resume();
        assertThat(later.get()).isEqualTo(2);
        assertThat(atRest(pool).dropped()).containsEntry(DropReason.EXPIRED, mayBeShared ? 1L : 2L);
        assertThat(task.isCancelled()).isEqualTo(!mayBeShared);
        assertThat(ran).isEqualTo(mayBeShared ? List.of("task") : List.of());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void theRunTimeoutEndsThemThoughTheirTasksRunOn(int wrappers) {
        ManagedPool pool = pool(s -> s.coreSize(3).runTimeout(ofSeconds(1)));
        Executor executor = behind(wrappers, pool);
        Gate gate = deafGate();
        Future<?> first = CompletableFuture.runAsync(gate, executor);
        Future<?> later = completedFuture(1).thenRunAsync(gate, executor);
        Future<?> task = futureTask(executor, gate);
        gate.awaitEntered(3);

        clock.advance(ofSeconds(2));

        assertThat(causeOf(first)).isInstanceOf(TimeoutException.class);
        assertThat(causeOf(later)).isInstanceOf(TimeoutException.class);
        Eventually.until(task::isCancelled);
        gate.open();
        assertThat(atRest(pool).failedTaskCount()).isEqualTo(3);
    }

    @Test
    void aWrapperThatThrowsFailsTheFutureInsideIt() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        for (Executor way : List.<Executor>of(pool, pool::submit)) {
            Executor guarded = task -> way.execute(() -> {
                throwFailure();
                task.run();
            });
            assertThat(causeOf(CompletableFuture.runAsync(NOTHING, guarded))).isSameAs(failure);
        }
    }

    @Test
    void aWrapperRunsThoughTheFutureInsideItWasCancelled() {
        ManagedPool pool = pool(s -> s.paused(true));
        Executor limited = task -> pool.execute(() -> {
            task.run();
            ran.add("permit returned");
        });
        futureTask(limited, task("cancelled")).cancel(false);
        pool.resume();
        awaitRan("permit returned");
    }

    @Test
    void aFailureInsideAWrapperIsCounted() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        futureTask(behind(2, pool), this::throwFailure);
        new ExecutorCompletionService<>(pool).submit(this::throwFailure, null);
        assertThat(atRest(pool).failedTaskCount()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void theFailuresOfStagesAreCountedAndHeard(int wrappers) {
        ManagedPool pool = pool(
                s -> s.coreSize(1),
                builder -> builder.listener(new PoolListener() {
                    @Override
                    public void afterTask(ManagedExecutor from, Object task, Throwable cause) {
                        ran.add(cause == null ? "succeeded" : cause);
                    }
                }));
        Executor executor = behind(wrappers, pool);
        CompletableFuture.runAsync(this::throwFailure, executor);
        CompletableFuture.runAsync(this::throwFailure, behind(wrappers, pool::submit));
        completedFuture(1).thenRunAsync(this::throwFailure, executor);
        CompletableFuture.completedStage(1).thenRunAsync(this::throwFailure, executor);
        futureTask(behind(wrappers, pool::submit), this::throwFailure);
        CompletableFuture.runAsync(NOTHING, executor);

        assertThat(atRest(pool).failedTaskCount()).isEqualTo(5);
        assertThat(ran).containsExactly(failure, failure, failure, failure, failure, "succeeded");
        assertThat(checked.log()).isEmpty();
    }

    @Test
    void aFutureThatATaskOnlyWaitsForIsLeftAlone() {
        ManagedPool pool = pool(s -> s.paused(true));
        FutureTask<Integer> shared = new FutureTask<>(() -> 1);
        CompletableFuture<Integer> stage = new CompletableFuture<>();
        pool.submit(() -> shared.get() + stage.get());
        pool.execute(() -> ran.add(shared.isDone() && stage.isDone()));
        CompletableFuture.supplyAsync(stage::join, pool);

        pool.shutdownNow();

        assertThat(shared).isNotDone();
        assertThat(stage).isNotDone();
    }

    @Test
    void aFutureThatADrainLoopHoldsJustNowIsLeftAlone() {
        class Loop implements Runnable {
            Runnable current;

            @Override
            public void run() {
                current.run();
            }
        }
        ManagedPool pool = pool(s -> s.paused(true));
        FutureTask<Integer> someoneElses = new FutureTask<>(() -> 1);
        Loop loop = new Loop();
        loop.current = someoneElses;
        pool.submit(loop);

        pool.shutdownNow();

        assertThat(someoneElses).isNotDone();
    }

    @Test
    void whatItsOwnerCancelsOrRemovesKeepsTheFutureInsideIt() throws Exception {
        ManagedPool pool = pool(s -> s.paused(true));
        FutureTask<Integer> shared = new FutureTask<>(() -> 1);
        pool.submit(wrap(shared)).cancel(true);
        assertThat(shared).isNotDone();

        Future<Integer> stage = CompletableFuture.supplyAsync(() -> 42, pool);
        Runnable task = pool.queue().get(0);
        assertThat(pool.remove(task)).isTrue();
        task.run();
        assertThat(stage.get()).isEqualTo(42);
    }

    @Test
    void aTaskThatAnswersItsInterruptCannotBeatTheTimeout() {
        ManagedPool pool = pool(s -> s.coreSize(1).runTimeout(ofSeconds(1)));
        for (int i = 0; i < 50; i++) {
            Gate gate = gate();
            Future<?> future = CompletableFuture.runAsync(gate, pool);
            gate.awaitEntered(1);
            clock.advance(ofSeconds(2));
            gate.awaitInterrupts(1);
            assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void aFutureThatIsOutOfReachIsLogged() {
        for (Consumer<ManagedPool> way : List.<Consumer<ManagedPool>>of(
                pool -> CompletableFuture.completedStage(1).thenRunAsync(NOTHING, pool),
                pool -> new ExecutorCompletionService<>(behind(1, pool)).submit(() -> 1),
                pool -> completedFuture(1).thenRunAsync(NOTHING, pool))) {
            ManagedPool pool = pool(s -> s.paused(true));
            way.accept(pool);
            pool.shutdownNow();
        }
        assertThat(logged("cannot complete its future")).hasSize(2);
    }

    @Test
    void aCompletionServiceDeliversWhatAForcedStopCancelled() throws Exception {
        ManagedPool pool = pool(s -> s.paused(true));
        ExecutorCompletionService<Integer> service = new ExecutorCompletionService<>(pool);
        Future<Integer> first = service.submit(() -> 1);
        Future<Integer> second = service.submit(NOTHING, 2);

        pool.shutdownNow();

        assertThat(service.take()).isSameAs(first).isCancelled();
        assertThat(service.take()).isSameAs(second).isCancelled();
    }

    @Test
    void aCompletionServiceDeliversWhatADecoratorRefused() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1), b -> b.taskDecorator(task -> this::throwFailure));
        ExecutorCompletionService<Boolean> service = new ExecutorCompletionService<>(pool);
        Callable<Boolean> task = () -> ran.add("undecorated");

        assertThat(service.submit(task)).isSameAs(service.take()).isCancelled();
        assertThat(ran).isEmpty();
    }
}
