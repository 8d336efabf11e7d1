package dev.executors.boot.internal.registry;

import dev.executors.PoolRecorder.Point;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A change on trial. It is immutable.
 *
 * @param survey how all the watched work fared before it
 * @param replaced the settings that it is compared with
 * @param earlier the overrides that it returns to
 * @param tried the layers that it put in force
 * @param began when, by the {@link RegistryClock}
 * @param lastPointBefore where the timeline ended then, by the recorder's clock
 * @param unattended whether first aid sent it
 */
record RunningTrial(
        TrialJudge judge,
        Survey survey,
        PoolSettings replaced,
        Overrides earlier,
        PoolLayers tried,
        long began,
        Instant lastPointBefore,
        boolean unattended) {
    /** These hold the change itself. */
    static final int SETTLING_SECONDS = 2;

    /** A limit is judged by a survey alone, which does not get better with the length of the tasks. */
    private static final Duration FOR_A_LIMIT = Duration.ofSeconds(Survey.MOST_SECONDS + 3);

    /** An outage that goes on makes other work worse too. */
    private static final String MAY_HARM = "The change may have done that harm.";

    private static final String AT_ITS_LIMIT =
            "But each task took longer, so what they call is at its limit, and other instances may have lost as much.";

    static RunningTrial begin(
            TrialJudge judge,
            List<Point> timeline,
            Survey survey,
            PoolLayers before,
            PoolLayers tried,
            long now,
            boolean unattended) {
        return new RunningTrial(
                judge, survey, before.merged(), before.overrides(), tried, now, endOf(timeline), unattended);
    }

    /** A trial that follows straight on this one is compared with, and returns to, what was there before both. */
    RunningTrial followedBy(List<Point> timeline, PoolLayers from, PoolLayers next, long now, boolean unattended) {
        return new RunningTrial(
                judge, survey, replaced, undo(from.overrides()), next, now, endOf(timeline), unattended);
    }

    /** The same trial, which has left other overrides than it set. Those are then what it undoes. */
    RunningTrial leaving(Overrides left) {
        PoolLayers layers = new PoolLayers(tried.configured(), left, tried.merged());
        return new RunningTrial(judge, survey, replaced, earlier, layers, began, lastPointBefore, unattended);
    }

    /** Empty if the pool has ignored it. A gain would then not be the trial's. */
    List<Difference> change() {
        return PoolLayers.differences(replaced, tried.merged());
    }

    /** Whether more tasks of a name run than its new limit allows. The limit can do nothing until they have ended. */
    boolean isDraining(Recording recording) {
        return change().stream()
                .anyMatch(value -> isLimit(value)
                        && recording
                                        .statsOf(value.task())
                                        .map(TaskStats::running)
                                        .orElse(0)
                                > (int) value.to());
    }

    private static boolean isLimit(Difference value) {
        return value.key().equals("maxRunning") && value.to() instanceof Integer;
    }

    /** Takes the time for which the change has been able to act. */
    Trial judge(String pool, List<Point> timeline, Survey present, Duration elapsed) {
        List<Point> points = after(lastPointBefore, timeline);
        ServiceJudge service = new ServiceJudge(pool, change(), unattended, survey, present);
        // The tasks above a limit may go on doing harm until they have ended.
        Optional<String> harm = service.harm(judge.runsLonger(points))
                .filter(found -> elapsed.toSeconds() >= Survey.LEAST_SECONDS + SETTLING_SECONDS);
        if (harm.isPresent()) {
            return new Trial(Outcome.UNDONE, String.join(" ", judge.rates(points), harm.get(), MAY_HARM));
        }
        if (service.protects()) {
            boolean limits = change().stream().anyMatch(RunningTrial::isLimit);
            String when = limits ? "It is decided 15 s after the excess has ended." : judge.deadline();
            boolean atEnd = elapsed.compareTo(limits ? FOR_A_LIMIT : judge.limit()) >= 0;
            return service.loss(atEnd)
                    .map(loss -> new Trial(Outcome.UNDONE, loss))
                    .orElseGet(() -> atEnd
                            ? service.judgeProtection(judge.isExact(points))
                            : new Trial(Outcome.RUNNING, "It is judged by the work that it protects. " + when));
        }
        Trial own = judge.judge(points, elapsed, onlyAddsThreads());
        boolean routeDecides =
                own.outcome() == Outcome.INCONCLUSIVE && !judge.isExact(points) && judge.finishesMore(points);
        Trial result = service.gainOfARoute()
                .filter(gain -> routeDecides)
                .map(gain -> new Trial(Outcome.KEPT, String.join(" ", judge.rates(points), gain, "The change helped.")))
                .map(kept -> judge.otherCause(points, onlyAddsThreads()).orElse(kept))
                .orElse(own);
        // At a shared dependency that is full, more threads win a larger share. That looks like a gain to each
        // instance.
        return unattended && result.outcome() == Outcome.KEPT && judge.runsLonger(points)
                ? new Trial(Outcome.UNDONE, judge.rates(points) + " " + AT_ITS_LIMIT)
                : result;
    }

    Trial cutShort(List<Point> timeline, String why) {
        return new Trial(Outcome.INCONCLUSIVE, judge.rates(after(lastPointBefore, timeline)) + " " + why);
    }

    Overrides undo(Overrides now) {
        return now.undoing(earlier, tried.overrides());
    }

    /** Keeps diagnoses from offering the same again. */
    void noteUndone(Recording recording, String summary) {
        for (Difference value : change()) {
            if (onlyAddsThreads()) {
                recording.noteUndoneTrial(null, Setting.MAX_SIZE, summary);
            } else if (isLimit(value) || value.to() == QueueType.FAIR) {
                recording.noteUndoneTrial(
                        value.task(), isLimit(value) ? Setting.MAX_RUNNING : Setting.QUEUE_TYPE, summary);
            }
        }
    }

    private boolean onlyAddsThreads() {
        return change().stream().allMatch(Difference::addsThreads);
    }

    /** The points that fit into so many seconds. Their lengths count, since their ends are on another clock. */
    static List<Point> latest(double seconds, List<Point> timeline) {
        int first = timeline.size();
        double covered = 0;
        while (first > 0 && covered + timeline.get(first - 1).seconds() / 2 < seconds) {
            covered += timeline.get(--first).seconds();
        }
        return timeline.subList(first, timeline.size());
    }

    private static List<Point> after(Instant time, List<Point> timeline) {
        return timeline.stream().filter(point -> point.end().isAfter(time)).toList();
    }

    private static Instant endOf(List<Point> timeline) {
        return timeline.isEmpty()
                ? Instant.MIN
                : timeline.get(timeline.size() - 1).end();
    }
}
