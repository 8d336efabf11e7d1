package dev.executors.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.TroubleFixture;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrendTest extends TroubleFixture {

    @ParameterizedTest
    @ValueSource(ints = {-10, 0, 10})
    void theRecentLoadGrowsWithTheTroubleWhateverTheWallClockDoes(int minutes) {
        stall();
        passSeconds(7);
        double before = Trend.of(recorder).recent().seconds();

        stepWallClock(Duration.ofMinutes(minutes));
        passSeconds(2);

        assertThat(Trend.of(recorder).recent().seconds()).isEqualTo(before + 2);
    }
}
