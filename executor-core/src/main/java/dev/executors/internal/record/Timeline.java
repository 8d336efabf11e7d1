package dev.executors.internal.record;

import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats.Figure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's last 10 minutes by the second, and its last 24 hours by 5 minutes. Not thread-safe. */
final class Timeline {
    private static final int FINE_SECONDS = 10 * 60;
    private static final int ALL_SECONDS = 24 * 60 * 60;
    private static final int COARSE_SECONDS = 300;

    /** A load, and its end in milliseconds since the epoch. */
    record Entry(long end, Load load) {
        long start() {
            return end - Math.round(load.seconds() * 1000);
        }

        Entry plus(Entry next) {
            return new Entry(next.end, load.plus(next.load, 1, true));
        }
    }

    private final Deque<Entry> coarse = new ArrayDeque<>(0);
    private final Deque<Entry> fine = new ArrayDeque<>(0);

    /** Those that still take seconds. */
    private final List<Excerpt> excerpts = new ArrayList<>(0);

    /** Ages are sums of lengths, since the ends follow the wall clock. No sum is kept, as a full heap could put it out of step. */
    void add(long end, Load second) {
        Entry last = fine.peekLast();
        Entry next = new Entry(end, second);
        append(fine, next, last != null && areIdleAlike(last.load, second));
        for (int i = excerpts.size() - 1; i >= 0; i--) {
            if (!excerpts.get(i).add(next)) {
                excerpts.remove(i);
            }
        }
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

    /** Gives it the seconds so far, and then each new one until it wants no more. */
    void feed(Excerpt excerpt) {
        fine.forEach(excerpt::add);
        excerpts.add(excerpt);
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
            Entry joined = entries.getLast().plus(next);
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
                .map(Timeline::toPoint)
                .toList();
    }

    static Point toPoint(Entry entry) {
        Load load = entry.load;
        Load.State state = load.state();
        return new Point(
                Instant.ofEpochMilli(entry.end),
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
                age(state.oldestWait(), state.waiting() == 0 && !state.missing().contains(Figure.QUEUE_SIZE)),
                age(
                        state.oldestRunning(),
                        state.active() == 0 && !state.missing().contains(Figure.ACTIVE_COUNT)),
                state.condition(),
                state.missing());
    }

    /** Where there may be tasks, an age of 0 means that it is not known. */
    private static @Nullable Duration age(double seconds, boolean noTask) {
        return seconds > 0 || noTask ? NamedLoads.mean(seconds, 1) : null;
    }
}
