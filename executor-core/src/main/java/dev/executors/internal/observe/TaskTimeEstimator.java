package dev.executors.internal.observe;

import static dev.executors.PoolStats.Figure.ACTIVE_COUNT;
import static dev.executors.PoolStats.Figure.COMPLETED_TASK_COUNT;
import static dev.executors.PoolStats.Figure.FAILED_TASK_COUNT;
import static dev.executors.PoolStats.Figure.OLDEST_WAIT;
import static dev.executors.PoolStats.Figure.QUEUE_SIZE;

import dev.executors.PoolStats;
import dev.executors.internal.Ticker;
import dev.executors.internal.record.Counts;
import dev.executors.internal.record.Load;
import dev.executors.internal.record.RunningTasks;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** What a series of a pool's counts shows of its tasks' times. Times are in nanoseconds. Thread-safe. */
final class TaskTimeEstimator {
    /** Bounds the memory. Fewer marks only make the oldest wait look shorter. */
    private static final int MAX_MARKS = 2400;

    /** By this time, so many tasks had been accepted. */
    private record Mark(long at, long accepted) {}

    /** Little's law: the time that tasks spend in a state is the number of them in it, summed over the time. */
    private static final class Occupancy {
        /** What no task that has left accounts for yet. */
        double seconds;

        /** Short tasks are seldom seen. They are held back until one is, so that no time is ever given as 0. */
        long unseen;

        /** Gives the times of the tasks that have left. Nothing shows how they vary, so they are taken to be exponential. */
        Load add(int before, int now, long left, double elapsed) {
            seconds += (before + (double) now) / 2 * elapsed;
            unseen += left;
            if (unseen == 0 || seconds == 0) {
                return Load.NONE;
            }
            // The tasks that are still there keep their share.
            double sum = now == 0 ? seconds : seconds * unseen / (unseen + now);
            Load times = Load.runs(unseen, sum, 2 * sum * sum / unseen, 0);
            seconds -= sum;
            unseen = 0;
            return times;
        }
    }

    private final Occupancy running = new Occupancy();
    private final Occupancy waiting = new Occupancy();

    /** Oldest first. */
    private final Deque<Mark> marks = new ArrayDeque<>(0);

    private PoolStats last = PoolStats.builder().build();
    private long lastAt;
    private long changedAt;
    private long backlogSince = Ticker.NEVER;

    // These only grow, although a pool that is restarted counts from 0 again.
    private long completed;
    private long failed;

    // The tasks that no hook has told of.
    private int unnamedActive;
    private long unnamedCompleted;
    private long unnamedFailed;

    /**
     * Takes the next counts, and estimates the times since the last: the waits of all tasks, and the runs of those with no name.
     *
     * @param active the running tasks with no name
     * @param named the counts of all the others
     */
    synchronized Load add(PoolStats stats, int active, RunningTasks.Named named, long now, long targetWait) {
        completed += Counts.growth(stats, COMPLETED_TASK_COUNT, PoolStats::completedTaskCount, last);
        failed += Counts.growth(stats, FAILED_TASK_COUNT, PoolStats::failedTaskCount, last);
        // A hook tells of an end a moment before the pool counts it.
        long ended = Math.max(0, completed - named.completed() - unnamedCompleted);
        long started = Counts.growth(stats, COMPLETED_TASK_COUNT, TaskTimeEstimator::started, last);
        double elapsed = (now - lastAt) / 1e9;
        boolean counted = stats.has(COMPLETED_TASK_COUNT) && last.has(COMPLETED_TASK_COUNT);
        Load runs = counted && stats.has(ACTIVE_COUNT) ? running.add(unnamedActive, active, ended, elapsed) : Load.NONE;
        Load waits = counted && stats.has(QUEUE_SIZE)
                ? waiting.add(last.waitingCount(), stats.waitingCount(), started, elapsed)
                : Load.NONE;
        unnamedActive = active;
        unnamedCompleted += ended;
        unnamedFailed = Math.max(unnamedFailed, failed - named.failed());

        if (!isUnchanged(stats)) {
            changedAt = now;
        }
        backlogSince = stats.waitingCount() > 0 ? Math.min(backlogSince, now) : Ticker.NEVER;
        // The share that a long queue keeps is too large once it empties. No task has waited since before its mark's
        // poll.
        double longestWait = elapsed + (marks.isEmpty() ? 0 : (now - marks.getFirst().at) / 1e9);
        // Early in a backlog that share is too small, since those who leave are the oldest. The last of them had come
        // by its mark.
        double shortestWait = (lastAt - acceptedBy(started(stats), lastAt)) / 1e9;
        mark(stats, now);
        last = stats;
        lastAt = now;
        long waited = (long) waits.timed();
        double meanWait = waited == 0 ? 0 : Math.max(shortestWait, Math.min(waits.runTime(), longestWait));
        return runs.plus(Load.waits(waited, waited * meanWait, meanWait * 1e9 > targetWait ? waited : 0));
    }

    /** Takes a time at which the counts were still the last ones, those of an idle pool. */
    synchronized void restedUntil(long now) {
        lastAt = now;
    }

    private void mark(PoolStats stats, long now) {
        long started = started(stats);
        long accepted = started + stats.waitingCount();
        if (stats.waitingCount() == 0
                || !stats.has(COMPLETED_TASK_COUNT)
                || stats.completedTaskCount() < last.completedTaskCount()) {
            marks.clear();
            return;
        }
        marks.removeIf(mark -> mark.accepted <= started);
        if (marks.isEmpty() || (marks.size() < MAX_MARKS && accepted > marks.getLast().accepted)) {
            marks.addLast(new Mark(now, accepted));
        }
    }

    /** When the counts first showed that so many tasks had been accepted, if a mark has that. */
    private long acceptedBy(long tasks, long otherwise) {
        return marks.stream()
                .filter(mark -> mark.accepted >= tasks)
                .findFirst()
                .map(Mark::at)
                .orElse(otherwise);
    }

    private static long started(PoolStats stats) {
        return stats.completedTaskCount() + stats.activeCount();
    }

    /** If fewer tasks have started than had been accepted at some time, one of those has waited since then. */
    synchronized PoolStats withOldestWait(PoolStats stats, long now) {
        if (stats.has(OLDEST_WAIT) || stats.waitingCount() == 0) {
            return stats;
        }
        long since = acceptedBy(started(stats) + 1, now);
        return new PoolStats(
                stats.poolSize(),
                stats.activeCount(),
                stats.largestPoolSize(),
                stats.threadLimit(),
                stats.queueSize(),
                stats.delayedCount(),
                stats.queueRemainingCapacity(),
                Duration.ofNanos(Math.max(0, now - since)),
                stats.taskCount(),
                stats.completedTaskCount(),
                stats.failedTaskCount(),
                stats.rejected(),
                stats.dropped(),
                stats.missing());
    }

    /** For how long no task has started or ended, which every running task is at least as old as; 0 if none runs. */
    synchronized long unchangedFor(PoolStats stats, long now) {
        return stats.activeCount() > 0 && isUnchanged(stats) ? Math.max(0, now - changedAt) : 0;
    }

    private boolean isUnchanged(PoolStats stats) {
        return stats.has(COMPLETED_TASK_COUNT)
                && stats.completedTaskCount() == last.completedTaskCount()
                && stats.activeCount() == last.activeCount();
    }

    /** For how long every count has shown waiting tasks. */
    synchronized long backlogFor(long now) {
        return Math.max(0, now - backlogSince);
    }

    synchronized void forgetBacklog() {
        backlogSince = Ticker.NEVER;
    }

    synchronized RunningTasks.Named unnamed(long oldest) {
        return new RunningTasks.Named(unnamedCompleted, unnamedFailed, running.seconds * 1e9, oldest);
    }
}
