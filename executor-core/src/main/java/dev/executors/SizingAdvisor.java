package dev.executors;

import dev.executors.internal.scaling.Advisor;
import dev.executors.scaling.Advice;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Says what size a pool or scheduler needs, from the last five minutes in which its {@link PoolRecorder} saw work. It
 * starts that recorder if nobody has.
 */
public final class SizingAdvisor implements AutoCloseable {
    private final Engine engine;
    private final PoolRecorder recorder;
    private final AtomicBoolean closed = new AtomicBoolean();

    SizingAdvisor(Engine engine, PoolRecorder recorder) {
        this.engine = engine;
        this.recorder = recorder;
    }

    /** Starts to watch. */
    public static SizingAdvisor watch(ManagedExecutor pool) {
        return new SizingAdvisor(pool.engine, PoolRecorder.acquire(pool.engine));
    }

    /** The advice for the pool's present {@code target-wait}, from what was seen so far. */
    public Advice advice() {
        EffectiveSettings settings = engine.settings();
        return Advisor.advise(
                recorder.samplesForAdvice(),
                recorder.goal(),
                settings.growth != Growth.QUEUE_FIRST || settings.capacity < Integer.MAX_VALUE,
                recorder.measuresOwnCpu());
    }

    /** Stops the recorder, unless something else uses it. There is no need to call this for a pool that is shut down. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            engine.recorder().release();
        }
    }
}
