package dev.executors;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A pool's last 10 minutes by the second, and its last 24 hours by 5 minutes. Not thread-safe. */
final class Timeline {
    private static final long FINE_MILLIS = TimeUnit.MINUTES.toMillis(10);
    private static final long ALL_MILLIS = TimeUnit.HOURS.toMillis(24);
    private static final int COARSE_SECONDS = 300;

    /** These bound the memory even if the wall clock is set back. */
    private static final int MAX_FINE = 640;

    private static final int MAX_COARSE = 2 * 288;

    private final Deque<Interval> coarse = new ArrayDeque<>(0);
    private final Deque<Interval> fine = new ArrayDeque<>(0);

    void add(Interval second) {
        Interval last = fine.peekLast();
        if (last != null && last.isIdle() && second.isIdle() && isAlike(last, second)) {
            fine.addLast(fine.removeLast().plus(second, true));
        } else {
            fine.addLast(second);
        }
        while (fine.size() > MAX_FINE || fine.getFirst().end() <= second.end() - FINE_MILLIS) {
            addCoarse(fine.removeFirst());
        }
        while (!coarse.isEmpty()
                && (coarse.size() > MAX_COARSE || coarse.getFirst().end() <= second.end() - ALL_MILLIS)) {
            coarse.removeFirst();
        }
    }

    /** A long idle span stays apart, so that it does not dilute the minutes before it. */
    private void addCoarse(Interval next) {
        Interval last = coarse.peekLast();
        boolean joins = last != null && last.seconds() < COARSE_SECONDS && next.seconds() < COARSE_SECONDS;
        coarse.addLast(joins ? coarse.removeLast().plus(next, true) : next);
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
