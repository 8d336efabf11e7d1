package dev.executors;

import static dev.executors.Eventually.untilParked;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockPolicyTest extends PoolFixture {
    private final ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.BLOCK));

    private Caller<Object> blocked(String label) {
        return start(() -> pool.execute(task(label))).whenBlocked();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void callersGetRoomInTheOrderThatTheyCame(int capacity) throws Exception {
        pool.reconfigure(s -> s.queueCapacity(capacity));
        Gate gate = gate().occupy(pool, 1);
        IntStream.range(0, capacity).forEach(i -> pool.execute(NOTHING));
        List<Caller<Object>> callers = List.of(blocked("a"), blocked("b"), blocked("c"));
        gate.open();
        for (Caller<Object> caller : callers) {
            caller.result().get();
        }
        awaitRan("a", "b", "c");
        assertThat(pool.stats().rejectedTaskCount()).isZero();
    }

    @Test
    void aFreeWorkerGoesToTheFirstCallerWhoseKeyIsNotBusy() throws Exception {
        pool.reconfigure(s -> s.coreSize(2));
        Gate key = gate().occupy(pool.forKey("key"), 1);
        Gate other = gate().occupy(pool, 1);
        Caller<Object> first =
                start(() -> pool.forKey("key").execute(task("first"))).whenBlocked();
        Caller<Object> second =
                start(() -> pool.forKey("key").execute(task("second"))).whenBlocked();
        blocked("no key");

        other.open();
        awaitRan("no key");
        key.open();

        first.result().get();
        second.result().get();
        awaitRan("no key", "first", "second");
    }

    @Test
    void abortsAtTheBlockTimeout() {
        gate().occupy(pool, 1);
        Caller<Object> caller = blocked("late");
        clock.advance(ofSeconds(29));
        caller.whenBlocked();
        clock.advance(ofSeconds(1));
        assertThat(causeOf(caller.result()))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("block-timeout 30s");
        assertThat(pool.stats().rejected()).containsEntry(RejectReason.FULL, 1L);
    }

    @Test
    void anInterruptAbortsAndStaysSet() throws Exception {
        gate().occupy(pool, 1);
        Caller<Boolean> caller = call(() -> {
            assertRejected(() -> pool.execute(NOTHING));
            return Thread.interrupted();
        });
        caller.whenBlocked().thread().interrupt();
        assertThat(caller.result().get()).isTrue();
    }

    @Test
    void shutdownReleasesBlockedCallers() {
        gate().occupy(pool, 1);
        Caller<Object> caller = blocked("late");
        pool.shutdown();
        assertThat(causeOf(caller.result())).isInstanceOf(RejectedExecutionException.class);
        assertThat(pool.stats().rejected()).containsEntry(RejectReason.SHUTDOWN, 1L);
    }

    @Test
    void changesReachCallersThatAlreadyWait() throws Exception {
        gate().occupy(pool, 1);
        Caller<Object> first = blocked("a");
        pool.reconfigure(s -> s.queueCapacity(1));
        first.result().get();

        Caller<Object> second = blocked("b");
        pool.reconfigure(s -> s.coreSize(2));
        second.result().get();
        awaitRan("a", "b");

        gate().occupy(pool, 1);
        pool.execute(NOTHING);
        Caller<Object> third = blocked("c");
        pool.reconfigure(s -> s.rejectionPolicy(RejectionPolicy.ABORT));
        assertThat(causeOf(third.result())).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void aCancellationMakesRoom() throws Exception {
        pool.reconfigure(s -> s.queueCapacity(1));
        gate().occupy(pool, 1);
        Future<?> queued = pool.submit(NOTHING);
        Caller<Object> caller = blocked("a");
        queued.cancel(false);
        caller.result().get();
        assertThat(pool.stats().queueSize()).isOne();
    }

    @Test
    void aWorkerOfTheSamePoolRunsTheTaskRatherThanWait() throws Exception {
        Future<Boolean> outer =
                pool.submit(() -> pool.submit(Thread::currentThread).get().equals(Thread.currentThread()));
        assertThat(outer.get()).isTrue();
        assertThat(pool.stats().rejected()).containsEntry(RejectReason.CALLER_RAN, 1L);
    }

    @Test
    void aWorkerOfAnotherPoolWaits() throws Exception {
        Gate gate = gate().occupy(pool, 1);
        ManagedPool other = pool(s -> s.coreSize(1));
        Future<Future<Thread>> outer = other.submit(() -> pool.submit(Thread::currentThread));
        untilParked(other.activity().running().get(0).thread());
        gate.open();
        assertThat(outer.get().get()).isIn(gate.threads());
    }

    @Test
    void manyProducersLoseNothing() throws Exception {
        pool.reconfigure(s -> s.coreSize(2).queueCapacity(2));
        race(4, () -> IntStream.range(0, 500).forEach(i -> pool.execute(NOTHING)));
        assertThat(atRest(pool).completedTaskCount()).isEqualTo(2000);
    }
}
