package dev.executors.internal.record;

import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Trouble;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** From a pool's seconds, keeps the recent load, the usual load and the spells of trouble. Not thread-safe. */
final class LoadHistory {
    private static final int RECENT_SECONDS = 15;
    private static final int MAX_TROUBLES = 20;

    /** Trouble has ended after this long without any. */
    private static final double CALM_SECONDS = 5;

    /** A second enters the usual load only after this long, because tasks slow down before a queue shows it. */
    private static final double PROBATION_SECONDS = 3;

    /** Each such span of calm leaves 37% of the weight to what was usual before. */
    private static final double USUAL_SECONDS = 900;

    /** Only this much of an idle spell counts, so that a night with no tasks does not make the usual rate nothing. */
    private static final double MAX_IDLE_SECONDS = 60;

    private final Deque<NamedLoads> recent = new ArrayDeque<>();
    private final Deque<NamedLoads> onProbation = new ArrayDeque<>();
    private NamedLoads usual = NamedLoads.NONE;

    /** Newest first. */
    private final Deque<Trouble> troubles = new ArrayDeque<>(MAX_TROUBLES);

    private long lastTroubledAt;
    private long refusedBefore;
    private double calmSeconds;
    private double idleSeconds;

    /** After trouble: for how much longer tasks that are still slow are kept out of the usual load. */
    private double aftermathSeconds;

    /**
     * Takes the next second, or a longer idle span.
     *
     * @param end in milliseconds since the epoch
     * @param refusedSoFar by limits. One that does its job is no trouble, so these count only while some is open.
     * @param onTrial whether a change that may be undone was in force, or work was held back; that says nothing of what is usual
     * @return the trouble that it began, continued or ended, or null
     */
    @Nullable
    Trouble add(long end, NamedLoads tasks, long refusedSoFar, boolean onTrial) {
        long refused = refusedSoFar - refusedBefore;
        refusedBefore = refusedSoFar;
        Load second = tasks.total();
        addRecent(tasks);
        double idleBefore = idleSeconds;
        idleSeconds = second.isIdle() ? idleSeconds + second.seconds() : 0;
        if (second.isTroubled() || isInTrouble()) {
            return followTrouble(end, second, refused);
        }
        if (onTrial) {
            return null;
        }
        if (aftermathSeconds > 0) {
            // More threads can end the trouble while its cause goes on.
            boolean recovered = second.timed() > 0 && !tasks.isMuchSlowerThan(usual);
            aftermathSeconds = recovered ? 0 : aftermathSeconds - second.seconds();
            if (aftermathSeconds > 0) {
                return null;
            }
        }
        if (second.state().sizable()
                && (idleBefore < MAX_IDLE_SECONDS || !second.isIdle())
                && (second.completed() + second.timed() > 0 || !onProbation.isEmpty())) {
            onProbation.addLast(idleSeconds > MAX_IDLE_SECONDS ? tasks.idleFor(MAX_IDLE_SECONDS - idleBefore) : tasks);
            while (secondsIn(onProbation) - onProbation.getFirst().seconds() >= PROBATION_SECONDS) {
                NamedLoads passed = onProbation.removeFirst();
                usual = usual.plus(passed, Math.exp(-passed.seconds() / USUAL_SECONDS));
            }
        }
        return null;
    }

    /** An idle span is cut into seconds, so that {@link #recent} can take just a part of it. */
    private void addRecent(NamedLoads second) {
        if (second.total().isIdle() && second.seconds() >= 2) {
            for (int i = 0; i < Math.min(RECENT_SECONDS, Math.round(second.seconds())); i++) {
                recent.addLast(second.idleFor(1));
            }
        } else {
            recent.addLast(second);
        }
        while (secondsIn(recent) - recent.getFirst().seconds() >= RECENT_SECONDS) {
            recent.removeFirst();
        }
    }

    private static double secondsIn(Deque<NamedLoads> spans) {
        return spans.stream().mapToDouble(NamedLoads::seconds).sum();
    }

    private Trouble followTrouble(long end, Load second, long refused) {
        onProbation.clear();
        aftermathSeconds = USUAL_SECONDS;
        lastTroubledAt = second.isTroubled() ? end : lastTroubledAt;
        calmSeconds = second.isTroubled() ? 0 : calmSeconds + second.seconds();
        Instant start = Instant.ofEpochMilli(end - Math.round(second.seconds() * 1000.0));
        Trouble soFar = isInTrouble() ? troubles.getFirst() : new Trouble(start, null, 0);
        Trouble next = new Trouble(
                soFar.began(),
                calmSeconds >= CALM_SECONDS ? Instant.ofEpochMilli(lastTroubledAt) : null,
                soFar.turnedAway() + (long) second.turnedAway() + refused);
        // Nothing is taken out until its successor exists, as the heap may be full.
        if (isInTrouble()) {
            troubles.removeFirst();
        } else if (troubles.size() == MAX_TROUBLES) {
            troubles.removeLast();
        }
        troubles.addFirst(next);
        return next;
    }

    boolean isInTrouble() {
        return !troubles.isEmpty() && troubles.getFirst().ended() == null;
    }

    Load lastSecond() {
        return recent.isEmpty() ? Load.NONE : recent.getLast().total();
    }

    List<Trouble> troubles() {
        return List.copyOf(troubles);
    }

    /** The latest seconds that together are nearest to the span; at least one, if there is one. */
    PoolRecorder.Load recent(double seconds) {
        return latest(seconds).toRates();
    }

    Load recent(String task, double seconds) {
        return latest(seconds).tasks().getOrDefault(task, Load.NONE);
    }

    private NamedLoads latest(double seconds) {
        Deque<NamedLoads> chosen = new ArrayDeque<>();
        for (var spans = recent.descendingIterator();
                spans.hasNext() && secondsIn(chosen) < Math.max(0.1, seconds - 0.5); ) {
            chosen.addFirst(spans.next());
        }
        return chosen.stream().reduce(NamedLoads.NONE, (sum, later) -> sum.plus(later, 1));
    }

    /** What is usual for the tasks of one name; nothing, if none has ended in a calm second. */
    Load usual(String task) {
        return usual.tasks().getOrDefault(task, Load.NONE);
    }

    Optional<PoolRecorder.Load> usual() {
        return usual.total().completed() + usual.total().timed() > 0 ? Optional.of(usual.toRates()) : Optional.empty();
    }
}
