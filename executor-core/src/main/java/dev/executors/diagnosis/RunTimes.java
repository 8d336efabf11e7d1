package dev.executors.diagnosis;

import dev.executors.TaskTimer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** The run times of a pool's latest tasks. */
final class RunTimes implements TaskTimer {
    private static final int CAPACITY = 128;

    private final AtomicLongArray times = new AtomicLongArray(CAPACITY);
    private final AtomicLong count = new AtomicLong();

    @Override
    public void waited(long nanos) {}

    @Override
    public void ran(long nanos) {
        times.setOpaque((int) (count.getAndIncrement() % CAPACITY), nanos);
    }

    /** The 90th percentile. The maximum is not used, because one task that hung would distort it. */
    Optional<Duration> p90() {
        int known = (int) Math.min(CAPACITY, count.get());
        return IntStream.range(0, known)
                .mapToLong(times::get)
                .sorted()
                .skip(known * 9L / 10)
                .boxed()
                .findFirst()
                .map(Duration::ofNanos);
    }
}
