package dev.executors.diagnosis;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import dev.executors.RejectReason;
import dev.executors.internal.Log;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs the first refusal of a task after a minute without any, and trouble that lasts. It listens to the pool only to
 * note why a task was refused, since the pool may recover, resume or stop before it is diagnosed.
 */
final class TroubleLog implements PoolListener {
    private static final Log LOG = Log.named("dev.executors.diagnosis");
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The time of the last refusal is updated at most this often, so that rejected callers do not contend on it. */
    private static final long UPDATE_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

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

    private final String pool;
    private final LongSupplier clock;
    private final AtomicLong lastRefusalAt;
    private final AtomicReference<@Nullable Cause> unlogged = new AtomicReference<>();

    @GuardedBy("this")
    private @Nullable Verdict lastVerdict;

    @GuardedBy("this")
    private long lastVerdictAt;

    TroubleLog(String pool, LongSupplier clock) {
        this.pool = pool;
        this.clock = clock;
        this.lastRefusalAt = new AtomicLong(clock.getAsLong() - QUIET_NANOS);
    }

    @Override
    public void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {
        if (reason != RejectReason.SHUTDOWN) {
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

    void refusal(Diagnosis diagnosis) {
        switch (diagnosis.verdict()) {
            case HEALTHY -> refusalPassed();
            case SHUT_DOWN -> logRefusal("It was then shut down, before a diagnosis could be made.", false);
            default -> logRefusal(diagnosis.toString(), false);
        }
    }

    void refusalPassed() {
        logRefusal("It recovered before a diagnosis could be made.", true);
    }

    /** Logs a refusal that would otherwise be lost, because the watch ends. */
    void flush() {
        logRefusal("The watch ended before a diagnosis could be made.", false);
    }

    private void logRefusal(String outcome, boolean recovered) {
        Cause cause = unlogged.getAndSet(null);
        if (cause != null) {
            LOG.warn("Pool '" + pool + "' has begun to turn tasks away: " + cause.description + ". " + outcome
                    + (recovered ? cause.adviceIfRecovered : ""));
        }
    }

    /** Trouble that comes back with the same verdict within a minute of its log line is not logged again. */
    void lastingTrouble(Diagnosis diagnosis) {
        if (isNews(diagnosis.verdict())) {
            LOG.warn("Pool '" + pool + "' is in trouble. " + diagnosis);
        }
    }

    private synchronized boolean isNews(Verdict verdict) {
        long now = clock.getAsLong();
        boolean news = verdict != lastVerdict || now - lastVerdictAt >= QUIET_NANOS;
        if (news) {
            lastVerdict = verdict;
            lastVerdictAt = now;
        }
        return news;
    }

    void diagnosisFailed(Throwable cause) {
        logRefusal("No diagnosis could be made.", false);
        LOG.warn("Pool '" + pool + "' is in trouble, and could not be diagnosed.", cause);
    }
}
