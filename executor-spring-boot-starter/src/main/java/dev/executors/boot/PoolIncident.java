package dev.executors.boot;

import dev.executors.diagnosis.Diagnosis;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An application event: a pool's trouble has been diagnosed, has a new cause, or is over. The events come in order, on a
 * background thread. A slow listener delays only the later ones.
 *
 * <p>If the application's event multicaster has an executor, that runs the listeners instead, and it may be the pool in trouble.
 * Then use an {@code ApplicationListener} whose {@code supportsAsyncExecution()} returns false.
 *
 * @param id the same for all events of one incident; safe in a URL, and unique in a fleet
 * @param stage what is new
 * @param pool the pool's name
 * @param instance the application's name, its host and any port, such as {@code shop@shop-7d9f-x2k:8080}
 * @param began when the trouble began
 * @param ended null unless the stage is {@code ENDED}
 * @param diagnosis that of the new cause; at the end or at a stop, the one that mattered most
 * @param traceId that of the oldest affected task, if it has one
 */
public record PoolIncident(
        String id,
        Stage stage,
        String pool,
        String instance,
        Instant began,
        @Nullable Instant ended,
        Diagnosis diagnosis,
        @Nullable String traceId) {

    /** What an event tells of its incident. */
    public enum Stage {
        /** It has its first diagnosis. */
        BEGAN,
        /** It has another cause than before. */
        CHANGED,
        /** It is over. */
        ENDED,
        /** It was still open when the service stopped, or when the pool left the registry. */
        STOPPED
    }
}
