package dev.executors;

/**
 * The counts of the tasks with one name.
 *
 * @param waiting tasks in the queue, except a scheduler's that are not due
 * @param completed tasks that ran, failures included
 * @param turnedAway as in {@link PoolStats#turnedAwayCount}
 */
public record TaskStats(String name, int waiting, int running, long completed, long failed, long turnedAway) {}
