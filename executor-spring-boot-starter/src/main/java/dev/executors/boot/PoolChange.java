package dev.executors.boot;

import dev.executors.Setting;
import java.time.Instant;
import java.util.List;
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
        Trial.@Nullable Outcome trial) {

    /** What made a change. */
    public enum Source {
        /** A request to change settings. */
        OPERATOR,
        /** A request to drop the overrides. */
        RESET,
        /** The end of a timed change. */
        REVERT,
        /** The end of a trial, with its summary as the reason. Unless it undoes something, it leaves the revision alone. */
        TRIAL,
        /** A new configuration, or the keys of {@code executors.adopted} when the pool is adopted. */
        RELOAD,
        /** Java code that called the pool itself. */
        APPLICATION,
        /** Adaptive growth, which moves the {@code threadLimit} and leaves the revision alone. */
        ADAPTIVE
    }

    /**
     * One value that changed.
     *
     * @param key its name in JSON, such as {@code coreSize}
     * @param from the value before
     * @param to the value after
     */
    public record Difference(String key, Object from, Object to) {
        @Override
        public String toString() {
            return key + " " + Setting.format(from) + " -> " + Setting.format(to);
        }
    }

    /** The change as a line of the log. */
    @Override
    public String toString() {
        String what = differences.isEmpty()
                ? "no value changed"
                : differences.stream().map(Difference::toString).collect(Collectors.joining(", "));
        return Problem.oneLine("Pool '" + pool + "', revision " + revision + ": " + what + "; source: "
                + Setting.format(source)
                + (user == null ? "" : "; user: " + user)
                + (revertAt == null ? "" : "; reverts at " + revertAt)
                + (trial == null ? "" : "; trial: " + Setting.format(trial))
                + (reason == null ? "" : "; reason: " + reason));
    }
}
