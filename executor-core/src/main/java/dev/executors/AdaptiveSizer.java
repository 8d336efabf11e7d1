package dev.executors;

import dev.executors.internal.scaling.AdaptivePolicy;
import dev.executors.internal.scaling.Goal;
import dev.executors.internal.scaling.Sample;
import org.jspecify.annotations.Nullable;

/** Runs the {@link AdaptivePolicy} for a pool. The timer thread calls it, outside the pool's lock. */
final class AdaptiveSizer implements TaskTimer {
    static final long PERIOD_NANOS = Math.round(AdaptivePolicy.SAMPLE_SECONDS * 1e9);

    private final Engine engine;
    private AdaptivePolicy policy = AdaptivePolicy.start();
    private volatile @Nullable LoadMeter meter;

    /** The engine is still being built, so this must not use it yet. */
    AdaptiveSizer(Engine engine) {
        this.engine = engine;
    }

    /** Called each period while the pool has work or a limit above core, and once more after growth has changed. */
    synchronized void tick(long now) {
        LoadMeter current = meter;
        if (engine.settings().growth != Growth.ADAPTIVE) {
            stopMeasuring();
        } else if (current == null) {
            meter = new LoadMeter(engine, AdaptivePolicy.SAMPLE_SECONDS);
            engine.listeners().add(this);
        } else {
            Goal goal = current.goal();
            for (Sample sample : current.read(now)) {
                policy = policy.next(sample, goal);
                if (policy.size() != sample.limit()) {
                    engine.adapt(policy.size(), policy.reason());
                }
            }
        }
    }

    /** An idle pool gets no tick when its growth setting changes, so the next task stops the measuring instead. */
    @Override
    public void waited(long nanos) {
        LoadMeter current = meter;
        if (engine.settings().growth != Growth.ADAPTIVE) {
            stopMeasuring();
        } else if (current != null) {
            current.waited(nanos);
        }
    }

    @Override
    public void ran(long nanos) {
        LoadMeter current = meter;
        if (current != null) {
            current.ran(nanos);
        }
    }

    private synchronized void stopMeasuring() {
        engine.listeners().remove(this);
        meter = null;
        policy = AdaptivePolicy.start();
    }
}
