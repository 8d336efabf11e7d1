package dev.executors.diagnosis;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import dev.executors.RejectReason;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.internal.Log;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs the first refusal of a task after a minute without any, trouble that lasts, and its end. It listens to the pool only to
 * note why a task was refused, since the pool may recover, resume or stop before it is diagnosed.
 */
final class TroubleLog implements PoolListener {
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The time of the last refusal is updated at most this often, so that rejected callers do not contend on it. */
    private static final long UPDATE_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final String BY_DESIGN =
            " If tasks are meant to wait in this pool, as a batch's are, raise its target-wait.";

    private enum Cause {
        FULL("it was full", " If short bursts are normal, raise queue-capacity or max-size."),
        PAUSED("it was paused and full", ""),
        EXPIRED("one waited longer than queue-timeout", " If short bursts are normal, raise that or core-size."),
        NO_THREAD("it had no thread, and could not start one", "");

        final String description;
        final String adviceIfRecovered;

        Cause(String description, String adviceIfRecovered) {
            this.description = description;
            this.adviceIfRecovered = adviceIfRecovered;
        }
    }

    /** What the pools of a service have logged in the last minute. */
    static final class Told {
        @GuardedBy("this")
        private final Map<List<?>, Long> stories = new HashMap<>();

        /** Those that have one cause are one story, whichever pool tells it. */
        synchronized boolean isNews(Diagnosis diagnosis, long now) {
            stories.values().removeIf(at -> now - at >= QUIET_NANOS);
            Diagnosis.Cause cause = diagnosis.cause();
            return stories.putIfAbsent(List.of(diagnosis.verdict(), cause == null ? diagnosis.pool() : cause), now)
                    == null;
        }
    }

    private final String pool;
    private final LongSupplier clock;
    private final AtomicLong lastRefusalAt;
    private final AtomicReference<@Nullable Cause> unlogged = new AtomicReference<>();

    private final Told told;
    private final Log log;

    TroubleLog(String pool, LongSupplier clock, Service service) {
        this.pool = pool;
        this.told = service.told;
        this.log = service.log;
        this.clock = clock;
        this.lastRefusalAt = new AtomicLong(clock.getAsLong() - QUIET_NANOS);
    }

    @Override
    public void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {
        if (reason != RejectReason.SHUTDOWN && reason != RejectReason.CALLER_RAN) {
            refused(pool, reason == RejectReason.NO_THREAD ? Cause.NO_THREAD : Cause.FULL);
        }
    }

    @Override
    public void taskDropped(ManagedExecutor pool, Object task, DropReason reason) {
        if (reason == DropReason.EVICTED || reason == DropReason.EXPIRED) {
            refused(pool, reason == DropReason.EXPIRED ? Cause.EXPIRED : Cause.FULL);
        }
    }

    private void refused(ManagedExecutor pool, Cause cause) {
        long now = clock.getAsLong();
        long last = lastRefusalAt.get();
        long quiet = now - last;
        if (quiet >= UPDATE_INTERVAL_NANOS && lastRefusalAt.compareAndSet(last, now) && quiet >= QUIET_NANOS) {
            unlogged.set(cause == Cause.FULL && pool.settings().paused() ? Cause.PAUSED : cause);
        }
    }

    /** Whether a refusal is still to be logged. */
    boolean awaitsDiagnosis() {
        return unlogged.get() != null;
    }

    void refusal(Incident incident, Look look) {
        Diagnosis diagnosis = look.diagnosis();
        switch (diagnosis.verdict()) {
            case HEALTHY -> refusalPassed();
            case SHUT_DOWN -> logRefusal("It was then shut down, before a diagnosis could be made.", false, Map.of());
            default -> {
                boolean news = told.isNews(diagnosis, clock.getAsLong()) || diagnosis.cause() == null;
                logRefusal(
                        news ? diagnosis.toString() : diagnosis.summary(),
                        false,
                        fields(incident, "refusing", diagnosis, look.traceId()));
            }
        }
    }

    void refusalPassed() {
        logRefusal("It recovered before a diagnosis could be made.", true, Map.of());
    }

    /** Logs a refusal that would otherwise be lost, because the watch ends. */
    void flush() {
        logRefusal("The watch ended before a diagnosis could be made.", false, Map.of());
    }

    private void logRefusal(String outcome, boolean recovered, Map<String, String> fields) {
        Cause cause = unlogged.getAndSet(null);
        if (cause != null) {
            write(
                    Level.WARNING,
                    "has begun to turn tasks away: " + cause.description + ". " + outcome
                            + (recovered ? cause.adviceIfRecovered : ""),
                    fields);
        }
    }

    /** Trouble with the same verdict and cause is logged once a minute at most. Returns whether this was. */
    boolean lastingTrouble(Incident incident, Look look, boolean loggedBefore) {
        Diagnosis diagnosis = look.diagnosis();
        boolean news = told.isNews(diagnosis, clock.getAsLong());
        if (news) {
            boolean mayBeMeant = incident.turnedAway() == 0
                    && diagnosis.cause() == null
                    && (diagnosis.verdict() == Verdict.OVERLOADED || look.isProvisional());
            write(
                    Level.WARNING,
                    "is in trouble. " + diagnosis + (mayBeMeant ? BY_DESIGN : ""),
                    fields(incident, loggedBefore ? "changed" : "began", diagnosis, look.traceId()));
        }
        return news;
    }

    void queueGrows(Incident incident, Look look) {
        write(
                Level.WARNING,
                "is still in trouble. Its queue has no bound, and has grown to %s tasks; %s. %s"
                        .formatted(look.growingQueue(), JvmRules.describeHeap(), JvmRules.boundIt(pool)),
                fields(incident, "growing", look.diagnosis(), look.traceId()));
    }

    /** A restart erases an incident, so the line of one that is still open has all that is known of it. */
    void end(Incident incident) {
        Instant ended = incident.ended();
        Diagnosis main = incident.diagnosis();
        String facts = (incident.turnedAway() == 0
                        ? ""
                        : " It turned away " + Formats.count(incident.turnedAway(), "task.", "tasks."))
                + incident.causes().stream()
                        .map(cause -> " At %s it was %s."
                                .formatted(
                                        cause.time().truncatedTo(SECONDS),
                                        Setting.format(cause.diagnosis().verdict())))
                        .collect(joining());
        Map<String, String> fields = fields(incident, ended == null ? "stopped" : "ended", main, incident.traceId());
        if (ended == null) {
            write(
                    Level.WARNING,
                    "is still in trouble at the stop, since " + incident.began().truncatedTo(SECONDS) + "." + facts
                            + " "
                            + (main == null
                                    ? "No diagnosis could be made."
                                    : "As seen at " + main.time().truncatedTo(SECONDS) + ": " + main),
                    fields);
        } else {
            // Whoever has seen the beginning must see the end.
            write(
                    log.isLoggable(Level.INFO) ? Level.INFO : Level.WARNING,
                    "has recovered after " + Formats.duration(Duration.between(incident.began(), ended)) + "." + facts,
                    fields);
        }
    }

    void diagnosisFailed(Throwable cause) {
        logRefusal("No diagnosis could be made.", false, Map.of());
        log.warn("Pool '" + pool + "' is in trouble, and could not be diagnosed.", cause);
    }

    private void write(Level level, String text, Map<String, String> fields) {
        log.log(level, Formats.oneLine("Pool '" + pool + "' " + text), null, fields);
    }

    private Map<String, String> fields(
            Incident incident, String stage, @Nullable Diagnosis diagnosis, @Nullable String traceId) {
        Diagnosis.Cause cause = diagnosis == null ? null : diagnosis.cause();
        Map<String, String> fields = new TreeMap<>();
        BiConsumer<String, @Nullable Object> put = (key, value) -> {
            if (value != null) {
                fields.put("incident." + key, Formats.oneLine(Setting.format(value)));
            }
        };
        put.accept("id", incident.id());
        put.accept("stage", stage);
        put.accept("pool", pool);
        put.accept("began", incident.began());
        put.accept("verdict", diagnosis == null ? null : diagnosis.verdict());
        put.accept("culpritPool", cause == null ? null : cause.pool());
        put.accept("culpritTask", cause == null ? null : cause.task());
        put.accept("traceId", traceId);
        return fields;
    }
}
