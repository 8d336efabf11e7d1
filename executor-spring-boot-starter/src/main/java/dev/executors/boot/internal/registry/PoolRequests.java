package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.SettingParser.UNSET;
import static dev.executors.boot.internal.registry.RegistryClock.NEVER;
import static dev.executors.boot.internal.registry.SettingKey.select;

import dev.executors.PoolRecorder.Point;
import dev.executors.PoolSettings;
import dev.executors.TaskAction;
import dev.executors.ThreadType;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.Trial;
import dev.executors.boot.internal.registry.AdapterCaller.Asker;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Carries out the requests of an operator or of first aid to one pool, and makes their answers. */
final class PoolRequests {
    private static final int SIZE_LIMIT = 1024;
    private static final int VIRTUAL_SIZE_LIMIT = 100_000;

    private final DefaultRegisteredPool pool;
    private final PoolAdapter adapter;
    private final PoolTrials trials;
    private final TaskControls tasks;
    private final @Nullable Integer sizeLimit;
    private final RegistryRuntime runtime;
    private final RegistryClock clock;

    PoolRequests(DefaultRegisteredPool pool, @Nullable Integer sizeLimit, RegistryRuntime runtime) {
        this.pool = pool;
        this.adapter = pool.adapter();
        this.trials = pool.trials();
        this.tasks = pool.tasks();
        this.sizeLimit = sizeLimit;
        this.runtime = runtime;
        this.clock = runtime.clock();
    }

    PoolSnapshot snapshotOf(Version version, List<String> notes, @Nullable Integer hit) {
        Map<SettingKey, Object> values = version.layers().valuesInUse(adapter);
        Map<SettingKey, Object> overrides = version.layers().overrides().values();
        Map<SettingKey, Instant> deadlines = version.layers().overrides().deadlines(clock::wallTimeAt);
        overrides.keySet().retainAll(values.keySet());
        values.values().removeIf(UNSET::equals);
        Map<String, PoolSnapshot.Task> named = new TreeMap<>();
        for (String name : version.layers().taskNames()) {
            named.put(
                    name,
                    new PoolSnapshot.Task(select(name, values), select(name, overrides), select(name, deadlines)));
        }
        return new PoolSnapshot(
                version.revision(),
                select(null, values),
                select(null, overrides),
                select(null, deadlines),
                sizeLimit(version.layers()),
                List.copyOf(notes),
                named,
                hit);
    }

    int sizeLimit(PoolLayers layers) {
        PoolSettings configured = layers.configured();
        int usual = configured.threads() == ThreadType.VIRTUAL ? VIRTUAL_SIZE_LIMIT : SIZE_LIMIT;
        return Math.max(Objects.requireNonNullElse(sizeLimit, usual), configured.maxSize());
    }

    PoolSnapshot change(ChangeRequest request, @Nullable String user) {
        if (request.action != null) {
            return act(request, request.action, new Cause(Source.OPERATOR, user, request.reason, null, null));
        }
        long until = request.revertAfter == null ? NEVER : clock.now() + request.revertAfter.toNanos();
        return change(request, Source.OPERATOR, user, until);
    }

    PoolSnapshot change(ChangeRequest request, Source source, @Nullable String user, long until) {
        Cause cause = new Cause(
                source,
                user,
                request.reason,
                until == NEVER ? null : clock.wallTimeAt(until),
                request.trial ? Trial.Outcome.RUNNING : null);
        return execute(request, overrides -> overrides.with(request.values, until), until, cause);
    }

    PoolSnapshot reset(ChangeRequest request, @Nullable String user) {
        if (request.changesSettings() || request.action != null) {
            request.refuse(
                    "request", null, "resets every setting, for good", "Send only task, dryRun, revision and reason.");
            throw request.refusal();
        }
        return execute(
                request,
                overrides -> overrides.without(key -> request.task == null || request.task.equals(key.task())),
                NEVER,
                new Cause(Source.RESET, user, request.reason, null, null));
    }

    /** The action is taken with no lock held, since it completes futures, whose stages are application code. */
    private PoolSnapshot act(ChangeRequest request, TaskAction action, Cause cause) {
        return pool.caller().call(AdapterCaller.CHANGE, asker -> {
            String task = request.checkAction(adapter, action);
            pool.refresh();
            requireRegistered();
            request.checkRevision(pool.version().revision());
            tasks.requireKnown(task, action);
            int hit = adapter.act(task, action, request.dryRun);
            if (!request.dryRun) {
                List<Point> timeline = trials.readTimeline(false);
                try (LockHold hold = pool.begin()) {
                    hold.finishOn(asker);
                    pool.note(hold, cause, new PoolChange.Action(task, action, hit));
                    if (hit > 0) {
                        trials.abandon(hold, timeline, "An action on '" + task + "' would pass for its effect.");
                    }
                }
            }
            return snapshotOf(pool.version(), List.of(tasks.outcome(task, action, hit, request.dryRun)), hit);
        });
    }

    private void requireRegistered() {
        if (pool.isRetired()) {
            throw new RefusedSettingsException(List.of(Problem.of("pool", pool.name(), "is no longer registered", "")));
        }
    }

    private PoolSnapshot execute(ChangeRequest request, UnaryOperator<Overrides> change, long until, Cause cause) {
        return pool.caller()
                .read(pool.caller().call(AdapterCaller.CHANGE, asker -> execute(asker, request, change, until, cause)));
    }

    /** Gives what makes the answer. That is called after the listeners, which may change the pool again. */
    private Supplier<PoolSnapshot> execute(
            Asker asker, ChangeRequest request, UnaryOperator<Overrides> change, long until, Cause cause) {
        UnaryOperator<PoolLayers> plan = from -> {
            request.checkRevision(pool.version().revision());
            return from.withOverrides(adapter, change.apply(from.overrides()), request.values);
        };
        pool.refresh(); // on its own, so that this caller does not wait for the listeners of other changes
        List<Point> timeline = trials.readTimeline(request.trial);
        Survey survey = trials.survey(request.trial);
        List<String> notes = new ArrayList<>(request.trial ? trials.notes(timeline) : List.of());
        if (request.task != null && cause.source() == Source.RESET) {
            tasks.checkReset(request, request.task);
        } else if (request.task != null) {
            notes.addAll(tasks.notesOnUnseen(Set.of(request.task)).values());
        }
        try (LockHold hold = pool.begin()) {
            requireRegistered();
            boolean toEnd = request.trial || until != NEVER;
            if (toEnd && runtime.isClosed()) {
                throw new RefusedSettingsException(List.of(
                        Problem.of("pool", pool.name(), "cannot end a change, as the application has stopped", "")));
            }
            PoolLayers now = pool.applier().noteDirectChange(hold);
            if (cause.source() != Source.RESET) {
                request.checkAgainst(adapter, now.valuesInUse(adapter), sizeLimit(now));
            }
            // If one size could not be read, a fault of the pair of sizes would mislead.
            if (request.sizeUnread) {
                throw request.refusal();
            }
            try {
                PoolLayers next = plan.apply(now);
                if (request.isValid() && request.trial && !trials.isRunning() && next.hasValuesOf(now)) {
                    request.refuse("trial", true, "has nothing to try, as no value would change", "Send a new value.");
                }
                if (request.isValid() && request.dryRun) {
                    notes.addAll(pool.applier().notes(now.merged(), next.merged()));
                    Version dry = new Version(pool.version().revision(), next);
                    return () -> {
                        notes.addAll(TimeoutPreview.of(pool, now.merged(), next.merged()));
                        return snapshotOf(dry, notes, null);
                    };
                }
                // A change that has waited until its caller gave up is not begun.
                if (request.isValid() && !asker.hasLeft()) {
                    PoolLayers applied = pool.applier().putInForce(hold, plan, until, request.trial);
                    recordRequest(hold, request, toEnd ? asTaken(applied, until) : applied, cause, timeline, survey);
                    if (cause.source() != Source.FIRST_AID) { // which serves all pools, and so waits for no listener
                        hold.finishOn(asker);
                    }
                    notes.addAll(hold.notes());
                }
            } catch (RefusedSettingsException.Conflict e) {
                throw e;
            } catch (RefusedSettingsException e) {
                e.problems().forEach(request::refuseInJson);
            }
        }
        if (!request.isValid()) {
            throw request.refusal();
        }
        return () -> snapshotOf(pool.version(), notes, null);
    }

    /** An adapter may take other values than it was given. They must end with the change, and not pass for Java code's. */
    private PoolLayers asTaken(PoolLayers applied, long until) {
        try {
            return pool.isManaged() ? applied : applied.explaining(adapter.settings(), until);
        } catch (RuntimeException | Error unreadable) {
            return applied;
        }
    }

    private void recordRequest(
            LockHold hold, ChangeRequest request, PoolLayers next, Cause cause, List<Point> timeline, Survey survey) {
        // A request that repeats the values on trial changes none, and yet it decides what becomes of them.
        // One for another name only disturbs the trial, which its next check then undoes.
        boolean reset = cause.source() == Source.RESET;
        boolean endsTrial = (request.trial || (reset && request.task == null))
                ? trials.isRunning()
                : trials.isTrying(request.task) && (reset || !request.values.isEmpty());
        if (request.trial) {
            trials.begin(hold, timeline, survey, next, cause.source() == Source.FIRST_AID);
        } else if (endsTrial) {
            trials.giveWay(hold, timeline, "A later change ended the trial, and stands. Nothing was undone.");
        }
        if (endsTrial) {
            pool.addRevision(hold, next, cause);
        } else {
            pool.recordCommitted(hold, next, cause);
        }
    }
}
