package dev.executors.internal.record;

import dev.executors.PoolRecorder.Point;
import dev.executors.internal.record.Timeline.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The part of a timeline that belongs to one spell of trouble, with half a minute on either side. It outlasts the timeline's own
 * seconds. Of a long spell the first and the last two minutes stay by the second, and the rest gets coarser. Thread-safe.
 */
public final class Excerpt {
    private static final long MARGIN_MILLIS = 30_000;
    private static final int EDGE = 120;
    private static final int MAX_ENTRIES = 3 * EDGE;

    private final long from;
    private long until = Long.MAX_VALUE;
    private final ArrayList<Entry> entries = new ArrayList<>();

    public Excerpt(Instant began) {
        from = began.toEpochMilli() - MARGIN_MILLIS;
    }

    public synchronized void endAt(Instant ended) {
        until = ended.toEpochMilli() + MARGIN_MILLIS;
    }

    /** Frees its seconds, and takes no more. */
    public synchronized void discard() {
        until = Long.MIN_VALUE;
        entries.clear();
        entries.trimToSize();
    }

    /** Oldest first. */
    public synchronized List<Point> points() {
        return entries.stream().map(Timeline::toPoint).toList();
    }

    /** Returns whether it wants more. */
    synchronized boolean add(Entry entry) {
        long start = Math.max(from, entry.start());
        long end = Math.min(until, entry.end());
        if (start < end) {
            // An idle span may be hours long.
            Load load = entry.load();
            entries.add(
                    load.isIdle() && load.seconds() > 2
                            ? new Entry(end, Load.idle((end - start) / 1e3, load.state()))
                            : entry);
        }
        if (entries.size() > MAX_ENTRIES) {
            joinShortestPair();
        }
        return entry.end() < until;
    }

    private void joinShortestPair() {
        int shortest = EDGE;
        for (int i = EDGE; i < entries.size() - EDGE - 1; i++) {
            shortest = lengthOfPair(i) < lengthOfPair(shortest) ? i : shortest;
        }
        entries.set(shortest, entries.get(shortest).plus(entries.get(shortest + 1)));
        entries.remove(shortest + 1);
    }

    private long lengthOfPair(int first) {
        return entries.get(first + 1).end() - entries.get(first).start();
    }
}
