package dev.executors;

import static java.time.Duration.ofNanos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A timer that keeps every time. */
class Times implements TaskTimer {
    final List<Duration> waits = Collections.synchronizedList(new ArrayList<>());
    final List<Duration> runs = Collections.synchronizedList(new ArrayList<>());

    static Times of(ManagedExecutor pool) {
        Times times = new Times();
        pool.addTimer(times);
        return times;
    }

    @Override
    public void waited(long nanos) {
        waits.add(ofNanos(nanos));
    }

    @Override
    public void ran(long nanos) {
        runs.add(ofNanos(nanos));
    }
}
