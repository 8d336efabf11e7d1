package dev.executors;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.internal.scaling.AdaptivePolicy;
import dev.executors.internal.scaling.Goal;
import dev.executors.internal.scaling.Sample;
import org.jspecify.annotations.Nullable;

/** Runs the {@link AdaptivePolicy} for a pool. The timer thread calls it, outside the pool's lock. */
final class AdaptiveSizer implements TaskTimer {
    static final long PERIOD_NANOS = Math.round(AdaptivePolicy.SAMPLE_SECONDS * 1e9);

    private final Engine engine;

    @GuardedBy("this")
    private AdaptivePolicy policy = AdaptivePolicy.start();

    @GuardedBy("this")
    private @Nullable PoolRecorder recorder;

    /** The engine is still being built, so this must not use it yet. */
    AdaptiveSizer(Engine engine) {
        this.engine = engine;
    }

    /** Called each period while the pool has work or a limit above core, and once more after growth has changed. */
    synchronized void tick(long now) {
        if (engine.settings().growth != Growth.ADAPTIVE) {
            stop();
        } else if (recorder == null) {
            recorder = PoolRecorder.acquire(engine);
            engine.listeners().add(this);
        } else {
            Goal goal = recorder.goal();
            for (Sample sample : recorder.readForGrowth(now, AdaptivePolicy.SAMPLE_SECONDS)) {
                policy = policy.next(sample, goal);
                if (policy.size() != sample.limit()) {
                    engine.adapt(policy.size(), policy.reason());
                }
            }
        }
    }

    /** An idle pool gets no tick when its growth setting changes, so the next task stops the sizer instead. */
    @Override
    public void waited(long nanos) {
        if (engine.settings().growth != Growth.ADAPTIVE) {
            stop();
        }
    }

    @Override
    public void ran(long nanos) {}

    private synchronized void stop() {
        if (recorder != null) {
            engine.listeners().remove(this);
            engine.recorder().release();
            recorder = null;
            policy = AdaptivePolicy.start();
        }
    }
}
