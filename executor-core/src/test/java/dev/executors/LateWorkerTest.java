package dev.executors;

import static dev.executors.Eventually.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One worker gets no core for a while, and another runs many short tasks meanwhile. Times and timeouts stay exact. */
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
        clock.advance(ofSeconds(1));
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

    @ParameterizedTest
    @ValueSource(ints = {400, 403, 407})
    void slowTasksAfterShortOnesOfTheirNameHaveTheirOwnTimes(int shortTasks) {
        ManagedPool pool = poolWithALateWorker(s -> {}, shortTasks);
        Times times = Times.of(pool);
        for (int i = 0; i < 8; i++) {
            pool.named("a")
                    .execute(() -> rigged.unannounced.addAndGet(ofMillis(3).toNanos()));
        }
        first.open();
        atRest(pool);
        assertThat(times.runs).filteredOn(time -> !time.isZero()).hasSize(8).containsOnly(ofMillis(3));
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
