package dev.executors.internal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats.Figure;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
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

    @Test
    void aSecondThatFindsTheHeapFullCostsOnlyItself() {
        AtomicBoolean full = new AtomicBoolean();
        Set<Figure> missing = new HashSet<>() {
            @Override
            public boolean containsAll(Collection<?> other) {
                if (full.get()) {
                    throw new OutOfMemoryError("The test's own.");
                }
                return true;
            }
        };
        Load.State state = new Load.State(1, 1, 1, 0, 0, 0, 0, PoolCondition.OK, false, true, missing);
        Timeline timeline = new Timeline();
        timeline.add(3_600_000, Load.idle(3600, state));

        full.set(true);
        assertThatThrownBy(() -> timeline.add(3_601_000, Load.idle(1, state))).isInstanceOf(OutOfMemoryError.class);
        full.set(false);
        timeline.add(3_602_000, Load.counted(1, 1, 0, 1, 0, state));

        assertThat(timeline.points()).extracting(Point::seconds).containsExactly(3600.0, 1.0);
    }
}
