package dev.executors.internal.scaling;

import static dev.executors.internal.scaling.Formats.count;
import static dev.executors.internal.scaling.Formats.number;
import static dev.executors.internal.scaling.Formats.percent;
import static dev.executors.internal.scaling.Formats.processors;
import static dev.executors.internal.scaling.Formats.time;

import dev.executors.internal.record.Load;
import dev.executors.scaling.Advice;
import dev.executors.scaling.Advice.Measured;
import dev.executors.scaling.Advice.Sizes;
import dev.executors.scaling.Advice.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calculates one {@link Advice}, and records each step as a sentence for the user. */
final class Advisor {
    private static final int MIN_TASKS = 200;
    private static final int MIN_SECONDS = 10;
    private static final int LATEST_TASKS = 20;
    private static final int LATEST_SECONDS = 3;
    private static final double STALL_SECONDS = 1;
    private static final double LATE_SHARE = 0.01;
    private static final double OVERFLOW_SHARE = 1e-6;
    private static final double FULL_CPU = 0.9;

    private final List<Load> samples;
    private final List<Load> busy;
    private final Goal goal;
    private final boolean growsPastCore;
    private final boolean ownCpu;
    private final Load load;
    private final QueueModel model;
    private final double cpuPerTask;
    private final List<String> arithmetic = new ArrayList<>();

    private Advisor(List<Load> samples, Goal goal, boolean growsPastCore, boolean ownCpu) {
        this.growsPastCore = growsPastCore;
        this.ownCpu = ownCpu;
        this.samples = samples;
        this.goal = goal;
        busy = BusyPeriod.of(samples);
        load = Load.sum(busy);
        model = new QueueModel(
                load.arrivalRate(),
                Math.max(1e-9, load.runTime()),
                load.runVariation(),
                Bursts.of(busy).burstiness());
        cpuPerTask = Math.min(model.runTime(), load.cpuSeconds() / Math.max(1, load.completed()));
    }

    /**
     * Calculates the advice from a pool's samples, oldest first.
     *
     * @param growsPastCore false if the pool could never use a max size above its core size
     * @param ownCpu false if the samples' CPU time is that of the whole process
     */
    static Advice advise(List<Load> history, Goal goal, boolean growsPastCore, boolean ownCpu) {
        List<Load> seen = withoutIdleEnds(history);
        Load all = Load.sum(seen);
        Load now = seen.isEmpty() ? Load.NONE : seen.get(seen.size() - 1);
        Load latest = latest(seen);
        if (latest.completed() >= LATEST_TASKS && latest.mostFail()) {
            return withoutSizes(
                    Verdict.MORE_THREADS_WOULD_NOT_HELP,
                    "More threads would not help: %d of the last %d tasks failed. Ask the diagnosis why, and ask again once they succeed."
                            .formatted((long) latest.failed(), (long) latest.completed()));
        }
        if (!isEnough(all)) {
            return tooLittle(all, "", now);
        }
        List<Load> samples = withoutIdleEnds(FaultFilter.removeFrom(seen, goal.targetWait()));
        Load sound = Load.sum(samples);
        double stall = all.state().waiting() > 0 ? secondsWithNoEnd(history) : 0;
        if (stall >= Math.max(STALL_SECONDS, 2 * sound.runTime())) {
            return stalled(now, stall);
        }
        if (!isEnough(sound)) {
            return tooLittle(sound, " outside incidents", now);
        }
        Advisor advisor = new Advisor(samples, goal, growsPastCore, ownCpu);
        if (samples.size() < seen.size()) {
            advisor.step(
                    "%s are left out, in which tasks hung or mostly failed, or waited because of that.",
                    time(all.seconds() - sound.seconds()));
        }
        Advice advice = advisor.advise();
        // Long tasks may explain the silence, but they do not make the waiting right.
        return advice.verdict() == Verdict.KEEP && stall >= STALL_SECONDS ? stalled(now, stall) : advice;
    }

    private static boolean isEnough(Load load) {
        return load.timed() >= MIN_TASKS && load.seconds() >= MIN_SECONDS;
    }

    /** The newest samples that are enough to tell whether tasks fail. */
    private static Load latest(List<Load> samples) {
        Load load = Load.NONE;
        for (int i = samples.size() - 1;
                i >= 0 && (load.completed() < LATEST_TASKS || load.seconds() < LATEST_SECONDS);
                i--) {
            load = load.plus(samples.get(i));
        }
        return load;
    }

    private static double secondsWithNoEnd(List<Load> samples) {
        double seconds = 0;
        for (int i = samples.size() - 1; i >= 0 && samples.get(i).endsNothing(); i--) {
            seconds += samples.get(i).seconds();
        }
        return seconds;
    }

    private static Advice stalled(Load now, double seconds) {
        return withoutSizes(
                Verdict.TOO_LITTLE_DATA,
                "No size can be advised now: no task has ended for %s, with %d waiting. Ask the diagnosis what holds the threads."
                        .formatted(time(seconds), now.state().waiting()));
    }

    private static Advice tooLittle(Load load, String where, Load now) {
        String next = now.saturated() && now.state().oldestWait() > MIN_SECONDS
                ? "Every thread is busy and few tasks end, so ask the diagnosis what holds them."
                : "Ask again under a typical load.";
        return withoutSizes(
                Verdict.TOO_LITTLE_DATA,
                "Too little was seen: %s ended in %s of work%s, and advice needs %d tasks and %d s. %s"
                        .formatted(
                                count((long) load.timed(), "task"),
                                time(load.seconds()),
                                where,
                                MIN_TASKS,
                                MIN_SECONDS,
                                next));
    }

    private static Advice withoutSizes(Verdict verdict, String summary) {
        return new Advice(verdict, summary, List.of(), null, null);
    }

    private static List<Load> withoutIdleEnds(List<Load> history) {
        List<Load> samples = history.stream().dropWhile(Load::isIdle).toList();
        int end = samples.size();
        while (end > 0 && samples.get(end - 1).isIdle()) {
            end--;
        }
        return samples.subList(0, end);
    }

    private Advice advise() {
        step(
                "In the busiest %s of the %s measured, %s tasks a second arrived and ran for %s on average; %s started late or found no room.",
                time(load.seconds()),
                time(Load.sum(samples).seconds()),
                number(model.arrivalRate()),
                time(model.runTime()),
                percent(lateShare()));
        step(
                "%s a second x %s = %s threads busy on average.",
                number(model.arrivalRate()), time(model.runTime()), number(model.busyThreads()));
        double processorsNeeded = model.arrivalRate() * cpuPerTask;
        if (ownCpu) {
            step(
                    "%s a second x %s of CPU (%s of the run time) = %s of %s.",
                    number(model.arrivalRate()),
                    time(cpuPerTask),
                    percent(cpuShare()),
                    number(processorsNeeded),
                    processors(goal.cores()));
        } else {
            step(
                    "These threads' CPU time cannot be told apart; the whole process used %s of %s.",
                    number(load.busyProcessors()), processors(goal.cores()));
        }
        if ((ownCpu && processorsNeeded >= goal.cores()) || (lateShare() > LATE_SHARE && fillsCpu())) {
            return shortOfCpu(processorsNeeded);
        }
        if (waitsWhileThreadsAreFree()) {
            return advice(
                    Verdict.MORE_THREADS_WOULD_NOT_HELP,
                    "More threads would not help: tasks waited while threads were free, "
                            + "as tasks with the same key do. Spread them over more keys, or shorten them.",
                    null);
        }
        ThroughputCurve curve = ThroughputCurve.of(samples);
        if (lateShare() > LATE_SHARE && curve.levelsOff()) {
            step("%s", curve.describe());
            return advice(
                    Verdict.MORE_THREADS_WOULD_NOT_HELP,
                    "More threads would not help: %d threads finished little or no more than %d. Look for the limit in what the tasks call, such as a connection pool or a lock."
                            .formatted(curve.largest().size(), curve.best().size()),
                    null);
        }
        return recommendSizes();
    }

    private Advice recommendSizes() {
        boolean handOff = goal.queueCapacity() == 0;
        double wait = handOff ? 0 : goal.targetWait();
        String within = handOff ? "at once" : "within " + time(wait);
        int core = model.threadsFor(LATE_SHARE, wait, Integer.MAX_VALUE);
        step(
                "With a burstiness of %s and a run time variation of %s, Erlang's formula gives %s of tasks not started %s on %s, and %s on one fewer: core-size %d.",
                number(model.burstiness()),
                number(model.runVariation()),
                percent(model.shareWaiting(core, wait)),
                within,
                count(core, "thread"),
                percent(model.shareWaiting(core - 1, wait)),
                core);
        int max = maxSize(core, wait);
        Sizes sizes = new Sizes(core, max, queueCapacity(core));

        String need = "it takes %s to start 99%% of tasks %s.".formatted(count(core, "thread"), within);
        int measuredLimit = busy.get(busy.size() - 1).state().sizingLimit();
        int currentLimit = goal.clamp(measuredLimit); // the pool may have been resized since
        if (currentLimit < core && (currentLimit < measuredLimit || lateShare() > LATE_SHARE)) {
            return advice(Verdict.RESIZE, "The pool is too small: " + need, sizes);
        }
        if (goal.coreSize() > 2 * core + 1) {
            return advice(Verdict.RESIZE, "The pool is larger than this load needs: " + need, sizes);
        }
        if (lateShare() > 2 * LATE_SHARE && goal.coreSize() < core) {
            return advice(Verdict.RESIZE, "The pool starts its threads too late: " + need, sizes);
        }
        return advice(Verdict.KEEP, "The pool's size fits this load: " + need, sizes);
    }

    private int maxSize(int core, double wait) {
        if (!growsPastCore) {
            step("A queue with no bound never fills, so queue-first growth stays at core: max-size %d.", core);
            return core;
        }
        int twice = model.atRate(2 * model.arrivalRate()).threadsFor(LATE_SHARE, wait, Integer.MAX_VALUE);
        int max = ownCpu ? Math.max(core, Math.min(twice, threadsThatFillCpu())) : twice;
        step(
                "Twice the load needs %s%s: max-size %d.",
                count(twice, "thread"), max < twice ? ", but the processors are full sooner" : "", max);
        return max;
    }

    private int queueCapacity(int core) {
        if (goal.queueCapacity() == 0 || goal.queueCapacity() == Integer.MAX_VALUE) {
            return goal.queueCapacity();
        }
        double stall = Math.max(1, goal.targetWait());
        double stallBacklog = 2 * model.arrivalRate() * stall;
        double randomBacklog = model.backlogMetBy(OVERFLOW_SHARE, core);
        double burstBacklog = 2 * largestBacklog(core);
        int capacity = (int) Math.ceil(Math.max(1, Math.max(stallBacklog, Math.max(randomBacklog, burstBacklog))));
        step(
                "The queue must hold what twice the load brings in a stall of %s (%s), the backlog that one task in a million meets (%s), and twice the largest that the arrivals seen could build (%s): queue-capacity %d.",
                time(stall), number(stallBacklog), number(randomBacklog), number(burstBacklog), capacity);
        return capacity;
    }

    /** The longest queue that would form if all the arrivals of each sample came at the same moment. */
    private double largestBacklog(int threads) {
        double backlog = 0;
        double largest = 0;
        for (Load sample : samples) {
            backlog += sample.arrivals();
            largest = Math.max(largest, backlog);
            backlog = Math.max(0, backlog - sample.seconds() * threads / model.runTime());
        }
        return largest;
    }

    private Advice shortOfCpu(double processorsNeeded) {
        String thereAre =
                goal.cores() % 1 > 0 ? "the container's quota is" : goal.cores() == 1 ? "there is" : "there are";
        String need = "this load needs %s processors, and %s %s. Add processors or instances, or cut the work."
                .formatted(number(processorsNeeded), thereAre, number(goal.cores()));
        int useful = threadsThatFillCpu();
        // If the pool already keeps most processors busy, the CPU share may be low only because threads wait for a
        // processor. More threads would not help then.
        if (fillsCpu() || useful <= load.state().sizingLimit() || load.busyProcessors() > 0.6 * goal.cores()) {
            return advice(Verdict.MORE_THREADS_WOULD_NOT_HELP, "More threads would not help: " + need, null);
        }
        step("%s / %s = %s fill them.", processors(goal.cores()), percent(cpuShare()), count(useful, "thread"));
        return advice(
                Verdict.RESIZE,
                "Up to " + useful + " threads help, but no size meets the target: " + need,
                new Sizes(useful, useful, goal.queueCapacity()));
    }

    private boolean fillsCpu() {
        return load.busyProcessors() >= FULL_CPU * goal.cores();
    }

    private int threadsThatFillCpu() {
        return (int) Math.ceil(goal.cores() / cpuShare());
    }

    private double cpuShare() {
        return cpuPerTask / model.runTime();
    }

    private double lateShare() {
        double started = Math.max(0, load.arrivals() - load.turnedAway());
        return Math.min(1, (load.turnedAway() + started * load.late() / load.timed()) / Math.max(1, load.arrivals()));
    }

    private boolean waitsWhileThreadsAreFree() {
        List<Load> late = busy.stream()
                .filter(sample -> sample.state().oldestWait() > goal.targetWait())
                .toList();
        return late.size() > busy.size() / 10
                && late.stream().filter(Load::saturated).count() < late.size() / 2;
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
    private void step(String format, Object... figures) {
        arithmetic.add(format.formatted(figures));
    }

    private Advice advice(Verdict verdict, String summary, @Nullable Sizes sizes) {
        Measured measured = new Measured(
                load.seconds(),
                (long) load.completed(),
                model.arrivalRate(),
                model.runTime(),
                model.runVariation(),
                model.burstiness(),
                cpuShare(),
                lateShare());
        String order = goal.maxSize() == 1 && sizes != null && sizes.maxSize() > 1
                ? " But keep max-size 1 if tasks rely on their order: with more threads they can overlap and overtake each other."
                : "";
        return new Advice(verdict, summary + order, List.copyOf(arithmetic), measured, sizes);
    }
}
