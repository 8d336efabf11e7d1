package dev.executors.internal.scaling;

import static dev.executors.internal.scaling.Workload.Spread.CONSTANT;
import static dev.executors.internal.scaling.Workload.Spread.EXPONENTIAL;
import static dev.executors.internal.scaling.Workload.Spread.PARETO;
import static dev.executors.internal.scaling.Workload.Spread.WIDE_LOGNORMAL;

import dev.executors.internal.scaling.Hindsight.Best;
import dev.executors.internal.scaling.Simulator.Rule;
import dev.executors.internal.scaling.Workload.Resource;
import dev.executors.internal.scaling.Workload.Spread;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.ToDoubleBiFunction;

/** A load for the simulator, and the targets that adaptive growth must meet under it. */
record Scenario(String name, Workload workload, Goal goal, double seconds, Best best, List<Target> targets) {
    static final Goal GOAL = new Goal(2, 400, 0.1, 60, 1000, 4);

    /** A measure of a run, which may be relative to the best fixed size, and the condition that it must meet. */
    record Target(
            String measure,
            String name,
            ToDoubleBiFunction<Run, Hindsight> figure,
            DoublePredicate met,
            DoubleFunction<String> format) {}

    /** The loads on which the policy's constants were chosen. */
    static List<Scenario> reference() {
        return List.of(
                arrivalsRise(50, 0.05, EXPONENTIAL, 130),
                dependencySlows(100, 0.05, EXPONENTIAL, 130),
                wave(500, 0.1, 0.1, EXPONENTIAL),
                cpuBound(4, 0.01, 1.5, EXPONENTIAL),
                tenConnections(0, 0.05, 2, EXPONENTIAL),
                crowdedDependency(20, 0.05, 2.3, EXPONENTIAL),
                heavyTail(300, 0.1, WIDE_LOGNORMAL),
                loadEnds(300, 0.1, 60),
                coldStart(150, 0.2, CONSTANT),
                outage("hangs", 150, 0.2, EXPONENTIAL, Fault.hangs(60, 120)),
                outage("fails slowly", 150, 0.2, EXPONENTIAL, Fault.fails(60, 120, 2)),
                outage("fails quickly from the start", 1000, 0.05, EXPONENTIAL, Fault.fails(0, 60, 0.02)));
    }

    /** The same kinds of load, in the same order, with their figures drawn at random. */
    static List<Scenario> drawn(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Spread spread = Spread.any(random);
        double runTime = between(random, 0.01, 0.1);
        double longer = between(random, 0.05, 0.3);
        double busy = between(random, 10, 100);
        double change = random.nextDouble(60, 130);
        double overload = between(random, 1.2, 4);
        return List.of(
                arrivalsRise(between(random, 20, 200), runTime, spread, change),
                dependencySlows(between(random, 20, 200), runTime, spread, change),
                wave(busy / longer, random.nextDouble(0.05, 0.2), longer, spread),
                cpuBound(random.nextInt(2, 17), runTime, overload, spread),
                tenConnections(random.nextDouble(0.5) * runTime, runTime, overload, spread),
                crowdedDependency(random.nextInt(8, 61), runTime, overload, spread),
                heavyTail(busy / longer, longer, random.nextBoolean() ? WIDE_LOGNORMAL : PARETO),
                loadEnds(busy / longer, longer, between(random, 5, 120)),
                coldStart(busy / longer, longer, spread),
                outage("hangs", busy / longer, longer, spread, Fault.hangs(60, 60 + change)),
                outage(
                        "fails slowly",
                        busy / longer,
                        longer,
                        spread,
                        Fault.fails(60, 60 + change, between(random, 0.5, 30))),
                outage(
                        "fails quickly from the start",
                        busy / runTime,
                        runTime,
                        spread,
                        Fault.fails(0, change, random.nextDouble(0.1, 1) * runTime)));
    }

    /** A random number in the range, with a log-uniform distribution. */
    static double between(SplittableRandom random, double least, double most) {
        return least * Math.pow(most / least, random.nextDouble());
    }

    static Scenario arrivalsRise(double rate, double runTime, Spread spread, double change) {
        return step(
                "arrivals rise tenfold",
                Workload.calls(time -> time < change ? rate : 10 * rate, time -> runTime, spread),
                change);
    }

    static Scenario dependencySlows(double rate, double runTime, Spread spread, double change) {
        return step(
                "a dependency turns ten times slower",
                Workload.calls(time -> rate, time -> time < change ? runTime : 10 * runTime, spread),
                change);
    }

    private static Scenario step(String name, Workload workload, double change) {
        return new Scenario(
                name,
                workload,
                GOAL,
                change + 70,
                Best.ON_TARGET_99_PERCENT_OF_THE_TIME,
                List.of(backOnTarget(change, 10)));
    }

    private static Target backOnTarget(double change, double within) {
        return new Target(
                "time until back on target",
                "back on target within " + seconds(within),
                (run, best) -> run.recoveryAfter(change),
                seconds -> seconds <= within,
                Scenario::seconds);
    }

    static Scenario coldStart(double rate, double runTime, Spread spread) {
        return new Scenario(
                "a cold start",
                Workload.steady(rate, runTime, spread),
                new Goal(2, 300, 0.1, 60, 1000, 4),
                60,
                Best.ON_TARGET_99_PERCENT_OF_THE_TIME,
                List.of(
                        new Target(
                                "threads 5 s after the backlog, over those busy",
                                "at most 1.5 times the busy threads",
                                (run, best) -> run.threadsAfterBacklog(0) / (rate * runTime),
                                ratio -> ratio <= 1.5,
                                Formats::number),
                        backOnTarget(0, 10)));
    }

    /** The time back on target counts from the end of the fault, and includes the calls that are still failing then. */
    static Scenario outage(String what, double rate, double runTime, Spread spread, Fault fault) {
        return new Scenario(
                "a dependency " + what,
                Workload.steady(rate, runTime, spread).with(fault),
                GOAL,
                fault.to() + 90,
                Best.AS_WITHOUT_THE_FAULT,
                List.of(
                        new Target(
                                "threads added meanwhile",
                                "at most 20 more threads",
                                (run, best) -> run.from(fault.from())
                                                .until(fault.to())
                                                .threads()
                                                .getMax()
                                        - run.from(fault.from()).ticks().get(0).threads(),
                                added -> added <= 20,
                                Formats::number),
                        backOnTarget(fault.to(), 10 + fault.seconds())));
    }

    /** A day in an hour, so that the policy has 24 times less time to follow it. */
    static Scenario wave(double peak, double trough, double runTime, Spread spread) {
        Workload workload = Workload.calls(
                time -> peak * (trough + (1 - trough) * Math.pow(Math.sin(Math.PI * time / 3600), 2)),
                time -> runTime,
                spread);
        return new Scenario(
                "a daily wave",
                workload,
                GOAL,
                3600,
                Best.ON_TARGET_99_PERCENT_OF_THE_TIME,
                List.of(
                        new Target(
                                "time on target",
                                "on target 99% of the time",
                                (run, best) -> run.timeOnTarget(),
                                share -> share >= 0.99,
                                Formats::percent),
                        new Target(
                                "thread-seconds, against the best fixed size",
                                "at most 70% of the thread-seconds",
                                (run, best) -> run.threads().getAverage() / best.size(),
                                share -> share <= 0.7,
                                Formats::percent)));
    }

    static Scenario cpuBound(int cores, double runTime, double overload, Spread spread) {
        Workload workload =
                Workload.sharing(Resource.processors(cores), overload * cores / runTime, 0, runTime, spread);
        return new Scenario(
                "CPU-bound overload",
                workload,
                new Goal(2, 400, 0.1, 60, 1000, cores),
                120,
                Best.THROUGHPUT_WITHIN_2_PERCENT_OF_ANY,
                List.of(
                        new Target(
                                "most threads for each core",
                                "at most 2 threads a core",
                                (run, best) -> (double) run.threads().getMax() / cores,
                                ratio -> ratio <= 2,
                                Formats::number),
                        throughput(0.95)));
    }

    static Scenario tenConnections(double delay, double runTime, double overload, Spread spread) {
        return limited(
                "a dependency with 10 connections",
                Workload.sharing(Resource.connections(10), overload * 10 / runTime, delay, runTime, spread));
    }

    static Scenario crowdedDependency(int peak, double runTime, double overload, Spread spread) {
        Resource resource = Resource.peakingAt(peak);
        double most = peak * resource.speed().applyAsDouble(peak) / runTime;
        return limited(
                "a dependency that slows as callers increase",
                Workload.sharing(resource, overload * most, 0, runTime, spread));
    }

    private static Scenario limited(String name, Workload workload) {
        return new Scenario(
                name,
                workload,
                GOAL,
                300,
                Best.THROUGHPUT_WITHIN_2_PERCENT_OF_ANY,
                List.of(
                        new Target(
                                "mean size over the knee",
                                "mean size at most 1.5 times the knee",
                                (run, best) -> run.threads().getAverage() / best.size(),
                                ratio -> ratio <= 1.5,
                                Formats::number),
                        throughput(0.9)));
    }

    static Scenario heavyTail(double rate, double runTime, Spread spread) {
        return new Scenario(
                "heavy-tailed run times",
                Workload.steady(rate, runTime, spread),
                GOAL,
                780,
                Best.ON_TARGET_99_PERCENT_OF_THE_TIME,
                List.of(new Target(
                        "largest swing from the mean size",
                        "within 20% of the mean size",
                        (run, best) -> run.from(180).swing(),
                        swing -> swing <= 0.2,
                        Formats::percent)));
    }

    static Scenario loadEnds(double rate, double runTime, double keepAlive) {
        Workload workload = Workload.calls(time -> time < 100 ? rate : 0, time -> runTime, EXPONENTIAL);
        return new Scenario(
                "the load ends",
                workload,
                new Goal(2, 400, 0.1, keepAlive, 1000, 4),
                100 + 3 * keepAlive,
                Best.ON_TARGET_99_PERCENT_OF_THE_TIME,
                List.of(new Target(
                        "keep-alive periods until back at core",
                        "at core within 2 keep-alive periods",
                        (run, best) -> run.backToCoreAfter(100, 2) / keepAlive,
                        periods -> periods <= 2,
                        Formats::number)));
    }

    private static Target throughput(double least) {
        return new Target(
                "throughput, against the best",
                Formats.percent(least) + " of the best throughput",
                (run, best) -> run.throughput() / best.throughput(),
                share -> share >= least,
                Formats::percent);
    }

    private static String seconds(double seconds) {
        return Formats.number(seconds) + " s";
    }

    Run run(Rule rule, long seed) {
        return Simulator.run(workload, goal, rule, seconds, seed);
    }

    @Override
    public String toString() {
        return name;
    }
}
