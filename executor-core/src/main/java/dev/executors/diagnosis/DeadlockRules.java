package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.quoted;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The rule for workers that wait, in the end, for tasks or locks that wait for them. */
final class DeadlockRules {
    /** What is taken for a deadlock in an unlisted queue may be a dependency that hangs. It must not get thousands of calls. */
    private static final int MAX_THREADS_ON_A_GUESS = 100;

    /** Each step towards the circle goes through all works, and a chain of tasks may be as long as the pool. */
    private static final int MAX_APPROACH = 16;

    private final PoolReading own;
    private final List<Work> workers;
    private final Set<Gate> closed;

    DeadlockRules(WaitGraph graph, PoolReading own) {
        this.own = own;
        this.workers = graph.scene.worksOf(own).stream()
                .filter(work -> work.unresolved > 0)
                .toList();
        this.closed = graph.closedBehind(workers);
    }

    /** Connections are left to {@link CulpritRules}, since a limit is their remedy too. */
    Optional<Finding> deadlocked() {
        if (closed.isEmpty() || closed.stream().anyMatch(gate -> gate.kind == Gate.Kind.CONNECTION)) {
            return Optional.empty();
        }
        Set<Gate> circle = withoutApproaches(closed);
        List<Work> cycle = holders(circle);
        List<PoolReading> queues = circle.stream()
                .filter(gate -> gate.kind == Gate.Kind.QUEUE)
                .map(gate -> gate.pool)
                .distinct()
                .sorted(comparing(pool -> pool != own))
                .toList();
        boolean guessed = closed.stream().anyMatch(gate -> gate.presumed);
        boolean presumed = guessed
                || Stream.concat(workers.stream(), holders(closed).stream()).anyMatch(work -> work.presumed);
        if (queues.isEmpty() && presumed) {
            return Optional.empty();
        }
        List<String> pools = names(cycle.stream().map(work -> work.pool).toList());
        boolean onePool = pools.equals(List.of(own.name()));
        boolean behindKey = circle.stream().anyMatch(gate -> gate.behindKey);
        String waiting = count(workers.size(), "worker waits", "workers wait");
        String name = guessed ? "A presumed deadlock" : "Deadlock";
        String summary;
        if (queues.isEmpty()) {
            summary =
                    "Deadlock in %s: %s, in the end, for work that waits for itself.".formatted(quoted(pools), waiting);
        } else if (onePool) {
            summary = name + ": " + waiting + " for tasks that are queued behind them in this pool.";
        } else {
            summary = "%s %s %s: %s, in the end, for tasks queued in %s, where every worker waits too."
                    .formatted(
                            name, pools.size() == 1 ? "in" : "through", quoted(pools), waiting, quoted(names(queues)));
        }
        Finding finding = new Finding(
                Verdict.DEADLOCKED,
                behindKey || !queues.contains(own) ? MoreThreads.WOULD_NOT_HELP : MoreThreads.UNKNOWN,
                summary);
        Stream.concat(workers.stream(), cycle.stream())
                .map(work -> "%s of '%s' is held up%s."
                        .formatted(Formats.subject(work.place.title()), work.pool.name(), work.place.describe()))
                .distinct()
                .limit(4)
                .forEach(finding::addEvidence);
        // A circle has no end. Every pool must name the same part of it, or they would blame each other.
        List<String> suspects = queues.isEmpty() ? pools : names(queues);
        String blamed = suspects.get(suspects.size() - 1);
        finding.cause = WaitGraph.largest(
                        cycle.stream()
                                .map(Work::who)
                                .filter(who -> who.pool().equals(blamed))
                                .sorted(comparing(Cause::toString))
                                .toList(),
                        who -> who)
                .get(0);
        if (queues.isEmpty()) {
            return Optional.of(
                    finding.addAction(
                            "Restart the service. To cure it, take the locks in one order everywhere, and wait for no task while holding one."));
        }
        finding.addEvidence(
                presumed
                        ? "Each waits for a result, and tasks that it may have submitted have not finished; that those are what it waits for is presumed."
                        : "Each is parked on the very future of a task that cannot finish.");
        return Optional.of(
                behindKey
                        ? finding.addEvidence("An awaited task waits for its key, which a waiting worker holds.")
                                .addAction(
                                        "More threads would not help. A task must never wait for a later task with its own key.")
                        : addResizes(finding, queues));
    }

    /** Takes out the gates at which only work from outside the circle waits. */
    private static Set<Gate> withoutApproaches(Set<Gate> closed) {
        Set<Gate> circle = new LinkedHashSet<>(closed);
        boolean shrinks = true;
        for (int step = 0; shrinks && step < MAX_APPROACH; step++) {
            shrinks = circle.retainAll(holders(circle).stream()
                    .flatMap(work -> work.gates.stream())
                    .collect(toSet()));
        }
        return circle;
    }

    private static List<Work> holders(Set<Gate> gates) {
        return gates.stream()
                .flatMap(gate -> gate.holders().stream())
                .distinct()
                .toList();
    }

    private Finding addResizes(Finding finding, List<PoolReading> queues) {
        for (PoolReading pool : queues) {
            int threads = threadsToEnd(pool);
            String label = "Resize " + (pool == own ? "" : "'" + pool.name() + "' ") + "to " + threads + " threads";
            Map<Setting, Object> sizes = Map.of(
                    Setting.CORE_SIZE,
                    threads,
                    Setting.MAX_SIZE,
                    Math.max(threads, pool.pool.settings().maxSize()));
            Change change = new Change(label, pool.name(), null, sizes, null, false, null);
            boolean guessed = closed.stream().anyMatch(gate -> gate.pool == pool && gate.presumed);
            // The pool that was asked has its changes checked later, and says why it refuses one.
            boolean safe = pool == own
                    || (Remedies.canTake(pool.pool, change)
                            && pool.pool.settings().maxSize() > 1);
            if (safe && (!guessed || threads <= MAX_THREADS_ON_A_GUESS)) {
                finding.addChange(guessed ? Remedies.timed(label, pool.name(), null, sizes) : change);
            }
        }
        if (closed.stream().anyMatch(gate -> gate.presumed)) {
            finding.addAction(
                    "See in that code whether they wait for a remote reply instead. More threads would then only block too.");
        }
        return finding.addAction("To get going now, raise core-size and max-size of " + quoted(names(queues)) + " to "
                        + (queues.equals(List.of(own)) ? threadsToEnd(own) + ": " : "")
                        + "two threads for each running or queued task, since each may wait for another. The deadlock"
                        + " returns under more load.")
                .addAction(
                        "To cure it, give the subtasks a pool of their own, or chain them with thenCompose and do not wait.");
    }

    /** With a smaller increase, the new threads would take earlier tasks from the queue, which then wait too. */
    private static int threadsToEnd(PoolReading pool) {
        return 2 * (pool.stats.activeCount() + pool.stats.waitingCount());
    }

    private static List<String> names(List<PoolReading> pools) {
        return pools.stream().map(PoolReading::name).distinct().sorted().toList();
    }
}
