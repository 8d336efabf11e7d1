package dev.executors.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TimelineTest {
    @Test
    void olderTimeIsKeptMoreCoarselyAndForADay() {
        Interval busy = new Interval(
                0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, PoolCondition.OK, false, true, Set.of());
        Timeline timeline = new Timeline();
        for (int second = 1; second <= 25 * 3600; second++) {
            timeline.add(busy.plus(busy.idle(second * 1000L, 1), true));
        }

        List<Point> points = timeline.points();
        assertThat(points).filteredOn(point -> point.seconds() == 1).hasSize(600);
        assertThat(points).filteredOn(point -> point.seconds() == 300).hasSize(286);
        assertThat(points).hasSize(886).isSortedAccordingTo(Comparator.comparing(Point::end));
    }
}
