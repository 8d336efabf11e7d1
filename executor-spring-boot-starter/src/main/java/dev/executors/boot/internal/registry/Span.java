package dev.executors.boot.internal.registry;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats.Figure;
import java.util.ArrayList;
import java.util.List;

/**
 * Points of a timeline, added up.
 *
 * @param successes the completed tasks, less those that are known to have failed
 * @param timed the completed tasks whose running time is known
 * @param runSeconds the running time of those
 * @param activeSeconds the most threads that were busy, summed over the time
 * @param threadSeconds all threads, summed over the time
 * @param congested whether tasks waited or were turned away in its last point
 * @param exact whether every failure was seen, so that the successes are really such
 */
record Span(
        double seconds,
        long arrivals,
        long successes,
        long timed,
        double runSeconds,
        double activeSeconds,
        double threadSeconds,
        boolean congested,
        boolean exact) {
    private static final Span EMPTY = new Span(0, 0, 0, 0, 0, 0, 0, false, true);

    static Span of(Point point) {
        boolean seesFailures = point.has(Figure.FAILED_TASK_COUNT);
        return new Span(
                point.seconds(),
                point.arrivals(),
                point.completed() - (seesFailures ? point.failed() : 0),
                point.meanRun() == null ? 0 : point.completed(),
                point.meanRun() == null ? 0 : point.meanRun().toNanos() / 1e9 * point.completed(),
                point.active() * point.seconds(),
                point.threads() * point.seconds(),
                isCongested(point),
                point.has(Figure.COMPLETED_TASK_COUNT) && (seesFailures || point.completed() == 0));
    }

    /** A pool that does not show its waiting or refused tasks is taken to have some, unless it has a thread to spare. */
    private static boolean isCongested(Point point) {
        boolean noSpareThread = !point.has(Figure.ACTIVE_COUNT) || point.active() >= point.threadLimit();
        return point.waiting() > 0
                || point.turnedAway() > 0
                || (!point.has(Figure.QUEUE_SIZE) && noSpareThread)
                || (!point.has(Figure.REJECTED) && point.condition() == PoolCondition.FULL);
    }

    static Span sum(List<Span> spans) {
        return spans.stream().reduce(EMPTY, Span::then);
    }

    /** Joins the points into steps of about this length. What is left over at the end is left out. */
    static List<Span> steps(List<Point> points, int seconds) {
        List<Span> steps = new ArrayList<>();
        Span step = EMPTY;
        for (Point point : points) {
            step = step.then(of(point));
            if (step.seconds > seconds - 0.5) {
                steps.add(step);
                step = EMPTY;
            }
        }
        return steps;
    }

    private Span then(Span next) {
        return new Span(
                seconds + next.seconds,
                arrivals + next.arrivals,
                successes + next.successes,
                timed + next.timed,
                runSeconds + next.runSeconds,
                activeSeconds + next.activeSeconds,
                threadSeconds + next.threadSeconds,
                next.congested,
                exact && next.exact);
    }

    /** Successful tasks a second. */
    double rate() {
        return perSecond((double) successes);
    }

    double arrivalRate() {
        return perSecond((double) arrivals);
    }

    double active() {
        return perSecond(activeSeconds);
    }

    /** The mean number of threads that the completed tasks took up. */
    double busy() {
        return perSecond(runSeconds);
    }

    /** In seconds. It is NaN, for which no comparison holds, if no task was timed. */
    double meanRun() {
        return timed == 0 ? Double.NaN : runSeconds / timed;
    }

    private double perSecond(double total) {
        return seconds == 0 ? 0 : total / seconds;
    }
}
