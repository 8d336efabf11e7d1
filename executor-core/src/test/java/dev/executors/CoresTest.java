package dev.executors;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CoresTest {
    private static final long MILLI = MILLISECONDS.toNanos(1);

    private final Cores cores = new Cores(2, 0);
    private long now;

    @Test
    void oneCoreIsNeverFree() {
        assertThat(new Cores(1, 0).yieldIfFree()).isFalse();
    }

    @Test
    void eachSlowYieldBringsALongerRestOfAtMostASecond() {
        assertThat(LongStream.generate(this::restAfterASlowYield).limit(10))
                .containsExactly(3L, 9L, 21L, 45L, 93L, 189L, 381L, 765L, 1000L, 1000L);
    }

    @Test
    void quickYieldsBringNoRestAndShortenTheNext() {
        LongStream.range(0, 10).forEach(i -> restAfterASlowYield());
        for (int i = 0; i < 1000; i++) {
            assertThat(cores.noteYield(now, now += 1000)).isTrue();
            assertThat(cores.areFree(now)).isTrue();
        }
        assertThat(restAfterASlowYield()).isEqualTo(4);
    }

    @Test
    void oneDelayCountsOnceHoweverManyThreadsItHeld() {
        LongStream.range(0, 10).forEach(thread -> cores.noteYield(0, 3 * MILLI));
        assertThat(cores.areFree(5 * MILLI)).isFalse();
        assertThat(cores.areFree(6 * MILLI)).isTrue();
    }

    /** In milliseconds. The clock moves to its end. */
    private long restAfterASlowYield() {
        assertThat(cores.noteYield(now, now += 3 * MILLI)).isFalse();
        long millis = 0;
        for (; !cores.areFree(now); now += MILLI) {
            millis++;
        }
        return millis;
    }
}
