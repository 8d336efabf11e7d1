package dev.executors.diagnosis;

import static java.lang.System.Logger.Level.WARNING;

import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import dev.executors.RejectReason;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Logs a diagnosis when a pool starts to refuse tasks, once for each episode. An episode ends after a minute in which
 * no task is refused.
 */
final class RejectionLog implements PoolListener {
    private static final System.Logger LOGGER = System.getLogger("dev.executors.diagnosis");
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The time of the last rejection is updated at most this often, so that rejected callers do not contend on it. */
    private static final long UPDATE_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    interface DiagnosisSource {
        Diagnosis diagnose() throws InterruptedException;
    }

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

    private final DiagnosisSource source;
    private final LongSupplier clock;
    private final AtomicLong lastRejectionAt;

    RejectionLog(DiagnosisSource source, LongSupplier clock) {
        this.source = source;
        this.clock = clock;
        this.lastRejectionAt = new AtomicLong(clock.getAsLong() - QUIET_NANOS);
    }

    @Override
    public void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {
        if (reason != RejectReason.SHUTDOWN && beginsEpisode()) {
            report(pool, reason == RejectReason.NO_THREAD ? Cause.NO_THREAD : Cause.FULL);
        }
    }

    @Override
    public void taskDropped(ManagedExecutor pool, Object task, DropReason reason) {
        if ((reason == DropReason.EVICTED || reason == DropReason.EXPIRED) && beginsEpisode()) {
            report(pool, reason == DropReason.EXPIRED ? Cause.EXPIRED : Cause.FULL);
        }
    }

    private boolean beginsEpisode() {
        long now = clock.getAsLong();
        long last = lastRejectionAt.get();
        long quiet = now - last;
        return quiet >= UPDATE_INTERVAL_NANOS
                && lastRejectionAt.compareAndSet(last, now)
                && quiet >= QUIET_NANOS
                && LOGGER.isLoggable(WARNING);
    }

    /** Records the cause at once, because the pool may recover, resume or stop before the diagnosis is complete. */
    private void report(ManagedExecutor pool, Cause noted) {
        Cause cause = noted == Cause.FULL && pool.settings().paused() ? Cause.PAUSED : noted;
        Thread thread = new Thread(null, () -> log(cause), "diagnosis-of-" + pool.name(), 0, false);
        thread.setDaemon(true);
        thread.start();
    }

    private void log(Cause cause) {
        try {
            Diagnosis diagnosis = source.diagnose();
            String outcome = switch (diagnosis.verdict()) {
                case HEALTHY -> "It recovered within a second." + cause.adviceIfRecovered;
                case SHUT_DOWN -> "It was then shut down, before a diagnosis could be made.";
                default -> diagnosis.toString();
            };
            LOGGER.log(
                    WARNING,
                    "Pool '" + diagnosis.pool() + "' has begun to turn tasks away: " + cause.description + ". "
                            + outcome);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
