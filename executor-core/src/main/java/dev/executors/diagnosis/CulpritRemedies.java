package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;

import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.WaitGraph.Link;
import dev.executors.internal.record.HeldBack;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** First aid that acts on those who hold what others wait for. */
record CulpritRemedies(Finding finding, WaitGraph graph, PoolReading own) {
    private static final String WHAT_HOLDS_THEM =
            "Find out what keeps the connections busy: a slow query, many quick ones, a lock in the database, or a remote call inside a transaction.";

    /** Adds what helps at one step of a chain. The change of a pool whose tasks are awaited is for its own diagnosis to find. */
    void add(Link link, boolean oneName, boolean last) {
        Gate gate = link.gate();
        Work holder = link.holds().isEmpty() ? null : link.top().work();
        if (gate.isForTasks()) {
            String elsewhere = "Act on '" + gate.pool.name() + "'. More threads here would only wait for it too.";
            if (last) {
                finding.addAction(gate.pool == own ? "Find out why its tasks take so long." : elsewhere);
            }
        } else if (link.cannotConnect()) {
            finding.addAction("Check that the database is up, can be reached, and accepts more connections.");
        } else if (link.holds().isEmpty()) {
            finding.addAction(WHAT_HOLDS_THEM);
        } else if (holder == null) {
            finding.addAction("Close the connection on every path of %s. Only a restart brings back those that leaked."
                    .formatted(link.top().who().task()));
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
        double others = Trend.heldBeside(lender.usual, link.top().task().name());
        long queued = link.waiters().stream()
                .filter(work -> work.who().equals(holder.who()))
                .count();
        boolean hog = oneName && (others > 0 || queued < link.waiters().size());
        if (holder.gates.contains(link.gate())) {
            limit(holder, size / 2);
            finding.addAction(
                    "Do not borrow a connection while holding one, as REQUIRES_NEW does. More connections only put this off.");
            return;
        }
        List<Work> hogs = graph.hogs(link);
        if (!hogs.isEmpty()) {
            limitAll(hogs, lender);
            return;
        }
        boolean limited = hog
                && limit(holder, roomFor(lender, graph.scene, link.top().task().name()));
        finding.addAction(
                link.isSurge()
                        ? "Find out who sends so much more of " + holder.place.title()
                                + ". If that is to last, it needs more connections or a cache."
                        : WHAT_HOLDS_THEM);
        // A limit turns away only those that come later. Each that waits is taken to need as long as the oldest has.
        long turns = 1 + queued / size;
        if (limited && turns > 1) {
            String time = duration(link.holdTime().multipliedBy(turns));
            finding.addAction(
                    "Expect the limit to take %s or more to help, since %s more of %s wait for a connection already."
                            .formatted(time, queued, holder.place.title()));
        }
        boolean draining = limitOf(holder) < link.largest().size();
        int more = size + (size + 1) / 2;
        if (!draining && (limited || !hog)) {
            String label = "Try " + more + " connections";
            offer(lender, Remedies.trial(label, lender.name(), Map.of(Setting.MAX_SIZE, more)));
        }
    }

    /** Those that have no limit share what the limits of the others leave, so that no limit in force has to change. */
    private void limitAll(List<Work> hogs, PoolReading lender) {
        String[] names = hogs.stream().map(hog -> hog.task.name()).toArray(String[]::new);
        int room = roomFor(lender, graph.scene, names);
        List<Work> free = hogs.stream().filter(hog -> limitOf(hog) > room).toList();
        int taken = hogs.stream()
                .mapToInt(CulpritRemedies::limitOf)
                .filter(limit -> limit <= room)
                .sum();
        if (free.isEmpty() || taken > room) {
            hogs.forEach(hog -> limit(hog, taken > room ? room / hogs.size() : room));
        } else {
            free.forEach(hog -> limit(hog, (room - taken) / free.size()));
        }
        if (finding.changes.size() > 1) {
            finding.addAction("Send each of these limits. One alone leaves the connections to the other name.");
        }
        finding.addAction(WHAT_HOLDS_THEM);
    }

    private static int limitOf(Work work) {
        return HeldBack.limitOf(work.pool.pool.settings(), work.place.title());
    }

    private void forLock(Link link, Work holder) {
        // Among tasks that take turns, the holder is the oldest too, and is soon another.
        boolean keeps = (graph.isStuck(holder)
                        || link.waiters().stream()
                                .noneMatch(waiter -> waiter.who().equals(holder.who())))
                && link.waiters().stream().anyMatch(graph::mayBeOverdue)
                && link.waiters().stream().allMatch(waiter -> waiter.age().compareTo(holder.age()) <= 0);
        boolean reached = holder.place.activity().endsOnInterrupt(holder.place.stack());
        String task = holder.place.title();
        // An interrupt hits every running task of the name, and some may have no part in this.
        boolean hitsNoOther = graph.scene.worksOf(holder.pool).stream()
                .filter(work -> work != holder && work.who().equals(holder.who()))
                .allMatch(work -> work.gates.contains(link.gate()));
        Change interrupt = Remedies.interrupt(holder.pool.name(), task);
        if (keeps && reached && hitsNoOther && holder.isNamed() && offer(holder.pool, interrupt)) {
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
        int core = Math.min(running, settings.coreSize());
        Map<Setting, Object> sizes = Map.of(Setting.CORE_SIZE, core, Setting.MAX_SIZE, running);
        Change shrink = Remedies.timed("Shrink to " + count(running, "thread", "threads"), pool, null, sizes);
        // With no queue, fewer threads would hold up or refuse the callers. Other tasks of that pool would lose theirs.
        return holder.pool.takesTasks()
                && running < settings.maxSize()
                && graph.scene.worksOf(holder.pool).stream()
                        .allMatch(work -> work.who().equals(holder.who()))
                && settings.queueType() != QueueType.SYNCHRONOUS
                && offer(holder.pool, shrink);
    }

    private boolean offer(PoolReading pool, Change change) {
        return Remedies.canTake(pool.pool, change) && finding.changes.add(change);
    }

    /** One more is spared than of threads, since a task may need a second connection. */
    private static int leavingRoom(int size, double others) {
        return size - Remedies.reserve(size, others, 1);
    }

    /** The connections that these names may have. None is kept for work that has stopped, such as a batch that has ended. */
    private static int roomFor(PoolReading lender, Scene scene, String... names) {
        Set<String> others = new HashSet<>(
                lender.latest == null ? Set.of() : lender.latest.tasks().keySet());
        scene.works.forEach(work -> others.add(work.task.name()));
        List.of(names).forEach(others::remove);
        double usual = others.stream()
                .mapToDouble(name -> Trend.heldBy(lender.usual, name))
                .sum();
        return leavingRoom(lender.stats.threadLimit(), usual);
    }

    /** How many of a name may run and leave connections to the rest, if it holds one on most of so many threads. */
    static int connectionsFor(String name, int threads, Scene scene) {
        int most = Integer.MAX_VALUE;
        for (PoolReading lender : scene.pools) {
            long loans = lender.activity.running().stream()
                    .filter(loan -> loan.name().equals(name))
                    .count();
            if (lender.lends && 2 * loans > threads) {
                most = Math.min(most, roomFor(lender, scene, name));
            }
        }
        return Math.max(1, most);
    }

    /** Cuts an offer of threads that would borrow connections down to those that are spare. */
    void keepWithinConnections(Observation observation) {
        for (PoolReading lender : graph.scene.pools) {
            List<String> loans = lender.activity.running().stream()
                    .filter(loan -> lender.lends && lender != own && graph.scene.runsIn(own, loan.thread()))
                    .map(loan -> loan.name())
                    .toList();
            if (loans.isEmpty()) {
                continue;
            }
            int size = lender.stats.threadLimit();
            double others = Trend.heldBeside(lender.usual, loans.toArray(String[]::new));
            // Where most threads hold one, the rest are only between two loans.
            int busy = observation.busy();
            int needed = 3 * loans.size() >= 2 * busy ? Math.max(busy, loans.size()) : loans.size();
            int free = size - lender.activity.running().size() - (needed - loans.size());
            int spare = Math.max(0, others > 1e-9 ? Math.min(free, leavingRoom(size, others) - needed) : free);
            int most = busy + spare * busy / needed;
            // Threads that come with a fair queue are for the other tasks.
            Predicate<Change> tooMany = change -> change.pool().equals(own.name())
                    && threadsOf(change) > most
                    && !change.settings().containsKey(Setting.QUEUE_TYPE);
            if (finding.changes.removeIf(tooMany)) {
                finding.addEvidence("Its tasks hold %s of the %s connections of %s, which can spare %s more."
                        .formatted(loans.size(), size, lender.name(), spare));
                if (most > busy) {
                    finding.advise(
                            "Do not go above " + most + " threads, or other work gets no connection.",
                            Remedies.tryThreads(observation, most));
                } else {
                    finding.moreThreads = MoreThreads.WOULD_NOT_HELP;
                    finding.withdraw(tooMany);
                    finding.addAction(
                            "Add no thread before there are more connections: it would take one from other work.");
                }
            }
        }
    }

    private static int threadsOf(Change change) {
        Map<Setting, Object> sizes = change.settings();
        return (Integer) sizes.getOrDefault(Setting.CORE_SIZE, sizes.getOrDefault(Setting.MAX_SIZE, 0));
    }
}
