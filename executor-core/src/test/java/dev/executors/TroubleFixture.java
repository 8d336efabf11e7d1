package dev.executors;

import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Gives the tests of other packages a pool in trouble, on a clock that moves only when they say. */
public abstract class TroubleFixture extends PoolFixture {
    private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();
    private final ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(2));
    protected final Recorder recorder = pool.recorder.acquire((task, nanos) -> due.add(task)).recorder;

    protected final void stall() {
        gate().occupy(pool, 1);
        pool.execute(NOTHING);
        Eventually.until(() -> !due.isEmpty());
    }

    protected final void passSeconds(int seconds) {
        for (int i = 0; i < 4 * seconds; i++) {
            clock.advance(Duration.ofMillis(250));
            due.remove().run();
        }
    }

    protected final void stepWallClock(Duration step) {
        clock.stepWallClock(step);
    }
}
