package dev.executors;

/**
 * The counts of the tasks with one name.
 *
 * @param waiting tasks in the queue, except a scheduler's that are not due; in a queue of over 10,000, an estimate from
 *     the first 10,000
 * @param completed tasks that ran, failures included
 * @param turnedAway as in {@link PoolStats#turnedAwayCount}
 */
public record TaskStats(String name, int waiting, int running, long completed, long failed, long turnedAway) {}
