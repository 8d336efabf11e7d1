package dev.executors.boot.internal.registry;

import dev.executors.boot.Problem;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How reloading the configuration has gone.
 *
 * @param lastAttempt when a new configuration was last read, if ever
 * @param errors why that one was refused; none if it is in force
 * @param failureCount reloads refused since the start
 * @param pendingRestart the keys whose new values take effect at the next start
 */
public record ReloadStatus(
        @Nullable Instant lastAttempt, List<Problem> errors, long failureCount, List<String> pendingRestart) {

    /** Whether the last reload was refused. */
    public boolean failed() {
        return !errors.isEmpty();
    }
}
