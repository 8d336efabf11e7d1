package dev.executors.boot.internal.registry;

import dev.executors.QueueType;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.registry.Survey.Fares;
import dev.executors.boot.internal.registry.Survey.Work;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides what a pool's own rate cannot: whether a trial harmed other work, and whether it protected any. */
final class ServiceJudge {
    private static final String NO_WORK =
            "But the change holds next to nothing back, so the trouble may have ended by itself.";

    private final String pool;
    private final Survey before;
    private final Survey after;
    private final List<Difference> change;
    private final boolean makesFair;
    private final boolean needsDistress;

    /** Whether all of the pool is held back, as first aid does to one that cannot limit a name. */
    private final boolean restrainsPool;

    /** The names or groups that the change is meant to hold back. */
    private final Set<String> restrained = new HashSet<>();

    ServiceJudge(String pool, List<Difference> change, boolean unattended, Survey before, Survey after) {
        this.pool = pool;
        this.change = change;
        this.before = before;
        this.after = after;
        this.makesFair = change.stream()
                .anyMatch(value -> value.to() == QueueType.FAIR || value.key().equals("fairBy"));
        this.restrainsPool =
                unattended && change.stream().anyMatch(value -> value.key().equals("maxSize") && !value.addsThreads());
        for (Difference value : change) {
            boolean lowered = value.key().equals("maxRunning")
                    && value.to() instanceof Integer to
                    && !(value.from() instanceof Integer from && from < to);
            if (value.task() != null && (lowered || value.to().equals(true))) {
                restrained.add(value.task());
            }
        }
        this.needsDistress = unattended && !restrained.isEmpty();
        if (makesFair) {
            before.busiest().ifPresent(restrained::add);
        }
    }

    /** Whether the change holds some work back for the sake of the rest, so that fewer tasks may end. */
    boolean protects() {
        return makesFair || restrainsPool || !restrained.isEmpty();
    }

    /**
     * The pool's own tasks may well get slower on more threads, which its rate then weighs. More threads can feed a trouble that was
     * there before them, and a change that only restrains cannot.
     *
     * @param competes whether its tasks have got slower, as when they share what other work is short of
     */
    Optional<String> harm(boolean competes) {
        boolean restrains = protects() && change.stream().noneMatch(Difference::addsThreads);
        return after.harm(
                before,
                work -> !isRestrained(work)
                        && (!work.pool().equals(pool) || work.route() || (protects() && work.name() != null)),
                work -> (restrains && before.worsens(work))
                        || ((restrains || !competes) && before.relapsing().contains(work)));
    }

    /** A sentence, if the limited routes have lost more successes than other work has gained or, until the end, may yet gain. */
    Optional<String> loss(boolean atEnd) {
        boolean allWaited =
                before.keepsWaiting() || after.shorterWait(before, pool).isPresent();
        double lost = 0;
        Map<String, Double> gains = new HashMap<>(); // a name may be counted in several pools
        for (var entry : after.work().entrySet()) {
            Work work = entry.getKey();
            Fares now = entry.getValue();
            Fares was = before.work().get(work);
            if (was == null || work.name() == null) {
                continue;
            }
            double usual = was.usual().map(Fare::served).orElse(was.latest().served());
            if (!isRestrained(work)) {
                if (allWaited || (was.suffers() && (!atEnd || now.latest().isBetterThan(was.latest())))) {
                    gains.merge(work.name(), Math.max(now.latest().served(), atEnd ? 0 : usual), Math::max);
                }
            } else if (work.route() && after.turnedAway().getOrDefault(work.name(), 0L) > 0) {
                double expected = Math.min(usual, was.latest().served()); // a surge is meant to be refused
                lost += Math.min(
                        now.earlier().collapseFrom(expected), now.latest().collapseFrom(expected));
            }
        }
        return lost > gains.values().stream().mapToDouble(gain -> gain).sum()
                ? Optional.of(String.format(
                        Locale.ROOT,
                        "The limit cost its own route %.1f successes a second, more than other work gains.",
                        lost))
                : Optional.empty();
    }

    /** None if a change of another pool could have brought it. */
    Optional<String> gainOfARoute() {
        return before.othersChanged() || after.othersChanged()
                ? Optional.empty()
                : after.gain(before, work -> work.route() && isProtected(work));
    }

    /** The outcome of a change that {@link #protects}, given whether the pool saw every failure. */
    Trial judgeProtection(boolean exact) {
        boolean stillThere = restrained.stream()
                        .anyMatch(name -> after.running().containsKey(name)
                                || after.late().contains(name)
                                || after.turnedAway().getOrDefault(name, 0L) > 0)
                || after.work().entrySet().stream()
                        .anyMatch(work -> isRestrained(work.getKey())
                                && work.getValue().latest().busySeconds() > 0);
        if (!stillThere) {
            return new Trial(Outcome.INCONCLUSIVE, "There was no work to hold back.");
        }
        Optional<String> gain = gainOfARoute();
        if (gain.isEmpty() && !exact) {
            return new Trial(Outcome.INCONCLUSIVE, TrialJudge.UNSEEN);
        }
        return gain.or(() -> after.gain(
                        before, work -> work.pool().equals(pool) && work.name() != null && isProtected(work)))
                .or(() -> after.shorterWait(before, pool).filter(wait -> servesOtherRoutes()))
                // The waits are counted as they end, so they show nothing of a server in which no thread came free.
                .or(() -> Optional.of("The other requests now get a thread in time.")
                        .filter(relief -> before.keepsWaiting() && !after.keepsWaiting() && servesOtherRoutes()))
                .or(() -> Optional.of("The other tasks now get a place and start in time.")
                        .filter(relief -> holdsUpOthers(before) && !holdsUpOthers(after)))
                .map(what -> isAtWork()
                        ? new Trial(Outcome.KEPT, what + " The change helped.")
                        : new Trial(Outcome.INCONCLUSIVE, what + " " + NO_WORK))
                .orElseGet(
                        () -> new Trial(Outcome.UNDONE, "The work that it was to protect gained nothing measurable."));
    }

    /** Whether the change still holds work back. The groups of a fair queue are not counted apart, so all names count there. */
    private boolean isAtWork() {
        return after.late().stream().anyMatch(name -> makesFair || restrainsPool || restrained.contains(name))
                || after.work().entrySet().stream().anyMatch(work -> isHeldBack(work.getKey(), work.getValue()));
    }

    /** Work that is back to its usual load did not need the change, although it may reach a limit now and then. */
    private boolean isHeldBack(Work work, Fares fares) {
        if (!work.pool().equals(pool) || work.name() == null || !(makesFair || isRestrained(work))) {
            return false;
        }
        Fare now = fares.latest();
        long refused = after.turnedAway().getOrDefault(work.name(), 0L);
        boolean reached = refused > 0
                || after.queues()
                || change.stream()
                        .anyMatch(value ->
                                value.addsThreads() || (value.to() instanceof Integer most && now.nears(most)));
        // A limit near the usual load keeps a surge from showing in the threads.
        boolean surges = refused > 0
                && fares.usual()
                        .filter(usual -> now.outnumbers(usual, (double) refused / Survey.LEAST_SECONDS))
                        .isPresent();
        return refused > now.ended()
                || surges
                || (reached && fares.usual().map(now::exceeds).orElse(true));
    }

    /** A request has no route while it waits for a thread, so the times of its route do not show that wait. */
    private boolean servesOtherRoutes() {
        return after.work().entrySet().stream()
                .filter(work -> work.getKey().route() && work.getKey().pool().equals(pool))
                .anyMatch(work ->
                        !isRestrained(work.getKey()) && work.getValue().latest().ended() > 0);
    }

    /** Groups are not counted apart, and a full queue may hold no task of those that it turns away. */
    private boolean holdsUpOthers(Survey survey) {
        return !restrained.containsAll(survey.late()) || (makesFair && survey.full());
    }

    /** A little more speed for work that was served anyway is not worth the requests that first aid's limit refuses. */
    private boolean isProtected(Work work) {
        // The distress that began the trial comes in waves, or has reached some of the victims sooner than others.
        Duration tooLong = Fare.TOO_LONG.dividedBy(2);
        return !isRestrained(work) && (!needsDistress || before.keepsWaiting() || before.isInDistress(work, tooLong));
    }

    private boolean isRestrained(Work work) {
        return restrained.contains(work.name()) || (restrainsPool && work.pool().equals(pool));
    }
}
