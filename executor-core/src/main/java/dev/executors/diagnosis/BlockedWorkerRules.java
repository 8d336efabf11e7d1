package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.percent;

import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rules for {@link Verdict#BLOCKED}. A waiting worker counts as blocked once its task is stuck. In a congested pool it
 * does sooner, unless other runs of its task take about as long and do end.
 */
record BlockedWorkerRules(
        Observation observation, TaskFlow flow, Trend trend, Thresholds thresholds, StuckRules stuck) {

    /** In a congested pool, a task that stays at one place for so many mean run times of its name hangs. */
    private static final int HANG_FACTOR = 4;

    /** Finds workers that are blocked at one location or, in a congested pool, compete for a lock or a permit. */
    Optional<Finding> blocked() {
        List<ThreadSample> workers = observation.latest();
        List<ThreadSample> group =
                WaitGraph.largest(workers.stream().filter(this::isBlocked).toList(), ThreadSample::location);
        boolean many = group.size() >= 2 && (!flow.isCongested() || group.size() * 2 >= workers.size());
        return many ? Optional.of(blockedAtOneLocation(group.get(0))) : contention();
    }

    /** Finds that every busy worker is blocked, although there is only one, or they are at several places. */
    Optional<Finding> allBlocked() {
        if (observation.latest().isEmpty() || !observation.latest().stream().allMatch(this::isBlocked)) {
            return Optional.empty();
        }
        ThreadSample oldest = observation.latest().get(0);
        String summary = observation.busy() == 1
                ? "The only busy worker is blocked: %s has run for %s, %s."
                : "Every busy worker is blocked, at several places. The oldest task, %s, has run for %s, %s.";
        summary = summary.formatted(oldest.title(), duration(oldest.age()), oldest.describe());
        Finding finding =
                new Finding(Verdict.BLOCKED, MoreThreads.UNKNOWN, summary).addEvidence(stuck.describeRunTime(oldest));
        stuck.addCauseAndActions(finding, List.of(oldest));
        if (flow.lacksThreads()) {
            String shows = observation.countsSuccesses() ? "a trial of more threads shows" : "more threads would show";
            finding.advise(
                    "Meanwhile, " + shows + " whether other tasks can get past.",
                    Remedies.tryThreads(observation, 2 * observation.busy()));
        }
        return Optional.of(finding);
    }

    /** An event loop serves many connections, so a call that waits there has one cure, whatever it waits for. */
    void adviseEventLoops(Finding finding) {
        boolean blocksALoop = observation.latest().stream()
                .anyMatch(worker -> worker.activity() != ThreadActivity.COMPUTING
                        && worker.thread().getClass().getName().startsWith("reactor.netty."));
        if (blocksALoop) {
            finding.moreThreads = MoreThreads.WOULD_NOT_HELP;
            finding.changes.clear();
            finding.actions.clear();
            finding.addAction(
                    "Move this call off the event loop, as with subscribeOn(Schedulers.boundedElastic()). While it waits, every connection of that loop does.");
        }
    }

    private boolean isBlocked(ThreadSample worker) {
        return worker.activity() != ThreadActivity.COMPUTING
                && (stuck.isStuck(worker) || (flow.isCongested() && hangs(worker)))
                && observation.stayedAtLocation(worker);
    }

    /** To be overdue is not enough: tasks that have slowed are too, and more threads may cure that. */
    private boolean hangs(ThreadSample worker) {
        Duration known = trend.knownRun(worker.taskName()).orElse(observation.longestRunOfJob(worker.taskName()));
        // As a hang begins, the recent figures still have runs that ended, and more traffic keeps the tasks young.
        if (flow.nothingEnded()
                && !known.isZero()
                && known.multipliedBy(HANG_FACTOR).compareTo(observation.elapsed()) <= 0) {
            return true;
        }
        return worker.age().compareTo(thresholds.minWaitAge()) >= 0
                && worker.age().compareTo(known.multipliedBy(HANG_FACTOR)) >= 0
                && !trend.getsThrough(worker.taskName());
    }

    private Finding blockedAtOneLocation(ThreadSample oldest) {
        List<ThreadSample> group = observation.latest().stream()
                .filter(worker -> worker.location().equals(oldest.location()))
                .toList();
        // A call that is not stuck yet may only be slow.
        boolean certain = oldest.activity().isContention() || stuck.isStuck(oldest);
        String count =
                (observation.isSampled() ? "About " : "") + observation.workers(group) + " of " + observation.busy();
        String summary = count + " busy workers are blocked at one place, " + oldest.describe() + "."
                + ThreadSample.prevailingName(group)
                        .filter(name -> observation.pool().isPolled() && !name.equals(RecordedPool.UNNAMED))
                        .map(route -> " They run " + route + ".")
                        .orElse("");
        Finding finding = new Finding(
                        Verdict.BLOCKED, certain ? MoreThreads.WOULD_NOT_HELP : MoreThreads.UNKNOWN, summary)
                .addEvidence("Their tasks have run for " + describeAges(group) + ". " + stuck.describeRunTime(oldest));
        String more = certain ? "More" : "Unless these calls begin to end, more";
        return stuck.addCauseAndActions(finding, group)
                .addAction(more + " threads would only block at the same place.");
    }

    /** Takes the oldest first. */
    private String describeAges(List<ThreadSample> group) {
        String most = duration(group.get(0).age());
        String least = duration(group.get(group.size() - 1).age());
        return (observation.pool().isPolled() ? "at least " : "") + (least.equals(most) ? most : least + " to " + most);
    }

    private Optional<Finding> contention() {
        double share = observation.share(worker -> worker.activity().isContention());
        if (!flow.isCongested() || share < WaitGraph.MIN_WAITING_SHARE || observation.busy() < 2) {
            return Optional.empty();
        }
        Stream<ThreadSample> waiters = observation.samples().stream()
                .filter(worker -> worker.activity().isContention());
        List<ThreadSample> group = WaitGraph.largest(waiters.toList(), ThreadSample::location);
        String summary = "The workers queue at one place, " + group.get(0).describe() + ".";
        Finding finding = new Finding(Verdict.BLOCKED, MoreThreads.WOULD_NOT_HELP, summary)
                .addEvidence("They spend " + percent(share) + " of their time waiting for their turn.");
        trend.arrivals().ifPresent(finding::addEvidence);
        trend.runTimes().ifPresent(finding::addEvidence);
        return Optional.of(
                stuck.addCauseAndActions(finding, group).addAction("More threads would only lengthen that queue."));
    }
}
