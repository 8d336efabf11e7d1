package dev.executors.internal.scaling;

import dev.executors.PoolCondition;
import dev.executors.internal.record.Load;
import java.util.Set;

/** Readings, made from the figures that sizing uses. */
final class Samples {
    record Times(long count, double sum, double squares, long late) {}

    private Samples() {}

    static Load of(
            double seconds,
            long arrivals,
            long turnedAway,
            long completed,
            long failed,
            Times times,
            double cpuSeconds,
            int limit,
            int active,
            int waiting,
            double oldestWait) {
        Load.State state = new Load.State(
                limit, limit, limit, active, waiting, oldestWait, 0, PoolCondition.OK, false, true, Set.of());
        return Load.runs(times.count, times.sum, times.squares, 0)
                .plus(Load.waits(times.count, 0, times.late))
                .plus(Load.use(cpuSeconds, 0))
                .plus(Load.counted(seconds, arrivals, turnedAway, completed, failed, state));
    }

    static Load idle(double seconds, int limit) {
        return of(seconds, 0, 0, 0, 0, new Times(0, 0, 0, 0), 0, limit, 0, 0, 0);
    }
}
