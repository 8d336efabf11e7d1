package dev.executors.internal.scaling;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;

/**
 * Tasks for the simulator. Each first waits on its own, then needs a resource that all share.
 *
 * @param rate tasks a second at a given time
 * @param batch the mean number of tasks that arrive together
 * @param delay the mean of the part that is not shared, at a given time
 * @param shared the mean time that a task needs of the resource if it has it alone
 */
record Workload(
        DoubleUnaryOperator rate,
        double batch,
        DoubleUnaryOperator delay,
        double shared,
        Resource resource,
        Spread spread,
        Fault fault) {

    Workload(
            DoubleUnaryOperator rate,
            double batch,
            DoubleUnaryOperator delay,
            double shared,
            Resource resource,
            Spread spread) {
        this(rate, batch, delay, shared, resource, spread, Fault.NONE);
    }

    /** Tasks that call something with no limit. */
    static Workload calls(DoubleUnaryOperator rate, DoubleUnaryOperator runTime, Spread spread) {
        return new Workload(rate, 1, runTime, 0, Resource.connections(1), spread);
    }

    static Workload steady(double rate, double runTime, Spread spread) {
        return calls(time -> rate, time -> runTime, spread);
    }

    static Workload sharing(Resource resource, double rate, double delay, double shared, Spread spread) {
        return new Workload(time -> rate, 1, time -> delay, shared, resource, spread);
    }

    Workload inBatchesOf(double mean) {
        return new Workload(rate, mean, delay, shared, resource, spread, fault);
    }

    Workload with(Fault other) {
        return new Workload(rate, batch, delay, shared, resource, spread, other);
    }

    /**
     * @param slots how many tasks it serves at once; others wait their turn, holding their thread
     * @param speed how fast each goes when so many are served
     */
    record Resource(int slots, IntToDoubleFunction speed, int processors) {
        static Resource connections(int count) {
            return new Resource(count, users -> 1, 0);
        }

        /** Each task beyond the number of processors costs 0.2% in switching. */
        static Resource processors(int count) {
            return new Resource(
                    Integer.MAX_VALUE,
                    users -> users <= count ? 1 : (double) count / users / (1 + 0.002 * (users - count)),
                    count);
        }

        /** Throughput peaks at this many callers and then falls, by the universal scalability law. */
        static Resource peakingAt(int callers) {
            double contention = 0.02;
            double crosstalk = (1 - contention) / (callers * callers);
            return new Resource(
                    Integer.MAX_VALUE, users -> 1 / (1 + (users - 1) * (contention + crosstalk * users)), 0);
        }
    }

    /** Distributions of run time with a mean of 1. */
    enum Spread {
        CONSTANT,
        EXPONENTIAL,
        /** A sigma of 0.6: the 99th percentile is four times the median. */
        NARROW_LOGNORMAL,
        /** A sigma of 1.5: the 99th percentile is 33 times the median. */
        WIDE_LOGNORMAL,
        /** A shape of 1.5, so no finite variance. */
        PARETO;

        static Spread any(SplittableRandom random) {
            return List.of(values()).get(random.nextInt(values().length));
        }

        double draw(SplittableRandom random) {
            return switch (this) {
                case CONSTANT -> 1;
                case EXPONENTIAL -> random.nextExponential();
                case NARROW_LOGNORMAL -> Math.exp(0.6 * random.nextGaussian() - 0.18);
                case WIDE_LOGNORMAL -> Math.exp(1.5 * random.nextGaussian() - 1.125);
                case PARETO -> Math.exp(random.nextExponential() / 1.5) / 3;
            };
        }
    }
}
