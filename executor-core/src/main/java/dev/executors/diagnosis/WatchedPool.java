package dev.executors.diagnosis;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.ManagedExecutor;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.record.Recorder;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A pool, as the diagnoses of the other pools know it. */
final class WatchedPool {
    private record Blame(String pool, Instant troubleBegan) {}

    final Recorder recorder;

    /** Null for a polled pool. */
    final @Nullable ManagedExecutor executor;

    /** Whether it lends connections, to threads that are not its own. */
    final boolean lends;

    private volatile @Nullable Blame blame;

    @GuardedBy("this")
    private @Nullable FutureTask<PoolReading> reading;

    @GuardedBy("this")
    private long readingBegan;

    WatchedPool(Recorder recorder, @Nullable ManagedExecutor executor, boolean lends) {
        this.recorder = recorder;
        this.executor = executor;
        this.lends = lends;
    }

    String name() {
        return recorder.pool().name();
    }

    /**
     * Starts to read the pool for another's diagnosis. An adapter is application code, and may hang. So it is called in the
     * background, once at a time, and not waited for again once it is late.
     */
    synchronized Optional<Future<PoolReading>> read() {
        if (reading == null || reading.isDone()) {
            reading = new FutureTask<>(() -> new PoolReading(this));
            readingBegan = System.nanoTime();
            BackgroundThreads.once("pool-diagnosis-read", reading).runAfter(0);
        }
        return System.nanoTime() - readingBegan < SECONDS.toNanos(1) ? Optional.of(reading) : Optional.empty();
    }

    /** A reading refers to threads and futures, which must not be kept. */
    synchronized void forgetReading() {
        if (reading != null && reading.isDone()) {
            reading = null;
        }
    }

    /** Notes the cause that its latest diagnosis found. That holds until the present trouble ends. */
    void blame(@Nullable Cause cause) {
        blame = cause == null || cause.pool().equals(name())
                ? null
                : Trend.startOfTrouble(recorder)
                        .map(began -> new Blame(cause.pool(), began))
                        .orElse(null);
    }

    boolean blames(String pool) {
        Blame last = blame;
        return last != null
                && last.pool.equals(pool)
                && Trend.startOfTrouble(recorder).equals(Optional.of(last.troubleBegan));
    }
}
