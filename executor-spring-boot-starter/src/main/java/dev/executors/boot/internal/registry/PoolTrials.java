package dev.executors.boot.internal.registry;

import dev.executors.PoolRecorder.Point;
import dev.executors.PoolState;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one pool's trials, one at a time: it asks the {@link TrialJudge} each second, and acts on the answer.
 *
 * <p>The timeline is always read before the registry's lock is taken, so that lock never waits for the recorder's.
 */
final class PoolTrials {
    private final DefaultRegisteredPool pool;
    private final Supplier<List<Point>> timeline;
    private final Notifier notifier;

    // Written under the pool's lock.
    private volatile @Nullable RunningTrial running;
    private volatile @Nullable Trial latest;

    private volatile @Nullable RunningTrial loggedAsFailing;

    // Guarded by the pool's lock: the latest trial, if it was judged not to help, and when.
    private @Nullable RunningTrial undone;
    private Instant undoneAt = Instant.MIN;

    PoolTrials(DefaultRegisteredPool pool, Supplier<List<Point>> timeline, Notifier notifier) {
        this.pool = pool;
        this.timeline = timeline;
        this.notifier = notifier;
    }

    Optional<Trial> latest() {
        return Optional.ofNullable(latest);
    }

    boolean isRunning() {
        return running != null;
    }

    /** The points that the other methods take, or none if they would not be used. */
    List<Point> readTimeline(boolean toBegin) {
        return toBegin || isRunning() ? timeline.get() : List.of();
    }

    /** Puts on trial a change that has just been made. It takes the place of a trial that is running. */
    void begin(Transaction transaction, List<Point> points, Instant since, PoolLayers before, PoolLayers tried) {
        Instant now = notifier.now();
        RunningTrial earlier = isRunning() ? running : justUndone(before, now);
        RunningTrial trial = earlier == null
                ? RunningTrial.begin(points, since, before, tried, now)
                : earlier.followedBy(points, before, tried, now);
        endUndecided(transaction, points, "Another trial took its place.");
        running = trial;
        undone = null;
        latest = trial.judge(points, now);
        scheduleCheck(trial);
    }

    /** Just after an undo the pool has not been measured again, and the last trial's baseline still holds. */
    private @Nullable RunningTrial justUndone(PoolLayers layers, Instant now) {
        return undone != null
                        && PoolLayers.differences(undone.replaced(), layers.merged())
                                .isEmpty()
                        && undoneAt.isAfter(now.minus(undone.judge().limit().dividedBy(2)))
                ? undone
                : null;
    }

    /** Ends a running trial, because an operator has just made a change that must not be undone. */
    void giveWay(Transaction transaction, List<Point> points) {
        endUndecided(transaction, points, "A later change ended the trial, and stands. Nothing was undone.");
    }

    /** Undoes a running trial, because nobody will be there to judge it. */
    void abandon(Transaction transaction, List<Point> points) {
        RunningTrial trial = running;
        if (trial != null) {
            end(transaction, trial, trial.cutShort(points, "The pool has left the registry."));
        }
    }

    /** Judges the running trial now, unless its adapter is being called. A check that waited would hold its thread. */
    void check() {
        RunningTrial trial = running;
        if (trial == null) {
            return;
        }
        List<Point> points = timeline.get();
        Trial judged = trial.judge(points, notifier.now());
        try (Transaction transaction = pool.beginUnlessBusy()) {
            if (transaction == null || !trial.equals(running)) {
                return;
            }
            transaction.finishOnThisThread();
            PoolLayers layers = pool.catchUp(transaction);
            if (pool.state() != PoolState.RUNNING) {
                end(transaction, trial, trial.cutShort(points, "The pool was shut down."));
            } else if (trial.isDisturbed(layers)) {
                end(transaction, trial, trial.cutShort(points, "A reload, a revert or Java code changed the pool."));
            } else if (judged.outcome() == Outcome.RUNNING) {
                latest = judged;
            } else {
                end(transaction, trial, judged);
            }
        }
    }

    private void scheduleCheck(RunningTrial trial) {
        var unused = notifier.schedule(notifier.now().plusSeconds(1), "The trial of pool '" + pool.name() + "'", () -> {
            if (trial.equals(running)) {
                scheduleCheck(trial); // first, so that neither a failure nor a slow listener stops the checks
                try {
                    check();
                } catch (RuntimeException unreadable) {
                    if (!trial.equals(loggedAsFailing)) {
                        loggedAsFailing = trial;
                        throw unreadable;
                    }
                }
            }
        });
    }

    private void endUndecided(Transaction transaction, List<Point> points, String why) {
        RunningTrial trial = running;
        if (trial != null) {
            leaveInForce(transaction, trial.cutShort(points, why));
        }
    }

    private void end(Transaction transaction, RunningTrial trial, Trial result) {
        if (result.outcome() == Outcome.KEPT) {
            leaveInForce(transaction, result);
            return;
        }
        Trial restored = new Trial(result.outcome(), result.summary() + " The earlier settings are back.");
        try {
            if (pool.undo(transaction, trial::undo, cause(restored))) {
                undone = result.outcome() == Outcome.UNDONE ? trial : null;
                undoneAt = notifier.now();
                finish(restored);
            } else {
                leaveInForce(transaction, new Trial(result.outcome(), result.summary() + " Nothing was left to undo."));
            }
        } catch (RuntimeException e) {
            String stays = " The change stays, as it cannot be undone: " + pool.whyNotUndone(transaction, e);
            leaveInForce(transaction, new Trial(Outcome.KEPT, result.summary() + stays));
        }
    }

    private void leaveInForce(Transaction transaction, Trial result) {
        pool.note(transaction, cause(result));
        finish(result);
    }

    private void finish(Trial result) {
        running = null;
        latest = result;
    }

    private static Cause cause(Trial result) {
        return new Cause(Source.TRIAL, null, result.summary(), null, result.outcome());
    }
}
