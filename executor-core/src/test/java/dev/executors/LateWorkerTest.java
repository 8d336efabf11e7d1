package dev.executors;

import static dev.executors.Eventually.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker that is woken too early, or gets no core for a while. Meanwhile another shares readings of the clock. */
class LateWorkerTest extends PoolFixture {
    private final RiggedTicker rigged = new RiggedTicker(clock);
    private final Gate first = gate();
    private final Gate noCore = gate();

    @ParameterizedTest
    @ValueSource(ints = {400, 401, 402, 403, 404, 405, 406, 407})
    void aRunTimeoutIsNeitherEarlyNorLate(int shortTasks) {
        ManagedPool pool = poolWithALateWorker(s -> s.runTimeout(ofSeconds(10)), shortTasks);
        pool.named("a").execute(() -> rigged.unannounced.addAndGet(ofSeconds(4).toNanos()));
        Gate last = gate();
        Future<?> future = pool.named("a").submit(last);
        first.open();
        last.awaitEntered(1);
        noCore.open();
        until(() -> isAsleep(noCore.threads().get(0)));

        clock.advance(ofSeconds(9));
        until(() -> clock.isAwaitedUntil(ofSeconds(5))); // That is 1 s ahead on the pool's clock.
        assertThat(future).isNotDone();
        clock.advance(ofSeconds(5));
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 401, 402, 403, 404, 405, 406, 407})
    void anExpiredTaskDoesNotStart(int shortTasks) {
        ManagedPool pool = poolWithALateWorker(s -> s.queueTimeout(ofMillis(900)), shortTasks);
        pool.named("a").execute(() -> rigged.unannounced.addAndGet(ofMillis(900).toNanos()));
        Future<?> future = pool.named("a").submit(NOTHING);
        first.open();
        assertThat(causeOf(future)).isInstanceOf(TimeoutException.class);
    }

    @Test
    void everyTaskIsTimed() {
        ManagedPool pool = poolWithALateWorker(s -> {}, 903);
        Times times = Times.of(pool);
        first.open();
        atRest(pool);
        assertThat(times.runs).hasSize(904);
        assertThat(times.waits).hasSize(903);
    }

    @Test
    void aColdPoolsWorkerWakesWhileTheTaskIsDecoratedAndStillGetsIt() {
        ManagedPool pool = coldPool(() -> {
            noCore.awaitEntered(1);
            noCore.open();
            until(() -> isAsleep(noCore.threads().get(0)));
        });
        pool.execute(task("ran"));
        awaitRan("ran");
    }

    @Test
    void aWorkerThatWasWokenForNothingStillEndsOnTime() {
        ManagedPool pool = coldPool(this::throwFailure);
        assertThatThrownBy(() -> pool.execute(NOTHING)).isSameAs(failure);
        noCore.awaitEntered(1);
        noCore.open();
        clock.advance(ofSeconds(59));
        awaitPoolSize(pool, 0);
    }

    /** Its one worker has slept for a second, and stops at {@link #noCore} when it is woken. */
    private ManagedPool coldPool(Runnable inDecorator) {
        AtomicReference<Runnable> decorating = new AtomicReference<>(NOTHING);
        ManagedPool pool = pool(
                s -> s.coreSize(0).maxSize(1).keepAlive(Duration.ofMinutes(1)),
                builder -> builder.ticker(rigged).taskDecorator(task -> {
                    decorating.get().run();
                    return task;
                }));
        pool.execute(NOTHING);
        awaitAsleep(pool);
        rigged.unannounced.set(ofSeconds(1).toNanos());
        rigged.onNextWakeUp.set(noCore);
        decorating.set(inDecorator);
        return pool;
    }

    /** One worker is in {@link #first}, with short tasks behind it. The other was woken for them, and is in {@link #noCore}. */
    private ManagedPool poolWithALateWorker(Consumer<PoolSettings.Builder> settings, int shortTasks) {
        ManagedPool pool = pool(s -> s.coreSize(2).prestart(true), builder -> builder.ticker(rigged));
        awaitAsleep(pool);
        first.occupy(pool, 1);
        awaitIdleWorkersAsleep(pool);
        rigged.onNextWakeUp.set(noCore);
        pool.named("a").execute(NOTHING);
        noCore.awaitEntered(1);
        pool.reconfigure(settings);
        IntStream.range(1, shortTasks).forEach(i -> pool.named("a").execute(NOTHING));
        return pool;
    }
}
