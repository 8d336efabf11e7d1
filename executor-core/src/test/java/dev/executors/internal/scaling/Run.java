package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;
import java.util.IntSummaryStatistics;
import java.util.List;

/** What a simulated pool did, sample by sample. */
record Run(Goal goal, List<Tick> ticks) {

    /** A sample, the threads that the pool had then, and why the policy moved the limit after it, if it did. */
    record Tick(double time, Load sample, int threads, String reason) {}

    Run from(double time) {
        return new Run(goal, ticks.stream().filter(tick -> tick.time() > time).toList());
    }

    Run until(double time) {
        return new Run(goal, ticks.stream().filter(tick -> tick.time() <= time).toList());
    }

    List<String> reasons() {
        return ticks.stream()
                .map(Tick::reason)
                .filter(reason -> !reason.isEmpty())
                .toList();
    }

    /** The threads five seconds after the backlog that follows a change has cleared. */
    int threadsAfterBacklog(double change) {
        return from(change).ticks().stream()
                .dropWhile(this::onTarget)
                .dropWhile(tick -> tick.sample().state().waiting() > 0)
                .skip(Math.round(5 / AdaptivePolicy.SAMPLE_SECONDS))
                .findFirst()
                .orElse(ticks.get(ticks.size() - 1))
                .threads();
    }

    List<Load> samples() {
        return ticks.stream().map(Tick::sample).toList();
    }

    IntSummaryStatistics threads() {
        return ticks.stream().mapToInt(Tick::threads).summaryStatistics();
    }

    IntSummaryStatistics limits() {
        return ticks.stream()
                .mapToInt(tick -> tick.sample().state().sizingLimit())
                .summaryStatistics();
    }

    double throughput() {
        return Load.sum(samples()).throughput();
    }

    /** The share of tasks that started late or were refused. */
    double lateShare() {
        Load load = Load.sum(samples());
        return (load.late() + load.turnedAway()) / load.arrivals();
    }

    /** The share of instants at which no task had waited past the target, and none had just been refused. */
    double timeOnTarget() {
        return ticks.stream().filter(this::onTarget).count() / (double) ticks.size();
    }

    /** The seconds after a change until the pool is on target and stays so for ten seconds. */
    double recoveryAfter(double change) {
        double lastMiss = change;
        for (Tick tick : from(change).ticks()) {
            if (!onTarget(tick)) {
                lastMiss = tick.time();
            } else if (tick.time() - lastMiss >= 10) {
                return lastMiss - change;
            }
        }
        return Double.POSITIVE_INFINITY;
    }

    /** The seconds after a change until the pool has at most this many threads, and stays there. */
    double backToCoreAfter(double change, int core) {
        double lastAbove = change;
        for (Tick tick : from(change).ticks()) {
            if (tick.threads() > core) {
                lastAbove = tick.time();
            }
        }
        return lastAbove == ticks.get(ticks.size() - 1).time() ? Double.POSITIVE_INFINITY : lastAbove - change;
    }

    /** The largest deviation of the number of threads from its mean, as a share of the mean. */
    double swing() {
        IntSummaryStatistics threads = threads();
        return Math.max(threads.getMax() / threads.getAverage() - 1, 1 - threads.getMin() / threads.getAverage());
    }

    private boolean onTarget(Tick tick) {
        return tick.sample().state().oldestWait() <= goal.targetWait()
                && tick.sample().turnedAway() == 0;
    }
}
