package dev.executors.internal.record;

import dev.executors.PoolRecorder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A pool's last 10 minutes by the second, and its last 24 hours by 5 minutes. Not thread-safe. */
final class Timeline {
    private static final int FINE_SECONDS = 10 * 60;
    private static final int ALL_SECONDS = 24 * 60 * 60;
    private static final int COARSE_SECONDS = 300;

    private final Deque<Interval> coarse = new ArrayDeque<>(0);
    private final Deque<Interval> fine = new ArrayDeque<>(0);

    /** The sum of the fine spans. Ages are sums of lengths, since the ends follow the wall clock. */
    private double fineSeconds;

    private double coarseSeconds;

    void add(Interval second) {
        Interval last = fine.peekLast();
        fineSeconds += append(fine, second, last != null && last.isIdle() && second.isIdle() && isAlike(last, second));
        while (fineSeconds - fine.getFirst().seconds() >= FINE_SECONDS) {
            Interval oldest = fine.removeFirst();
            fineSeconds -= oldest.seconds();
            addCoarse(oldest);
        }
        while (!coarse.isEmpty()
                && fineSeconds + coarseSeconds - coarse.getFirst().seconds() >= ALL_SECONDS) {
            coarseSeconds -= coarse.removeFirst().seconds();
        }
    }

    /** A long idle span stays apart, so that it does not dilute the minutes before it. */
    private void addCoarse(Interval next) {
        Interval last = coarse.peekLast();
        coarseSeconds += append(
                coarse, next, last != null && last.seconds() < COARSE_SECONDS && next.seconds() < COARSE_SECONDS);
    }

    /** Returns by how much the spans' lengths have grown, as they were rounded. */
    private static double append(Deque<Interval> spans, Interval next, boolean joinsLast) {
        double before = joinsLast ? spans.getLast().seconds() : 0;
        spans.addLast(joinsLast ? spans.removeLast().plus(next, true) : next);
        return spans.getLast().seconds() - before;
    }

    private static boolean isAlike(Interval a, Interval b) {
        return a.threads() == b.threads()
                && a.threadLimit() == b.threadLimit()
                && a.condition() == b.condition()
                && a.missing().equals(b.missing());
    }

    List<PoolRecorder.Point> points() {
        return Stream.concat(coarse.stream(), fine.stream())
                .map(Interval::toPoint)
                .toList();
    }
}
