package dev.executors;

import static dev.executors.Eventually.eventually;
import static dev.executors.Eventually.until;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.internal.hooks.Hooks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The threads that a pool makes, and what it does when it cannot make one. */
@SuppressWarnings("ThreadPriorityCheck")
class ThreadsTest extends PoolFixture {
    private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

    private final AtomicBoolean broken = new AtomicBoolean(true);

    enum Breakage {
        RETURNS_NULL,
        THROWS,
        CANNOT_START
    }

    private ManagedPool unreliable(Breakage breakage, Consumer<PoolSettings.Builder> settings) {
        return pool(
                settings,
                b -> b.threadFactory(worker -> !broken.get()
                        ? new Thread(worker)
                        : switch (breakage) {
                            case RETURNS_NULL -> null;
                            case THROWS -> throw failure;
                            case CANNOT_START ->
                                new Thread(worker) {
                                    @Override
                                    public synchronized void start() {
                                        throw new OutOfMemoryError("unable to create native thread");
                                    }
                                };
                        }));
    }

    @Test
    void threadSettingsApply() throws Exception {
        ManagedPool pool = pool(s ->
                s.threadNamePrefix("orders.io-").threadGroup("io").daemon(true).threadPriority(3));
        Thread thread = pool.submit(Thread::currentThread).get();
        assertThat(List.<Object>of(
                        thread.getName(), thread.getThreadGroup().getName(), thread.isDaemon(), thread.getPriority()))
                .containsExactly("orders.io-1", "io", true, 3);
    }

    @Test
    void aWorkerTakesNothingFromTheThreadThatStartedIt() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        FutureTask<String> inherited = new FutureTask<>(INHERITED::get);
        Thread odd = new Thread(new ThreadGroup("odd"), () -> {
            INHERITED.set("private");
            pool.execute(inherited);
        });
        odd.setDaemon(true);
        odd.setPriority(Thread.MIN_PRIORITY);
        odd.setContextClassLoader(new ClassLoader() {});
        odd.start();
        assertThat(inherited.get()).isNull();
        assertThat(pool.submit(Thread::currentThread).get())
                .returns("orders-1", Thread::getName)
                .returns(false, Thread::isDaemon)
                .returns(Thread.NORM_PRIORITY, Thread::getPriority)
                .returns(Thread.currentThread().getThreadGroup(), Thread::getThreadGroup)
                .returns(Thread.currentThread().getContextClassLoader(), Thread::getContextClassLoader);
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatNoThreadCouldRunIsRejected(Breakage breakage) throws Exception {
        ManagedPool pool =
                unreliable(breakage, s -> s.coreSize(2).prestart(true).rejectionPolicy(RejectionPolicy.DISCARD));
        assertThatThrownBy(() -> pool.forKey("k").execute(NOTHING))
                .isInstanceOf(RejectedExecutionException.class)
                .cause()
                .isNotNull();
        assertThat(pool.stats()).returns(0L, PoolStats::taskCount).returns(0, PoolStats::largestPoolSize);
        assertThat(pool.stats().rejected()).containsEntry(RejectReason.NO_THREAD, 1L);
        assertThat(logged("could not start a thread")).hasSize(1);
        broken.set(false);
        assertThat(pool.forKey("k").submit(() -> 42).get()).isEqualTo(42);
    }

    @ParameterizedTest
    @EnumSource
    void aTaskWaitsForTheThreadsThatThereAre(Breakage breakage) {
        broken.set(false);
        ManagedPool pool = unreliable(breakage, s -> s.coreSize(4));
        Gate gate = gate().occupy(pool, 1);
        broken.set(true);
        pool.execute(task("waited"));
        gate.open();
        awaitRan("waited");
        assertThat(pool.stats().largestPoolSize()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void waitingTasksGetAThreadOnceTheFactoryRecovers(boolean shutDown) {
        ManagedPool pool = unreliable(Breakage.THROWS, s -> s.coreSize(1).paused(true));
        Future<?> waiting = pool.submit(NOTHING);
        pool.resume();
        if (shutDown) {
            pool.shutdown();
        }
        assertThat(waiting).isNotDone();
        broken.set(false);
        until(() -> {
            clock.advance(ofSeconds(1));
            return waiting.isDone();
        });
        assertThat(atRest(pool).completedTaskCount()).isOne();
    }

    @Test
    void aTaskIsAcceptedIfTheFactoryStartsItsThreadAndThenFails() {
        Gate task = gate();
        ManagedPool pool = pool(
                s -> {},
                builder -> builder.threadFactory(worker -> {
                    new Thread(worker).start();
                    task.awaitEntered(1);
                    throw failure;
                }));
        pool.execute(task);
        assertThat(pool.stats().taskCount()).isOne();
    }

    @Test
    void aBlockedCallerGetsTheRoomThatRecoveredThreadsMake() throws Exception {
        AtomicBoolean broken = new AtomicBoolean();
        ManagedPool pool = pool(
                s -> s.coreSize(16).rejectionPolicy(RejectionPolicy.BLOCK),
                builder -> builder.threadFactory(worker -> broken.get() ? null : new Thread(worker)));
        Gate gate = gate().occupy(pool, 1);
        broken.set(true);
        IntStream.range(0, 10).forEach(i -> pool.execute(gate));
        pool.reconfigure(s -> s.queueCapacity(2));
        Caller<Object> caller = start(() -> pool.execute(gate));
        until(() -> LockSupport.getBlocker(caller.thread()) == clock);

        broken.set(false);
        clock.advance(Duration.ofSeconds(1));

        caller.result().get();
        gate.awaitEntered(12);
    }

    @Test
    void oneSlowFactoryDoesNotKeepAnotherPoolOnItsOldSettings() {
        Gate factory = gate();
        ManagedPool slow = pool(
                s -> s.coreSize(1),
                builder -> builder.threadFactory(worker -> {
                    factory.run();
                    return new Thread(worker);
                }));
        ManagedPool other = pool(s -> s.coreSize(1));
        start(ManagedExecutor.commitAll(List.of(
                        new Hooks.Update(
                                slow,
                                slow.settings(),
                                settings(s -> s.coreSize(1).prestart(true))),
                        new Hooks.Update(other, other.settings(), settings(s -> s.coreSize(3)))))
                .orElseThrow());

        factory.awaitEntered(1);

        assertThat(other.stats().threadLimit()).isEqualTo(3);
    }

    @Test
    void aFactoryMaySubmitToItsPool() {
        AtomicReference<ManagedPool> self = new AtomicReference<>();
        self.set(pool(
                s -> s.coreSize(1),
                b -> b.threadFactory(worker -> {
                    self.get().execute(task("from the factory"));
                    return new Thread(worker);
                })));
        self.get().execute(task("first"));
        eventually(() -> assertThat(ran).containsExactlyInAnyOrder("first", "from the factory"));
    }

    @Test
    void aSameThreadPoolRunsTasksBeforeTheCallReturns() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1), ManagedPool.Builder::sameThread);
        Heard heard = Heard.on(pool);
        assertThat(pool.submit(Thread::currentThread).get(0, SECONDS)).isSameAs(Thread.currentThread());
        assertThat(pool.supplyAsync(() -> pool.supplyAsync(() -> 42).join())).isCompletedWithValue(42);
        assertThat(pool.forKey("k").runAsync(this::throwFailure)).isCompletedExceptionally();
        assertThat(pool.stats())
                .returns(4L, PoolStats::completedTaskCount)
                .returns(1L, PoolStats::failedTaskCount)
                .returns(0, PoolStats::poolSize);
        assertThat(heard.events).hasSize(8);
        pool.close();
        assertRejected(() -> pool.execute(NOTHING));
    }

    @Test
    void aSameThreadPoolKeepsKeysInOrderAndHonoursAPause() {
        ManagedPool pool = pool(s -> s.coreSize(1), ManagedPool.Builder::sameThread);
        pool.forKey("k").execute(() -> {
            pool.forKey("k").execute(task("inner"));
            ran.add("outer");
        });
        awaitRan("outer", "inner");
        pool.pause();
        Future<?> held = pool.submit(task("held"));
        assertThat(held).isNotDone();
        pool.resume();
        awaitRan("outer", "inner", "held");
    }

    @Test
    void aRunTimeoutLeavesNoInterruptOnTheCallerOfASameThreadPool() throws Exception {
        ManagedPool pool = pool(s -> s.runTimeout(ofSeconds(1)), ManagedPool.Builder::sameThread);
        Gate gate = gate();
        Caller<Boolean> caller = call(() -> {
            pool.execute(gate);
            return Thread.interrupted();
        });
        gate.awaitEntered(1);
        clock.advance(ofSeconds(2));
        assertThat(caller.result().get()).isFalse();
    }

    @Test
    @EnabledForJreRange(maxVersion = 20)
    void virtualThreadsAreRefusedBeforeJdk21() {
        assertThatThrownBy(() -> settings(s -> s.threads(ThreadType.VIRTUAL)))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContainingAll(
                        "threads virtual", "JDK 21", "JDK " + Runtime.version().feature(), "platform");
    }
}
