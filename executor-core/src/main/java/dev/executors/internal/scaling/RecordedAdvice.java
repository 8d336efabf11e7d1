package dev.executors.internal.scaling;

import dev.executors.Growth;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.internal.record.RecordedPool;
import dev.executors.internal.record.Recorder;
import dev.executors.scaling.Advice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Hands a recorder's samples to the {@link Advisor}, with the caution that the estimates of a polled pool need. */
public final class RecordedAdvice {
    private RecordedAdvice() {}

    public static Advice from(Recorder recorder) {
        RecordedPool pool = recorder.pool();
        RecordedPool.Status status = pool.status();
        boolean growsPastCore = status.growth() != Growth.QUEUE_FIRST || status.capacity() < Integer.MAX_VALUE;
        Goal goal = Goal.of(status);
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
                .orElseGet(() -> fromEstimates(recorder, goal, growsPastCore));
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
    private static Advice fromEstimates(Recorder recorder, Goal goal, boolean growsPastCore) {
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
}
