package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.internal.Ticker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class PoolLockTest {
    private final List<String> events = new ArrayList<>();
    private Runnable beforeUnlock = () -> {};
    private final PoolLock lock = new PoolLock(() -> beforeUnlock.run(), Runnable::run);

    private long underHead;
    private long underTail;

    @Test
    void itExcludesBothEndsAndItself() throws Exception {
        AtomicInteger roles = new AtomicInteger();
        PoolFixture.race(4, () -> {
            int role = roles.getAndIncrement();
            for (int i = 0; i < 50_000; i++) {
                if (role == 0) {
                    lock.head.lock();
                    underHead++;
                    lock.head.unlock();
                } else if (role == 1) {
                    lock.tail.lock();
                    underTail++;
                    lock.tail.unlock();
                } else {
                    locked(() -> {
                        underHead++;
                        underTail++;
                    });
                }
            }
        });
        assertThat(List.of(underHead, underTail)).containsOnly(150_000L);
    }

    @Test
    void deferredActionsRunAfterTheUnlockWithSignalsFirstAndOnlyOnce() {
        beforeUnlock = () -> note("before unlock");
        locked(() -> {
            lock.afterUnlock(() -> note("action"));
            lock.signalAfterUnlock(() -> note("signal"));
        });
        locked(() -> {});
        assertThat(events)
                .containsExactly("before unlock, held", "signal, free", "action, free", "before unlock, held");
    }

    @Test
    void itIsReleasedAndActsEvenIfTheLastStepFails() {
        beforeUnlock = () -> {
            throw new IllegalStateException();
        };
        assertThatThrownBy(() -> locked(() -> lock.afterUnlock(() -> note("action"))))
                .isInstanceOf(IllegalStateException.class);
        assertThat(events).containsExactly("action, free");
    }

    @Test
    void itWakesEverySleeperThatItIsGiven() throws Exception {
        List<Parker> parkers = List.of(new Parker(), new Parker(), new Parker());
        List<Future<?>> sleeps = new ArrayList<>();
        for (Parker parker : parkers) {
            parker.wakeAt = Ticker.NEVER;
            var sleeper = PoolFixture.start(() -> parker.park(Ticker.system())).whenBlocked();
            parker.thread = sleeper.thread();
            sleeps.add(sleeper.result());
        }

        locked(() -> parkers.forEach(lock::wake));

        for (Future<?> sleep : sleeps) {
            assertThat(sleep.get()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadThatWaitsForOneEndLeavesTheOtherFreeAndKeepsItsInterrupt(boolean headIsTaken) throws Exception {
        QueueEnd taken = headIsTaken ? lock.head : lock.tail;
        QueueEnd other = headIsTaken ? lock.tail : lock.head;
        taken.lock();
        var waiter = PoolFixture.call(() -> {
                    Thread.currentThread().interrupt();
                    locked(() -> {});
                    return Thread.interrupted();
                })
                .whenBlocked();

        assertThat(other.tryLock()).isTrue();

        other.unlock();
        taken.unlock();
        assertThat(waiter.result().get()).isTrue();
    }

    @Test
    void misuseFailsAnAssertion() {
        assertThatThrownBy(() -> lock.afterUnlock(() -> {})).isInstanceOf(AssertionError.class);
        assertThatThrownBy(lock.head::unlock).isInstanceOf(AssertionError.class);
        locked(() -> assertThatThrownBy(lock.head::lock).hasMessageContaining("not reentrant"));
    }

    private void locked(Runnable code) {
        lock.lockWithoutStackCheck();
        try {
            code.run();
        } finally {
            lock.unlock();
        }
    }

    private void note(String event) {
        events.add(event + (lock.isPartlyHeld() ? ", held" : ", free"));
    }
}
