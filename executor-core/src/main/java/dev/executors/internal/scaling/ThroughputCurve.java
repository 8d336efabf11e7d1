package dev.executors.internal.scaling;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import dev.executors.internal.record.Load;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The measured throughput at each pool size. A size is compared with all the others, not only with the next one.
 * Otherwise noise could make each small step look like a gain, and the pool would grow although throughput is flat.
 *
 * @param points in order of size
 */
record ThroughputCurve(List<Point> points) {
    static final ThroughputCurve UNKNOWN = new ThroughputCurve(List.of());

    /**
     * A larger size is better only if throughput rises by the ratio of the sizes to this power: 15% for twice the
     * threads.
     */
    private static final double MIN_GAIN_EXPONENT = 0.2;

    /** The throughput at one size, in successful tasks a second, and its relative standard error. */
    record Point(int size, double throughput, double error) {
        /** Whether the log of the ratio of the throughputs exceeds the margin plus two standard errors. */
        boolean slowerThan(Point other, double margin) {
            return Math.log(other.throughput / throughput) > margin + 2 * Math.hypot(error, other.error);
        }

        private double score() {
            return Math.log(throughput) - MIN_GAIN_EXPONENT * Math.log(size) - error / 2;
        }

        private Point updatedBy(Point newer) {
            double oldWeight = 0.8 / (error * error);
            double newWeight = 1 / (newer.error * newer.error);
            double mean = (oldWeight * throughput + newWeight * newer.throughput) / (oldWeight + newWeight);
            return new Point(size, mean, Math.sqrt(1 / (oldWeight + newWeight)));
        }
    }

    /** Builds the curve from a pool's samples. Measurements from before the last change of workload are left out. */
    static ThroughputCurve of(List<Load> samples) {
        ThroughputCurve curve = UNKNOWN;
        Trial trial = Trial.at(0);
        Load recent = Load.NONE;
        for (Load sample : samples) {
            recent = recent.plusWithDecay(sample, 1);
            trial = (trial.size() == sample.state().sizingLimit()
                            ? trial
                            : Trial.at(sample.state().sizingLimit()))
                    .plus(sample, recent.runTime());
            if (trial.isComplete(0, 2)) {
                curve = (curve.contradicts(trial.result()) ? UNKNOWN : curve).with(trial.result());
                trial = trial.restart();
            }
        }
        return curve;
    }

    ThroughputCurve with(Point point) {
        Point merged = points.stream()
                .filter(old -> old.size == point.size)
                .findAny()
                .map(old -> old.updatedBy(point))
                .orElse(point);
        return new ThroughputCurve(
                Stream.concat(points.stream().filter(old -> old.size != point.size), Stream.of(merged))
                        .sorted(comparingInt(Point::size))
                        .toList());
    }

    Point smallest() {
        return points.get(0);
    }

    Point largest() {
        return points.get(points.size() - 1);
    }

    /** The size with the best throughput, after a penalty for more threads and for an uncertain measurement. */
    Point best() {
        return Collections.max(points, comparingDouble(Point::score));
    }

    /** Whether tasks clearly ran slower at this size than at a smaller one. */
    boolean slowsDownAt(Point point) {
        return points.stream()
                .anyMatch(old -> old.size < point.size
                        && point.slowerThan(
                                new Point(point.size, old.throughput * point.size / old.size, old.error), 0.15));
    }

    /** Whether throughput rose by less than 41% for twice the threads, even with the error added. */
    boolean gainsLittle() {
        double gain = Math.log(largest().throughput / smallest().throughput);
        double noise = Math.hypot(largest().error, smallest().error);
        return gain + noise < Math.log((double) largest().size / smallest().size) / 2;
    }

    /** Whether the largest size is clearly past the point where threads help. */
    boolean levelsOff() {
        return points.size() > 1 && best().size < largest().size && slowsDownAt(largest());
    }

    /** Whether this point is both the largest and the best, and at least two search steps above the smallest. */
    boolean keepsRisingTo(Point point) {
        return point.size == largest().size && point.size == best().size && point.size > 1.7 * smallest().size;
    }

    /** Whether the throughput differs so much from an earlier one at the same size that the workload has changed. */
    boolean contradicts(Point point) {
        return points.stream()
                .anyMatch(old -> old.size == point.size && (point.slowerThan(old, 0.6) || old.slowerThan(point, 0.6)));
    }

    /** Whether any size in this inclusive range was measured. */
    boolean covers(double from, double to) {
        return points.stream().anyMatch(point -> point.size >= from && point.size <= to);
    }

    /** A sentence that gives the throughput at the best size and at its neighbours. */
    String describe() {
        int best = points.indexOf(best());
        return points.subList(Math.max(0, best - 2), Math.min(points.size(), best + 3)).stream()
                .map(point -> Formats.number(point.throughput) + " on " + Formats.count(point.size, "thread"))
                .collect(joining(", ", "Tasks that succeeded a second: ", "."));
    }
}
