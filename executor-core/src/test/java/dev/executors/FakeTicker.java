package dev.executors;

import dev.executors.internal.Ticker;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A clock that moves only when a test moves it, and then wakes whoever sleeps on it. */
public final class FakeTicker implements Ticker {
    private final AtomicLong now = new AtomicLong(1);
    private final AtomicLong origin = new AtomicLong();
    private final Map<Thread, Long> sleepers = new ConcurrentHashMap<>();

    @Override
    public long now() {
        return now.get();
    }

    @Override
    public void parkUntil(long deadline) {
        sleepers.put(Thread.currentThread(), deadline);
        try {
            if (now() < deadline) {
                LockSupport.park(this);
            }
        } finally {
            sleepers.remove(Thread.currentThread());
        }
    }

    @Override
    public long originEpochMillis() {
        return origin.get();
    }

    /** Sets the wall clock forward or back, while no time passes. */
    void stepWallClock(Duration step) {
        origin.addAndGet(step.toMillis());
    }

    public void advance(Duration time) {
        now.addAndGet(time.toNanos());
        sleepers.keySet().forEach(LockSupport::unpark);
    }

    /** Wakes, early, only the threads that sleep until this far from now. */
    void wakeThoseWaitingFor(Duration ahead) {
        sleepers.forEach((thread, deadline) -> {
            if (deadline == now() + ahead.toNanos()) {
                LockSupport.unpark(thread);
            }
        });
    }

    /** Whether some thread sleeps until this far from now. */
    boolean isAwaitedUntil(Duration ahead) {
        return sleepers.containsValue(now() + ahead.toNanos());
    }
}
