package dev.executors.internal.record;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolStats.Figure;
import dev.executors.internal.scaling.Sample;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a pool did over a span of time, and its state at the end. A busy pool keeps about 2,000 of these, so the fields are
 * narrow. Times are in seconds.
 *
 * @param end in the ticker's milliseconds or, once the {@link DisplayClock} has had it, those since the epoch
 * @param timed the tasks whose run was timed; the next two are sums over those
 * @param waits the tasks whose wait was timed; the next two are sums over those
 * @param sizingLimit the threads that the pool starts before it lets tasks wait
 * @param troubled whether tasks were held up, or one was stuck, throughout the span
 * @param sizable whether it shows the load truly, which it does not during a pause
 * @param missing the figures that the pool did not keep in all of it, which are 0 here
 */
public record Interval(
        long end,
        float seconds,
        int arrivals,
        int turnedAway,
        int completed,
        int failed,
        int timed,
        float runSum,
        float runSquares,
        int waits,
        float waitSum,
        int late,
        float cpu,
        int threads,
        int threadLimit,
        int sizingLimit,
        int active,
        int waiting,
        float oldestWait,
        PoolCondition condition,
        boolean troubled,
        boolean sizable,
        Set<Figure> missing) {

    /** A span with no tasks. */
    static Interval idle(
            long end,
            double seconds,
            int threads,
            int threadLimit,
            int sizingLimit,
            PoolCondition condition,
            Set<Figure> missing) {
        return new Interval(
                end,
                (float) seconds,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                threads,
                threadLimit,
                sizingLimit,
                0,
                0,
                0,
                condition,
                false,
                true,
                missing);
    }

    /** A span with no tasks, in the state in which this one ends. */
    Interval idle(long idleEnd, double idleSeconds) {
        return idle(idleEnd, idleSeconds, threads, threadLimit, sizingLimit, condition, missing);
    }

    Interval endingAt(long shownEnd) {
        return new Interval(
                shownEnd,
                seconds,
                arrivals,
                turnedAway,
                completed,
                failed,
                timed,
                runSum,
                runSquares,
                waits,
                waitSum,
                late,
                cpu,
                threads,
                threadLimit,
                sizingLimit,
                active,
                waiting,
                oldestWait,
                condition,
                troubled,
                sizable,
                missing);
    }

    /**
     * This span and the next as one.
     *
     * @param peaks whether to keep the highest and worst state of the two, for a chart, instead of the later one
     */
    Interval plus(Interval next, boolean peaks) {
        return new Interval(
                next.end,
                seconds + next.seconds,
                sum(arrivals, next.arrivals),
                sum(turnedAway, next.turnedAway),
                sum(completed, next.completed),
                sum(failed, next.failed),
                sum(timed, next.timed),
                runSum + next.runSum,
                runSquares + next.runSquares,
                sum(waits, next.waits),
                waitSum + next.waitSum,
                sum(late, next.late),
                cpu + next.cpu,
                Math.max(peaks ? threads : 0, next.threads),
                next.threadLimit,
                next.sizingLimit,
                Math.max(peaks ? active : 0, next.active),
                Math.max(peaks ? waiting : 0, next.waiting),
                next.oldestWait,
                peaks ? worse(condition, next.condition) : next.condition,
                troubled && next.troubled,
                sizable && next.sizable,
                union(missing, next.missing));
    }

    /** Returns the first set if it can, so that a pool's intervals share one. */
    static Set<Figure> union(Set<Figure> a, Set<Figure> b) {
        return a.containsAll(b) ? a : Stream.concat(a.stream(), b.stream()).collect(toUnmodifiableSet());
    }

    /** Arrivals follow from the tasks that ended and those that wait. */
    public static boolean showsArrivals(Set<Figure> missing) {
        return !missing.contains(Figure.COMPLETED_TASK_COUNT) && !missing.contains(Figure.QUEUE_SIZE);
    }

    private static int sum(int a, int b) {
        return count((long) a + b);
    }

    static int count(long tasks) {
        return (int) Math.max(0, Math.min(Integer.MAX_VALUE, tasks));
    }

    private static PoolCondition worse(PoolCondition a, PoolCondition b) {
        return (a == PoolCondition.OK || (b != PoolCondition.OK && b.compareTo(a) < 0)) ? b : a;
    }

    boolean isIdle() {
        return arrivals == 0 && completed == 0 && active == 0 && waiting == 0;
    }

    Sample toSample() {
        return new Sample(
                seconds,
                arrivals,
                turnedAway,
                completed,
                failed,
                new Sample.Times(timed, runSum, runSquares, late),
                cpu,
                sizingLimit,
                active,
                waiting,
                oldestWait);
    }

    PoolRecorder.Point toPoint() {
        return new PoolRecorder.Point(
                Instant.ofEpochMilli(end),
                Math.round(seconds * 1000.0) / 1000.0,
                threads,
                threadLimit,
                active,
                waiting,
                arrivals,
                completed,
                failed,
                turnedAway,
                LoadSums.mean(waitSum, waits),
                LoadSums.mean(runSum, timed),
                condition,
                missing);
    }
}
