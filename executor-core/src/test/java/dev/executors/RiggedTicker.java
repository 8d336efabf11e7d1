package dev.executors;

import dev.executors.internal.Ticker;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** The test's clock, but it can move without waking anyone, and can run code in the middle of the engine. */
final class RiggedTicker implements Ticker {
    final AtomicLong unannounced = new AtomicLong();
    final AtomicReference<Runnable> onNextWakeUp = new AtomicReference<>(PoolFixture.NOTHING);

    @SuppressWarnings("ThreadLocalUsage") // one for each test
    final ThreadLocal<Runnable> onNextReading = new ThreadLocal<>();

    private final Ticker clock;

    RiggedTicker(Ticker clock) {
        this.clock = clock;
    }

    @Override
    public long now() {
        Runnable trap = onNextReading.get();
        onNextReading.remove();
        if (trap != null) {
            trap.run();
        }
        return clock.now() + unannounced.get();
    }

    @Override
    public void parkUntil(long deadline) {
        clock.parkUntil(deadline);
        onNextWakeUp.getAndSet(PoolFixture.NOTHING).run();
    }
}
