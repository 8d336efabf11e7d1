package dev.executors.boot.adapters.internal.hikari;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LoansTest {
    private final Loans loans = new Loans();
    private long now = System.nanoTime();

    @Test
    void aBorrowerThatOthersOvertakeShowsItsWaitOnce() {
        lend(50, 1);
        lend(1, 3000);
        lend(50, 1);
        assertThat(poll(25)).contains(Duration.ofSeconds(3));
        assertThat(loans.longestWait(25, now)).as("for a second reader").contains(Duration.ofSeconds(3));

        lend(100, 1);
        assertThat(poll(25)).contains(Duration.ofMillis(1));
    }

    @Test
    void borrowersThatNeverGetATurnHaveWaitedAllAlong() {
        for (int millis : new int[] {0, 0, 250, 500, 750}) {
            lend(60, 0);
            assertThat(poll(36)).contains(Duration.ofMillis(millis));
        }
    }

    @Test
    void thoseThatTakeTurnsHaveNot() {
        for (int i = 0; i < 5; i++) {
            lend(500, 12);
            assertThat(poll(25)).contains(Duration.ofMillis(12));
        }
    }

    @Test
    void aWaitIsOverWhenNobodyWaits() {
        lend(1, 3000);

        assertThat(poll(0)).isEmpty();
    }

    /** The recorder then infers the wait from the counts. */
    @Test
    void oneQuickLoanDoesNotHideAHang() {
        lend(1, 0);

        assertThat(poll(25)).isEmpty();
        assertThat(poll(1)).isEmpty();
    }

    private void lend(int times, int waitedMillis) {
        for (int i = 0; i < times; i++) {
            loans.lend(Duration.ofMillis(waitedMillis).toNanos());
            loans.takeBack(0);
        }
    }

    private Optional<Duration> poll(int waiting) {
        now += Duration.ofMillis(250).toNanos();
        return loans.longestWait(waiting, now);
    }
}
