package dev.executors;

import static dev.executors.Eventually.eventually;
import static dev.executors.Eventually.until;
import static dev.executors.Eventually.untilParked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.logging.LogRecord;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the engine's tests share. Their pools run on a clock that stands still, and are checked after each test. */
@Timeout(60)
abstract class PoolFixture {
    static final Runnable NOTHING = () -> {};

    @RegisterExtension
    final CheckedPools checked = new CheckedPools();

    final FakeTicker clock = new FakeTicker();
    final RuntimeException failure = new IllegalStateException("The test's own failure.");

    /** The labels of the tasks from {@link #task}, in the order that they ran. */
    final List<Object> ran = new CopyOnWriteArrayList<>();

    ManagedPool pool(Consumer<PoolSettings.Builder> settings) {
        return pool(settings, builder -> {});
    }

    ManagedPool pool(Consumer<PoolSettings.Builder> settings, Consumer<ManagedPool.Builder> more) {
        ManagedPool.Builder builder =
                ManagedPool.builder("orders").settings(settings(settings)).ticker(clock);
        more.accept(builder);
        return checked.track(builder.build());
    }

    ManagedScheduler scheduler(Consumer<PoolSettings.Builder> settings) {
        return checked.track(ManagedScheduler.builder("reports")
                .settings(settings(settings))
                .ticker(clock)
                .build());
    }

    static PoolSettings settings(Consumer<PoolSettings.Builder> settings) {
        PoolSettings.Builder builder = PoolSettings.builder();
        settings.accept(builder);
        return builder.build();
    }

    Gate gate() {
        return checked.track(new Gate(true));
    }

    /** A gate that goes on holding a thread after an interrupt. */
    Gate deafGate() {
        return checked.track(new Gate(false));
    }

    Runnable task(Object label) {
        return () -> ran.add(label);
    }

    /** A decorator that only hides its task in another object. */
    @SuppressWarnings("UnnecessaryMethodReference")
    static Runnable wrap(Runnable task) {
        return task::run;
    }

    void throwFailure() {
        throw failure;
    }

    void awaitRan(Object... labels) {
        eventually(() -> assertThat(ran).containsExactly(labels));
    }

    /** Waits until no task is ready or running, and returns the counts. */
    static PoolStats atRest(ManagedExecutor pool) {
        until(() -> {
            PoolStats stats = pool.stats();
            return stats.activeCount() == 0 && stats.queueSize() == stats.delayedCount();
        });
        return pool.stats();
    }

    /** Waits until every worker sleeps, so that its idle time has begun. */
    static void awaitAsleep(ManagedExecutor pool) {
        atRest(pool);
        awaitIdleWorkersAsleep(pool);
    }

    static void awaitIdleWorkersAsleep(ManagedExecutor pool) {
        until(() -> pool.activity().idleThreads().stream().allMatch(PoolFixture::isAsleep));
    }

    static boolean isAsleep(Thread worker) {
        return LockSupport.getBlocker(worker) instanceof FakeTicker;
    }

    static void awaitPoolSize(ManagedExecutor pool, int threads) {
        eventually(() -> assertThat(pool.stats().poolSize()).isEqualTo(threads));
    }

    static void assertRejected(Runnable submission) {
        assertThatThrownBy(submission::run).isInstanceOf(RejectedExecutionException.class);
    }

    /** The cause with which a future fails. */
    static Throwable causeOf(Future<?> future) {
        Throwable thrown = catchThrowable(future::get);
        assertThat(thrown).isInstanceOf(ExecutionException.class);
        return thrown.getCause();
    }

    List<LogRecord> logged(String text) {
        return checked.log().stream()
                .filter(line -> line.getMessage().contains(text))
                .toList();
    }

    /** A call on a thread of its own. */
    record Caller<T>(Thread thread, Future<T> result) {
        Caller<T> whenBlocked() {
            untilParked(thread);
            assertThat(result).isNotDone();
            return this;
        }
    }

    static <T> Caller<T> call(Callable<T> code) {
        FutureTask<T> result = new FutureTask<>(code);
        Thread thread = new Thread(result, "caller");
        thread.start();
        return new Caller<>(thread, result);
    }

    static Caller<Object> start(Runnable code) {
        return call(Executors.callable(code));
    }

    /** Runs the code on several threads that begin together. */
    static void race(int threads, Runnable code) throws Exception {
        CyclicBarrier line = new CyclicBarrier(threads);
        List<Caller<Object>> racers = Stream.generate(() -> call(() -> {
                    line.await();
                    return Executors.callable(code).call();
                }))
                .limit(threads)
                .toList();
        for (Caller<Object> racer : racers) {
            racer.result().get();
        }
    }
}
