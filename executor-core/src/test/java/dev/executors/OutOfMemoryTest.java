package dev.executors;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task uses up the heap of a JVM of its own, in which little of the engine has been loaded or linked yet. */
@Timeout(120)
class OutOfMemoryTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void theFutureFailsAndThePoolGoesOnWhenMemoryReturns(int earlierTasks) throws Exception {
        String output = new ChildJvm("-Xmx16m", "-XX:+UseSerialGC").run(Glutton.class, Integer.toString(earlierTasks));

        assertThat(output)
                .contains("[failed: java.lang.OutOfMemoryError], then alive; 1 failed of " + (earlierTasks + 2));
    }

    static final class Glutton {
        private static final int COLLECTIONS_WHILE_FULL = 20;

        private static volatile Object[] hoard;
        private static volatile boolean mainIsWaiting;
        private static volatile boolean full;

        private Glutton() {}

        public static void main(String[] args) throws Exception {
            PoolSettings settings = PoolSettings.builder()
                    .coreSize(1)
                    .prestart(true)
                    .daemon(true)
                    .build();
            ManagedPool pool = ManagedPool.builder("glutton").settings(settings).build();
            for (int i = Integer.parseInt(args[0]); i > 0; i--) {
                pool.submit(() -> {}).get();
            }
            Future<?> future = pool.submit(Glutton::useUpHeap);
            do {
                pause();
                mainIsWaiting = true;
            } while (!full);
            // A worker that is slower than this never meets the full heap; the test then passes, and shows less.
            for (int i = 0; i < COLLECTIONS_WHILE_FULL; i++) {
                pause();
            }
            hoard = null;

            String next = pool.submit(() -> "alive").get(30, SECONDS);
            pool.close();
            PoolStats stats = pool.stats();
            System.out.println(future + ", then " + next + "; " + stats.failedTaskCount() + " failed of "
                    + stats.completedTaskCount());
        }

        private static void pause() {
            System.gc();
            LockSupport.parkNanos(1_000_000);
        }

        private static void useUpHeap() {
            while (!mainIsWaiting) {
                Thread.onSpinWait();
            }
            for (int length = 1 << 16; ; ) {
                try {
                    Object[] more = new Object[length];
                    more[0] = hoard;
                    hoard = more;
                } catch (OutOfMemoryError e) {
                    length /= 2;
                    if (length == 0) {
                        full = true;
                        throw e;
                    }
                }
            }
        }
    }
}
