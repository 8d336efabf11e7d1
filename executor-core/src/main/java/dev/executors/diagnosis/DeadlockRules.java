package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.quoted;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import java.util.Collections;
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
        String where = name + (pools.size() == 1 || queues.isEmpty() ? " in " : " through ") + quoted(pools) + ": ";
        String what = queues.isEmpty()
                ? "work that waits for itself."
                : "tasks queued in " + quoted(names(queues)) + ", where every worker waits too.";
        String summary = onePool && !queues.isEmpty()
                ? name + ": " + waiting + " for tasks that are queued behind them in this pool."
                : where + waiting + ", in the end, for " + what;
        MoreThreads threads = behindKey || !queues.contains(own) ? MoreThreads.WOULD_NOT_HELP : MoreThreads.UNKNOWN;
        Finding finding = new Finding(Verdict.DEADLOCKED, threads, summary);
        Stream.concat(workers.stream(), cycle.stream())
                .map(work -> "%s of '%s' is held up%s."
                        .formatted(Formats.subject(work.place.title()), work.pool.name(), work.place.describe()))
                .distinct()
                .limit(4)
                .forEach(finding::addEvidence);
        finding.cause = blame(cycle, queues.isEmpty() ? pools : names(queues));
        if (queues.isEmpty()) {
            return Optional.of(
                    finding.addAction(
                            "Restart the service. To cure it, take the locks in one order everywhere, and wait for no task while holding one."));
        }
        finding.addEvidence(
                presumed
                        ? "Each waits for a result, and tasks that it may have submitted have not finished; that those are what it waits for is presumed."
                        : "Each is parked on the very future of a task that cannot finish.");
        if (!behindKey) {
            return Optional.of(addResizes(finding, queues));
        }
        return Optional.of(finding.addEvidence("An awaited task waits for its key, which a waiting worker holds.")
                .addAction("More threads would not help. A task must never wait for a later task with its own key."));
    }

    /** A circle has no end. Every pool must name the same part of it, or they would blame each other. */
    private static Cause blame(List<Work> cycle, List<String> pools) {
        String pool = Collections.max(pools);
        Stream<Cause> suspects =
                cycle.stream().map(Work::who).filter(who -> who.pool().equals(pool));
        return WaitGraph.largest(suspects.sorted(comparing(Cause::toString)).toList(), who -> who)
                .get(0);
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
            Map<Setting, Object> sizes = Remedies.bothSizes(pool.pool.settings(), threads);
            Change change = Remedies.lasting(label, pool.name(), null, sizes);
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
