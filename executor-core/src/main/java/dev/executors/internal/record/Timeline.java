package dev.executors.internal.record;

import dev.executors.PoolRecorder.Point;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A pool's last 10 minutes by the second, and its last 24 hours by 5 minutes. Not thread-safe. */
final class Timeline {
    private static final int FINE_SECONDS = 10 * 60;
    private static final int ALL_SECONDS = 24 * 60 * 60;
    private static final int COARSE_SECONDS = 300;

    /** A load, and its end in milliseconds since the epoch. */
    private record Entry(long end, Load load) {}

    private final Deque<Entry> coarse = new ArrayDeque<>(0);
    private final Deque<Entry> fine = new ArrayDeque<>(0);

    /** Ages are sums of lengths, since the ends follow the wall clock. No sum is kept, as a full heap could put it out of step. */
    void add(long end, Load second) {
        Entry last = fine.peekLast();
        append(fine, new Entry(end, second), last != null && areIdleAlike(last.load, second));
        double fineSeconds = secondsIn(fine);
        while (fineSeconds - fine.getFirst().load.seconds() >= FINE_SECONDS) {
            addCoarse(fine.getFirst());
            fineSeconds -= fine.removeFirst().load.seconds();
        }
        double allSeconds = fineSeconds + secondsIn(coarse);
        while (!coarse.isEmpty() && allSeconds - coarse.getFirst().load.seconds() >= ALL_SECONDS) {
            allSeconds -= coarse.removeFirst().load.seconds();
        }
    }

    private static double secondsIn(Deque<Entry> entries) {
        double seconds = 0;
        for (Entry entry : entries) {
            seconds += entry.load.seconds();
        }
        return seconds;
    }

    /** A long idle span stays apart, so that it does not dilute the minutes before it. */
    private void addCoarse(Entry next) {
        Entry last = coarse.peekLast();
        append(coarse, next, last != null && Math.max(last.load.seconds(), next.load.seconds()) < COARSE_SECONDS);
    }

    private static void append(Deque<Entry> entries, Entry next, boolean joinsLast) {
        if (joinsLast) {
            Entry joined = new Entry(next.end, entries.getLast().load.plus(next.load, 1, true));
            entries.removeLast();
            entries.addLast(joined);
        } else {
            entries.addLast(next);
        }
    }

    private static boolean areIdleAlike(Load a, Load b) {
        return a.isIdle()
                && b.isIdle()
                && a.state().threads() == b.state().threads()
                && a.state().threadLimit() == b.state().threadLimit()
                && a.state().condition() == b.state().condition()
                && a.state().missing().equals(b.state().missing());
    }

    List<Point> points() {
        return Stream.concat(coarse.stream(), fine.stream())
                .map(entry -> toPoint(entry.end, entry.load))
                .toList();
    }

    private static Point toPoint(long end, Load load) {
        Load.State state = load.state();
        return new Point(
                Instant.ofEpochMilli(end),
                Math.round(load.seconds() * 1000) / 1000.0,
                state.threads(),
                state.threadLimit(),
                state.active(),
                state.waiting(),
                (long) load.arrivals(),
                (long) load.completed(),
                (long) load.failed(),
                (long) load.turnedAway(),
                NamedLoads.mean(load.waitSum(), load.waits()),
                NamedLoads.mean(load.runSum(), load.timed()),
                state.condition(),
                state.missing());
    }
}
