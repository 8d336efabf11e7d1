package dev.executors;

import dev.executors.internal.record.Recorder;
import dev.executors.internal.scaling.RecordedAdvice;
import dev.executors.scaling.Advice;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Says what size a pool or scheduler needs, from the last five minutes in which its {@link PoolRecorder} saw work. It
 * starts that recorder if nobody has.
 */
public final class SizingAdvisor implements AutoCloseable {
    private final Recorder recorder;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    SizingAdvisor(PoolRecorder recorder, Runnable release) {
        this.recorder = recorder.recorder;
        this.release = release;
    }

    /** Starts to watch. */
    public static SizingAdvisor watch(ManagedExecutor pool) {
        return new SizingAdvisor(pool.recorder.acquire().view, pool.recorder::release);
    }

    /** Advises from a recorder that runs already, such as that of an {@link ObservedPool}. Closing leaves it running. */
    public static SizingAdvisor of(PoolRecorder recorder) {
        return new SizingAdvisor(recorder, () -> {});
    }

    /** The advice for the pool's present {@code target-wait}, from what was seen so far. */
    public Advice advice() {
        return RecordedAdvice.from(recorder);
    }

    /** Stops the recorder, unless something else uses it. There is no need to call this for a pool that is shut down. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            release.run();
        }
    }
}
