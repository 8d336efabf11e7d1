package dev.executors;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** A future that the application's task holds as a {@code Runnable} may be shared with other tasks. */
class SharedFuturesTest extends PoolFixture {
    private final FutureTask<Integer> loadOnce = new FutureTask<>(() -> 42);

    private static Runnable inTurn(Runnable first, Runnable second) {
        return () -> {
            first.run();
            second.run();
        };
    }

    @Test
    void aHolderThatThrowsLeavesItForTheNext() throws Exception {
        ManagedPool pool = pool(s -> s.coreSize(1));
        pool.execute(inTurn(this::throwFailure, loadOnce));
        pool.submit(inTurn(this::throwFailure, loadOnce));
        pool.execute(inTurn(NOTHING, loadOnce));

        assertThat(loadOnce.get()).isEqualTo(42);
        assertThat(atRest(pool).failedTaskCount()).isEqualTo(2);
    }

    @Test
    void aHolderIsNotEvictedOrDiscarded() throws Exception {
        ManagedPool pool = pool(s -> s.paused(true).queueCapacity(1).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST));
        pool.execute(wrap(loadOnce));

        assertRejected(() -> pool.execute(wrap(loadOnce)));
        pool.resume();

        assertThat(loadOnce.get()).isEqualTo(42);
    }

    @Test
    void aHolderOfAPlainTaskOrOfAFutureThatHasEndedIsDiscardedAndExpires() {
        ManagedPool pool = pool(s ->
                s.paused(true).queueCapacity(2).queueTimeout(ofSeconds(1)).rejectionPolicy(RejectionPolicy.DISCARD));
        loadOnce.run();
        for (int i = 0; i < 2; i++) {
            pool.execute(wrap(task("plain")));
            pool.execute(inTurn(loadOnce, task("holder")));
        }

        clock.advance(ofSeconds(2));
        pool.resume();

        PoolStats stats = atRest(pool);
        assertThat(stats.rejected()).containsEntry(RejectReason.DISCARDED, 2L);
        assertThat(stats.dropped()).containsEntry(DropReason.EXPIRED, 2L);
        assertThat(ran).isEmpty();
    }

    @Test
    void aHolderThatTimesOutElsewhereLeavesItAlone() {
        ManagedPool pool = pool(s -> s.coreSize(2).runTimeout(ofSeconds(1)));
        Gate gate = deafGate();
        pool.execute(inTurn(gate, loadOnce));
        Future<?> holder = pool.submit(inTurn(gate, loadOnce));
        gate.awaitEntered(2);

        clock.advance(ofSeconds(2));

        gate.awaitInterrupts(2);
        assertThat(causeOf(holder)).isInstanceOf(TimeoutException.class);
        gate.open();
        assertThat(atRest(pool).failedTaskCount()).isEqualTo(2);
        assertThat(loadOnce).isDone().isNotCancelled();
    }

    @Test
    void itsFailureCountsOnlyForTheHolderThatRanIt() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Runnable failing = new FutureTask<>(this::throwFailure, null);
        for (int i = 0; i < 3; i++) {
            pool.execute(wrap(failing));
        }
        assertThat(atRest(pool).failedTaskCount()).isOne();
    }

    @Test
    void aWrapperWhoseFieldCanChangeExpiresOnlyIfNobodyWaitsForItsTask() throws Exception {
        class Wrapper implements Runnable {
            private Runnable task;

            Wrapper around(Runnable inner) {
                task = inner;
                return this;
            }

            @Override
            public void run() {
                task.run();
            }
        }
        ManagedPool pool = pool(s -> s.paused(true).queueTimeout(ofSeconds(1)));
        Future<Integer> stage =
                CompletableFuture.supplyAsync(() -> 42, task -> pool.execute(new Wrapper().around(task)));
        pool.execute(new Wrapper().around(NOTHING));

        clock.advance(ofSeconds(2));
        pool.resume();

        assertThat(atRest(pool).dropped()).containsEntry(DropReason.EXPIRED, 1L);
        assertThat(stage.get()).isEqualTo(42);
    }
}
