package dev.executors;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.internal.Ticker;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class TimedGetTest {
    @Test
    void aCallerWhoseSpinTookAllItsTimeDoesNotSleepToo() throws Exception {
        JobFuture<?> future = new FutureJob<>(new SlowToYield(), (Runnable) () -> {}, FutureJob.Kind.RUNNABLE).future;
        long before = sleeps();

        boolean done = future.await(MILLISECONDS.toNanos(50));

        assertThat(sleeps()).isEqualTo(before);
        assertThat(done).isFalse();
    }

    @SuppressWarnings("deprecation") // Thread.threadId needs JDK 19
    private static long sleeps() {
        long id = Thread.currentThread().getId();
        return ManagementFactory.getThreadMXBean().getThreadInfo(id).getWaitedCount();
    }

    /** A pool on crowded cores, where one yield can outlast a timeout. */
    private static final class SlowToYield implements JobOwner {
        @Override
        public boolean spinUntilDone(Future<?> future, long nanos) {
            long began = System.nanoTime();
            while (System.nanoTime() - began < nanos) {
                Thread.onSpinWait();
            }
            return false;
        }

        @Override
        public Ticker ticker() {
            return Ticker.system();
        }

        @Override
        public EffectiveSettings settings() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean withdraw(Object entry) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean changeStateIfWaiting(JobFuture<?> future, @Nullable Object state) {
            throw new UnsupportedOperationException();
        }
    }
}
