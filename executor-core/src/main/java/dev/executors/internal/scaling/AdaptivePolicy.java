package dev.executors.internal.scaling;

import static dev.executors.internal.scaling.Formats.count;
import static dev.executors.internal.scaling.Formats.number;
import static dev.executors.internal.scaling.Formats.percent;
import static dev.executors.internal.scaling.Formats.processors;
import static dev.executors.internal.scaling.Formats.time;

import dev.executors.internal.record.Load;
import dev.executors.internal.scaling.ThroughputCurve.Point;

/**
 * Chooses the size of an adaptive pool. It is immutable: {@link #next} returns the policy after one more sample.
 *
 * <p>The pool is <em>under pressure</em> when every thread is busy and tasks wait too long, fill the queue or are
 * refused. Pressure decides when to grow. The arrival rate and the run time decide how far, and the measured throughput
 * of successful tasks decides whether to continue; see {@link Phase}. In any phase, if no task ends at all, a few
 * threads are added; see {@link Progress}. While failures take most of the threads' time, the pool stays at the size
 * that last worked.
 *
 * <p>Threads that were added to clear a backlog are given back a few seconds after it has gone. After a longer period
 * without pressure, the pool shrinks to the size that the {@link QueueModel} gives for the load of that period, and the
 * throughput measurements are discarded.
 */
public final class AdaptivePolicy {
    /** The seconds between samples that the policy is made for. */
    public static final double SAMPLE_SECONDS = 0.1;

    /** The fraction of tasks that may start late. It is half of the 1% target, in case the load is still rising. */
    private static final double LATE_SHARE = 0.005;

    private static final double UNMEASURED_GROWTH = 1.1;
    private static final double SEARCH_STEP = 4 / 3.0;
    private static final double GIVE_BACK_SECONDS = 4;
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
    private Bursts burstsSincePressure = Bursts.NONE;
    private boolean checkedHalfSize;
    private int maxSize;

    /** The largest size that GROWING may reach before the next measurement. */
    private double growthCap;

    /** The seconds that SEARCHING stays at the best size before it tries others. Longer for tasks of over a second. */
    private double probeInterval;

    /** The size to return to when tasks fail: the best that was measured, or the last that kept up. */
    private int workingSize;

    /** The size before threads were added for a backlog; 0 if there are none to give back. */
    private int sizeBeforeBacklog;

    // The sizes before and after threads were last given back; 0 once the pool has been calm for long.
    private int gaveBackFrom;
    private int gaveBackTo;

    private Progress progress = Progress.FRESH;
    private double failingFor;
    private double idleFor;
    private String reason = "";

    private AdaptivePolicy() {}

    private AdaptivePolicy(AdaptivePolicy previous) {
        phase = previous.phase;
        trial = previous.trial;
        curve = previous.curve;
        recent = previous.recent;
        sincePressure = previous.sincePressure;
        burstsSincePressure = previous.burstsSincePressure;
        checkedHalfSize = previous.checkedHalfSize;
        maxSize = previous.maxSize;
        growthCap = previous.growthCap;
        probeInterval = previous.probeInterval;
        workingSize = previous.workingSize;
        sizeBeforeBacklog = previous.sizeBeforeBacklog;
        gaveBackFrom = previous.gaveBackFrom;
        gaveBackTo = previous.gaveBackTo;
        progress = previous.progress;
        failingFor = previous.failingFor;
        idleFor = previous.idleFor;
    }

    /** The policy before the first sample. */
    public static AdaptivePolicy start() {
        return new AdaptivePolicy();
    }

    /** The policy after one more sample. */
    public AdaptivePolicy next(Load sample, Goal goal) {
        AdaptivePolicy next = new AdaptivePolicy(this);
        next.observe(sample, goal);
        next.decide(sample, goal, sample.state().waiting() < recent.state().waiting() && sample.turnedAway() == 0);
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

    private void observe(Load sample, Goal goal) {
        if (sample.state().sizingLimit() != size()
                || goal.maxSize() != maxSize) { // the first sample, or an operator's change
            maxSize = goal.maxSize();
            trial = Trial.at(sample.state().sizingLimit());
            workingSize = size();
            settle();
        }
        if (progress.onlyProbes() && sample.succeeded() > 0) {
            sizeBeforeBacklog = workingSize; // the threads that were added meanwhile are given back too
            if (recent.completed() == 0) { // the pool's first tasks may not have hung, but be long
                growthCap = size() + progress.threadsWithheld();
            }
        }
        progress = progress.plus(sample);
        recent = recent.plusWithDecay(sample, Math.max(0.5, recent.runTime()));
        trial = trial.plus(sample, recent.runTime());
        burstsSincePressure = (sincePressure.seconds() == 0 ? Bursts.NONE : burstsSincePressure).plus(sample);
        sincePressure = sincePressure.plus(sample);
        idleFor = sample.isIdle() ? idleFor + sample.seconds() : 0;
    }

    private void decide(Load sample, Goal goal, boolean draining) {
        boolean underPressure = sample.saturated()
                && (sample.state().oldestWait() > goal.targetWait() / 2
                        || sample.turnedAway() > 0
                        || sample.state().waiting() >= goal.queueCapacity());
        if (underPressure) {
            sincePressure = Load.NONE;
            respondToPressure(sample, goal, draining);
            return;
        }
        if (!failing()) {
            failingFor = 0;
            workingSize = sample.succeeded() > 0 ? size() : workingSize;
        }
        if (idleFor >= Math.min(60, Math.max(1, goal.keepAlive()))) {
            resize(goal.clamp(0), "No task came for " + time(idleFor) + ".");
            settle();
        } else if (sincePressure.seconds() >= shrinkDelay(goal)
                && sincePressure.busySeconds() + sincePressure.completed() > 0) {
            shrink(goal);
            settle();
        } else if (sizeBeforeBacklog > 0
                && sincePressure.seconds() >= Math.max(GIVE_BACK_SECONDS, 5 * recent.runTime())) {
            giveBack(goal);
        }
    }

    private void respondToPressure(Load sample, Goal goal, boolean draining) {
        if (progress.wantsThread(recent.runTime()) && cpuUse(goal) < BUSY_CPU) {
            addThreadToStall(sample, goal);
            return;
        }
        if (failing()) {
            holdWhileFailing(sample, goal);
            return;
        }
        failingFor = 0;
        if (phase == Phase.SEARCHING ? trial.isComplete(0.05, 2) : trial.isComplete(0.08, 0.6)) {
            addMeasurement(trial.result(), goal);
        }
        boolean succeeding = !progress.onlyProbes() && progress.seconds() <= Math.max(0.25, 2 * recent.runTime());
        if (phase == Phase.GROWING && succeeding) {
            boolean missed = sample.state().oldestWait() > 2 * goal.targetWait()
                    || sample.state().waiting() >= goal.queueCapacity();
            double wanted = Math.max(missed ? demand(sample) : 0, draining ? 0 : size() + 1.0);
            if (missed && sizeBeforeBacklog == 0) {
                sizeBeforeBacklog = size();
            }
            // A burst may have its threads back at once. Tasks that merely take longer may be about to hang.
            boolean burst = recent.arrivalRate() * recent.runTime() > gaveBackTo;
            double cap = burst ? Math.max(growthCap, gaveBackFrom) : growthCap;
            resize(
                    goal.clamp(Math.max(size(), Math.min(wanted, Math.min(cap, sizeThatFillsCpu(goal))))),
                    describePressure(sample));
        }
    }

    private boolean failing() {
        // The two thresholds keep a pool on the border from changing its mind with every sample.
        return progress.everyTaskFails() || recent.mostTimeInSuccesses() < (failingFor > 0 ? 0.65 : 0.5);
    }

    private void addThreadToStall(Load sample, Goal goal) {
        boolean probe = progress.onlyProbes();
        progress = progress.withThreadAdded();
        String why = "Every thread is busy, and no task %s for %s."
                .formatted(progress.failures() > 0 ? "succeeded" : "ended", time(progress.seconds()));
        if (probe) {
            why += " Growth has stopped; this one thread tries whether calls still hang.";
        } else if (progress.onlyProbes()) {
            why +=
                    " More threads finished nothing, so what the tasks call may hang. Growth stops until a task succeeds.";
        }
        // Threads that hang above a lowered limit are still there, and the new one must come on top of them.
        resize(goal.clamp(Math.max(size(), sample.state().active()) + 1.0), why);
        if (progress.onlyProbes()) {
            settle();
        }
    }

    private void holdWhileFailing(Load sample, Goal goal) {
        int held = goal.clamp(Math.min(size(), workingSize));
        if (failingFor == 0 && held < size() && !curve.points().isEmpty()) {
            // The added threads may be the cause. If so, the search must not go straight back to this size.
            curve = curve.with(new Point(size(), curve.best().throughput() / 10, 0.1));
            phase = Phase.SEARCHING;
        }
        String failures = progress.everyTaskFails()
                ? "The last " + count(progress.failures(), "task") + " all failed"
                : percent(recent.failedShare()) + " of tasks fail";
        if (failingFor == 0 && held == size()) {
            // Only a move reaches the pool's history, and a pool that stands still under pressure owes an explanation.
            resize(goal.clamp(size() + 1.0), failures + "; trying one more thread.");
        } else if (failingFor == 0 || sample.failed() > 0) {
            resize(
                    held,
                    failures + ", and more threads would only add failing calls. Growth stops until tasks succeed.");
        }
        failingFor += sample.seconds();
        trial = trial.restart();
        if (failingFor > Math.max(2, 3 * recent.runTime())) {
            settle(); // fewer threads fail too, so the measurements say nothing about sizes
        }
    }

    private void addMeasurement(Point point, Goal goal) {
        if (curve.contradicts(point)) {
            forgetMeasurements();
        } else if (phase == Phase.SEARCHING && trial.age() >= probeInterval * Math.max(1, recent.runTime())) {
            curve = ThroughputCurve.UNKNOWN.with(curve.best());
            probeInterval = Math.min(MAX_PROBE_INTERVAL, 2 * probeInterval);
        }
        curve = curve.with(point);
        workingSize = curve.best().size();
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
        int needed = threadsNeeded(1, goal);
        // A small surplus of threads may be measurement noise, so only half of it is removed.
        double smaller = needed > 0.7 * size() ? (needed + (double) size()) / 2 : needed;
        resize(
                Math.min(
                        size(),
                        goal.clamp(Math.max(smaller, sincePressure.state().active()))),
                "Waiting stayed short for " + time(sincePressure.seconds()) + "; " + describe(sincePressure));
    }

    private void giveBack(Goal goal) {
        // A few seconds show the load only roughly, so one standard error is added.
        double error = Math.sqrt((1 + sincePressure.runVariation()) / Math.max(1, sincePressure.arrivals()));
        int least = Math.max(sizeBeforeBacklog, sincePressure.state().active());
        int needed = goal.clamp(Math.max(least, threadsNeeded(1 + error, goal)));
        sizeBeforeBacklog = 0;
        // A small surplus may be noise. A second backlog like the last means bursts, and the next needs the threads.
        if (needed > 0.8 * size() || size() <= 1.5 * gaveBackFrom) {
            return;
        }
        gaveBackFrom = size();
        gaveBackTo = needed;
        resize(needed, "The backlog has cleared; " + describe(sincePressure));
        if (phase != Phase.SEARCHING || !curve.levelsOff()) { // a limit that was found is still there
            forgetMeasurements();
        }
    }

    /** The threads for this multiple of the load since the last pressure. */
    private int threadsNeeded(double multiple, Goal goal) {
        return new QueueModel(
                        multiple * sincePressure.arrivalRate(),
                        Math.max(sincePressure.runTime(), sincePressure.threadTimePerTask()),
                        sincePressure.runVariation(),
                        Math.max(1, burstsSincePressure.burstiness()))
                .threadsFor(LATE_SHARE, goal.targetWait(), goal.queueCapacity());
    }

    private void resize(int size, String why) {
        if (size != size()) {
            trial = Trial.at(size);
            reason = why;
        }
    }

    /** Takes the present size as a new start. */
    private void settle() {
        forgetMeasurements();
        sincePressure = Load.NONE;
        sizeBeforeBacklog = 0;
        gaveBackFrom = 0;
        gaveBackTo = 0;
    }

    private void forgetMeasurements() {
        phase = Phase.GROWING;
        curve = ThroughputCurve.UNKNOWN;
        growthCap = size() * UNMEASURED_GROWTH;
        probeInterval = MIN_PROBE_INTERVAL;
        checkedHalfSize = false;
    }

    /** The threads that would keep up with the arrivals and clear the backlog within a few run times. */
    private double demand(Load sample) {
        double perTask = recent.threadTimePerTask();
        return (recent.arrivalRate() + sample.state().waiting() / Math.max(1, 3 * perTask)) * perTask;
    }

    private double cpuUse(Goal goal) {
        return Math.max(recent.busyProcessors(), trial.load().busyProcessors()) / goal.cores();
    }

    private double sizeThatFillsCpu(Goal goal) {
        double use = recent.busyProcessors() / goal.cores();
        return use > 0 ? BUSY_CPU * Math.max(1, recent.busyThreads()) / use : Double.POSITIVE_INFINITY;
    }

    private String describePressure(Load sample) {
        String symptom;
        if (sample.turnedAway() > 0) {
            symptom = count((long) sample.turnedAway(), "task") + " found no room";
        } else if (sample.state().waiting() > 0) {
            symptom = "The oldest of " + count(sample.state().waiting(), "task") + " has waited "
                    + time(sample.state().oldestWait());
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
