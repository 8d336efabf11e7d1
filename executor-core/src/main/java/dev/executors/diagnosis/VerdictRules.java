package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.quoted;

import dev.executors.PoolState;
import dev.executors.diagnosis.WaitGraph.Waits;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses the verdict: the first rule that matches wins. Almost every problem also looks like overload, so the causes
 * that more threads would not fix are checked first.
 */
final class VerdictRules {
    private final Observation observation;
    private final WaitGraph graph;
    private final TaskFlow flow;
    private final boolean congested;
    private final BlockedWorkerRules blockedWorkers;
    private final CongestionRules congestion;

    VerdictRules(Observation observation, WaitGraph graph, Optional<Duration> p90RunTime, Thresholds thresholds) {
        this.observation = observation;
        this.graph = graph;
        this.flow = new TaskFlow(observation);
        this.congested = flow.isCongested();
        this.blockedWorkers = new BlockedWorkerRules(observation, p90RunTime, thresholds, congested);
        this.congestion = new CongestionRules(observation, flow, thresholds.cores());
    }

    Finding decide() {
        Finding finding = paused().or(this::deadlocked)
                .or(blockedWorkers::blocked)
                .or(() -> blockedWorkers.stuck(!congested || observation.mostWaitForKey()))
                .or(this::shutDown)
                .orElseGet(() -> congested ? congestion.decide() : healthy());
        finding.evidence.addAll(0, flow.describe());
        if (finding.verdict != Verdict.DEADLOCKED && finding.verdict != Verdict.HEALTHY) {
            addWaits(finding, graph.waiting());
        }
        if (finding.verdict == Verdict.OVERLOADED || finding.verdict == Verdict.SHORT_OF_CPU) {
            blockedWorkers
                    .oldestStuck()
                    .ifPresent(task -> finding.addEvidence("Besides, %s has run for %s on %s, and may be stuck."
                            .formatted(
                                    task.taskName(),
                                    duration(task.age()),
                                    task.thread().getName())));
        }
        return finding;
    }

    private Optional<Finding> paused() {
        if (!observation.settings().paused() || observation.state() != PoolState.RUNNING) {
            return Optional.empty();
        }
        return Optional.of(new Finding(Verdict.PAUSED, "The pool is paused: it accepts tasks and starts none.")
                .addAction("Find out why it was paused, then set paused to false."));
    }

    private Optional<Finding> shutDown() {
        return observation.state() == PoolState.RUNNING
                ? Optional.empty()
                : Optional.of(new Finding(Verdict.SHUT_DOWN, "The pool has been shut down, and rejects every task.")
                        .addAction("If the application is not stopping, find the code that shuts down or closes it."));
    }

    private Optional<Finding> deadlocked() {
        Waits waits = graph.deadlocked();
        if (waits.queues().isEmpty()) {
            return Optional.empty();
        }
        boolean onePool = waits.pools().equals(Set.of(observation.name()));
        String workers = count(waits.workers(), "worker waits", "workers wait");
        Finding finding = new Finding(
                Verdict.DEADLOCKED,
                onePool
                        ? "Deadlock: " + workers + " for tasks that are queued behind them in this pool."
                        : "Deadlock through %s: %s, in the end, for tasks queued in %s, where every worker waits too."
                                .formatted(quoted(waits.pools()), workers, quoted(waits.queues())));
        ThreadSample.groupByLocation(observation.latest()).stream()
                .map(group -> group.get(0))
                .filter(worker -> worker.activity() == ThreadActivity.RESULT)
                .findFirst()
                .ifPresent(worker -> finding.addEvidence("They are " + worker.describe() + "."));
        finding.addEvidence(
                waits.presumed()
                        ? "Each waits for a result, and tasks that it submitted have not finished; that those are what"
                                + " it waits for is presumed."
                        : "Each is parked on the very future of a task that cannot finish.");
        if (waits.behindKey()) {
            return Optional.of(finding.addEvidence("An awaited task waits for its key, which a waiting worker holds.")
                    .addAction(
                            "More threads would not help. A task must never wait for a later task with its own key."));
        }
        // With a smaller increase, the new threads would take earlier tasks from the queue, which then wait too.
        String size = waits.queues().equals(Set.of(observation.name()))
                ? 2L * (observation.busy() + flow.waiting()) + ": "
                : "";
        return Optional.of(
                finding.addAction("To get going now, raise core-size and max-size of " + quoted(waits.queues())
                                + " to " + size + "two threads for each running or queued task, since each may wait for"
                                + " another. The deadlock returns under more load.")
                        .addAction(
                                "To cure it, give the subtasks a pool of their own, or chain them with thenCompose and do not"
                                        + " wait."));
    }

    private void addWaits(Finding finding, Waits waits) {
        if (waits.workers() == 0) {
            return;
        }
        finding.addEvidence("%s for tasks in %s%s."
                .formatted(
                        count(waits.workers(), "worker waits", "workers wait"),
                        quoted(waits.pools()),
                        waits.behindKey() ? " that wait for their key, and never start if the worker holds it" : ""));
        if (waits.pools().remove(observation.name()) && waits.pools().isEmpty()) {
            finding.actions.add(
                    0, "Give subtasks a pool of their own: once every worker waits for one, the pool deadlocks.");
        } else {
            finding.actions.add(0, "Diagnose " + quoted(waits.pools()) + " first.");
        }
    }

    private Finding healthy() {
        boolean idle = observation.busy() == 0 && flow.arrived() == 0;
        Finding finding = new Finding(
                Verdict.HEALTHY,
                idle ? "The pool is idle." : "The pool keeps up: tasks do not wait long for a thread.");
        return flow.failed() == 0 ? finding : finding.addAction("Tasks are failing, though: see the recent failures.");
    }
}
