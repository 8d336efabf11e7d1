package dev.executors;

import static dev.executors.Eventually.untilCollected;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Listeners and decorators: they are told the truth, cannot break a pool, and leak nothing between tasks. */
class UserCodeTest extends PoolFixture {
    private static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();

    private static Runnable carryContext(Runnable task) {
        Object submitters = CONTEXT.get();
        return () -> {
            Object own = CONTEXT.get();
            CONTEXT.set(submitters);
            try {
                task.run();
            } finally {
                CONTEXT.set(own);
            }
        };
    }

    @Test
    void listenersHearEachStepInOrder() {
        Heard heard = new Heard();
        ManagedPool pool = pool(s -> s.coreSize(1), b -> b.listener(heard));
        PoolSettings before = pool.settings();
        PoolSettings after = pool.reconfigure(s -> s.queueCapacity(5));
        pool.apply(after);
        Supplier<Integer> supplier = () -> 1;
        Runnable failing = this::throwFailure;
        pool.supplyAsync(supplier);
        pool.execute(failing);
        pool.close();
        assertRejected(() -> pool.submit(NOTHING));
        assertThat(heard.events)
                .containsExactly(
                        Heard.changed(before, after),
                        Heard.before(supplier),
                        Heard.after(supplier, null),
                        Heard.before(failing),
                        Heard.after(failing, failure),
                        Heard.ended(PoolState.TIDYING),
                        Heard.rejected(NOTHING, RejectReason.SHUTDOWN));
    }

    @Test
    void aRemovedListenerHearsNoMore() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Heard removed = Heard.on(pool);
        Heard kept = Heard.on(pool);
        pool.removeListener(removed);
        pool.close();
        assertThat(removed.events).isEmpty();
        assertThat(kept.events).hasSize(1);
    }

    @Test
    void aListenerCanFetchTheOutcomeOfAStagesTask() {
        ManagedPool pool = pool(
                s -> s.coreSize(1),
                b -> b.listener(new PoolListener() {
                    @Override
                    public void afterTask(ManagedExecutor from, Object task, Throwable thrown) {
                        assertThat((Future<?>) task).succeedsWithin(ofSeconds(30));
                        ran.add("fetched");
                    }
                }));
        CompletableFuture.supplyAsync(() -> 1, pool).thenApplyAsync(n -> n, pool);
        awaitRan("fetched", "fetched");
    }

    /** Any code that holds the pool's lock hangs here. */
    private static void callBackFromAnotherThread(ManagedExecutor pool) {
        assertThat(call(pool::stats).result()).succeedsWithin(ofSeconds(5));
    }

    /** Implements an interface so that each method notes its name, calls back into the pool and then throws. */
    private <T> T unruly(Class<T> type, ManagedExecutor pool) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    callBackFromAnotherThread(pool);
                    ran.add(method.getName());
                    throw new LinkageError("The test's own.");
                }));
    }

    @Test
    void listenersAndTimersMayThrowAndCallBack() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(1).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST));
        pool.addListener(unruly(PoolListener.class, pool));
        pool.addTimer(unruly(TaskTimer.class, pool));
        Heard heard = Heard.on(pool);
        pool.pause();
        pool.execute(NOTHING);
        Future<Integer> future = pool.submit(() -> 42);
        pool.close();
        assertRejected(() -> pool.execute(NOTHING));
        assertThat(future.get()).isEqualTo(42);
        assertThat(pool.stats().failedTaskCount()).isZero();
        assertThat(ran)
                .containsExactlyInAnyOrder(
                        "settingsChanged",
                        "taskDropped",
                        "waited",
                        "beforeTask",
                        "ran",
                        "afterTask",
                        "terminated",
                        "taskRejected");
        assertThat(heard.events).hasSize(6);
        assertThat(logged("listener")).isNotEmpty();
    }

    @Test
    void factoriesDecoratorsHandlersKeysAndStagesRunOutsideTheLock() {
        AtomicReference<ManagedPool> self = new AtomicReference<>();
        Consumer<String> probe = name -> {
            callBackFromAnotherThread(self.get());
            ran.add(name);
        };
        ManagedPool pool = pool(
                s -> s.coreSize(1).queueCapacity(1),
                b -> b.threadFactory(worker -> {
                            probe.accept("factory");
                            return new Thread(worker);
                        })
                        .taskDecorator(task -> {
                            probe.accept("decorator");
                            return task;
                        })
                        .rejectionHandler((task, from) -> probe.accept("handler")));
        self.set(pool);
        record Key(Consumer<String> probe) {
            @Override
            public boolean equals(Object other) {
                probe.accept("key");
                return other instanceof Key;
            }

            @Override
            public int hashCode() {
                return 1;
            }
        }
        gate().occupy(pool.forKey(new Key(probe)), 1);
        pool.forKey(new Key(probe)).runAsync(NOTHING).whenComplete((value, thrown) -> probe.accept("stage"));
        pool.execute(NOTHING);
        pool.shutdownNow();
        assertThat(ran).containsOnly("factory", "decorator", "handler", "key", "stage");
        assertThat(logged("listener")).isEmpty();
    }

    @Test
    void aTaskMayResizeSubmitToAndStopItsOwnPool() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Future<Integer> outer = pool.submit(() -> {
            Future<Integer> inner = pool.submit(() -> 42);
            pool.reconfigure(s -> s.coreSize(2));
            int answer = inner.get();
            pool.shutdownNow();
            return Thread.interrupted() ? answer : 0;
        });
        assertThat(outer.get()).isEqualTo(42);
    }

    @Test
    void theSubmitterGetsWhatAHandlerOrADecoratorThrows() {
        ManagedPool handled =
                pool(s -> s.queueCapacity(0).paused(true), b -> b.rejectionHandler((task, from) -> throwFailure()));
        assertThatThrownBy(() -> handled.forKey("k").execute(NOTHING)).isSameAs(failure);
        ManagedPool decorated = pool(
                s -> {},
                b -> b.taskDecorator(task -> {
                    throw failure;
                }));
        assertThatThrownBy(() -> decorated.forKey("k").submit(NOTHING)).isSameAs(failure);
        assertThat(decorated.stats().taskCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWrapperThatThrowsOrSkipsItsTaskStrandsNoFuture(boolean throwing) throws Exception {
        ManagedPool pool =
                pool(s -> s.coreSize(1), b -> b.taskDecorator(task -> throwing ? this::throwFailure : NOTHING));
        assertThat(causeOf(pool.submit(() -> 1))).isInstanceOf(IllegalStateException.class);
        assertThat(causeOf(pool.supplyAsync(() -> 1))).isInstanceOf(IllegalStateException.class);
        assertThat(causeOf(CompletableFuture.runAsync(task("undecorated"), pool)))
                .isInstanceOf(IllegalStateException.class);
        FutureTask<Integer> foreign = new FutureTask<>(() -> 1);
        pool.execute(foreign);
        atRest(pool);
        assertThat(foreign).isDone();
        assertThat(ran).isEmpty();
    }

    @Test
    void aDecoratorDoesNotHideAFailure() {
        ManagedPool pool = pool(s -> s.coreSize(1), b -> b.taskDecorator(UserCodeTest::carryContext));
        assertThat(causeOf(pool.submit(this::throwFailure))).isSameAs(failure);
        pool.execute(this::throwFailure);
        assertThat(atRest(pool).failedTaskCount()).isEqualTo(2);
    }

    @Test
    void oneRunnableSubmittedManyTimesRunsWithEachContextAndKeepsNone() {
        ManagedPool pool = pool(s -> s.coreSize(4).paused(true), b -> b.taskDecorator(UserCodeTest::carryContext));
        Runnable shared = () -> ran.add(((AtomicInteger) CONTEXT.get()).get());
        List<WeakReference<Object>> contexts = IntStream.range(0, 100)
                .mapToObj(i -> {
                    CONTEXT.set(new AtomicInteger(i));
                    pool.execute(shared);
                    return new WeakReference<>(CONTEXT.get());
                })
                .toList();
        CONTEXT.remove();
        pool.resume();
        atRest(pool);
        assertThat(ran)
                .containsExactlyInAnyOrder(IntStream.range(0, 100).boxed().toArray());
        untilCollected(contexts);
    }

    @Test
    void aCallerThatRunsATaskKeepsItsContext() {
        ManagedPool pool = pool(
                s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.CALLER_RUNS),
                b -> b.taskDecorator(UserCodeTest::carryContext));
        gate().occupy(pool, 1);
        CONTEXT.set("the caller's");
        try {
            pool.execute(() -> {
                ran.add(CONTEXT.get());
                CONTEXT.set("the task's");
            });
            assertThat(ran).containsExactly("the caller's");
            assertThat(CONTEXT.get()).isEqualTo("the caller's");
        } finally {
            CONTEXT.remove();
        }
    }

    @Test
    void anIdleWorkerKeepsNothingOfItsTasks() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(3));
        List<WeakReference<Object>> remains = leaveRemains(pool);
        atRest(pool);
        untilCollected(remains);
        assertThat(pool.stats().poolSize()).isEqualTo(3);
    }

    private List<WeakReference<Object>> leaveRemains(ManagedPool pool) throws Exception {
        Runnable executed = task("executed");
        pool.execute(executed);
        Object result = pool.submit(Object::new).get();
        Future<?> failed = pool.submit(this::throwFailure);
        // Reported and not thrown: under compiled code, a thrown one at times lingers until the next task.
        Throwable cause = new IllegalStateException();
        pool.submit(() -> pool.reportFailure(cause)).get();
        return Stream.of(executed, result, failed, cause)
                .map(WeakReference<Object>::new)
                .toList();
    }

    @Test
    void aFailureReportedByAListenerIsNotTheNextTasks() {
        ManagedPool pool = pool(
                s -> s.coreSize(1),
                b -> b.listener(new PoolListener() {
                    @Override
                    public void afterTask(ManagedExecutor from, Object task, Throwable thrown) {
                        from.reportFailure(failure);
                    }
                }));
        Heard heard = Heard.on(pool);
        pool.execute(task("first"));
        pool.execute(NOTHING);
        atRest(pool);
        assertThat(heard.events).contains(Heard.after(NOTHING, null));
    }
}
