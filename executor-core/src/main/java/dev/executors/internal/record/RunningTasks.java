package dev.executors.internal.record;

import java.util.Map;

/**
 * The counts and the ages of a pool's tasks at one instant. Ages are in nanoseconds.
 *
 * @param youngest the age of the youngest running task, or -1 if none runs
 * @param unseen how many of the completed tasks may have failed unseen
 */
public record RunningTasks(Map<String, Named> byName, long youngest, long unseen) {

    /** The age of the oldest running task, or 0 if none is known. */
    long oldest() {
        long oldest = Math.max(0, youngest);
        for (Named named : byName.values()) {
            oldest = Math.max(oldest, named.oldest);
        }
        return oldest;
    }

    /** The tasks of one name. The ages are of those that run. */
    public record Named(long completed, long failed, double ageSum, long oldest) {
        public static final Named NONE = new Named(0, 0, 0, 0);

        public Named plus(Named other) {
            return new Named(
                    completed + other.completed,
                    failed + other.failed,
                    ageSum + other.ageSum,
                    Math.max(oldest, other.oldest));
        }
    }
}
