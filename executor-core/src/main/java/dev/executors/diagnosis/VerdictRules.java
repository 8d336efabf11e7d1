package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;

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
final class VerdictRules {
    private static final Set<Verdict> MAY_HIDE_A_STUCK_TASK =
            Set.of(Verdict.OVERLOADED, Verdict.SLOWED, Verdict.FAILING, Verdict.SHORT_OF_CPU);

    private static final String BRIEF_BACKLOG = "The pool has a backlog, but so far a brief one.";

    private final Observation observation;
    private final WaitGraph graph;
    private final PoolReading own;
    private final CulpritRules culprits;
    private final JvmRules jvm;
    private final TaskFlow flow;
    private final boolean congested;
    private final StuckRules stuckTasks;
    private final BlockedWorkerRules blockedWorkers;
    private final FailureRules failures;
    private final CongestionRules congestion;
    private final CrowdingRules crowding;

    VerdictRules(Observation observation, WaitGraph graph, Trend trend, Thresholds thresholds) {
        this.observation = observation;
        this.graph = graph;
        this.flow = new TaskFlow(observation);
        this.congested = flow.isCongested();
        this.stuckTasks = new StuckRules(observation, flow, trend, thresholds);
        this.blockedWorkers = new BlockedWorkerRules(observation, flow, trend, thresholds, stuckTasks);
        this.congestion =
                new CongestionRules(observation, flow, trend, thresholds.cores().getAsDouble());
        this.failures = new FailureRules(observation, flow, trend, congestion);
        this.own = graph.readingOf(observation.pool());
        this.culprits = new CulpritRules(graph, own);
        this.jvm = new JvmRules(observation, graph, own, congested);
        this.crowding = new CrowdingRules(observation, flow, trend, stuckTasks);
    }

    Finding decide() {
        Finding general = paused().or(jvm::decide)
                .or(() -> new DeadlockRules(graph, own).deadlocked())
                .or(culprits::chain)
                .or(() -> congested ? failures.failing() : Optional.empty())
                .or(blockedWorkers::blocked)
                .or(() -> stuckTasks.stuck(!congested || observation.mostWaitForKey()))
                .or(blockedWorkers::allBlocked)
                .or(this::shutDown)
                .or(() -> congested ? Optional.empty() : culprits.awaited())
                .or(this::unknown)
                .orElseGet(() -> congested
                        ? congestion.decide()
                        : failures.mostFail().or(stuckTasks::inDoubt).orElseGet(this::healthy));
        Finding finding = general.cause == null ? crowding.revise(general) : general;
        if (finding.verdict != Verdict.HEALTHY && finding.cause == null) {
            finding.evidence.addAll(0, flow.describeNames());
        }
        finding.evidence.addAll(0, own.lends ? List.of(flow.describeLoans()) : flow.describe());
        if (congested && !own.lends && flow.finished() > 0 && !observation.countsSuccesses()) {
            finding.addEvidence(
                    "The pool cannot see whether its tasks fail, so those that finished may not have succeeded.");
        }
        if (finding.verdict != Verdict.FAILING) {
            failures.describe().ifPresent(finding::addEvidence);
        }
        if (finding.verdict != Verdict.DEADLOCKED && finding.verdict != Verdict.HEALTHY) {
            addWaits(finding);
        }
        if (MAY_HIDE_A_STUCK_TASK.contains(finding.verdict)) {
            stuckTasks
                    .oldestStuck()
                    .ifPresent(task -> finding.addEvidence("Besides, %s has run for %s on %s, and may be stuck."
                            .formatted(
                                    task.title(),
                                    duration(task.age()),
                                    task.thread().getName())));
        }
        if (!observation.showsThreads()
                && finding.verdict != Verdict.UNKNOWN
                && observation.busy() + flow.waiting() > 0) {
            finding.addEvidence("The pool does not show its threads, so it is not known where they are.");
            if (finding.verdict != Verdict.HEALTHY) {
                finding.addAction("Take a thread dump to see where they are.");
            }
        }
        if (observation.isSampled()) {
            finding.addEvidence("Where the workers are is estimated from a sample of their stacks.");
        }
        blockedWorkers.adviseEventLoops(finding);
        jvm.addQueueGrowth(finding);
        new CulpritRemedies(finding, graph, own).keepWithinConnections(observation);
        graph.scene.pools.forEach(pool -> Remedies.dropUndone(finding, pool));
        Remedies.fitToPool(finding, observation);
        return finding;
    }

    private Optional<Finding> paused() {
        if (!observation.settings().paused() || observation.state() != PoolState.RUNNING) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                        Verdict.PAUSED,
                        MoreThreads.WOULD_NOT_HELP,
                        "The pool is paused: it accepts tasks and starts none.")
                .addAction("Find out why it was paused, then set paused to false.")
                .addChange(Remedies.resume(observation)));
    }

    private Optional<Finding> shutDown() {
        return observation.state() == PoolState.RUNNING
                ? Optional.empty()
                : Optional.of(new Finding(
                                Verdict.SHUT_DOWN,
                                MoreThreads.WOULD_NOT_HELP,
                                "The pool has been shut down, and rejects every task.")
                        .addAction("If the application is not stopping, find the code that shuts down or closes it."));
    }

    private Optional<Finding> unknown() {
        boolean showsAnything = observation.showsThreads() || observation.has(Figure.ACTIVE_COUNT) || congested;
        return showsAnything
                ? Optional.empty()
                : Optional.of(new Finding(
                                Verdict.UNKNOWN,
                                MoreThreads.UNKNOWN,
                                "The pool shows neither its threads nor how many tasks they run.")
                        .addAction("Take a thread dump to see where its threads are."));
    }

    private void addWaits(Finding finding) {
        graph.scene.worksOf(own).stream()
                .flatMap(work -> work.gates.stream())
                .filter(gate -> gate.kind == Gate.Kind.LOCK && gate.presumed && finding.verdict == Verdict.BLOCKED)
                .flatMap(gate -> gate.holders().stream())
                .filter(holder -> !finding.summary.contains(holder.place.describe()))
                .findFirst()
                .ifPresent(holder -> finding.addEvidence(
                        "The lock is presumed to be held by " + holder.place.title() + holder.place.describe() + "."));
        if (finding.cause == null) {
            culprits.awaited().ifPresent(story -> finding.addEvidence("It holds up other work: " + story.summary));
        }
        List<Gate> subtasks = graph.scene.worksOf(own).stream()
                .filter(work -> graph.isOld(work.task))
                .flatMap(work -> work.gates.stream()
                        .filter(gate -> gate.subject() == own)
                        .limit(1))
                .toList();
        if (!subtasks.isEmpty()) {
            finding.addEvidence("%s for tasks in this pool%s."
                    .formatted(
                            count(subtasks.size(), "worker waits", "workers wait"),
                            subtasks.stream().anyMatch(gate -> gate.behindKey)
                                    ? " that wait for their key, and never start if the worker holds it"
                                    : ""));
            finding.actions.add(
                    0, "Give subtasks a pool of their own: once every worker waits for one, the pool deadlocks.");
        }
        if (graph.scene.worksOf(own).stream()
                        .flatMap(work -> work.gates.stream())
                        .anyMatch(gate -> gate.kind == Gate.Kind.PERMIT && gate.holds.isEmpty())
                && flow.finished() == 0) {
            finding.addEvidence(
                    "No task is seen to use a permit. They may have leaked, or be held by the waiters or by code elsewhere.");
        }
    }

    private String describeCalm() {
        if (!observation.has(Figure.QUEUE_SIZE)) {
            return "No task is seen to be held up, but the pool does not tell whether any wait.";
        }
        if (flow.waiting() > 0 && !observation.has(Figure.COMPLETED_TASK_COUNT)) {
            return BRIEF_BACKLOG;
        }
        boolean idle = observation.busy() == 0 && flow.arrived() == 0 && flow.failed() == 0;
        if (!idle && own.lends) {
            return "The pool keeps up: nobody waits long for a connection.";
        }
        return idle ? "The pool is idle." : "The pool keeps up: tasks do not wait long for a thread.";
    }

    private Finding healthy() {
        String summary = switch (observation.condition()) {
            case FULL, STALLED ->
                observation.has(Figure.REJECTED)
                        ? "The pool is full at this moment, but has turned no task away."
                        : "The pool is full at this moment. It does not count the tasks that it turns away.";
            case SATURATED -> BRIEF_BACKLOG;
            default -> describeCalm();
        };
        Finding finding = new Finding(Verdict.HEALTHY, MoreThreads.NOT_NEEDED, summary);
        return flow.failed() == 0 ? finding : finding.addAction("Tasks are failing, though: see the recent failures.");
    }
}
