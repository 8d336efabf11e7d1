package dev.executors.internal.scaling;

import dev.executors.internal.scaling.Workload.Spread;
import dev.executors.scaling.Advice;
import java.util.SplittableRandom;

/** A steady load, for which a long simulation gives the answer that advice should find. */
record SteadyLoad(double rate, double runTime, Spread spread, double batch, double targetWait) {

    static SteadyLoad drawn(long seed, boolean inBatches) {
        SplittableRandom random = new SplittableRandom(seed);
        return new SteadyLoad(
                Scenario.between(random, 10, 500),
                Scenario.between(random, 0.01, 1),
                Spread.any(random),
                inBatches ? Scenario.between(random, 2, 20) : 1,
                Scenario.between(random, 0.01, 1));
    }

    /** The smallest size at which 99% of 100,000 tasks or more start within the target. */
    int answer() {
        double seconds = Math.max(600, 100_000 / rate);
        return Simulator.smallestSize(size -> size > rate * runTime
                && Simulator.fixed(workload(), goal(size), size, seconds, 0).lateShare() <= 0.01);
    }

    /** The advice after five minutes in a pool of this size. */
    Advice advice(int size, long seed) {
        return Advisor.advise(Simulator.watch(workload(), goal(size), size, 300, seed), goal(size), true, true);
    }

    static boolean closeEnough(int advised, int answer) {
        return Math.abs(advised - answer) <= Math.max(1, 0.2 * answer);
    }

    private Workload workload() {
        return Workload.steady(rate, runTime, spread).inBatchesOf(batch);
    }

    private Goal goal(int size) {
        return new Goal(size, size, targetWait, 60, 100_000, 64);
    }
}
