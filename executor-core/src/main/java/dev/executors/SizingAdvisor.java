package dev.executors;

import dev.executors.internal.scaling.Advisor;
import dev.executors.internal.scaling.Sample;
import dev.executors.scaling.Advice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Watches a pool or scheduler, and says what size it needs. It remembers the last five minutes in which there was work.
 * It has no thread: while the pool has work, the JDK's shared delay thread takes four samples a second.
 */
public final class SizingAdvisor implements AutoCloseable {
    private static final int SAMPLES_KEPT = (int) (300 / Advisor.SAMPLE_SECONDS);

    private final ManagedExecutor pool;
    private final Executor afterOnePeriod;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final LoadMeter meter;

    /** Guarded by its own monitor, which also guards {@link LoadMeter#read}. */
    private final Deque<Sample> samples = new ArrayDeque<>();

    private final TaskTimer timer = new TaskTimer() {
        @Override
        public void waited(long nanos) {
            meter.waited(nanos);
            scheduleSample();
        }

        @Override
        public void ran(long nanos) {
            meter.ran(nanos);
        }
    };

    private volatile boolean closed;

    private SizingAdvisor(ManagedExecutor pool, Executor afterOnePeriod) {
        this.pool = pool;
        this.afterOnePeriod = afterOnePeriod;
        this.meter = new LoadMeter(pool.engine, Advisor.SAMPLE_SECONDS);
    }

    /** Starts to watch. */
    public static SizingAdvisor watch(ManagedExecutor pool) {
        long period = Math.round(Advisor.SAMPLE_SECONDS * 1e9);
        return watch(pool, CompletableFuture.delayedExecutor(period, TimeUnit.NANOSECONDS, Runnable::run));
    }

    static SizingAdvisor watch(ManagedExecutor pool, Executor afterOnePeriod) {
        SizingAdvisor advisor = new SizingAdvisor(pool, afterOnePeriod);
        pool.addTimer(advisor.timer);
        if (advisor.meter.sawWork()) {
            advisor.scheduleSample();
        }
        return advisor;
    }

    /** The advice for the pool's present {@code target-wait}, from what was seen so far. */
    public Advice advice() {
        List<Sample> seen;
        boolean ownCpu;
        synchronized (samples) {
            seen = List.copyOf(samples);
            ownCpu = meter.measuresOwnCpu();
        }
        EffectiveSettings settings = pool.engine.settings();
        return Advisor.advise(
                seen,
                meter.goal(),
                settings.growth != Growth.QUEUE_FIRST || settings.capacity < Integer.MAX_VALUE,
                ownCpu);
    }

    /** Stops watching. There is no need to call this for a pool that is shut down. */
    @Override
    public void close() {
        closed = true;
        pool.removeTimer(timer);
    }

    private void scheduleSample() {
        if (!scheduled.get() && !closed && scheduled.compareAndSet(false, true)) {
            afterOnePeriod.execute(() -> pool.engine.listeners().guard(this::sample));
        }
    }

    private void sample() {
        // Cleared first, so that a task that starts after the reading schedules the next one itself.
        scheduled.set(false);
        synchronized (samples) {
            samples.addAll(meter.read(pool.engine.ticker().now()));
            while (samples.size() > SAMPLES_KEPT) {
                samples.removeFirst();
            }
            if (meter.sawWork()) {
                scheduleSample();
            }
        }
    }
}
