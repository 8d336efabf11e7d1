package dev.executors.diagnosis;

import dev.executors.PoolState;
import dev.executors.PoolStats.Figure;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses the verdict: the first rule that matches wins. Almost every problem also looks like overload, so the causes
 * that more threads would not fix are checked first.
 */
record VerdictRules(Observation observation, TaskFlow flow, WaitGraph graph, Trend trend, Thresholds thresholds) {
    private static final Set<Verdict> MAY_HIDE_A_STUCK_TASK =
            Set.of(Verdict.OVERLOADED, Verdict.SLOWED, Verdict.FAILING, Verdict.SHORT_OF_CPU);

    private static final String BRIEF_BACKLOG = "The pool has a backlog, but so far a brief one.";

    VerdictRules {
        trend = flow.correct(trend);
    }

    VerdictRules(Observation observation, WaitGraph graph, Trend trend, Thresholds thresholds) {
        this(observation, new TaskFlow(observation), graph, trend, thresholds);
    }

    Finding decide() {
        PoolReading own = graph.readingOf(observation.pool());
        boolean congested = flow.isCongested();
        var stuckTasks = new StuckRules(observation, flow, trend, thresholds);
        var blockedWorkers = new BlockedWorkerRules(observation, flow, trend, thresholds, stuckTasks);
        var congestion =
                new CongestionRules(observation, flow, trend, thresholds.cores().getAsDouble());
        var failures = new FailureRules(observation, flow, trend, congestion);
        var culprits = new CulpritRules(graph, own);
        var jvm = new JvmRules(observation, graph, own);

        Finding general = paused().or(() -> jvm.decide(congested))
                .or(() -> new DeadlockRules(graph, own).deadlocked())
                .or(culprits::chain)
                .or(() -> congested ? failures.failing() : Optional.empty())
                .or(blockedWorkers::blocked)
                .or(stuckTasks::stuck)
                .or(blockedWorkers::allBlocked)
                .or(this::shutDown)
                .or(() -> congested ? Optional.of(congestion.decide()) : culprits.awaited())
                .or(this::unknown)
                .or(failures::mostFail)
                .or(stuckTasks::inDoubt)
                .orElseGet(() -> healthy(own.lends));
        boolean hasCulprit = general.cause != null;
        Finding finding = hasCulprit
                ? general
                : new CrowdingRules(observation, flow, trend, stuckTasks, graph.scene).revise(general);
        if (finding.verdict != Verdict.HEALTHY && finding.cause == null) {
            finding.evidence.addAll(0, flow.describeNames());
        }
        finding.evidence.addAll(0, own.lends ? List.of(flow.describeLoans()) : flow.describe());
        if (finding.verdict != Verdict.FAILING) {
            failures.describe().ifPresent(finding::addEvidence);
        }
        if (finding.verdict != Verdict.DEADLOCKED && finding.verdict != Verdict.HEALTHY) {
            culprits.addWaits(finding, flow);
        }
        if (MAY_HIDE_A_STUCK_TASK.contains(finding.verdict)) {
            stuckTasks
                    .describeOldest()
                    .ifPresent(task -> finding.addEvidence("Besides, " + task + ", and may be stuck."));
        }
        addBlindSpots(finding, own.lends);
        if (!hasCulprit && finding.verdict != Verdict.HEALTHY) {
            blockedWorkers.adviseEventLoops(finding);
        }
        jvm.addQueueGrowth(finding);
        // Only its full resize ends a deadlock.
        if (finding.verdict != Verdict.DEADLOCKED) {
            new CulpritRemedies(finding, graph, own).keepWithinConnections(observation);
            graph.scene.pools.forEach(pool -> Remedies.dropUndone(finding, pool));
        }
        Remedies.fitToPool(finding, observation);
        graph.scene.pools.forEach(pool -> Remedies.addCostOfLimits(finding, pool));
        return finding;
    }

    private Optional<Finding> paused() {
        String summary = "The pool is paused: it accepts tasks and starts none.";
        return Optional.of(new Finding(Verdict.PAUSED, MoreThreads.WOULD_NOT_HELP, summary)
                        .addAction("Find out why it was paused, then set paused to false.")
                        .addChange(Remedies.lasting("Resume the pool", observation.name(), null, Remedies.RESUME)))
                .filter(finding -> observation.settings().paused() && observation.state() == PoolState.RUNNING);
    }

    private Optional<Finding> shutDown() {
        String summary = "The pool has been shut down, and rejects every task.";
        return Optional.of(new Finding(Verdict.SHUT_DOWN, MoreThreads.WOULD_NOT_HELP, summary)
                        .addAction("If the application is not stopping, find the code that shuts down or closes it."))
                .filter(finding -> observation.state() != PoolState.RUNNING);
    }

    private Optional<Finding> unknown() {
        String summary = "The pool shows neither its threads nor how many tasks they run.";
        return Optional.of(new Finding(Verdict.UNKNOWN, MoreThreads.UNKNOWN, summary)
                        .addAction("Take a thread dump to see where its threads are."))
                .filter(finding -> !observation.showsThreads() && !observation.has(Figure.ACTIVE_COUNT));
    }

    private void addBlindSpots(Finding finding, boolean lends) {
        if (flow.isCongested() && !lends && flow.finished() > 0 && !observation.countsSuccesses()) {
            finding.addEvidence(
                    "The pool cannot see whether its tasks fail, so those that finished may not have succeeded.");
        }
        boolean hasWork = observation.busy() + flow.waiting() > 0;
        if (hasWork && !observation.showsThreads() && finding.verdict != Verdict.UNKNOWN) {
            finding.addEvidence("The pool does not show its threads, so it is not known where they are.");
            if (finding.verdict != Verdict.HEALTHY) {
                finding.addAction("Take a thread dump to see where they are.");
            }
        }
        if (observation.isSampled()) {
            finding.addEvidence("Where the workers are is estimated from a sample of their stacks.");
        }
    }

    private String describeCalm(boolean lends) {
        if (!observation.has(Figure.QUEUE_SIZE)) {
            return "No task is seen to be held up, but the pool does not tell whether any wait.";
        } else if (flow.waiting() > 0 && !observation.has(Figure.COMPLETED_TASK_COUNT)) {
            return BRIEF_BACKLOG;
        } else if (observation.busy() == 0 && flow.arrived() == 0 && flow.failed() == 0) {
            return "The pool is idle.";
        }
        return "The pool keeps up: "
                + (lends ? "nobody waits long for a connection." : "tasks do not wait long for a thread.");
    }

    private Finding healthy(boolean lends) {
        String summary = switch (observation.condition()) {
            case FULL, STALLED ->
                observation.has(Figure.REJECTED)
                        ? "The pool is full at this moment, but has turned no task away."
                        : "The pool is full at this moment. It does not count the tasks that it turns away.";
            case SATURATED -> BRIEF_BACKLOG;
            default -> describeCalm(lends);
        };
        Finding finding = new Finding(Verdict.HEALTHY, MoreThreads.NOT_NEEDED, summary);
        return flow.failed() == 0 ? finding : finding.addAction("Tasks are failing, though: see the recent failures.");
    }
}
