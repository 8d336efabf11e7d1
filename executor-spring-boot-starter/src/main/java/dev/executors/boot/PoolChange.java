package dev.executors.boot;

import dev.executors.Setting;
import dev.executors.TaskAction;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An entry in a pool's history. Each one, apart from the moves of adaptive growth, is also an application event.
 *
 * @param pool the pool's name
 * @param time when it was made
 * @param revision the pool's revision after it
 * @param source what made it
 * @param user who made it, if the request was authenticated
 * @param reason why, if that is known
 * @param differences the values that changed; none if only the time of a revert or the state of a trial did
 * @param revertAt when it will be undone, if it is timed
 * @param trial {@code RUNNING} if it begins a trial, and the outcome if it ends one
 * @param action what was done to the tasks of one name, if that is the change; it leaves the revision alone
 */
public record PoolChange(
        String pool,
        Instant time,
        long revision,
        Source source,
        @Nullable String user,
        @Nullable String reason,
        List<Difference> differences,
        @Nullable Instant revertAt,
        Trial.@Nullable Outcome trial,
        @Nullable Action action) {

    /** What made a change. */
    public enum Source {
        /** A request to change settings, or for an action. */
        OPERATOR,
        /** A request to drop the overrides. */
        RESET,
        /** The end of a timed change. */
        REVERT,
        /** The end of a trial, with its summary as the reason. Unless it undoes something, it leaves the revision alone. */
        TRIAL,
        /** The keys of {@code executors.adopted}, when the pool is adopted. */
        CONFIGURATION,
        /** A new configuration. */
        RELOAD,
        /** Java code that called the pool itself. */
        APPLICATION,
        /** Adaptive growth, which moves the {@code threadLimit} and leaves the revision alone. */
        ADAPTIVE,
        /** Automatic first aid, which the service sent itself. */
        FIRST_AID
    }

    /**
     * One value that changed.
     *
     * @param key its name in JSON, such as {@code coreSize}
     * @param from the value before, or the text {@code unset} if there was none
     * @param to the value after, likewise
     * @param task the name of the tasks that it is for, or null if it is the pool's
     */
    public record Difference(
            String key, Object from, Object to, @Nullable String task) {
        /** A value of the pool. */
        public Difference(String key, Object from, Object to) {
            this(key, from, to, null);
        }

        /** Whether it is a size of the pool that has gone up. */
        public boolean addsThreads() {
            return (key.equals("coreSize") || key.equals("maxSize")) && (int) to > (int) from;
        }

        @Override
        public String toString() {
            return key + (task == null ? " " : " of '" + task + "' ") + Setting.format(from) + " -> "
                    + Setting.format(to);
        }
    }

    /** An action on the tasks of one name, and how many it hit. */
    public record Action(String task, TaskAction action, int hit) {
        @Override
        public String toString() {
            return Setting.format(action) + " of '" + task + "' hit " + hit;
        }
    }

    /** The change as a line of the log. */
    @Override
    public String toString() {
        String what = differences.isEmpty()
                ? Objects.toString(action, "no value changed")
                : differences.stream().map(Difference::toString).collect(Collectors.joining(", "));
        return Problem.oneLine("Pool '" + pool + "', revision " + revision + ": " + what + "; source: "
                + Setting.format(source)
                + (user == null ? "" : "; user: " + user)
                + (revertAt == null ? "" : "; reverts at " + revertAt)
                + (trial == null ? "" : "; trial: " + Setting.format(trial))
                + (reason == null ? "" : "; reason: " + reason));
    }
}
