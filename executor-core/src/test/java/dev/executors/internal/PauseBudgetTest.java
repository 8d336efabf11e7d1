package dev.executors.internal;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PauseBudgetTest {
    private long now;
    private final PauseBudget budget = new PauseBudget(() -> now);

    @ParameterizedTest
    @ValueSource(ints = {1, 20, 100})
    void aReaderThatNeverRestsPausesForUnderTwoPercentEvenAfterAQuietHour(int millis) {
        now += HOURS.toNanos(1);
        long began = now;
        long paused = 0;
        while (now - began < SECONDS.toNanos(60)) {
            now += MILLISECONDS.toNanos(millis);
            paused += MILLISECONDS.toNanos(millis);
            budget.charge(MILLISECONDS.toNanos(millis));
            now += budget.timeToRepay();
        }

        assertThat((double) paused / (now - began)).isBetween(0.01, 0.02);
    }

    @Test
    void readsThatCanBeDoneWithoutLeaveCreditForTheOthers() {
        while (budget.hasSpare()) {
            budget.charge(MILLISECONDS.toNanos(10));
        }
        budget.charge(MILLISECONDS.toNanos(40));

        assertThat(budget.timeToRepay()).isZero();
    }

    @Test
    void aLongCollectionDuringAReadDelaysTheNextByTenSeconds() {
        budget.charge(SECONDS.toNanos(30));

        assertThat(budget.timeToRepay()).isEqualTo(SECONDS.toNanos(10));
    }
}
