package dev.executors;

import static dev.executors.Eventually.until;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A queue that was once long gives its memory back, whatever the pool does afterwards. */
class QueueMemoryTest extends PoolFixture {
    /** Their ring takes 20 bytes for each of 2^20 slots. */
    private static final int TASKS = 600_000;

    private static final long MEGABYTE = 1 << 20;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withOrWithoutLightTraffic(boolean traffic) {
        ManagedPool pool =
                pool(s -> s.coreSize(1).queueType(QueueType.UNBOUNDED).paused(true));
        IntStream.range(0, TASKS).forEach(i -> pool.execute(NOTHING));
        pool.resume();
        atRest(pool);
        long held = usedHeap();

        until(() -> {
            if (traffic) {
                pool.execute(NOTHING);
                atRest(pool);
            }
            clock.advance(Duration.ofMillis(500));
            return held - usedHeap() > 15 * MEGABYTE;
        });

        awaitEndOfTimer(pool);
    }

    @Test
    void aLongQueueWithNoWorkersKeepsNoThreadAlive() {
        ManagedPool pool = pool(s -> s.queueType(QueueType.UNBOUNDED).paused(true));
        IntStream.range(0, 5000).forEach(i -> pool.execute(NOTHING));
        awaitEndOfTimer(pool);
    }

    private void awaitEndOfTimer(ManagedPool pool) {
        until(() -> {
            clock.advance(Duration.ofSeconds(1));
            return Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("timer-of-" + pool.name()));
        });
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
