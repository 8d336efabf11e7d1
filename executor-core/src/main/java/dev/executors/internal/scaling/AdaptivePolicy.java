package dev.executors.internal.scaling;

import static dev.executors.internal.scaling.Formats.count;
import static dev.executors.internal.scaling.Formats.number;
import static dev.executors.internal.scaling.Formats.processors;
import static dev.executors.internal.scaling.Formats.time;

import dev.executors.internal.scaling.ThroughputCurve.Point;

/**
 * Chooses the size of an adaptive pool. It is immutable: {@link #next} returns the policy after one more sample.
 *
 * <p>The pool is <em>under pressure</em> when every thread is busy and tasks wait too long, fill the queue or are
 * refused. Pressure decides when to grow. The arrival rate and the run time decide how far, and the measured throughput
 * decides whether to continue; see {@link Phase}. In any phase, if no task ends at all, threads are added one at a
 * time.
 *
 * <p>After a period without pressure, the pool shrinks to the size that the {@link QueueModel} gives for the load of
 * that period, and the throughput measurements are discarded.
 */
public final class AdaptivePolicy {
    /** The seconds between samples that the policy is made for. */
    public static final double SAMPLE_SECONDS = 0.1;

    /** The fraction of tasks that may start late. It is half of the 1% target, in case the load is still rising. */
    private static final double LATE_SHARE = 0.005;

    private static final double UNMEASURED_GROWTH = 1.1;
    private static final double SEARCH_STEP = 4 / 3.0;
    private static final double NO_PROGRESS_SECONDS = 0.5;
    private static final double MIN_PROBE_INTERVAL = 4;
    private static final double MAX_PROBE_INTERVAL = 32;
    private static final double BUSY_CPU = 0.85;
    private static final double FULL_CPU = 0.95;

    private enum Phase {
        /** Grows towards the demand, but at most to twice the largest size at which tasks did not slow down. */
        GROWING,
        /** Tasks slowed down. Half the size is measured again, to tell whether the added threads were the cause. */
        CHECKING,
        /**
         * Something other than threads limits the pool, or its max size does. Small steps find the size with the best
         * throughput for its threads. The pool stays there, and tries a larger and a smaller size from time to time.
         */
        SEARCHING
    }

    // Only next() writes these fields, and only on a new copy that no other code can see yet.
    private Phase phase = Phase.GROWING;
    private Trial trial = Trial.at(0);
    private ThroughputCurve curve = ThroughputCurve.UNKNOWN;
    private Load recent = Load.NONE;
    private Load sincePressure = Load.NONE;
    private boolean checkedHalfSize;
    private int maxSize;

    /** The largest size that GROWING may reach before the next measurement. */
    private double growthCap;

    /** The seconds that SEARCHING stays at the best size before it tries others. Longer for tasks of over a second. */
    private double probeInterval;

    private double noProgressFor;
    private double idleFor;
    private String reason = "";

    private AdaptivePolicy() {}

    private AdaptivePolicy(AdaptivePolicy previous) {
        phase = previous.phase;
        trial = previous.trial;
        curve = previous.curve;
        recent = previous.recent;
        sincePressure = previous.sincePressure;
        checkedHalfSize = previous.checkedHalfSize;
        maxSize = previous.maxSize;
        growthCap = previous.growthCap;
        probeInterval = previous.probeInterval;
        noProgressFor = previous.noProgressFor;
        idleFor = previous.idleFor;
    }

    /** The policy before the first sample. */
    public static AdaptivePolicy start() {
        return new AdaptivePolicy();
    }

    /** The policy after one more sample. */
    public AdaptivePolicy next(Sample sample, Goal goal) {
        AdaptivePolicy next = new AdaptivePolicy(this);
        next.observe(sample, goal);
        next.decide(sample, goal, sample.waiting() < recent.last().waiting() && sample.refused() == 0);
        return next;
    }

    /** The most threads that the pool should have now. */
    public int size() {
        return trial.size();
    }

    /** Why the size differs from the last sample's limit; empty if it does not. */
    public String reason() {
        return reason;
    }

    private void observe(Sample sample, Goal goal) {
        if (sample.limit() != size() || goal.maxSize() != maxSize) { // the first sample, or an operator's change
            maxSize = goal.maxSize();
            trial = Trial.at(sample.limit());
            reset();
        }
        recent = recent.plusWithDecay(sample, Math.max(0.5, recent.runTime()));
        trial = trial.plus(sample, recent.runTime());
        sincePressure = sincePressure.plus(sample);
        noProgressFor = sample.completed() == 0 && sample.saturated() ? noProgressFor + sample.seconds() : 0;
        idleFor = sample.isIdle() ? idleFor + sample.seconds() : 0;
    }

    private void decide(Sample sample, Goal goal, boolean draining) {
        boolean underPressure = sample.saturated()
                && (sample.oldestWait() > goal.targetWait() / 2
                        || sample.refused() > 0
                        || sample.waiting() >= goal.queueCapacity());
        if (underPressure) {
            sincePressure = Load.NONE;
            respondToPressure(sample, goal, draining);
        } else if (idleFor >= Math.min(60, Math.max(1, goal.keepAlive()))) {
            resize(goal.clamp(0), "No task came for " + time(idleFor) + ".");
            reset();
        } else if (sincePressure.seconds() >= shrinkDelay(goal)
                && sincePressure.busySeconds() + sincePressure.completed() > 0) {
            shrink(goal);
            reset();
        }
    }

    private void respondToPressure(Sample sample, Goal goal, boolean draining) {
        if (noProgressFor >= Math.max(NO_PROGRESS_SECONDS, 2 * recent.runTime()) && cpuUse(goal) < BUSY_CPU) {
            resize(
                    goal.clamp(size() + 1.0),
                    "Every thread is busy, and no task ended for " + time(noProgressFor) + ".");
            noProgressFor = 0;
            return;
        }
        if (phase == Phase.SEARCHING ? trial.isComplete(0.05, 2) : trial.isComplete(0.08, 0.6)) {
            addMeasurement(trial.result(), goal);
        }
        if (phase == Phase.GROWING) {
            boolean missed = sample.oldestWait() > 2 * goal.targetWait() || sample.waiting() >= goal.queueCapacity();
            double wanted = Math.max(missed ? demand(sample) : 0, draining ? 0 : size() + 1.0);
            resize(
                    goal.clamp(Math.max(size(), Math.min(wanted, Math.min(growthCap, sizeThatFillsCpu(goal))))),
                    describePressure(sample));
        }
    }

    private void addMeasurement(Point point, Goal goal) {
        if (curve.contradicts(point)) {
            reset();
        } else if (phase == Phase.SEARCHING && trial.age() >= probeInterval * Math.max(1, recent.runTime())) {
            curve = ThroughputCurve.UNKNOWN.with(curve.best());
            probeInterval = Math.min(MAX_PROBE_INTERVAL, 2 * probeInterval);
        }
        curve = curve.with(point);
        trial = trial.restart();
        Point largest = curve.largest();
        boolean slowsDown = curve.slowsDownAt(largest) || (phase == Phase.CHECKING && curve.gainsLittle());
        if (slowsDown
                && phase != Phase.SEARCHING
                && point.error() > 0.12
                && trial.age() < 2 * Math.max(1, recent.runTime())) {
            // To stop growing by mistake is costly, so a slowdown seen in only a few tasks is measured for longer.
            return;
        }
        int half = goal.clamp(size() / 2.0);
        if (slowsDown && phase == Phase.GROWING && !checkedHalfSize && half < size()) {
            checkedHalfSize = true;
            phase = Phase.CHECKING;
            curve = ThroughputCurve.UNKNOWN.with(largest.size() == size() ? largest : point);
            resize(half, "Tasks slowed down on " + count(size(), "thread") + "; checking whether fewer do as much.");
        } else if (slowsDown
                || size() >= goal.maxSize()
                || sizeThatFillsCpu(goal) <= size()
                || (phase == Phase.SEARCHING && !curve.keepsRisingTo(point))) {
            phase = Phase.SEARCHING;
            search(goal);
        } else {
            phase = Phase.GROWING;
            growthCap = 2.0 * largest.size();
        }
    }

    private void search(Goal goal) {
        Point best = curve.best();
        boolean cpuFull = cpuUse(goal) >= FULL_CPU;
        // For CPU-bound tasks, one thread for each processor always helps, even if noisy measurements disagree.
        boolean computing = cpuFull || recent.busyProcessors() > BUSY_CPU * recent.busyThreads();
        int minSize = computing ? (int) Math.ceil(goal.cores()) : 1;
        int above = goal.clamp(best.size() * SEARCH_STEP);
        // If the smallest measured size is as fast as the best, an even smaller one may be too.
        int from = (curve.smallest().slowerThan(best, 0) ? best : curve.smallest()).size();
        int below = goal.clamp(Math.max(minSize, Math.floor(from / SEARCH_STEP)));
        String found = cpuFull ? "The pool fills " + processors(goal.cores()) + "." : curve.describe();
        if (best.size() < goal.clamp(minSize)) {
            resize(goal.clamp(minSize), "Tasks only compute, and the JVM has " + processors(goal.cores()) + ".");
        } else if (above > best.size() && !cpuFull && !curve.covers(best.size() + 1.0, above * 1.2)) {
            resize(above, "Trying whether more threads help. " + found);
        } else if (below < from && !curve.covers(below / 1.2, from - 1.0)) {
            resize(below, "Trying whether fewer threads do as much. " + found);
        } else {
            resize(goal.clamp(best.size()), "This size gives most for its threads. " + curve.describe());
        }
    }

    private double shrinkDelay(Goal goal) {
        return Math.max(Math.min(30, Math.max(10, goal.keepAlive())), 5 * sincePressure.runTime());
    }

    private void shrink(Goal goal) {
        double runTime = Math.max(sincePressure.runTime(), sincePressure.threadTimePerTask());
        int needed = new QueueModel(
                        sincePressure.arrivalRate(),
                        runTime,
                        sincePressure.runVariation(),
                        Math.max(1, sincePressure.burstiness()))
                .threadsFor(LATE_SHARE, goal.targetWait(), goal.queueCapacity());
        // A small surplus of threads may be measurement noise, so only half of it is removed.
        double smaller = needed > 0.7 * size() ? (needed + (double) size()) / 2 : needed;
        resize(
                Math.min(
                        size(),
                        goal.clamp(Math.max(smaller, sincePressure.last().active()))),
                "Waiting stayed short for " + time(sincePressure.seconds()) + "; " + describe(sincePressure));
    }

    private void resize(int size, String why) {
        if (size != size()) {
            trial = Trial.at(size);
            reason = why;
        }
    }

    private void reset() {
        phase = Phase.GROWING;
        curve = ThroughputCurve.UNKNOWN;
        sincePressure = Load.NONE;
        growthCap = size() * UNMEASURED_GROWTH;
        probeInterval = MIN_PROBE_INTERVAL;
        checkedHalfSize = false;
    }

    /** The threads that would keep up with the arrivals and clear the backlog within a few run times. */
    private double demand(Sample sample) {
        double perTask = recent.threadTimePerTask();
        return (recent.arrivalRate() + sample.waiting() / Math.max(1, 3 * perTask)) * perTask;
    }

    private double cpuUse(Goal goal) {
        return Math.max(recent.busyProcessors(), trial.load().busyProcessors()) / goal.cores();
    }

    private double sizeThatFillsCpu(Goal goal) {
        double use = recent.busyProcessors() / goal.cores();
        return use > 0 ? BUSY_CPU * Math.max(1, recent.busyThreads()) / use : Double.POSITIVE_INFINITY;
    }

    private String describePressure(Sample sample) {
        String symptom;
        if (sample.refused() > 0) {
            symptom = count(sample.refused(), "task") + " found no room";
        } else if (sample.waiting() > 0) {
            symptom = "The oldest of " + count(sample.waiting(), "task") + " has waited " + time(sample.oldestWait());
        } else {
            symptom = "Every thread is busy";
        }
        return symptom + "; " + describe(recent);
    }

    private static String describe(Load load) {
        String runs = load.runTime() > 0 ? " and run for " + time(load.runTime()) : "";
        return number(load.arrivalRate()) + " tasks a second arrive" + runs + ".";
    }
}
