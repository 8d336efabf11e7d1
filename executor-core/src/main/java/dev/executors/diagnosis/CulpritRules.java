package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.number;
import static dev.executors.diagnosis.Formats.subject;
import static java.util.stream.Collectors.joining;

import dev.executors.PoolRecorder.Load;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Gate.Hold;
import dev.executors.diagnosis.Gate.Kind;
import dev.executors.diagnosis.WaitGraph.Link;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a chain of waits as one story, which is the same for the pools that wait and for the pool that holds them up. */
record CulpritRules(WaitGraph graph, PoolReading own) {
    /** A name that has less of the connections is not their hog. Nor is one whose share grew less, if others are slow too. */
    private static final double MIN_HOG_SHARE = 0.4;

    private static final double MIN_HOG_GROWTH = 1.3;

    /** Finds that this pool waits for other work, or holds something that other work waits for. */
    Optional<Finding> chain() {
        return Stream.concat(
                        Stream.of(chainFrom(own)).filter(chain -> !chain.isEmpty()),
                        chainsToHere().filter(chain -> !last(chain).gate().isForTasks()))
                .findFirst()
                .map(this::tell);
    }

    /** Finds that other pools wait for this one's tasks. */
    Optional<Finding> awaited() {
        return chainsToHere().findFirst().map(this::tell);
    }

    /** Adds the waits that are no part of the verdict's story. */
    void addWaits(Finding finding, TaskFlow flow) {
        List<Work> works = graph.scene.worksOf(own);
        List<Gate> gates =
                works.stream().flatMap(work -> work.gates.stream()).distinct().toList();
        gates.stream()
                .filter(gate -> gate.kind == Kind.LOCK && gate.presumed && finding.verdict == Verdict.BLOCKED)
                .flatMap(gate -> gate.holders().stream().map(holder -> holder.place))
                .filter(place -> !finding.summary.contains(place.describe()))
                .findFirst()
                .ifPresent(place -> finding.addEvidence(
                        "The lock is presumed to be held by " + place.title() + place.describe() + "."));
        if (finding.cause == null) {
            awaited().ifPresent(story -> finding.addEvidence("It holds up other work: " + story.summary));
        }
        List<Gate> subtasks = works.stream()
                .filter(work -> graph.isOld(work.task))
                .flatMap(work -> work.gates.stream()
                        .filter(gate -> gate.subject() == own)
                        .limit(1))
                .toList();
        if (!subtasks.isEmpty()) {
            boolean keyed = subtasks.stream().anyMatch(gate -> gate.behindKey);
            finding.addEvidence(count(subtasks.size(), "worker waits", "workers wait") + " for tasks in this pool"
                    + (keyed ? " that wait for their key, and never start if the worker holds it." : "."));
            finding.actions.add(
                    0, "Give subtasks a pool of their own: once every worker waits for one, the pool deadlocks.");
        }
        if (flow.finished() == 0 && gates.stream().anyMatch(gate -> gate.kind == Kind.PERMIT && gate.holds.isEmpty())) {
            finding.addEvidence(
                    "No task is seen to use a permit. They may have leaked, or be held by the waiters or by code elsewhere.");
        }
    }

    private Stream<List<Link>> chainsToHere() {
        return graph.scene.pools.stream()
                .filter(pool -> pool != own)
                .map(this::chainFrom)
                .filter(chain -> !chain.isEmpty()
                        && culpritOf(last(chain)).pool().equals(own.name())
                        && !victims(chain.get(0)).isEmpty());
    }

    private List<Link> chainFrom(PoolReading pool) {
        List<Link> chain = graph.chainFrom(pool);
        return chain.isEmpty() || hasCulprit(chain) ? chain : List.of();
    }

    /** Tasks that only take turns at a lock or a permit have none. */
    private boolean hasCulprit(List<Link> chain) {
        Link link = chain.get(0);
        if (link.gate().kind == Kind.CONNECTION || link.gate().isForTasks() || chain.size() > 1) {
            return true;
        }
        boolean waitsToo = victims(link).size() < link.waiters().size();
        boolean holdsLong = link.gate().holders().stream().anyMatch(graph::mayBeOverdue);
        return !link.holds().isEmpty() && !victims(link).isEmpty() && (holdsLong || !waitsToo);
    }

    private Finding tell(List<Link> chain) {
        Link end = last(chain);
        List<String> summary = new ArrayList<>();
        Optional<Work> waiter = mostTelling(chain.get(0));
        for (Link link : chain) {
            summary.add(describeWait(waiter, link.gate()));
            summary.add(describeHolder(link, waiter.map(work -> work.pool).orElse(own), link.equals(end)));
            waiter = link.largest().stream().findFirst().map(Hold::work);
        }
        Verdict verdict =
                end.gate().kind == Kind.CONNECTION && !end.gate().opens ? Verdict.DEADLOCKED : Verdict.BLOCKED;
        Finding finding = new Finding(verdict, MoreThreads.WOULD_NOT_HELP, String.join(" ", summary));
        finding.cause = culpritOf(end);
        finding.awaitedPool = end.gate().isForTasks() && end.gate().pool != own ? end.gate().pool.recorder : null;
        addWaiters(finding, chain.get(0));
        if (chain.stream().anyMatch(link -> link.gate().presumed)) {
            finding.addEvidence("The JVM does not show every step of this chain, so a part of it is presumed.");
        }
        CulpritRemedies remedies = new CulpritRemedies(finding, graph, own);
        for (Link link : chain) {
            remedies.add(link, standsOut(link), link.equals(end));
        }
        finding.changes.sort(Comparator.comparing(
                change -> change.task() == null || !change.pool().equals(own.name())));
        return finding;
    }

    /** The waiter to name: a victim before the culprit, this pool's before another's, and then of the commonest name. */
    private Optional<Work> mostTelling(Link link) {
        List<Work> victims = victims(link).isEmpty() ? link.waiters() : victims(link);
        List<Work> here = victims.stream().filter(work -> work.pool == own).toList();
        return WaitGraph.largest(here.isEmpty() ? victims : here, Work::who).stream()
                .findFirst();
    }

    private List<Work> victims(Link link) {
        List<Cause> culprits = Stream.concat(
                        Stream.of(culpritOf(link)), graph.hogs(link).stream().map(Work::who))
                .toList();
        return link.waiters().stream()
                .filter(work -> !culprits.contains(work.who()))
                .toList();
    }

    private Cause culpritOf(Link link) {
        return standsOut(link) ? link.top().who() : new Cause(link.gate().pool.name(), null);
    }

    /** When the database is slow for all, the busiest route holds most connections, and is not to blame. */
    private boolean standsOut(Link link) {
        if (link.holds().isEmpty() || link.cannotConnect()) {
            return false;
        }
        if (link.gate().kind != Kind.CONNECTION
                || graph.hogs(link).stream()
                        .anyMatch(hog -> hog.who().equals(link.top().who()))) {
            return true;
        }
        Load usual = link.gate().pool.usual;
        Hold top = link.top();
        double share = (double) link.largest().size() / link.holds().size();
        boolean grew = share * Trend.heldBeside(usual)
                >= MIN_HOG_GROWTH * Trend.heldBy(usual, top.task().name());
        boolean othersAreSlow =
                link.holds().stream().anyMatch(hold -> !hold.who().equals(top.who()) && graph.isOld(hold.task()));
        return share >= MIN_HOG_SHARE && (grew || !othersAreSlow);
    }

    private String describeWait(Optional<Work> waiter, Gate gate) {
        String what = switch (gate.kind) {
            case CONNECTION -> "a connection of " + gate.pool.name();
            case RESULT, QUEUE -> "tasks of '" + gate.pool.name() + "'";
            case LOCK -> "a lock";
            case PERMIT -> "a permit";
        };
        boolean inPlace = !gate.isForTasks() && gate.kind != Kind.CONNECTION;
        return waiter.map(work -> "%s waits for %s%s."
                        .formatted(name(work, own), what, inPlace ? Frames.at(work.place.stack()) : ""))
                .orElse("Threads outside the pools wait for " + what + ".");
    }

    private String describeHolder(Link link, PoolReading waiting, boolean last) {
        Gate gate = link.gate();
        int size = gate.kind == Kind.CONNECTION ? gate.pool.stats.threadLimit() : gate.pool.stats.activeCount();
        int all = Math.max(link.holds().size(), size);
        if (link.cannotConnect()) {
            return "Only %s of %s are in use, so it cannot open more."
                    .formatted(gate.pool.stats.activeCount(), gate.pool.stats.threadLimit());
        } else if (link.holds().isEmpty()) {
            return gate.isForTasks() ? "That pool does not start them." : "It does not show who holds them.";
        }
        Hold oldest = link.top();
        Work work = oldest.work();
        int held = link.largest().size();
        String time = "for " + duration(link.holdTime())
                + (gate.kind == Kind.CONNECTION || work == null ? gate.pool : work.pool)
                        .usualRun(oldest.task().name())
                        .map(usual -> " against " + duration(usual) + " before")
                        .orElse("");
        if (work == null) {
            return "Nobody uses %s of %s: %s borrowed them, and has moved on. They are out %s."
                    .formatted(held, all, oldest.who().task(), time);
        }
        if (link.isSurge()) {
            String task = oldest.task().name();
            // Quick loans change hands while they are listed.
            held = Math.min(all, Math.max(held, (int) Math.round(Trend.heldBy(gate.pool.latest, task))));
            time = "because it comes more often: %s loans a second against %s before, each %s"
                    .formatted(
                            number(Trend.rateOf(gate.pool.latest, task)),
                            number(Trend.rateOf(gate.pool.usual, task)),
                            time);
        }
        String what = switch (gate.kind) {
            case CONNECTION -> held + " of " + all;
            case RESULT, QUEUE -> held + " of its " + count(all, "busy thread", "busy threads");
            case LOCK -> "it";
            case PERMIT -> held + " of the " + link.holds().size() + " that are seen in use";
        };
        boolean wantsMore = link.largest().stream()
                .allMatch(hold -> hold.work() != null && hold.work().gates.contains(gate));
        String nested = ", and the holders themselves wait for another" + Frames.at(work.place.stack());
        String place = wantsMore ? nested : last ? work.place.describe() : "";
        return (standsOut(link) ? "" : "No one name is to blame. ")
                + "%s holds %s, %s%s.".formatted(name(work, gate.isForTasks() ? gate.pool : waiting), what, time, place)
                + graph.hogs(link).stream()
                        .filter(hog -> !hog.who().equals(work.who()))
                        .map(hog -> " " + name(hog, waiting) + " keeps connections long too.")
                        .collect(joining());
    }

    /** The pool is left out where the reader knows it, and for a thread that is only known by its connection. */
    private static String name(Work work, PoolReading known) {
        return subject(work.place.title())
                + (work.pool == known || work.pool.lends ? "" : " of '" + work.pool.name() + "'");
    }

    private void addWaiters(Finding finding, Link link) {
        Cause culprit = culpritOf(link);
        long culprits = link.waiters().stream()
                .filter(work -> work.who().equals(culprit))
                .count();
        String ownPart = culprits == 0 ? "" : ", " + culprits + " of them for " + culprit.task() + " itself";
        String all = count(link.waiters().size(), "thread is held up", "threads are held up");
        mostTelling(link)
                .ifPresent(work -> finding.addEvidence("%s in this way%s. The oldest of %s has run for %s%s."
                        .formatted(all, ownPart, work.place.title(), duration(work.age()), work.place.describe())));
    }

    private static Link last(List<Link> chain) {
        return chain.get(chain.size() - 1);
    }
}
