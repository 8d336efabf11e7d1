package dev.executors.boot.internal.registry;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats.Figure;
import dev.executors.internal.record.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Points of a timeline as the loads that a trial adds up. */
final class Steps {
    private Steps() {}

    /** Joins the points into steps of about this length. What is left over at the end is left out. */
    static List<Load> of(List<Point> points, int seconds) {
        List<Load> steps = new ArrayList<>();
        Load step = Load.NONE;
        for (Point point : points) {
            step = step.plus(of(point));
            if (step.seconds() > seconds - 0.5) {
                steps.add(step);
                step = Load.NONE;
            }
        }
        return steps;
    }

    static Load of(Point point) {
        boolean seesFailures = point.has(Figure.FAILED_TASK_COUNT);
        boolean exact = point.has(Figure.COMPLETED_TASK_COUNT) && (seesFailures || point.completed() == 0);
        Set<Figure> missing = exact ? Set.of() : Set.of(Figure.FAILED_TASK_COUNT);
        int limit = point.threadLimit();
        int waiting = hasWaiting(point) ? Math.max(1, point.waiting()) : 0;
        Load.State state = new Load.State(
                point.threads(), limit, limit, point.active(), waiting, 0, 0, point.condition(), false, true, missing);
        Load counts = Load.counted(
                point.seconds(),
                point.arrivals(),
                point.turnedAway(),
                point.completed(),
                seesFailures ? point.failed() : 0,
                state);
        return point.meanRun() == null
                ? counts
                : Load.runs(point.completed(), point.meanRun().toNanos() / 1e9 * point.completed(), 0, 0)
                        .plus(counts);
    }

    /** A pool that does not show its waiting or refused tasks is taken to have some, unless it has a thread to spare. */
    private static boolean hasWaiting(Point point) {
        boolean noSpareThread = !point.has(Figure.ACTIVE_COUNT) || point.active() >= point.threadLimit();
        return point.waiting() > 0
                || point.turnedAway() > 0
                || (!point.has(Figure.QUEUE_SIZE) && noSpareThread)
                || (!point.has(Figure.REJECTED) && point.condition() == PoolCondition.FULL);
    }

    /** Whether tasks waited or were turned away in its last point. */
    static boolean isCongested(Load load) {
        return load.state().waiting() > 0;
    }

    /** Whether every failure was seen, so that the successes are really such. */
    static boolean isExact(Load load) {
        return load.state().missing().isEmpty();
    }
}
