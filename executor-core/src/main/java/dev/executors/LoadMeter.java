package dev.executors;

import dev.executors.internal.scaling.Goal;
import dev.executors.internal.scaling.Sample;
import java.time.Duration;
import java.util.List;

/**
 * Measures a pool's load as {@link Sample}s, for advice and for adaptive growth. Its owner adds it to the pool as a
 * timer, and reads it once a period while the pool has work. Any worker may call {@link #waited} and {@link #ran}. The
 * other methods are for one thread at a time.
 */
final class LoadMeter implements TaskTimer {
    private final Engine engine;
    private final double period;
    private final CpuMeter cpu;
    private final Object timesLock = new Object();

    // Guarded by timesLock.
    private long timed;
    private double runSum;
    private double runSquares;
    private long late;
    private long longestWait;

    private volatile long targetWait;
    private PoolStats last;
    private long lastAt;

    LoadMeter(Engine engine, double period) {
        this.engine = engine;
        this.period = period;
        cpu = new CpuMeter(engine);
        cpu.read(0);
        targetWait = Ticker.nanos(engine.settings().all.targetWait());
        last = engine.stats();
        lastAt = engine.ticker().now();
    }

    @Override
    public void waited(long nanos) {
        if (nanos > targetWait || nanos > period * 1e9) {
            synchronized (timesLock) {
                late += nanos > targetWait ? 1 : 0;
                longestWait = Math.max(longestWait, nanos);
            }
        }
    }

    @Override
    public void ran(long nanos) {
        double seconds = nanos / 1e9;
        synchronized (timesLock) {
            timed++;
            runSum += seconds;
            runSquares += seconds * seconds;
        }
    }

    /** Whether the pool had tasks, running or due, at the last reading. */
    boolean sawWork() {
        return last.activeCount() + waiting(last) > 0;
    }

    /** Whether the samples' CPU time is the pool's own, rather than that of the whole process. */
    boolean measuresOwnCpu() {
        return cpu.measuredPerThread();
    }

    Goal goal() {
        EffectiveSettings settings = engine.settings();
        return new Goal(
                settings.core,
                settings.max,
                seconds(settings.all.targetWait()),
                settings.keepAlive / 1e9,
                settings.capacity,
                CpuQuota.cores());
    }

    /**
     * Returns one sample for the time since the last reading. If the pool was idle and not read for a while, an idle
     * sample for that gap comes first. Returns none if the pool is paused, or if tasks arrived during the gap, because
     * their arrival rate is then unknown.
     */
    List<Sample> read(long now) {
        double elapsed = (now - lastAt) / 1e9;
        if (elapsed <= 0) {
            return List.of();
        }
        boolean resumed = !sawWork() && elapsed > 2 * period;
        double seconds = resumed ? period : elapsed;
        PoolStats before = last;
        PoolStats stats = engine.stats();
        last = stats;
        lastAt = now;
        targetWait = Ticker.nanos(engine.settings().all.targetWait());
        Sample.Times times;
        boolean arrivalsMissed;
        synchronized (timesLock) {
            times = new Sample.Times(timed, runSum, runSquares, late);
            arrivalsMissed = resumed && longestWait > 2 * period * 1e9;
            timed = late = longestWait = 0;
            runSum = runSquares = 0;
        }
        Sample sample = new Sample(
                seconds,
                Math.max(0, offered(stats) - offered(before)),
                refused(stats) - refused(before),
                stats.completedTaskCount() - before.completedTaskCount(),
                stats.failedTaskCount() - before.failedTaskCount(),
                times,
                cpu.read(seconds / elapsed),
                threadsBeforeQueueing(stats),
                stats.activeCount(),
                waiting(stats),
                seconds(stats.oldestWait()));
        if (engine.isPaused() || arrivalsMissed) {
            return List.of();
        }
        return resumed ? List.of(Sample.idle(elapsed - seconds, sample.limit()), sample) : List.of(sample);
    }

    private int threadsBeforeQueueing(PoolStats stats) {
        EffectiveSettings settings = engine.settings();
        return settings.growth == Growth.QUEUE_FIRST && settings.capacity > 0
                ? Math.max(settings.minSize(), stats.poolSize())
                : stats.threadLimit();
    }

    /**
     * The tasks that have arrived so far. A scheduler's task arrives when it is due, so delayed tasks are left out. So
     * are its dropped tasks, most of which were cancelled before they were due.
     */
    private long offered(PoolStats stats) {
        long neverDue = engine.settings().scheduler ? stats.delayedCount() + stats.droppedTaskCount() : 0;
        return stats.taskCount() - neverDue + rejectedAsFull(stats);
    }

    private static long refused(PoolStats stats) {
        return rejectedAsFull(stats)
                + stats.dropped().getOrDefault(DropReason.EVICTED, 0L)
                + stats.dropped().getOrDefault(DropReason.EXPIRED, 0L);
    }

    private static long rejectedAsFull(PoolStats stats) {
        return stats.rejected().getOrDefault(RejectReason.FULL, 0L)
                + stats.rejected().getOrDefault(RejectReason.CALLER_RAN, 0L)
                + stats.rejected().getOrDefault(RejectReason.DISCARDED, 0L);
    }

    private static int waiting(PoolStats stats) {
        return stats.queueSize() - stats.delayedCount();
    }

    private static double seconds(Duration duration) {
        return Ticker.nanos(duration) / 1e9;
    }
}
