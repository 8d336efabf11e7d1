package dev.executors.boot.internal.registry;

import dev.executors.boot.Problem;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How reloading the configuration has gone.
 *
 * @param lastAttempt when a new configuration was last read, if ever
 * @param errors why that one was refused, or did not reach every pool; none if it is in force
 * @param failureCount reloads refused since the start
 * @param pendingRestart the keys whose new values take effect at the next start
 * @param shadowed the reloaded values that are not in force, because something outranks them
 * @param unapplied why keys of {@code executors.adopted} are not in force: their pool is not there, or did not take them
 */
public record ReloadStatus(
        @Nullable Instant lastAttempt,
        List<Problem> errors,
        long failureCount,
        List<String> pendingRestart,
        List<Shadowed> shadowed,
        List<Problem> unapplied) {

    /**
     * A reloaded value that something outranks. Both values are fit to be shown.
     *
     * @param by what outranks it, such as {@code an override}
     */
    public record Shadowed(String key, String value, String inForce, String by) {}

    /** Whether the last reload was refused. */
    public boolean failed() {
        return !errors.isEmpty();
    }
}
