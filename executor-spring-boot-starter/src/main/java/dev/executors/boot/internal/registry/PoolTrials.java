package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;
import static dev.executors.boot.internal.registry.RunningTrial.SETTLING_SECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.PoolRecorder.Point;
import dev.executors.PoolState;
import dev.executors.PoolStats.Figure;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import dev.executors.internal.BackgroundThreads.Job;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs one pool's trials, one at a time: it asks the {@link TrialJudge} each second, and acts on the answer. A
 * change that is not kept goes to {@link Reverts}, and its outcome waits until the pool is back.
 *
 * <p>The records are always read before the registry's lock is taken, so that lock never waits for the recorder's.
 */
final class PoolTrials {
    private static final long TICK = SECONDS.toNanos(1);
    private static final long LONGEST_DRAIN = SECONDS.toNanos(45);
    private static final String BACK = "The earlier settings are back.";
    private static final String COULD_NOT_ACT = "The tasks above the limit have not ended, so it could not act.";
    static final String LEFT = "The pool has left the registry.";

    private final DefaultRegisteredPool pool;
    private final Recording recording;
    private final Collection<DefaultRegisteredPool> watched;
    private final RegistryRuntime runtime;
    private final RegistryClock clock;
    private final Job timer;

    // Written under the pool's lock.
    private volatile @Nullable RunningTrial running;
    private volatile @Nullable Undoing undoing;
    private volatile @Nullable Trial latest;

    /** Since when the running trial's change has been able to act. */
    private volatile long actingSince;

    /** The counts just before its first survey. Refusals until then do not show that a limit is still at work. */
    private volatile Map<String, Long> turnedAwayEarly = Map.of();

    private volatile @Nullable RunningTrial loggedAsFailing;

    /** Deadlines. First aid may give up on further changes while the call for one still hangs. */
    private final Set<Long> disowned = ConcurrentHashMap.newKeySet();

    // Guarded by the pool's lock: the latest trial, if it was judged not to help.
    private @Nullable RunningTrial undone;

    // The last trial that was taken back, whatever its outcome: when, and how all work had fared before it.
    private volatile long undoneAt;
    private volatile Survey beforeUndone = Survey.NONE;

    /** A trial that was decided, and is still in force. Its overrides are those with this deadline. */
    private record Undoing(RunningTrial trial, Trial result, long deadline) {
        Trial as(Outcome outcome, String sequel) {
            return new Trial(outcome, result.summary() + " " + sequel);
        }
    }

    PoolTrials(
            DefaultRegisteredPool pool,
            Recording recording,
            Collection<DefaultRegisteredPool> watched,
            RegistryRuntime runtime) {
        this.watched = watched;
        this.pool = pool;
        this.recording = recording;
        this.runtime = runtime;
        this.clock = runtime.clock();
        this.timer = runtime.timer("executors-trial", this::tick);
    }

    Optional<Trial> latest() {
        Undoing ending = undoing;
        return ending == null || pool.overdue().isEmpty()
                ? Optional.ofNullable(latest)
                : Optional.of(ending.as(Outcome.OVERDUE, "It is still in force, and is being undone."));
    }

    /** When the running trial must have been decided. */
    long decisionDueAt() {
        RunningTrial trial = running;
        return trial == null ? NEVER : actingSince + trial.judge().limit().toNanos();
    }

    /** What to know before a trial. */
    List<String> notes(List<Point> points) {
        return pool.stats().has(Figure.FAILED_TASK_COUNT) && new TrialJudge(points).knowsSuccesses()
                ? List.of()
                : List.of(TrialJudge.CANNOT_BE_KEPT);
    }

    boolean isRunning() {
        return running != null;
    }

    /** Whether a value of that name or, for null, of the pool itself is on trial. */
    boolean isTrying(@Nullable String task) {
        RunningTrial trial = running;
        return trial != null && trial.change().stream().anyMatch(value -> Objects.equals(value.task(), task));
    }

    /** The points that the other methods take, or none if they would not be used. */
    List<Point> readTimeline(boolean toBegin) {
        return toBegin || isRunning() ? recording.timeline() : List.of();
    }

    /** What {@link #begin} compares the other work with. */
    Survey survey(boolean toBegin) {
        return toBegin ? Survey.of(pool, watched, Survey.MOST_SECONDS, clock.now(), Map.of()) : Survey.NONE;
    }

    /** How all work had fared before a trial that was taken back since then. */
    Survey beforeUndoneSince(long time) {
        return undoneAt > time ? beforeUndone : Survey.NONE;
    }

    Collection<DefaultRegisteredPool> watched() {
        return watched;
    }

    TrialJudge judgeOfPresent() {
        return judgeOf(recording.timeline());
    }

    /** Points from before the last change say nothing about the settings in force. */
    private TrialJudge judgeOf(List<Point> points) {
        long since = pool.valuesSince();
        return new TrialJudge(since == NEVER ? points : RunningTrial.latest((clock.now() - since) / 1e9, points));
    }

    /** Puts on trial a change that has just been made. It takes the place of a trial that is running. */
    void begin(LockHold hold, List<Point> points, Survey survey, PoolLayers tried, boolean unattended) {
        PoolLayers before = pool.layers();
        long now = clock.now();
        RunningTrial earlier = isRunning() ? running : justUndone(before, now);
        RunningTrial trial = earlier == null
                ? RunningTrial.begin(judgeOf(points), points, survey, before, tried, now, unattended)
                : earlier.followedBy(points, before, tried, now, unattended);
        giveWay(hold, points, "Another trial took its place.");
        Undoing ending = undoing;
        if (ending != null) {
            leaveInForce(hold, ending.as(Outcome.INCONCLUSIVE, "Another trial began before it was undone."));
        }
        recording.setOnTrial(true);
        actingSince = now;
        running = trial;
        undone = null;
        latest = trial.judge(pool.name(), points, Survey.NONE, Duration.ZERO);
        timer.runAfter(TICK);
    }

    /** Just after an undo the pool has not been measured again, and the last trial's baseline still holds. */
    private @Nullable RunningTrial justUndone(PoolLayers layers, long now) {
        return undone != null
                        && PoolLayers.differences(undone.replaced(), layers.merged())
                                .isEmpty()
                        && now - undoneAt < undone.judge().limit().toNanos() / 2
                ? undone
                : null;
    }

    /** Takes the overrides that the running trial's own call of the adapter has left. */
    void took(Overrides left) {
        RunningTrial trial = running;
        if (trial != null && !left.equals(trial.tried().overrides())) {
            running = trial.leaving(left);
        }
    }

    /** Ends a running trial, because an operator has just made a change that must not be undone. */
    void giveWay(LockHold hold, List<Point> points, String why) {
        RunningTrial trial = running;
        if (trial != null) {
            leaveInForce(hold, trial.cutShort(points, why));
        }
    }

    /** Undoes a running trial that can no longer be judged. */
    void abandon(LockHold hold, List<Point> points, String why) {
        RunningTrial trial = running;
        if (trial != null) {
            end(hold, trial, trial.cutShort(points, why));
        }
    }

    /** Has the trial of first aid's change with this deadline undone at its first check, since nobody tends it. */
    void disown(long deadline) {
        disowned.removeIf(earlier -> earlier < clock.now());
        disowned.add(deadline);
    }

    /** Judges the running trial now, unless its adapter is being called. A check that waited would hold its thread. */
    void check() {
        RunningTrial trial = running;
        if (trial == null) {
            return;
        }
        List<Point> points = recording.timeline();
        boolean draining = trial.isDraining(recording);
        Duration age = Duration.ofNanos(clock.now() - trial.began());
        boolean overdue = age.toNanos() >= LONGEST_DRAIN;
        if (draining && !overdue) {
            actingSince = clock.now();
        }
        Duration elapsed = Duration.ofNanos(clock.now() - actingSince);
        int seconds = (int) Math.min(Survey.MOST_SECONDS, elapsed.toSeconds() - SETTLING_SECONDS);
        // A limit has its cost from the start, even while it cannot act.
        Survey survey = age.toSeconds() - SETTLING_SECONDS < Survey.LEAST_SECONDS
                ? Survey.NONE
                : Survey.of(pool, watched, Math.max(Survey.LEAST_SECONDS, seconds), clock.now(), turnedAwayEarly);
        turnedAwayEarly = seconds < Survey.LEAST_SECONDS ? recording.turnedAway() : turnedAwayEarly;
        Trial judged = trial.judge(pool.name(), points, survey, elapsed);
        try (LockHold hold = pool.beginUnlessBusy()) {
            if (hold == null || !trial.equals(running)) {
                return;
            }
            hold.finishOnThisThread();
            PoolLayers layers = pool.catchUp(hold);
            if (!trial.equals(running)) {
                return; // it took other values just now
            }
            String why = whyUnjudgeable(trial, layers);
            if (why != null) {
                end(hold, trial, trial.cutShort(points, why));
            } else if (judged.outcome() == Outcome.RUNNING) {
                latest = judged;
            } else {
                boolean hindered = draining && overdue && judged.outcome() != Outcome.KEPT;
                end(hold, trial, hindered ? trial.cutShort(points, COULD_NOT_ACT) : judged);
            }
        }
    }

    private @Nullable String whyUnjudgeable(RunningTrial trial, PoolLayers layers) {
        if (pool.state() != PoolState.RUNNING) {
            return "The pool was shut down.";
        } else if (trial.unattended() && disowned.stream().anyMatch(layers.overrides()::hasDeadline)) {
            return "First aid had given up on this change.";
        } else if (!layers.hasValuesOf(trial.tried())) { // two changes would be measured as one
            return "A reload, a revert, a request or Java code changed the pool.";
        }
        return trial.change().isEmpty() ? "No value differs from what it is compared with." : null;
    }

    /** The check is made aside, so that neither its failure nor a slow listener stops the timer. */
    private void tick() {
        RunningTrial trial = running;
        if (trial == null) {
            return;
        }
        timer.runAfter(TICK);
        runtime.inBackground("The trial of pool '" + pool.name() + "'", () -> {
            try {
                check();
            } catch (RuntimeException | Error unreadable) {
                if (!trial.equals(loggedAsFailing)) {
                    loggedAsFailing = trial;
                    throw unreadable;
                }
            }
        });
    }

    private void end(LockHold hold, RunningTrial trial, Trial result) {
        if (result.outcome() == Outcome.KEPT) {
            leaveInForce(hold, result);
            return;
        }
        if (result.outcome() == Outcome.UNDONE) {
            trial.noteUndone(recording, result.summary());
        }
        long now = clock.now();
        if (!pool.undoAt(hold, trial::undo, now)) {
            leaveInForce(hold, new Trial(result.outcome(), result.summary() + " Nothing was left to undo."));
            return;
        }
        undoing = new Undoing(trial, result, now);
        running = null;
        pool.reverts().revertIfDue(hold);
    }

    /** What the history says of a revert that leads to these layers. */
    Cause causeOfRevert(PoolLayers next) {
        Undoing ending = undoing;
        return ending == null || next.overrides().hasDeadline(ending.deadline)
                ? Cause.of(Source.REVERT, pool.isRetired() ? LEFT : null)
                : cause(ending.as(ending.result.outcome(), BACK));
    }

    /** Gives a trial its outcome, if this revision has taken away the last of its overrides. */
    void revised(LockHold hold, Cause cause) {
        Undoing ending = undoing;
        if (ending == null || pool.layers().overrides().hasDeadline(ending.deadline)) {
            return;
        }
        if (cause.source() == Source.TRIAL) {
            undone = ending.result.outcome() == Outcome.UNDONE ? ending.trial : null;
            beforeUndone = ending.trial.survey();
            undoneAt = clock.now();
            finish(ending.as(ending.result.outcome(), BACK));
        } else {
            leaveInForce(hold, ending.as(Outcome.INCONCLUSIVE, "A later change came before the undo, and stands."));
        }
    }

    private void leaveInForce(LockHold hold, Trial result) {
        pool.note(hold, cause(result), null);
        finish(result);
    }

    private void finish(Trial result) {
        recording.setOnTrial(false);
        latest = result;
        running = null;
        undoing = null;
    }

    private static Cause cause(Trial result) {
        return new Cause(Source.TRIAL, null, result.summary(), null, result.outcome());
    }
}
