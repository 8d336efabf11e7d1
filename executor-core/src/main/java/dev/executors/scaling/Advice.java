package dev.executors.scaling;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The size that a pool needs to start 99% of its tasks within its target wait.
 *
 * @param summary the answer in a sentence or two
 * @param arithmetic how the answer follows from the measurements, one sentence for each step
 * @param measured null if there is too little data, or if most tasks fail
 * @param sizes null if there is too little data, or if no size would help
 */
public record Advice(
        Verdict verdict,
        String summary,
        List<String> arithmetic,
        @Nullable Measured measured,
        @Nullable Sizes sizes) {

    /** The kind of answer. */
    public enum Verdict {
        /** The pool has too few threads, or far more than it needs. */
        RESIZE,
        /** The pool meets its target, without many threads to spare. */
        KEEP,
        /** Tasks wait for something other than threads, or most of them fail. */
        MORE_THREADS_WOULD_NOT_HELP,
        /** Too few tasks have ended, too little time has passed, or tasks wait and none ends. */
        TOO_LITTLE_DATA
    }

    /**
     * The load in the busiest part of the samples.
     *
     * @param seconds the length of that part
     * @param tasks the tasks that ended in it
     * @param arrivalsPerSecond the arrival rate, including rejected tasks
     * @param runSeconds the mean run time
     * @param runVariation the variance of run times over their squared mean: 0 if all are alike, 1 if exponential
     * @param burstiness the variance of arrivals over their mean: 1 if they are independent, more if they come in bursts
     * @param cpuShare the fraction of the run time spent on a processor; for virtual threads, an upper bound
     * @param lateShare the fraction of tasks that started late or were rejected
     */
    public record Measured(
            double seconds,
            long tasks,
            double arrivalsPerSecond,
            double runSeconds,
            double runVariation,
            double burstiness,
            double cpuShare,
            double lateShare) {}

    /**
     * The settings to use.
     *
     * @param coreSize the fewest threads that meet the target
     * @param maxSize the threads for twice the load, if the pool and the processors can use them
     * @param queueCapacity unchanged if the pool has a direct hand-off or an unbounded queue
     */
    public record Sizes(int coreSize, int maxSize, int queueCapacity) {}
}
