package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;

import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Gate.Hold;
import dev.executors.diagnosis.WaitGraph.Link;
import dev.executors.internal.record.HeldBack;
import java.util.List;
import java.util.Map;

/** First aid that acts on those who hold what others wait for. */
final class CulpritRemedies {
    private static final String HELD_LONG =
            "Find out why the connections are held so long: a slow query, a lock in the database, or a remote call inside a transaction.";

    private final Finding finding;
    private final WaitGraph graph;
    private final PoolReading own;

    CulpritRemedies(Finding finding, WaitGraph graph, PoolReading own) {
        this.finding = finding;
        this.graph = graph;
        this.own = own;
    }

    /** Adds what helps at one step of a chain. The change of a pool whose tasks are awaited is for its own diagnosis to find. */
    void add(Link link, boolean oneName, boolean last) {
        Gate gate = link.gate();
        if (gate.isForTasks()) {
            if (last) {
                finding.addAction(
                        gate.pool == own
                                ? "Find out why its tasks take so long."
                                : "Act on '" + gate.pool.name() + "'. More threads here would only wait for it too.");
            }
            return;
        } else if (CulpritRules.cannotConnect(link)) {
            finding.addAction("Check that the database is up, can be reached, and accepts more connections.");
            return;
        } else if (link.holds().isEmpty()) {
            finding.addAction(HELD_LONG);
            return;
        }
        Hold oldest = link.largest().get(0);
        Work holder = oldest.work();
        if (holder == null) {
            finding.addAction("Close the connection on every path of %s. Only a restart brings back those that leaked."
                    .formatted(oldest.who().task()));
        } else if (gate.kind == Gate.Kind.CONNECTION) {
            forConnections(link, holder, oneName);
        } else if (gate.kind == Gate.Kind.PERMIT) {
            limit(holder, leavingRoom(link.holds().size(), 0));
            finding.addAction("Find out why " + holder.place.title() + " keeps its permits so long.");
        } else {
            forLock(link, holder);
        }
    }

    private void forConnections(Link link, Work holder, boolean oneName) {
        PoolReading lender = link.gate().pool;
        int size = lender.stats.threadLimit();
        double others = lender.usuallyHeld()
                - lender.usuallyHeldBy(link.largest().get(0).task().name());
        boolean hog = oneName
                && (others > 0
                        || link.waiters().stream().anyMatch(work -> !work.who().equals(holder.who())));
        boolean nested = holder.gates.contains(link.gate());
        boolean limited = (hog || nested) && limit(holder, nested ? size / 2 : leavingRoom(size, others));
        finding.addAction(
                nested
                        ? "Do not borrow a connection while holding one, as REQUIRES_NEW does. More connections only put this off."
                        : HELD_LONG);
        int more = size + (size + 1) / 2;
        boolean draining = limitOf(holder) < link.largest().size();
        if (limited) {
            addTimeToDrain(link, holder);
        }
        if (!nested && !draining && (limited || !hog)) {
            offer(
                    lender,
                    new Change(
                            "Try " + more + " connections",
                            lender.name(),
                            null,
                            Map.of(Setting.MAX_SIZE, more),
                            null,
                            true,
                            null));
        }
    }

    /** A limit turns away only those that come later. Each that waits already is taken to need as long as the oldest has. */
    private void addTimeToDrain(Link link, Work holder) {
        long queued = link.waiters().stream()
                .filter(work -> work.who().equals(holder.who()))
                .count();
        long turns = 1 + queued / link.holds().size();
        if (turns > 1 && !holder.gates.contains(link.gate())) {
            finding.addAction(
                    "Expect the limit to take %s or more to help, since %s more of %s wait for a connection already."
                            .formatted(
                                    duration(link.largest()
                                            .get(0)
                                            .task()
                                            .runningFor()
                                            .multipliedBy(turns)),
                                    queued,
                                    holder.place.title()));
        }
    }

    private static int limitOf(Work work) {
        return HeldBack.limitOf(work.pool.pool.settings(), work.place.title());
    }

    private void forLock(Link link, Work holder) {
        // Among tasks that take turns, the holder is the oldest too, and is soon another.
        boolean keeps = (graph.isStuck(holder)
                        || link.waiters().stream()
                                .noneMatch(waiter -> waiter.who().equals(holder.who())))
                && link.waiters().stream().anyMatch(waiter -> graph.isOverdue(waiter, true))
                && link.waiters().stream().allMatch(waiter -> waiter.age().compareTo(holder.age()) <= 0);
        boolean reached = ThreadSample.endsOnInterrupt(holder.place.activity(), holder.place.stack());
        String task = holder.place.title();
        // An interrupt hits every running task of the name, and some may have no part in this.
        boolean hitsNoOther = graph.scene.worksOf(holder.pool).stream()
                .filter(work -> work != holder && work.who().equals(holder.who()))
                .allMatch(work -> work.gates.contains(link.gate()));
        if (keeps
                && reached
                && hitsNoOther
                && holder.isNamed()
                && offer(holder.pool, Remedies.action(holder.pool.name(), task, TaskAction.INTERRUPT))) {
            finding.addAction("Interrupt " + task + ", so that it lets go of the lock.");
        } else if (keeps && !reached) {
            finding.addAction("An interrupt would not end what " + task + " is doing.");
        }
        finding.addAction("Move what " + task + " does while it holds the lock out of the lock.");
    }

    /** Returns whether a limit is offered, or is in force. A pool that cannot limit one name is made smaller. */
    private boolean limit(Work holder, int most) {
        String pool = holder.pool.name();
        String task = holder.place.title();
        int running = Math.max(1, most);
        PoolSettings settings = holder.pool.pool.settings();
        int limit = limitOf(holder);
        if (limit <= running) {
            finding.addAction(
                    "%s is limited to %s already. Those that began earlier must end first.".formatted(task, limit));
            return true;
        }
        if (holder.isNamed() && offer(holder.pool, Remedies.limit(pool, task, running))) {
            finding.addAction(
                    "Limit %s to %s at once in '%s', to leave enough for other work. That helps once those that have begun end."
                            .formatted(task, running, pool));
            return true;
        }
        finding.addAction("Let at most %s of %s run at once, as a pool of that size would.".formatted(running, task));
        // With no queue, fewer threads would hold up or refuse the callers. Other tasks of that pool would lose theirs.
        return holder.pool.takesTasks()
                && running < settings.maxSize()
                && graph.scene.worksOf(holder.pool).stream()
                        .allMatch(work -> work.who().equals(holder.who()))
                && settings.queueType() != QueueType.SYNCHRONOUS
                && offer(
                        holder.pool,
                        Remedies.timed(
                                "Shrink to " + count(running, "thread", "threads"),
                                pool,
                                null,
                                Map.of(
                                        Setting.CORE_SIZE,
                                        Math.min(running, settings.coreSize()),
                                        Setting.MAX_SIZE,
                                        running)));
    }

    private boolean offer(PoolReading pool, Change change) {
        return Remedies.canTake(pool.pool, change) && finding.changes.add(change);
    }

    /** One more is spared than of threads, since a task may need a second connection. */
    private static int leavingRoom(int size, double others) {
        return size - Remedies.reserve(size, others, 1);
    }

    /** Cuts an offer of threads that would borrow connections down to those that are spare. */
    void keepWithinConnections(Observation observation) {
        for (PoolReading lender : graph.scene.pools) {
            List<String> loans = lender.activity.running().stream()
                    .filter(loan -> lender.lends && lender != own && graph.scene.runsIn(own, loan.thread()))
                    .map(loan -> loan.name())
                    .toList();
            if (loans.isEmpty() || finding.verdict == Verdict.DEADLOCKED) {
                continue;
            }
            int size = lender.stats.threadLimit();
            double others = lender.usuallyHeld()
                    - loans.stream()
                            .distinct()
                            .mapToDouble(lender::usuallyHeldBy)
                            .sum();
            int free = size - lender.activity.running().size();
            int spare = Math.max(0, others > 1e-9 ? Math.min(free, leavingRoom(size, others) - loans.size()) : free);
            int most = observation.busy() + spare * observation.busy() / loans.size();
            // Threads that come with a fair queue are for the other tasks.
            if (finding.changes.removeIf(change -> change.pool().equals(own.name())
                    && threadsOf(change) > most
                    && !change.settings().containsKey(Setting.QUEUE_TYPE))) {
                finding.addEvidence("Its tasks hold %s of the %s connections of %s, which can spare %s more."
                        .formatted(loans.size(), size, lender.name(), spare));
                if (most > observation.busy()) {
                    finding.addAction("Do not go above " + most + " threads, or other work gets no connection.")
                            .addChange(Remedies.tryThreads(observation, most));
                } else {
                    finding.moreThreads = MoreThreads.WOULD_NOT_HELP;
                    finding.addAction(
                            "But add no thread before there are more connections: it would take one from other work.");
                }
            }
        }
    }

    private static int threadsOf(Change change) {
        Map<Setting, Object> sizes = change.settings();
        return (Integer) sizes.getOrDefault(Setting.CORE_SIZE, sizes.getOrDefault(Setting.MAX_SIZE, 0));
    }
}
