package dev.executors;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import dev.executors.internal.Log;
import dev.executors.internal.Ticker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pool's log lines. Those that can come in floods are written once in ten seconds. None shows a task's text. */
final class PoolLog {
    private static final Log LOGGER = Log.named("dev.executors");
    private static final long QUIET_NANOS = 10_000_000_000L;
    private static final String QUIET_NOTE = " More of these are counted, and not logged, for 10s.";
    private static final int NAMES_LISTED = 10;

    private final String pool;
    private final Ticker ticker;
    private final TaskNames names;

    /** For each topic, when it may be logged again. */
    private final Map<Object, AtomicLong> quietUntil = new ConcurrentHashMap<>();

    PoolLog(String name, Ticker ticker, TaskNames names) {
        this.names = names;
        this.pool = "Pool '" + name + "'";
        this.ticker = ticker;
    }

    /** Logs a warning, at most once in ten seconds for each topic. The text follows the pool's name. */
    void warn(Object topic, Supplier<String> text) {
        if (mayLog(topic)) {
            log(WARNING, text.get() + QUIET_NOTE, null);
        }
    }

    /** A task that its caller runs is not lost, and that policy was asked for. */
    void rejected(Object entry, RejectReason reason) {
        if (reason != RejectReason.CALLER_RAN) {
            warn(reason, () -> "rejected a task (" + Setting.format(reason) + "): " + names.describe(entry) + ".");
        }
    }

    void dropped(Object entry, DropReason reason) {
        Level level = reason == DropReason.CANCELLED ? DEBUG : WARNING;
        if (reason != DropReason.STOPPED && LOGGER.isLoggable(level) && mayLog(reason)) {
            log(
                    level,
                    "dropped a task (" + Setting.format(reason) + "): " + names.describe(entry) + "." + QUIET_NOTE,
                    null);
        }
    }

    /** Periodic tasks always end with their scheduler, so only the loss of another is a warning. */
    void stopped(List<Object> entries) {
        if (!entries.isEmpty()) {
            boolean routine = entries.stream().allMatch(Entries::isPeriodic);
            Map<String, Long> counts = entries.stream()
                    .collect(Collectors.groupingBy(names::describe, TreeMap::new, Collectors.counting()));
            String most = counts.entrySet().stream()
                    .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                    .limit(NAMES_LISTED)
                    .map(count -> count.getValue() + " of " + count.getKey())
                    .collect(Collectors.joining(", ", "", counts.size() > NAMES_LISTED ? " and others." : "."));
            log(
                    routine ? Level.INFO : WARNING,
                    "is stopping, and cancelled " + entries.size() + " waiting task(s): " + most,
                    null);
        }
        Log.flush();
    }

    /** Takes the run timeout that has passed, or 0 if an operator asked for the interrupt. */
    void interrupted(Object entry, long runTimeout) {
        String why = runTimeout == 0
                ? "on request"
                : "that ran past run-timeout " + Setting.format(Duration.ofNanos(runTimeout));
        warn(
                runTimeout == 0 ? TaskAction.INTERRUPT : Setting.RUN_TIMEOUT,
                () -> "interrupted a task " + why + ": " + names.describe(entry) + ".");
    }

    /** The worker lets a log that works catch up, so that neither a flood of failures nor the program's end loses one. */
    void taskFailed(Object entry, Throwable failure) {
        log(ERROR, "ran a task that failed: " + names.describe(entry), failure);
        Log.flush();
    }

    /** Each task's first failure is logged, and its last. */
    void periodicTaskFailed(Object entry, Throwable failure, boolean continues, boolean failedBefore) {
        if (mayLog("repeated failure") || !failedBefore || !continues) {
            String fate = continues
                    ? "It will run again." + QUIET_NOTE
                    : "It will not run again; continue-on-failure would let it.";
            log(ERROR, "ran a periodic task that failed: " + names.describe(entry) + ". " + fate, failure);
        }
    }

    void triggerFailed(Object entry, Throwable failure) {
        log(ERROR, "got no next run for a repeating task, which will not run again: " + names.describe(entry), failure);
    }

    void callerLeftWaiting(Object entry) {
        if (mayLog("left waiting")) {
            log(
                    ERROR,
                    "will not run a task, and cannot complete its future: " + names.describe(entry) + "." + QUIET_NOTE,
                    null);
        }
    }

    void threadNotStarted(Throwable failure) {
        if (mayLog("thread start")) {
            log(ERROR, "could not start a thread.", failure);
        }
    }

    void threadFailed(Throwable failure) {
        if (mayLog("thread failure")) {
            log(ERROR, "had a failure in one of its own threads, which goes on.", failure);
        }
    }

    void internalError(AssertionError error) {
        log(ERROR, "has broken one of its invariants. Please report this.", error);
    }

    void callbackFailed(Throwable failure) {
        if (mayLog("callback")) {
            log(WARNING, "ignored the failure of a listener or other callback.", failure);
        }
    }

    private boolean mayLog(Object topic) {
        AtomicLong quiet = quietUntil.get(topic);
        if (quiet == null) {
            quietUntil.putIfAbsent(topic, new AtomicLong());
            return mayLog(topic);
        }
        long now = ticker.now();
        long until = quiet.get();
        return now >= until && quiet.compareAndSet(until, now + QUIET_NANOS);
    }

    private void log(Level level, String message, @Nullable Throwable thrown) {
        LOGGER.log(level, pool + " " + message, thrown);
    }
}
