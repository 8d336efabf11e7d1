package dev.executors.boot.actuate;

import dev.executors.ManagedExecutor;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.TaskStats;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code tasks} view: a pool's tasks by name, those that hold the most threads first. */
final class TasksView implements PoolView {
    private static final Duration LATELY = Duration.ofSeconds(10);
    private static final Comparator<TaskDescriptor> LARGEST_FIRST = Comparator.comparing(
                    TaskDescriptor::share, Comparator.nullsFirst(Comparator.<Double>naturalOrder()))
            .thenComparingInt(TaskDescriptor::running)
            .thenComparingInt(TaskDescriptor::waiting)
            .thenComparingLong(TaskDescriptor::completed)
            .reversed();

    record TasksDescriptor(List<TaskDescriptor> tasks) {}

    record TaskDescriptor(
            String name,
            int waiting,
            int running,
            long completed,
            long failed,
            long turnedAway,
            @Nullable Double share,
            @Nullable Double runMillis,
            @Nullable Double usualRunMillis) {

        static TaskDescriptor of(TaskStats task, Load recent, @Nullable Load usual) {
            TaskLoad load = recent.tasks().get(task.name());
            TaskLoad usualLoad = usual == null ? null : usual.tasks().get(task.name());
            double held = load == null ? 0 : load.busyThreads();
            double busy = recent.tasks().values().stream()
                    .mapToDouble(TaskLoad::busyThreads)
                    .sum();
            return new TaskDescriptor(
                    task.name(),
                    task.waiting(),
                    task.running(),
                    task.completed(),
                    task.failed(),
                    task.turnedAway(),
                    busy > 0 ? Descriptors.rounded(held / busy) : null,
                    load == null ? null : Descriptors.millis(load.meanRun()),
                    usualLoad == null ? null : Descriptors.millis(usualLoad.meanRun()));
        }
    }

    @Override
    public String name() {
        return "tasks";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        ManagedExecutor executor = pool.executor()
                .orElseThrow(() -> new ExecutorsEndpoint.NotFound(Problem.of(
                        "view",
                        name(),
                        "does not exist for a " + pool.kind() + " pool, whose tasks have no names",
                        "Its diagnosis shows where the threads are.")));
        PoolRecorder recorder = Recordings.of(pool);
        Load recent = recorder.recent(LATELY);
        Load usual = recorder.usual().orElse(null);
        return PlainValues.of(new TasksDescriptor(executor.taskStats().stream()
                .map(task -> TaskDescriptor.of(task, recent, usual))
                .sorted(LARGEST_FIRST)
                .toList()));
    }
}
