package dev.executors.boot.internal.registry;

import dev.executors.PoolRecorder.Point;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import dev.executors.internal.record.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides a trial from the timeline before and after the change. It is immutable, and reads no clock.
 *
 * <p>A rate shows what a pool can do only while tasks wait; at other times the pool could do more. So the baseline is
 * taken from congested time alone, and any rate after the change that clearly beats it proves a gain. Time is counted in
 * steps of about one task's length, and of at least a second, so that the same rules serve long tasks.
 */
final class TrialJudge {
    private static final String HARM = "The change did harm.";
    private static final String INSTEAD =
            "Send the change with revertAfter in place of trial, and watch the service's own errors.";
    static final String CANNOT_BE_KEPT =
            "This pool cannot tell its successes from its failures, so a trial is undone unless a watched route shows the gain.";
    static final String UNSEEN = "It is not known how many tasks succeeded. " + INSTEAD;

    private static final int STEPS_BEFORE = 16;
    private static final int STEPS_AFTER = 13;

    /** These hold the change itself, and the lag or the burst that follows it. */
    private static final int SETTLING_STEPS = 2;

    private static final int RECENT_STEPS = 4;

    /** Keeps a whole trial within the ten minutes that the timeline has by the second. */
    private static final int LONGEST_STEP_SECONDS = 40;

    private static final double LEAST_GAIN = 1.1;

    /** Below this share of their earlier time, tasks are not doing the same work. */
    private static final double SHORTEST_RUN = 0.7;

    private static final double STANDARD_ERRORS = 3;

    /** How far a real rate wanders by itself, however many tasks are counted. */
    private static final double DRIFT = 0.03;

    static {
        // The JDK's classes for this get one try to initialize, which must not come while the heap is full.
        var unused = String.format(Locale.ROOT, "%.1f", 0.25);
    }

    private final int stepSeconds;
    private final List<Load> before;
    private final List<Load> congestedBefore;
    private final Load baseline;

    /** Takes the points up to the change, oldest first, since the settings that it replaces came into force. */
    TrialJudge(List<Point> points) {
        stepSeconds = (int) Math.max(1, Math.min(LONGEST_STEP_SECONDS, runSeconds(points)));
        int wholeSteps = Math.min(STEPS_BEFORE, points.size() / stepSeconds);
        before = Steps.of(last(wholeSteps * stepSeconds, points), stepSeconds);
        boolean congestedLately = last(RECENT_STEPS, before).stream().anyMatch(Steps::isCongested);
        congestedBefore = congestedLately ? congestedThroughout(before) : List.of();
        baseline = Load.sum(congestedBefore.isEmpty() ? last(RECENT_STEPS, before) : congestedBefore);
    }

    /** How long tasks have taken lately. Calm seconds count only if there are no others, since tasks may have slowed. */
    private static double runSeconds(List<Point> points) {
        List<Load> timed = last(
                STEPS_BEFORE,
                points.stream().map(Steps::of).filter(span -> span.timed() > 0).toList());
        boolean congested = timed.stream().anyMatch(Steps::isCongested);
        return timed.stream()
                .filter(span -> Steps.isCongested(span) == congested)
                .mapToDouble(Load::runTime)
                .average()
                .orElse(0);
    }

    /** Whether the baseline is one of successes, without which nothing is kept. */
    boolean knowsSuccesses() {
        return Steps.isExact(baseline);
    }

    /** Whether tasks have waited for long enough to show what the pool can do, and still do. */
    boolean hasBaseline() {
        return congestedBefore.size() >= RECENT_STEPS && Steps.isCongested(before.get(before.size() - 1));
    }

    /** Whether tasks have taken clearly longer since the change. */
    boolean runsLonger(List<Point> points) {
        List<Load> after = Steps.of(points, stepSeconds);
        Load lately = Load.sum(last(RECENT_STEPS, congestedBefore));
        Load steady = Load.sum(last(after.size() - SETTLING_STEPS, after));
        return lately.timed() > 0 && steady.runTime() > LEAST_GAIN * lately.runTime();
    }

    /** Whether every failure was seen, before the change and in these points after it. */
    boolean isExact(List<Point> points) {
        return knowsSuccesses() && Steps.isExact(Load.sum(Steps.of(points, stepSeconds)));
    }

    /** Whether more tasks have ended since the change, with whatever outcome. */
    boolean finishesMore(List<Point> points) {
        return Load.sum(Steps.of(points, stepSeconds)).throughput() > LEAST_GAIN * baseline.throughput();
    }

    /** The time after which {@link #judge} always decides. */
    Duration limit() {
        return Duration.ofSeconds((long) STEPS_AFTER * stepSeconds);
    }

    String deadline() {
        return "It is decided within " + (limit().toSeconds() + 2) + " s of the change.";
    }

    /**
     * How the trial stands.
     *
     * @param points those that have ended since the change; the first began before it
     * @param onlyAddsThreads whether the change raised sizes, and did nothing else
     */
    Trial judge(List<Point> points, Duration elapsed, boolean onlyAddsThreads) {
        List<Load> after = Steps.of(points, stepSeconds);
        List<Load> settled = last(after.size() - SETTLING_STEPS, after);
        Load steady = Load.sum(settled.isEmpty() ? after : settled);
        boolean congested = 2 * settled.stream().filter(Steps::isCongested).count() > settled.size();
        Noise noise = noise(congestedThroughout(last(after.size() - SETTLING_STEPS + 1, after)));

        boolean hadWork = congested || steady.arrivalRate() > LEAST_GAIN * baseline.throughput();
        boolean fell =
                hadWork && baseline.throughput() - steady.throughput() > margin(steady, steady.busyThreads(), noise);
        boolean exact = isExact(points);

        if (elapsed.compareTo(limit()) < 0) {
            boolean halved = settled.size() >= RECENT_STEPS && steady.throughput() < baseline.throughput() / 2;
            String ending = exact ? deadline() : CANNOT_BE_KEPT;
            return halved && fell ? trial(Outcome.UNDONE, steady, HARM) : trial(Outcome.RUNNING, steady, ending);
        }
        // A task that fails at once finishes sooner than one that succeeds, so more finished tasks may mean harm.
        if (!exact) {
            String why = congested && !finishesMore(points) ? "No more tasks finished, and tasks still wait." : UNSEEN;
            return fell ? trial(Outcome.UNDONE, steady, HARM) : trial(Outcome.INCONCLUSIVE, steady, why);
        }
        if (congestedBefore.isEmpty()) {
            return trial(
                    Outcome.INCONCLUSIVE,
                    steady,
                    "Tasks had not been waiting, or too briefly to measure what the pool could do.");
        }
        boolean steadyGain = !settled.isEmpty()
                && (gains(steady, congested ? steady.busyThreads() : baseline.busyThreads(), noise)
                        || keepsUpOnMoreThreads(settled));
        // A pool that has caught up completes only what arrives. Then its gain shows in how fast the backlog went.
        boolean caughtUp = last(RECENT_STEPS, after).stream().anyMatch(step -> !Steps.isCongested(step));
        Optional<Load> gainfulDrain = drains(after)
                .filter(drain -> caughtUp && gains(drain, baseline.busyThreads(), noise))
                .max(Comparator.comparingDouble(Load::throughput));
        if (steadyGain || gainfulDrain.isPresent()) {
            Trial gain = steadyGain
                    ? trial(Outcome.KEPT, steady, "The change helped.")
                    : trial(Outcome.KEPT, gainfulDrain.orElseThrow(), "The change helped, until the backlog was gone.");
            return otherCause(points, onlyAddsThreads).orElse(gain);
        }
        if (!hadWork) {
            return trial(Outcome.INCONCLUSIVE, steady, "Too few tasks came to show what the pool can do.");
        }
        double leastHint =
                Math.max((LEAST_GAIN - 1) * baseline.throughput(), margin(steady, steady.busyThreads(), noise) / 2);
        String chance =
                steady.throughput() > LEAST_GAIN * baseline.throughput() ? "Chance could explain the rise. " : "";
        return steady.throughput() - baseline.throughput() > leastHint
                ? trial(Outcome.INCONCLUSIVE, steady, "Chance or a change of the load could explain the difference.")
                : trial(Outcome.UNDONE, steady, fell ? HARM : chance + "The change brought no measurable gain.");
    }

    /** Both rates so far, for a trial that ends before it is decided. */
    String rates(List<Point> points) {
        return rates(Load.sum(points.stream().map(Steps::of).toList()));
    }

    private boolean gains(Load after, double inFlight, Noise noise) {
        // More arrivals would have kept the earlier threads busier too, if they had any time to spare.
        double spare = baseline.runSum() > 0 ? baseline.threadSeconds() / baseline.runSum() : 1;
        double load = after.arrivalRate() / baseline.arrivalRate();
        double expected = baseline.throughput()
                * (spare > 1 && load > 1 && baseline.throughput() > 0 ? Math.min(spare, load) : 1);
        // The pool may have been on the mend already.
        double lately = Load.sum(last(RECENT_STEPS, congestedBefore)).throughput();
        return after.throughput() > LEAST_GAIN * Math.max(expected, lately)
                && after.throughput() - expected > margin(after, inFlight, noise);
    }

    /** A few tasks a second are too few to compare rates. But it shows if the backlog has gone, no task is slower, and more threads are busy. */
    private boolean keepsUpOnMoreThreads(List<Load> settled) {
        Load now = Load.sum(settled);
        int backlog = baseline.state().waiting();
        return last(RECENT_STEPS, settled).stream()
                        .allMatch(step -> 2 * step.state().waiting() < backlog)
                && now.throughput() > LEAST_GAIN * baseline.throughput()
                && now.perSecond(now.runSum()) > LEAST_GAIN * baseline.busyThreads()
                && now.runTime() < LEAST_GAIN * baseline.runTime();
    }

    /** The outcome, if these points show that a gain came from something else than the change. */
    Optional<Trial> otherCause(List<Point> points, boolean onlyAddsThreads) {
        List<Load> after = Steps.of(points, stepSeconds);
        List<Load> settled = last(after.size() - SETTLING_STEPS, after);
        List<Load> latest = last(RECENT_STEPS, after);
        Load steady = Load.sum(settled.isEmpty() ? after : settled);
        Load now = Load.sum(latest);
        // Fewer threads or a timeout can make tasks faster, but only while some wait or fail.
        boolean restrains =
                !onlyAddsThreads && (steady.failed() > 0 || latest.stream().anyMatch(Steps::isCongested));
        String why = null;
        if (!restrains && ranShorter(now, 0.5) && now.perSecond(now.runSum()) <= baseline.busyThreads()) {
            why = "Tasks got faster meanwhile, and the change is not needed.";
        } else if (onlyAddsThreads && ranShorter(steady, SHORTEST_RUN)) {
            why = "Tasks also got shorter, which threads do not cause. Some may fail early and catch their exception.";
        } else if (onlyAddsThreads && !settled.isEmpty() && (hangEnded(after.get(1), latest) || cameLate(settled))) {
            why = "The added threads did not help at first, so the trouble may have ended by itself.";
        }
        return Optional.ofNullable(why).map(reason -> trial(Outcome.INCONCLUSIVE, steady, reason));
    }

    /** Whether the added threads hung too, and now not even the earlier ones are in use. Threads end a deadlock at once. */
    private boolean hangEnded(Load first, List<Load> latest) {
        return first.completed() == 0 && latest.stream().anyMatch(step -> step.busyThreads() < baseline.busyThreads());
    }

    /** Whether most of the gain is in the last steps, although tasks waited in all before them. */
    private boolean cameLate(List<Load> settled) {
        List<Load> early = settled.subList(0, Math.max(1, settled.size() - RECENT_STEPS));
        return early.stream().allMatch(Steps::isCongested)
                && 2 * Load.sum(early).throughput()
                        < baseline.throughput() + Load.sum(settled).throughput();
    }

    private boolean ranShorter(Load now, double share) {
        return now.timed() > 0 && now.runTime() < share * baseline.runTime();
    }

    /** The spans from the change until about when the backlog was gone, which a step does not show exactly. */
    private static Stream<Load> drains(List<Load> after) {
        int congested = (int) after.stream().takeWhile(Steps::isCongested).count();
        return IntStream.rangeClosed(Math.max(1, congested - 1), Math.min(congested + 1, after.size()))
                .mapToObj(steps -> Load.sum(after.subList(0, steps)));
    }

    /**
     * How much the count of a step varies.
     *
     * @param dispersion its variance over its mean: 1 for Poisson counts, less for regular ones, more for mixed tasks
     * @param degrees the degrees of freedom of that estimate
     */
    private record Noise(double dispersion, int degrees) {}

    private Noise noise(List<Load> congestedAfter) {
        // One step's worth of Poisson noise, so that a few equal counts do not pass for certainty.
        double squares = 1;
        int degrees = 1;
        for (List<Load> steps : List.of(congestedBefore, congestedAfter)) {
            double rate = Load.sum(steps).throughput();
            if (rate > 0) {
                for (Load step : steps) {
                    squares += Math.pow(step.throughput() - rate, 2) * step.seconds() / rate;
                }
                degrees += steps.size() - 1;
            }
        }
        return new Noise(squares / degrees, degrees);
    }

    /** The largest difference from the baseline's rate that chance explains. */
    private double margin(Load after, double inFlight, Noise noise) {
        double rate = Load.sum(List.of(baseline, after)).throughput();
        double counting = noise.dispersion * rate * (1 / baseline.seconds() + 1 / after.seconds());
        // Tasks that finish in waves fall on one side of a span's edge or the other.
        double edges =
                (Math.pow(baseline.busyThreads() / baseline.seconds(), 2) + Math.pow(inFlight / after.seconds(), 2))
                        / 12;
        // The second factor is close to Student's correction for a variance that was itself estimated.
        return STANDARD_ERRORS * (1 + 2.5 / noise.degrees) * Math.sqrt(counting + edges + Math.pow(DRIFT * rate, 2));
    }

    private Trial trial(Outcome outcome, Load after, String why) {
        return new Trial(outcome, rates(after) + " " + why);
    }

    private String rates(Load after) {
        String what = knowsSuccesses() && Steps.isExact(after)
                ? "Successful tasks a second: "
                : "Finished tasks a second, failures included: ";
        return what + rate(baseline) + " before, " + rate(after) + " after.";
    }

    private static String rate(Load span) {
        if (span.seconds() == 0) {
            return "unknown";
        }
        int decimals = span.succeeded() == 0 || span.throughput() >= 10 ? 0 : span.throughput() >= 1 ? 1 : 3;
        return String.format(Locale.ROOT, "%." + decimals + "f", span.throughput());
    }

    /** A congested step may have been calm in part, unless its neighbours are congested too. */
    private static List<Load> congestedThroughout(List<Load> steps) {
        List<Load> congested = new ArrayList<>();
        for (int i = 1; i < steps.size(); i++) {
            if (steps.subList(i - 1, Math.min(i + 2, steps.size())).stream().allMatch(Steps::isCongested)) {
                congested.add(steps.get(i));
            }
        }
        return congested;
    }

    private static <T> List<T> last(int count, List<T> list) {
        return list.subList(list.size() - Math.max(0, Math.min(count, list.size())), list.size());
    }
}
