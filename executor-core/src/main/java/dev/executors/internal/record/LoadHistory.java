package dev.executors.internal.record;

import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Trouble;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** From a pool's seconds, keeps the recent load, the usual load and the spells of trouble. Not thread-safe. */
final class LoadHistory {
    private static final double RECENT_SECONDS = 15;
    private static final int MAX_TROUBLES = 20;

    /** Trouble has ended after this long without any. */
    private static final double CALM_SECONDS = 5;

    /** A second enters the usual load only after this long, because tasks slow down before a queue shows it. */
    private static final double PROBATION_SECONDS = 3;

    /** Each such span of calm leaves 37% of the weight to what was usual before. */
    private static final double USUAL_SECONDS = 900;

    /** Only this much of an idle spell counts, so that a night with no tasks does not make the usual rate nothing. */
    private static final double MAX_IDLE_SECONDS = 60;

    private final Deque<LoadSums> recent = new ArrayDeque<>();
    private final Deque<LoadSums> onProbation = new ArrayDeque<>();
    private final LoadSums usual = new LoadSums();

    /** Newest first. */
    private final Deque<Trouble> troubles = new ArrayDeque<>();

    private long lastTroubledAt;
    private double calmSeconds;
    private double idleSeconds;

    /** After trouble: for how much longer tasks that are still slow are kept out of the usual load. */
    private double aftermathSeconds;

    /**
     * Takes the next second, or a longer idle span.
     *
     * @return the trouble that it began, continued or ended, or null
     */
    @Nullable
    Trouble add(Interval second, LoadSums tasks) {
        tasks.add(second);
        addRecent(second, tasks);
        double idleBefore = idleSeconds;
        idleSeconds = second.isIdle() ? idleSeconds + second.seconds() : 0;
        if (second.troubled() || second.turnedAway() > 0) {
            onProbation.clear();
            return continueTrouble(second);
        }
        if (isInTrouble()) {
            calmSeconds += second.seconds();
            return calmSeconds >= CALM_SECONDS ? endTrouble() : troubles.getFirst();
        }
        if (aftermathSeconds > 0) {
            // More threads can end the trouble while its cause goes on.
            boolean recovered = tasks.hasRuns() && !tasks.isMuchSlowerThan(usual);
            aftermathSeconds = recovered ? 0 : aftermathSeconds - second.seconds();
            if (aftermathSeconds > 0) {
                return null;
            }
        }
        if (second.sizable()
                && (idleBefore < MAX_IDLE_SECONDS || !second.isIdle())
                && (second.completed() > 0 || !onProbation.isEmpty())) {
            onProbation.addLast(idleSeconds > MAX_IDLE_SECONDS ? idle(second, MAX_IDLE_SECONDS - idleBefore) : tasks);
            while (secondsIn(onProbation) - onProbation.getFirst().seconds() >= PROBATION_SECONDS) {
                LoadSums passed = onProbation.removeFirst();
                usual.add(passed, Math.exp(-passed.seconds() / USUAL_SECONDS));
            }
        }
        return null;
    }

    /** An idle span is cut into seconds, so that {@link #recent} can take just a part of it. */
    private void addRecent(Interval second, LoadSums tasks) {
        if (second.isIdle() && second.seconds() >= 2) {
            for (int i = 0; i < Math.min(RECENT_SECONDS, Math.round(second.seconds())); i++) {
                recent.addLast(idle(second, 1));
            }
        } else {
            recent.addLast(tasks);
        }
        while (secondsIn(recent) - recent.getFirst().seconds() >= RECENT_SECONDS) {
            recent.removeFirst();
        }
    }

    private static LoadSums idle(Interval like, double seconds) {
        LoadSums sums = new LoadSums();
        sums.add(like.idle(like.end(), seconds));
        return sums;
    }

    private static double secondsIn(Deque<LoadSums> spans) {
        return spans.stream().mapToDouble(LoadSums::seconds).sum();
    }

    private Trouble continueTrouble(Interval second) {
        Instant start = Instant.ofEpochMilli(second.end() - Math.round(second.seconds() * 1000.0));
        Trouble soFar = isInTrouble() ? troubles.removeFirst() : new Trouble(start, null, 0);
        troubles.addFirst(new Trouble(soFar.began(), null, soFar.turnedAway() + second.turnedAway()));
        if (troubles.size() > MAX_TROUBLES) {
            troubles.removeLast();
        }
        lastTroubledAt = second.end();
        calmSeconds = 0;
        return troubles.getFirst();
    }

    private Trouble endTrouble() {
        aftermathSeconds = USUAL_SECONDS;
        Trouble open = troubles.removeFirst();
        troubles.addFirst(new Trouble(open.began(), Instant.ofEpochMilli(lastTroubledAt), open.turnedAway()));
        return troubles.getFirst();
    }

    boolean isInTrouble() {
        return !troubles.isEmpty() && troubles.getFirst().ended() == null;
    }

    List<Trouble> troubles() {
        return List.copyOf(troubles);
    }

    /** The latest seconds that together are nearest to the span; at least one, if there is one. */
    Load recent(double seconds) {
        Deque<LoadSums> chosen = new ArrayDeque<>();
        for (var spans = recent.descendingIterator();
                spans.hasNext() && secondsIn(chosen) < Math.max(0.1, seconds - 0.5); ) {
            chosen.addFirst(spans.next());
        }
        LoadSums total = new LoadSums();
        chosen.forEach(span -> total.add(span, 1));
        return total.toLoad();
    }

    Optional<Load> usual() {
        return usual.hasCompletions() ? Optional.of(usual.toLoad()) : Optional.empty();
    }
}
