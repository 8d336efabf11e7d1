package dev.executors.boot.internal.registry;

import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.TaskStats;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.Spelling;
import dev.executors.internal.BackgroundThreads.Job;
import dev.executors.internal.Log;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;

/** Knows the names of one pool's tasks, and tells an operator what a request means for them. */
public final class TaskControls {
    private static final Log log = Logs.of(PoolRegistry.class);

    /** A name that has settings is reported if no task of it has come within this time. */
    private static final long PATIENCE = TimeUnit.MINUTES.toNanos(10);

    private final DefaultRegisteredPool pool;
    private final Job timer;
    private final Set<String> seen = new ConcurrentSkipListSet<>();
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    TaskControls(DefaultRegisteredPool pool, RegistryRuntime runtime) {
        this.pool = pool;
        this.timer = runtime.timer("executors-names", this::reportUnseen);
    }

    static String describe(PoolAdapter pool) {
        return pool instanceof ManagedAdapter ? "a " + pool.kind() : "this " + pool.kind() + " pool";
    }

    /** What to do about a pool that cannot treat one name differently. */
    static String remedy(PoolAdapter pool) {
        String kind = pool.kind().contains("schedule") ? "scheduler" : "pool";
        return pool.kind().matches(".*(executor|scheduler)")
                ? "Declare a %1$s under executors.%1$ss, and run the tasks there. To replace Boot's own, name it in executors.primary-%1$s."
                        .formatted(kind)
                : "Change this pool as a whole. Only a declared pool or a web server controls the tasks of one name.";
    }

    /** A note for each of the names that no task has had. A pool that does not show its names is believed to have any. */
    public Map<String, String> notesOnUnseen(Set<String> names) {
        List<TaskStats> all =
                seen.containsAll(names) ? null : pool.recording().taskStats().orElse(null);
        if (all == null) {
            return Map.of();
        }
        all.stream()
                .filter(each -> each.waiting() + each.running() + each.completed() + each.turnedAway() > 0)
                .forEach(each -> seen.add(each.name()));
        if (pool.executor().orElse(null) instanceof ManagedScheduler scheduler) {
            scheduler.jobs().forEach(job -> seen.add(job.name()));
        }
        Map<String, String> notes = new TreeMap<>();
        String note = "No task named '%s' has run so far. Its settings apply when one does. %s";
        names.stream()
                .filter(task -> !seen.contains(task))
                .forEach(task -> notes.put(task, note.formatted(task, guess(task, seen))));
        return notes;
    }

    private boolean knows(String task) {
        return notesOnUnseen(Set.of(task)).isEmpty();
    }

    /** Follows a change of the settings in force. */
    void watch(Set<String> before, Set<String> names) {
        if (!before.containsAll(names)) {
            timer.runAfter(PATIENCE);
        }
    }

    void reportUnseen() {
        Set<String> names = pool.layers().merged().tasks().keySet();
        reported.retainAll(names);
        notesOnUnseen(names).forEach((task, note) -> {
            if (reported.add(task)) {
                log.warn("Pool '" + pool.name() + "': " + note);
            }
        });
    }

    void stop() {
        timer.stop();
    }

    private static String guess(String task, Collection<String> names) {
        return Spelling.nearest(task, names)
                .map(nearest -> "Did you mean " + nearest + "?")
                .orElse("The tasks view lists the names.");
    }

    /** A task that runs once and is not due yet is in no count, so only the action can find it. */
    void requireKnown(String task, TaskAction action) {
        if (!knows(task) && pool.adapter().act(task, action, true) == 0) {
            throw new RefusedSettingsException(List.of(unknown(task, seen)));
        }
    }

    /** A mistyped name would leave its overrides in force, with an answer that looks like success. */
    void checkReset(ChangeRequest request, String task) {
        Set<String> known = pool.layers().taskNames();
        if (!known.contains(task) && !knows(task)) {
            known.addAll(seen);
            request.refuseInJson(unknown(task, known));
        }
    }

    private static Problem unknown(String task, Set<String> known) {
        return Problem.of("task", task, "is not known in this pool", guess(task, known));
    }

    /** What an action has done or would do, and why if that is nothing. */
    String outcome(String task, TaskAction action, int hit, boolean dryRun) {
        if (hit > 0) {
            String done = switch (action) {
                case INTERRUPT -> "interrupted";
                case DROP -> "dropped";
                case RUN -> "started";
            };
            String verb = dryRun ? "would be" : hit == 1 ? "was" : "were";
            return "%s named '%s' %s %s.".formatted(count(hit), task, verb, done);
        }
        PoolSettings settings = pool.layers().merged();
        boolean running = pool.recording().statsOf(task).map(TaskStats::running).orElse(0) > 0;
        boolean paused = settings.paused()
                || new SettingKey(task, Setting.PAUSED).valueIn(settings).equals(true);
        return switch (action) {
            case INTERRUPT -> "No task named '%s' is running.".formatted(task);
            case DROP ->
                "No task named '%s' is waiting.".formatted(task)
                        + (pool.adapter().actions().contains(TaskAction.RUN)
                                ? " A periodic job is never dropped; pause it instead."
                                : "");
            case RUN ->
                running
                        ? "'%s' is running, and a job does not overlap itself.".formatted(task)
                        : paused
                                ? "'%s' is paused. Set paused to false first.".formatted(task)
                                : "'%s' is due already and waits for a thread, or it is no longer scheduled."
                                        .formatted(task);
        };
    }

    static String count(long tasks) {
        return tasks + (tasks == 1 ? " task" : " tasks");
    }
}
