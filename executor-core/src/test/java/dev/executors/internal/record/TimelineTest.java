package dev.executors.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolRecorder.Point;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {
    @Test
    void olderTimeIsKeptMoreCoarselyAndForADay() {
        Load busy = Load.counted(1, 1, 0, 1, 0, Load.State.NONE);
        Timeline timeline = new Timeline();
        for (int second = 1; second <= 25 * 3600; second++) {
            timeline.add(second * 1000L, busy);
        }

        List<Point> points = timeline.points();
        assertThat(points).filteredOn(point -> point.seconds() == 1).hasSize(600);
        assertThat(points).filteredOn(point -> point.seconds() == 300).hasSize(286);
        assertThat(points).hasSize(886).isSortedAccordingTo(Comparator.comparing(Point::end));
    }
}
