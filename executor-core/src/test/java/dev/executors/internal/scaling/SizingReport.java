package dev.executors.internal.scaling;

import dev.executors.internal.scaling.Scenario.Target;
import dev.executors.internal.scaling.Simulator.Rule;
import dev.executors.internal.scaling.Workload.Resource;
import dev.executors.internal.scaling.Workload.Spread;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Prints the rows of the tables in docs/sizing.md and draws its plot; misses go to the error stream. */
public final class SizingReport {
    /** The policy's constants were chosen on seeds and loads below 6000. */
    private static final long FIRST_SEED = 9000;

    private SizingReport() {}

    public static void main(String[] args) throws IOException {
        for (String part : args) {
            switch (part) {
                case "plot" -> Files.writeString(Path.of("docs/images/sizing.svg"), Plot.draw(FIRST_SEED));
                case "reference" ->
                    Scenario.reference().forEach(scenario -> printReference(scenario, isLong(scenario) ? 3 : 20));
                case "drawn" -> IntStream.range(0, Scenario.reference().size()).forEach(SizingReport::printDrawn);
                case "other" -> otherLoads().forEach(SizingReport::printOther);
                case "advice" -> {
                    printAdvice("independent", false);
                    printAdvice("in batches of 2 to 20", true);
                }
                default ->
                    throw new IllegalArgumentException(
                            part + " is no part. Use plot, reference, drawn, other or advice.");
            }
        }
    }

    private static boolean isLong(Scenario scenario) {
        return scenario.seconds() > 1000;
    }

    private record Outcome(Run adaptive, Hindsight best, Run jdk) {
        static Outcome of(Scenario scenario, long seed) {
            return new Outcome(
                    scenario.run(Rule.ADAPTIVE, seed), new Hindsight(scenario, seed), scenario.run(Rule.JDK, seed));
        }
    }

    private static void printReference(Scenario scenario, int count) {
        List<Outcome> outcomes =
                seeds(count).mapToObj(seed -> Outcome.of(scenario, seed)).toList();
        for (Target target : scenario.targets()) {
            List<Double> adaptive = outcomes.stream()
                    .map(each -> target.figure().applyAsDouble(each.adaptive(), each.best()))
                    .toList();
            List<Double> fixed = outcomes.stream()
                    .map(each -> target.figure().applyAsDouble(each.best().run(), each.best()))
                    .toList();
            List<Double> jdk = outcomes.stream()
                    .map(each -> target.figure().applyAsDouble(each.jdk(), each.best()))
                    .toList();
            int size = median(outcomes.stream().map(each -> each.best().size()).toList());
            System.out.printf(
                    "| %s | %s | %s | %s (%d threads) | %s |%n",
                    scenario,
                    target.measure(),
                    range(target.format(), adaptive),
                    format(target.format(), median(fixed)),
                    size,
                    format(target.format(), median(jdk)));
        }
        System.err.printf(
                "%s: at most %d threads%n",
                scenario,
                outcomes.stream()
                        .mapToInt(each -> each.adaptive().threads().getMax())
                        .max()
                        .orElseThrow());
    }

    private static void printDrawn(int kind) {
        Scenario example = Scenario.reference().get(kind);
        List<List<Double>> figures = example.targets().stream()
                .<List<Double>>map(target -> new ArrayList<>())
                .toList();
        seeds(isLong(example) ? 10 : 40).forEach(seed -> {
            Scenario scenario = Scenario.drawn(seed).get(kind);
            Run run = scenario.run(Rule.ADAPTIVE, seed);
            Hindsight best = new Hindsight(scenario, seed);
            for (int i = 0; i < figures.size(); i++) {
                Target target = scenario.targets().get(i);
                double figure = target.figure().applyAsDouble(run, best);
                figures.get(i).add(figure);
                if (!target.met().test(figure)) {
                    System.err.printf(
                            "missed: %s, seed %d, %s, best fixed size %d: %s%n",
                            scenario, seed, scenario.workload().spread(), best.size(), format(target.format(), figure));
                }
            }
        });
        for (int i = 0; i < figures.size(); i++) {
            Target target = example.targets().get(i);
            System.out.printf("| %s | %s | %s |%n", example, target.measure(), range(target.format(), figures.get(i)));
        }
    }

    /** Kinds of load that were written after the policy, and that it has no targets for. */
    private static Map<String, Workload> otherLoads() {
        Workload steady = Workload.steady(80, 0.3, Spread.NARROW_LOGNORMAL);
        Map<String, Workload> loads = new LinkedHashMap<>();
        loads.put("every call hangs, from 100 s to 102 s", steady.with(Fault.hangs(100, 102)));
        loads.put("every call hangs, from the start to 100 s", steady.with(Fault.hangs(0, 100)));
        loads.put(
                "one call in five hangs, from 100 s to 200 s",
                steady.with(Fault.hangs(100, 200).striking(0.2)));
        loads.put(
                "half the calls fail after 3 s, from 100 s to 200 s",
                steady.with(Fault.fails(100, 200, 3).striking(0.5)));
        loads.put(
                "calls take 8 s, from 100 s to 200 s",
                Workload.calls(time -> 20, time -> time >= 100 && time < 200 ? 8 : 0.3, Spread.NARROW_LOGNORMAL));
        loads.put(
                "arrivals double each minute, from 20 a second",
                Workload.calls(time -> 20 * Math.pow(2, Math.floor(time / 60)), time -> 0.3, Spread.NARROW_LOGNORMAL));
        loads.put(
                "300 a second for 10 s, then 30 for 15 s, in turn",
                Workload.calls(time -> time % 25 < 10 ? 300 : 30, time -> 0.3, Spread.NARROW_LOGNORMAL));
        loads.put(
                "16 connections, and calls of over 600 ms fail",
                Workload.sharing(Resource.connections(16), 80, 0, 0.3, Spread.NARROW_LOGNORMAL)
                        .with(Fault.deadline(0.6)));
        return loads;
    }

    private static void printOther(String name, Workload workload) {
        List<Run> runs = seeds(11)
                .mapToObj(seed -> Simulator.run(workload, Scenario.GOAL, Rule.ADAPTIVE, 300, seed))
                .toList();
        System.out.printf(
                "| %s | %s | %d | %s | %s |%n",
                name,
                Formats.number(median(
                        runs.stream().map(run -> run.threads().getAverage()).toList())),
                median(runs.stream().map(run -> run.threads().getMax()).toList()),
                Formats.number(median(runs.stream().map(Run::throughput).toList())),
                Formats.percent(median(runs.stream().map(Run::lateShare).toList())));
    }

    private static void printAdvice(String arrivals, boolean inBatches) {
        List<Double> ratios = new ArrayList<>();
        int close = 0;
        for (long seed : seeds(45).toArray()) {
            SteadyLoad load = SteadyLoad.drawn(seed, inBatches);
            int answer = load.answer();
            int watched = Math.max(1, (int) (answer * List.of(0.5, 1.0, 3.0).get((int) (seed % 3))));
            int advised = load.advice(watched, seed).sizes().coreSize();
            ratios.add((double) advised / answer);
            if (SteadyLoad.closeEnough(advised, answer)) {
                close++;
            } else {
                System.err.printf("missed: %s: %d for %d%n", load, advised, answer);
            }
        }
        System.out.printf("| %s | %d of %d | %s |%n", arrivals, close, ratios.size(), range(Formats::number, ratios));
    }

    private static LongStream seeds(int count) {
        return LongStream.range(FIRST_SEED, FIRST_SEED + count);
    }

    private static String range(DoubleFunction<String> unit, List<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        return "%s (%s to %s)"
                .formatted(
                        format(unit, median(sorted)),
                        format(unit, sorted.get(0)),
                        format(unit, sorted.get(sorted.size() - 1)));
    }

    private static String format(DoubleFunction<String> unit, double figure) {
        return Double.isInfinite(figure) ? "never" : unit.apply(figure);
    }

    private static <T extends Comparable<T>> T median(List<T> values) {
        return values.stream().sorted(Comparator.naturalOrder()).toList().get(values.size() / 2);
    }
}
