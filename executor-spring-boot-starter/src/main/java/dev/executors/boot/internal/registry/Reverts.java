package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.PoolSettings;
import dev.executors.boot.Overdue;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.BackgroundThreads.Job;
import dev.executors.internal.Log;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes back one pool's overrides whose time is up. A trial that is not kept ends here too, as overrides that are due at once.
 *
 * <p>An override stays in the layers, with its deadline, until the pool is seen without it. So no failure can make it a
 * lasting one. While one is due, the timer looks each second, also after the pool has left the registry.
 */
final class Reverts {
    private static final Log log = Logs.of(PoolRegistry.class);

    private static final long TICK = SECONDS.toNanos(1);
    private static final long LONGEST_PAUSE = MINUTES.toNanos(1);
    private static final long LOG_INTERVAL = MINUTES.toNanos(10);

    /** A revert that has not failed may take this long before it is overdue. */
    private static final long GRACE = SECONDS.toNanos(5);

    private final DefaultRegisteredPool pool;
    private final PoolAdapter adapter;
    private final RegistryRuntime runtime;
    private final RegistryClock clock;
    private final Job timer;

    /** Lets only one of the timer's threads wait for an adapter that hangs. */
    private final AtomicBoolean checking = new AtomicBoolean();

    // Written under the pool's lock.
    private volatile @Nullable Failure failure;

    // Guarded by the pool's lock: what the adapter was last asked to go back to, and when it may be asked again.
    private @Nullable PoolSettings aim;
    private long retryAt;

    // Guarded by this.
    private long quietUntil;

    private record Failure(String reason, @Nullable Throwable thrown) {}

    Reverts(DefaultRegisteredPool pool, RegistryRuntime runtime) {
        this.pool = pool;
        this.adapter = pool.adapter();
        this.runtime = runtime;
        this.clock = runtime.clock();
        this.timer = runtime.timer("executors-revert", this::tick);
    }

    /** It takes no lock and calls no adapter, so it answers while one hangs. */
    Optional<Overdue> overdue() {
        Failure failed = failure;
        long due = dueAt();
        if (clock.now() - due < (failed == null ? GRACE : 0)) {
            return Optional.empty();
        }
        String reason = failed == null ? "The pool has not finished the change, or does not answer." : failed.reason;
        return Optional.of(new Overdue(clock.wallTimeAt(due), reason));
    }

    private boolean isDue(long now) {
        return pool.layers().overrides().firstDeadline() <= now;
    }

    /** A trial that cannot be decided, as its pool does not answer, is overdue too. */
    private long dueAt() {
        return Math.min(pool.layers().overrides().firstDeadline(), pool.trials().decisionDueAt());
    }

    /** Whether the adapter may have other settings than the layers say, since a revert is unfinished. */
    boolean isUnfinished() {
        return aim != null;
    }

    /** Whether the pool is on its way back, which must not pass for a change by Java code. */
    boolean explains(PoolSettings actual) {
        PoolSettings from = pool.layers().merged();
        PoolSettings to = aim;
        return to != null
                && SettingKey.allOf(actual, from, to).stream()
                        .allMatch(key -> key.agrees(actual, from) || key.agrees(actual, to));
    }

    /** Follows a new revision, whose values the pool has. */
    void revised() {
        aim = null;
        deadlinesChanged();
    }

    void deadlinesChanged() {
        retryAt = 0;
        if (!isDue(clock.now())) {
            failure = null;
            endQuiet();
        }
        setTimer(0);
    }

    void lookSoon() {
        setTimer(TICK);
    }

    /** Sets the timer for the first deadline or, if that has passed, for the given delay. */
    private synchronized void setTimer(long delayIfDue) {
        long due = pool.applier().hasLooseEnd() ? Math.min(dueAt(), clock.now() + TICK) : dueAt();
        long delay = due - clock.now();
        timer.runAfter(due == NEVER ? NEVER : delay > 0 ? delay : delayIfDue);
    }

    /** The look is made aside, so that neither its failure nor a hang stops the timer. */
    private void tick() {
        lookSoon();
        runtime.inBackground("A timed revert of pool '" + pool.name() + "'", this::check);
    }

    /** One look of the timer. */
    void check() {
        if ((isDue(clock.now()) || pool.applier().hasLooseEnd()) && checking.compareAndSet(false, true)) {
            try (LockHold hold = pool.begin()) {
                try {
                    hold.finishOnThisThread();
                    pool.applier().lookForResult(hold);
                    revertIfDue(hold);
                } finally {
                    checking.set(false); // before the listeners, which may block
                }
            }
            if (pool.isRetired() && !pool.applier().mayBeRunning()) {
                timer.runAfter(NEVER);
            }
        }
        logIfOverdue();
    }

    /** A failure is not thrown, but shown as overdue. */
    void revertIfDue(LockHold hold) {
        long now = clock.now();
        if (!isDue(now) || (aim != null && pool.applier().isApplying())) {
            return;
        }
        try {
            pool.applier().noteDirectChange(hold);
            if (isDue(now) && isTimeToTry(now)) {
                revert(hold, now);
            }
        } catch (RefusedSettingsException refused) {
            failure = new Failure("The earlier values are refused: " + refused.getMessage(), null);
        } catch (Throwable thrown) {
            // The endpoint serves the reason, and the message of an adapter's failure may quote a secret.
            failure = new Failure("The pool threw " + thrown.getClass().getName() + ". The log says why.", thrown);
        }
    }

    private boolean isTimeToTry(long now) {
        if (aim != null && failure == null && !isBack(aim)) {
            failure = notBack(); // it has failed in the background
        }
        return pool.isManaged() || now >= retryAt || (aim != null && isBack(aim));
    }

    private void revert(LockHold hold, long now) {
        // Each pause is as long as the delay so far, since an attempt may restart consumers. None holds up a later
        // deadline.
        retryAt = Math.min(
                now + Math.min(now - dueAt(), LONGEST_PAUSE),
                pool.layers().overrides().firstDeadlineAfter(now));
        UnaryOperator<PoolLayers> plan = from -> {
            PoolLayers planned = from.expiredAt(adapter, now);
            aim = pool.isManaged() ? null : planned.merged();
            return planned;
        };
        PoolLayers next =
                pool.applier().putInForce(hold, plan, pool.layers().overrides().firstDeadline(), false);
        if (pool.applier().isApplying()) {
            return;
        }
        if (pool.isManaged() || isBack(next.merged())) {
            pool.recordCommitted(hold, next, pool.trials().causeOfRevert(next));
        } else {
            failure = notBack();
        }
    }

    private static Failure notBack() {
        return new Failure("The pool was given the earlier values, and does not have them.", null);
    }

    /** Whether each value that had to change has done so. An adapter may take another value than it was given. */
    private boolean isBack(PoolSettings to) {
        PoolSettings from = pool.layers().merged();
        PoolSettings actual = adapter.settings();
        return SettingKey.differing(from, to)
                .filter(key -> key.changeableIn(adapter).contains(key.setting()))
                .noneMatch(key -> key.agrees(from, actual));
    }

    void logIfOverdue() {
        Failure failed = failure;
        Overdue overdue = overdue().orElse(null);
        if (overdue != null && beginQuiet()) {
            log.warn(
                    "Pool '" + pool.name() + "' is overdue: a change that should have ended at "
                            + overdue.since() + " is still in force. " + overdue.reason()
                            + (runtime.isClosed()
                                    ? " The application has stopped, so nothing will try again."
                                    : " It is tried again for as long as the pool runs."),
                    failed == null ? null : failed.thrown);
        }
    }

    private synchronized boolean beginQuiet() {
        long now = clock.now();
        if (now < quietUntil) {
            return false;
        }
        quietUntil = now + LOG_INTERVAL;
        return true;
    }

    private synchronized void endQuiet() {
        quietUntil = 0;
    }
}
