package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.PoolStats.Figure;
import dev.executors.internal.observe.Poller;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pool's flight recorder: the one measurement behind its timeline, condition, diagnosis, advice and adaptive growth. It
 * keeps about 460 kB for a busy pool. A shared background thread reads a pool four times a second while it has
 * work, and not at all while it is idle. An {@link ObservedPool} cannot say when work comes, so it is {@linkplain #poll polled}.
 */
public final class PoolRecorder {
    /**
     * A span of the timeline. Threads, active, waiting and the ages are the highest that were seen in it, and the condition the
     * worst.
     *
     * @param end for display, and to select the points after this one. It increases from point to point, even if the wall
     *     clock is set back. For elapsed time, add up {@code seconds}.
     * @param arrivals tasks submitted or, in a scheduler, fallen due; those that were turned away included
     * @param completed tasks that ended, failures included
     * @param meanWait null if no task was seen to start
     * @param meanRun null if no task was seen to end
     * @param oldestWait the age of the oldest waiting task; null if it is not known, and in a polled pool a lower bound
     * @param oldestRunning the same for the running tasks
     * @param missing the figures that the pool did not keep, whose components mean nothing. One of our own pools lacks
     *     the count of failures in a span in which a task may have failed unseen.
     */
    public record Point(
            Instant end,
            double seconds,
            int threads,
            int threadLimit,
            int active,
            int waiting,
            long arrivals,
            long completed,
            long failed,
            long turnedAway,
            @Nullable Duration meanWait,
            @Nullable Duration meanRun,
            @Nullable Duration oldestWait,
            @Nullable Duration oldestRunning,
            PoolCondition condition,
            Set<Figure> missing) {

        /** Whether the pool kept this figure. */
        public boolean has(Figure figure) {
            return !missing.contains(figure);
        }

        /** Whether the arrivals are known. */
        public boolean hasArrivals() {
            return dev.executors.internal.record.Load.showsArrivals(missing);
        }
    }

    /**
     * A pool's load over some time.
     *
     * @param seconds how much time it covers; if 0, the rates mean nothing
     * @param arrivalsPerSecond NaN if the pool's counts do not show them
     * @param threadLimit as it was at the end
     * @param tasks by {@linkplain TaskSubmitter#named name}
     */
    public record Load(
            double seconds,
            double arrivalsPerSecond,
            double completedPerSecond,
            double failedPerSecond,
            double turnedAwayPerSecond,
            int threadLimit,
            @Nullable Duration meanRun,
            Map<String, TaskLoad> tasks) {}

    /**
     * The load of the tasks with one name.
     *
     * @param busyThreads the mean number of threads that they held, counting those that have not ended
     * @param failingThreads the part of that which went to runs that failed
     */
    public record TaskLoad(
            double completedPerSecond,
            double failedPerSecond,
            @Nullable Duration meanRun,
            double busyThreads,
            double failingThreads) {}

    /**
     * A spell in which tasks were turned away, or for whole seconds waited too long or were newly stuck. Its start identifies it.
     * Its times are on the clock of {@link Point#end}, and a step of the wall clock does not change its length.
     *
     * @param ended null until five seconds have passed with no trouble
     */
    public record Trouble(Instant began, @Nullable Instant ended, long turnedAway) {}

    final Recorder recorder;

    PoolRecorder(Recorder recorder) {
        this.recorder = recorder;
    }

    /** The pool's one recorder. The first call starts it, and it then runs for as long as the pool. */
    public static PoolRecorder of(ManagedExecutor pool) {
        return pool.recorder.acquire().view;
    }

    /**
     * Records a pool of another kind until {@link #stopPolling}, or until the recorder is unreachable. It is polled four
     * times a second while it has work, and once a second otherwise. A pool that hangs or throws holds up no other.
     */
    public static PoolRecorder poll(String name, ObservedPool pool) {
        Poller poller = Poller.start(requireNonNull(name, "name"), requireNonNull(pool, "pool"));
        return new PoolRecorder(poller.recorder());
    }

    /** Ends what {@link #poll} began. It does nothing to the recorder of one of our own pools. */
    public void stopPolling() {
        if (recorder.pool().isPolled()) {
            recorder.stop();
        }
    }

    /** How the pool is now. It is stalled once every running task is 30 seconds old. */
    public PoolCondition condition() {
        return recorder.condition();
    }

    /** How the pool is now, given how old every running task must be for it to be stalled. */
    public PoolCondition condition(Duration stalledAfter) {
        return recorder.condition(stalledAfter);
    }

    /** Oldest first: by the second for 10 minutes, and by 5 minutes for 24 hours. An idle span is one long point. */
    public List<Point> timeline() {
        return recorder.timeline();
    }

    /** The load in the last whole seconds, at most 15. */
    public Load recent(Duration span) {
        return recorder.recent(span);
    }

    /**
     * The load in the seconds with no trouble, mostly those of the last 15 minutes. However long trouble lasts, it never
     * becomes usual. Empty if no task has been seen to end in such a second.
     */
    public Optional<Load> usual() {
        return recorder.usual();
    }

    /** The latest 20 spells of trouble, newest first. */
    public List<Trouble> troubles() {
        return recorder.troubles();
    }
}
