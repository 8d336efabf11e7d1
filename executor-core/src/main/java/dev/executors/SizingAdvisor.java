package dev.executors;

import dev.executors.PoolStats.Figure;
import dev.executors.internal.scaling.Advisor;
import dev.executors.internal.scaling.Goal;
import dev.executors.scaling.Advice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Says what size a pool or scheduler needs, from the last five minutes in which its {@link PoolRecorder} saw work. It
 * starts that recorder if nobody has.
 */
public final class SizingAdvisor implements AutoCloseable {
    private final PoolRecorder recorder;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    SizingAdvisor(PoolRecorder recorder, Runnable release) {
        this.recorder = recorder;
        this.release = release;
    }

    /** Starts to watch. */
    public static SizingAdvisor watch(ManagedExecutor pool) {
        return new SizingAdvisor(PoolRecorder.acquire(pool.engine), pool.engine.recorder()::release);
    }

    /** Advises from a recorder that runs already, such as that of an {@link ObservedPool}. Closing leaves it running. */
    public static SizingAdvisor of(PoolRecorder recorder) {
        return new SizingAdvisor(recorder, () -> {});
    }

    /** The advice for the pool's present {@code target-wait}, from what was seen so far. */
    public Advice advice() {
        RecordedPool pool = recorder.pool();
        EffectiveSettings settings = pool.status().settings();
        boolean growsPastCore = settings.growth != Growth.QUEUE_FIRST || settings.capacity < Integer.MAX_VALUE;
        Goal goal = PoolRecorder.goal(settings);
        if (!pool.isPolled()) {
            return Advisor.advise(recorder.samplesForAdvice(), goal, growsPastCore, recorder.measuresOwnCpu());
        }
        return missingCount(pool.stats())
                .map(what -> new Advice(
                        Advice.Verdict.TOO_LITTLE_DATA,
                        "No size can be advised, since the pool does not count " + what + ".",
                        List.of(),
                        null,
                        null))
                .orElseGet(() -> fromEstimates(goal, growsPastCore));
    }

    private static Optional<String> missingCount(PoolStats stats) {
        if (!stats.has(Figure.COMPLETED_TASK_COUNT)) {
            return Optional.of("the tasks that end");
        }
        if (!stats.has(Figure.ACTIVE_COUNT)) {
            return Optional.of("its busy threads");
        }
        return stats.has(Figure.QUEUE_SIZE) ? Optional.empty() : Optional.of("the tasks that wait");
    }

    /** Five minutes of estimates are no reason to take away room that costs nothing until it is needed. */
    private Advice fromEstimates(Goal goal, boolean growsPastCore) {
        // The queue of such a pool is fixed, and the advisor leaves one with no bound alone.
        int capacity = goal.queueCapacity() == 0 ? 0 : Integer.MAX_VALUE;
        Advice advice = Advisor.advise(
                recorder.samplesForAdvice(),
                new Goal(goal.coreSize(), goal.maxSize(), goal.targetWait(), goal.keepAlive(), capacity, goal.cores()),
                growsPastCore,
                recorder.measuresOwnCpu());
        Advice.Sizes sizes = advice.sizes();
        if (sizes == null) {
            return advice;
        }
        List<String> arithmetic = new ArrayList<>(advice.arithmetic());
        arithmetic.add(
                0,
                "The pool does not time its tasks, so the times follow from its counts, and their variation is assumed.");
        int max = sizes.maxSize();
        if (goal.maxSize() > Math.max(max, goal.coreSize())) {
            max = goal.maxSize();
            arithmetic.add("Threads above core-size start only when they are needed, so max-size stays " + max + ".");
        }
        return new Advice(
                advice.verdict(),
                advice.summary(),
                List.copyOf(arithmetic),
                advice.measured(),
                new Advice.Sizes(sizes.coreSize(), max, goal.queueCapacity()));
    }

    /** Stops the recorder, unless something else uses it. There is no need to call this for a pool that is shut down. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            release.run();
        }
    }
}
