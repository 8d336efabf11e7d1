package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the samples that show a fault and not a load: most tasks failed, no task ended, or tasks ended that had hung. A
 * pool that was sized for them would be far too large once the fault is over.
 */
final class FaultFilter {
    private static final int WINDOW_TASKS = 20;

    /** No task ending for so many usual run times, and at least a second, is a stall. */
    private static final int STALL_RUN_TIMES = 10;

    /** A task that ran for so many usual run times, and at least {@link #HUNG_SECONDS}, had hung. */
    private static final int HUNG_RUN_TIMES = 100;

    private static final double HUNG_SECONDS = 10;

    /** More stalls or hangs than this, spread over more than half of the record, are part of the load. */
    private static final int RARE = 3;

    /** The samples from one index up to, but without, another. */
    private record Span(int from, int to) {}

    private final List<Load> samples;
    private final double usualRunTime;
    private final BitSet faulty = new BitSet();

    private FaultFilter(List<Load> samples) {
        this.samples = samples;
        double[] runTimes = samples.stream()
                .filter(sample -> sample.failed() == 0 && sample.timed() > 0)
                .mapToDouble(Load::runTime)
                .sorted()
                .toArray();
        usualRunTime = runTimes.length > 0
                ? runTimes[runTimes.length / 2]
                : Load.sum(samples).runTime();
    }

    /** The samples without the faults, and without the backlogs that those left. */
    static List<Load> removeFrom(List<Load> samples, double targetWait) {
        FaultFilter filter = new FaultFilter(samples);
        filter.markFailures();
        filter.markStalls();
        filter.markHungTasks();
        filter.markBacklogs(targetWait);
        return IntStream.range(0, samples.size())
                .filter(index -> !filter.faulty.get(index))
                .mapToObj(samples::get)
                .toList();
    }

    private void markFailures() {
        List<Span> windows = new ArrayList<>();
        double completed = 0;
        for (int from = 0, to = 1; to <= samples.size(); to++) {
            completed += samples.get(to - 1).completed();
            if (completed >= WINDOW_TASKS || to == samples.size()) {
                windows.add(new Span(from, to));
                from = to;
                completed = 0;
            }
        }
        for (int i = 0; i < windows.size(); i++) {
            if (load(windows.get(i)).mostFail()) {
                // The first and the last failures share their windows with successes.
                windows.subList(Math.max(0, i - 1), Math.min(windows.size(), i + 2)).stream()
                        .filter(window -> load(window).failed() > 0)
                        .forEach(this::mark);
            }
        }
    }

    private void markStalls() {
        double shortest = Math.max(1, STALL_RUN_TIMES * usualRunTime);
        List<Span> stalls = new ArrayList<>();
        for (int from = 0, to = 0; to <= samples.size(); to++) {
            if (to == samples.size() || !samples.get(to).endsNothing()) {
                Load load = load(new Span(from, to));
                // One long task in a pool that has nothing else to do is no stall.
                if (load.seconds() >= shortest
                        && load.state().active() + load.state().waiting() > 1) {
                    stalls.add(new Span(from, to));
                }
                from = to + 1;
            }
        }
        if (!isPartOfTheLoad(stalls)) {
            for (Span stall : stalls) {
                mark(stall);
                // The tasks that stood still bring their run times with them when they end.
                IntStream.range(stall.to(), Math.min(samples.size(), 2 * stall.to() - stall.from()))
                        .filter(index -> index == stall.to() || longRunTime(index) >= shortest / 2)
                        .forEach(faulty::set);
            }
        }
    }

    /** Some tasks may hang while the others go on. */
    private void markHungTasks() {
        List<Span> endings = IntStream.range(0, samples.size())
                .filter(index -> longRunTime(index) >= Math.max(HUNG_SECONDS, HUNG_RUN_TIMES * usualRunTime))
                .mapToObj(index -> new Span(index, index + 1))
                .toList();
        if (!isPartOfTheLoad(endings)) {
            endings.forEach(this::mark);
        }
    }

    /** A backlog that never clears is not the incident's doing, so it stays. */
    private void markBacklogs(double targetWait) {
        boolean clears = false;
        int clearedAt = samples.size();
        for (int index = samples.size() - 1; index >= 0; index--) {
            if (faulty.get(index) && clears) {
                faulty.set(index, clearedAt + 1);
                clearedAt = index;
            } else if (samples.get(index).state().oldestWait() <= targetWait) {
                clears = true;
                clearedAt = index;
            }
        }
    }

    /** What keeps coming back, such as a long export among short tasks, needs its threads. */
    private boolean isPartOfTheLoad(List<Span> spans) {
        return spans.size() > RARE
                && spans.get(spans.size() - 1).to() - spans.get(0).from() > samples.size() / 2;
    }

    /** The mean run time with each task weighted by its own, which is close to the longest if that one stands out. */
    private double longRunTime(int index) {
        Load sample = samples.get(index);
        return sample.runSum() > 0 ? sample.runSquares() / sample.runSum() : 0;
    }

    private Load load(Span span) {
        return Load.sum(samples.subList(span.from(), span.to()));
    }

    private void mark(Span span) {
        faulty.set(span.from(), span.to());
    }
}
