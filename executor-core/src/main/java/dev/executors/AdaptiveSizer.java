package dev.executors;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.internal.record.Load;
import dev.executors.internal.scaling.AdaptivePolicy;
import dev.executors.internal.scaling.Goal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the {@link AdaptivePolicy} for a pool. */
final class AdaptiveSizer implements Sizer, TaskTimer {
    static final long PERIOD_NANOS = Math.round(AdaptivePolicy.SAMPLE_SECONDS * 1e9);

    private final ManagedExecutor pool;

    @GuardedBy("this")
    private AdaptivePolicy policy = AdaptivePolicy.start();

    @GuardedBy("this")
    private RecorderLink.@Nullable Probe probe;

    /** The pool is still being built, so this must not use it yet. */
    AdaptiveSizer(ManagedExecutor pool) {
        this.pool = pool;
    }

    @Override
    public long periodNanos() {
        return PERIOD_NANOS;
    }

    @Override
    public synchronized void tick(long now) {
        Engine engine = pool.engine;
        if (engine.settings().growth != Growth.ADAPTIVE) {
            stop();
        } else if (probe == null) {
            probe = pool.recorder.acquire();
            engine.listeners().add(this);
        } else {
            List<Load> samples = probe.recorder.readForGrowth(now, AdaptivePolicy.SAMPLE_SECONDS);
            probe.schedule.wake(); // That thread tells the listeners.
            Goal goal = Goal.of(probe.recorder.lastStatus());
            boolean lacksThreads = engine.lacksThreads();
            for (Load sample : samples) {
                policy = policy.next(lacksThreads ? saturated(sample) : sample, goal);
                if (policy.size() != sample.state().sizingLimit()) {
                    engine.adapt(policy.size(), policy.reason());
                }
            }
        }
    }

    /** The threads that a fair queue keeps free are as little use to its backlog as busy ones. */
    private static Load saturated(Load sample) {
        Load.State state = sample.state();
        return sample.plus(Load.idle(
                0,
                new Load.State(
                        state.threads(),
                        state.threadLimit(),
                        state.sizingLimit(),
                        Math.max(state.active(), state.sizingLimit()),
                        state.waiting(),
                        state.oldestWait(),
                        state.oldestRunning(),
                        state.condition(),
                        state.troubled(),
                        state.sizable(),
                        state.missing())));
    }

    /** An idle pool gets no tick when its growth setting changes, so the next task stops the sizer instead. */
    @Override
    public void waited(long nanos) {
        if (pool.engine.settings().growth != Growth.ADAPTIVE) {
            stop();
        }
    }

    @Override
    public void ran(long nanos) {}

    private synchronized void stop() {
        if (probe != null) {
            pool.engine.listeners().remove(this);
            pool.recorder.release();
            probe = null;
            policy = AdaptivePolicy.start();
        }
    }
}
