package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.percent;

import dev.executors.PoolActivity;
import dev.executors.diagnosis.Diagnosis.LockOwner;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The rules for {@link Verdict#BLOCKED} and {@link Verdict#STUCK_TASK}. A task is overdue only when it has run several
 * times as long as the 90th percentile, so tasks are not reported if all of them are slow. In a congested pool, a
 * waiting worker counts as blocked sooner.
 */
final class BlockedWorkerRules {
    private static final int OVERDUE_FACTOR = 4;

    /** Just under one half, because two workers that compete for one lock each wait at most half of the time. */
    private static final double MIN_CONTENTION_SHARE = 0.45;

    private final Observation observation;
    private final Optional<Duration> p90RunTime;
    private final boolean congested;
    private final Duration blockedAfter;
    private final Duration stuckAfter;

    BlockedWorkerRules(
            Observation observation, Optional<Duration> p90RunTime, Thresholds thresholds, boolean congested) {
        this.observation = observation;
        this.p90RunTime = p90RunTime;
        this.congested = congested;
        Duration unusuallyLong = p90RunTime.orElse(Duration.ZERO).multipliedBy(OVERDUE_FACTOR);
        this.stuckAfter = Collections.max(List.of(unusuallyLong, thresholds.stuckAfter()));
        this.blockedAfter = congested ? Collections.max(List.of(unusuallyLong, thresholds.minWaitAge())) : stuckAfter;
    }

    /** Finds workers that are blocked at one location or, in a congested pool, compete for a lock or a permit. */
    Optional<Finding> blocked() {
        List<ThreadSample> blocked =
                observation.latest().stream().filter(this::isBlocked).toList();
        return ThreadSample.groupByLocation(blocked).stream()
                .findFirst()
                .filter(group -> group.size() >= 2
                        && (!congested
                                || group.size() * 2 >= observation.latest().size()))
                .map(group -> blockedAtOneLocation(group.get(0)))
                .or(this::contention);
    }

    /**
     * Reports the oldest task, if it is stuck or if every worker is blocked.
     *
     * @param alwaysMatters if false, stuck tasks must occupy a quarter of the busy workers, and several stuck tasks
     *     must not all be computing
     */
    Optional<Finding> stuck(boolean alwaysMatters) {
        List<ThreadSample> stuck =
                observation.latest().stream().filter(this::isStuck).toList();
        boolean allBlocked = observation.latest().stream().allMatch(this::isBlocked);
        boolean allComputing =
                stuck.size() > 1 && stuck.stream().allMatch(task -> task.activity() == ThreadActivity.COMPUTING);
        boolean matters =
                alwaysMatters || (stuck.size() * 4 >= observation.latest().size() && !allComputing);
        Optional<ThreadSample> oldest = allBlocked
                ? observation.longest().stream().findFirst()
                : oldestStuck().filter(task -> matters);
        return oldest.map(task ->
                stuckTask(task, Math.max(0, observation.workers(allBlocked ? observation.latest() : stuck) - 1)));
    }

    Optional<ThreadSample> oldestStuck() {
        return observation.longest().stream().findFirst().filter(this::isStuck);
    }

    private boolean isStuck(ThreadSample worker) {
        return worker.age().compareTo(stuckAfter) >= 0;
    }

    private boolean isBlocked(ThreadSample worker) {
        return worker.activity() != ThreadActivity.COMPUTING
                && worker.age().compareTo(blockedAfter) >= 0
                && observation.stayedAtLocation(worker);
    }

    private Finding blockedAtOneLocation(ThreadSample oldest) {
        List<ThreadSample> group = observation.latest().stream()
                .filter(worker -> worker.location().equals(oldest.location()))
                .toList();
        Finding finding = new Finding(
                        Verdict.BLOCKED,
                        "%s of %s busy workers are blocked at one place, %s."
                                .formatted(observation.workers(group), observation.busy(), oldest.describe()))
                .addEvidence("Their tasks have run for %s to %s. %s"
                        .formatted(
                                duration(group.get(group.size() - 1).age()),
                                duration(oldest.age()),
                                describeRunTimes()));
        if (oldest.activity() == ThreadActivity.RESULT
                && observation.activity().waiting().size() == PoolActivity.MAX_WAITING) {
            finding.addEvidence(
                    "The queue is too long to be searched whole. If they wait for tasks in it, this is a deadlock.");
        }
        return addCauseAndActions(finding, group).addAction("More threads would only block at the same place.");
    }

    private Optional<Finding> contention() {
        double share = observation.share(worker -> worker.activity().isContention());
        if (!congested || share < MIN_CONTENTION_SHARE || observation.busy() < 2) {
            return Optional.empty();
        }
        List<ThreadSample> group = ThreadSample.groupByLocation(observation.samples().stream()
                        .filter(worker -> worker.activity().isContention())
                        .toList())
                .get(0);
        Finding finding = new Finding(
                        Verdict.BLOCKED,
                        "The workers queue at one place, " + group.get(0).describe() + ".")
                .addEvidence("They spend " + percent(share) + " of their time waiting for their turn.");
        return Optional.of(
                addCauseAndActions(finding, group).addAction("More threads would only lengthen that queue."));
    }

    private Finding stuckTask(ThreadSample task, int others) {
        Finding finding = new Finding(
                        Verdict.STUCK_TASK,
                        "A task seems stuck: %s has run for %s on %s."
                                .formatted(
                                        task.taskName(),
                                        duration(task.age()),
                                        task.thread().getName()))
                .addEvidence("It is " + task.describe()
                        + (observation.stayedAtLocation(task) ? "." : ", but moves between places."))
                .addEvidence(describeRunTimes());
        if (others > 0) {
            finding.addEvidence(count(others, "other task is", "other tasks are") + " overdue too.");
        }
        addCauseAndActions(finding, List.of(task));
        return congested && !observation.mostWaitForKey()
                ? finding.addAction("Meanwhile, one more thread for each stuck task restores the pool's capacity.")
                : finding;
    }

    private String describeRunTimes() {
        return p90RunTime
                .map(time -> "Nine in ten of the latest tasks took " + duration(time) + " or less.")
                .orElse("No task has been seen to finish, so they may all be this slow.");
    }

    private Finding addCauseAndActions(Finding finding, List<ThreadSample> group) {
        LockOwner owner = ThreadSample.lockOwnerOf(group);
        ThreadActivity activity = group.get(0).activity();
        if (owner != null) {
            finding.addEvidence("The lock %s is held by %s%s."
                    .formatted(owner.lock(), owner.thread(), owner.frame() == null ? "" : ", at " + owner.frame()));
        } else if (activity == ThreadActivity.LOCK) {
            finding.addEvidence("The JVM names no owner, as for a read lock or a virtual thread.");
        }
        finding.addAction(
                switch (activity) {
                    case LOCK -> "See what the lock's owner does while it holds it, and move that out of the lock.";
                    case PERMIT -> "See what holds the permits or connections, and whether there are enough of them.";
                    case IO -> "Check the service or disk that this code calls, and give the call a timeout.";
                    case COMPUTING -> "Look for an endless loop, or an unusually large input, in this code.";
                    case RESULT, SLEEPING, WAITING -> "Find out what this code waits for, and give the wait a limit.";
                });
        boolean interruptible = activity == ThreadActivity.RESULT
                || activity == ThreadActivity.SLEEPING
                || activity == ThreadActivity.WAITING;
        return interruptible && observation.settings().runTimeout().isZero()
                ? finding.addAction("Setting run-timeout would interrupt such tasks.")
                : finding;
    }
}
