package dev.executors;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pool's log lines. Those that can come in floods are written once in ten seconds. None shows a task's text. */
@SuppressWarnings("EnumOrdinal") // only as an index into its own arrays
final class PoolLog {
    private static final System.Logger LOGGER = System.getLogger("dev.executors");
    private static final long QUIET_NANOS = 10_000_000_000L;
    private static final String QUIET_NOTE = " More of these are counted, and not logged, for 10s.";
    private static final int FIRST_DROP = RejectReason.values().length;
    private static final int THREAD_START = FIRST_DROP + DropReason.values().length;
    private static final int CALLBACK = THREAD_START + 1;
    private static final int RUN_TIMEOUT = CALLBACK + 1;
    private static final int LEFT_WAITING = RUN_TIMEOUT + 1;
    private static final int REPEATED_FAILURE = LEFT_WAITING + 1;
    private static final int THREAD_FAILURE = REPEATED_FAILURE + 1;
    private static final int TYPES_NAMED = 5;

    private final String pool;
    private final Ticker ticker;
    private final AtomicLongArray quietUntil = new AtomicLongArray(THREAD_FAILURE + 1);

    PoolLog(String name, Ticker ticker) {
        this.pool = "Pool '" + name + "'";
        this.ticker = ticker;
    }

    void rejected(Object task, RejectReason reason) {
        if (mayLog(reason.ordinal())) {
            log(WARNING, "rejected a task (" + Setting.format(reason) + "): " + type(task) + "." + QUIET_NOTE, null);
        }
    }

    void dropped(Object task, DropReason reason) {
        Level level = reason == DropReason.CANCELLED ? DEBUG : WARNING;
        if (reason != DropReason.STOPPED && LOGGER.isLoggable(level) && mayLog(FIRST_DROP + reason.ordinal())) {
            log(level, "dropped a task (" + Setting.format(reason) + "): " + type(task) + "." + QUIET_NOTE, null);
        }
    }

    /** Periodic tasks always end with their scheduler, so only the loss of another is a warning. */
    void stopped(List<Object> entries) {
        if (!entries.isEmpty()) {
            boolean routine = entries.stream().allMatch(Entries::isPeriodic);
            String types = entries.stream()
                    .map(entry -> type(Entries.submitted(entry)))
                    .distinct()
                    .limit(TYPES_NAMED)
                    .collect(Collectors.joining(", "));
            log(
                    routine ? Level.INFO : WARNING,
                    "is stopping, and cancelled " + entries.size() + " waiting task(s), such as: " + types,
                    null);
        }
    }

    void timedOut(Object task, PoolSettings settings) {
        if (mayLog(RUN_TIMEOUT)) {
            log(
                    WARNING,
                    "interrupted a task that ran past run-timeout " + Setting.format(settings.runTimeout()) + ": "
                            + type(task) + "." + QUIET_NOTE,
                    null);
        }
    }

    void taskFailed(Object task, Throwable failure) {
        log(ERROR, "ran a task that failed: " + type(task), failure);
    }

    /** Each task's first failure is logged, and its last. */
    void periodicTaskFailed(Object task, Throwable failure, boolean continues, boolean failedBefore) {
        if (mayLog(REPEATED_FAILURE) || !failedBefore || !continues) {
            String fate = continues
                    ? "It will run again." + QUIET_NOTE
                    : "It will not run again; continue-on-failure would let it.";
            log(ERROR, "ran a periodic task that failed: " + type(task) + ". " + fate, failure);
        }
    }

    void triggerFailed(Object task, Throwable failure) {
        log(ERROR, "got no next run for a repeating task, which will not run again: " + type(task), failure);
    }

    void callerLeftWaiting(Object task) {
        if (mayLog(LEFT_WAITING)) {
            log(ERROR, "will not run a task, and cannot complete its future: " + type(task) + "." + QUIET_NOTE, null);
        }
    }

    void threadNotStarted(Throwable failure) {
        if (mayLog(THREAD_START)) {
            log(ERROR, "could not start a thread.", failure);
        }
    }

    void threadFailed(Throwable failure) {
        if (mayLog(THREAD_FAILURE)) {
            log(ERROR, "had a failure in one of its own threads, which goes on.", failure);
        }
    }

    void internalError(AssertionError error) {
        log(ERROR, "has broken one of its invariants. Please report this.", error);
    }

    void callbackFailed(Throwable failure) {
        if (mayLog(CALLBACK)) {
            log(WARNING, "ignored the failure of a listener or other callback.", failure);
        }
    }

    private boolean mayLog(int kind) {
        long now = ticker.now();
        long until = quietUntil.get(kind);
        return now >= until && quietUntil.compareAndSet(kind, until, now + QUIET_NANOS);
    }

    private static String type(Object task) {
        return task.getClass().getName();
    }

    private void log(Level level, String message, @Nullable Throwable thrown) {
        try {
            LOGGER.log(level, pool + " " + message, thrown);
        } catch (Throwable ignored) {
            // Logging calls user code, such as an exception's getMessage, and there is nowhere else to report.
        }
    }
}
