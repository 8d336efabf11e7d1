package dev.executors;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** The counts and the ages of a pool's tasks at one instant, by the id of their name. Ages are in nanoseconds. */
final class RunningTasks {
    final List<TaskNames.Name> names;
    final long[] completed;
    final long[] failed;
    final double[] ageSum;
    final long[] oldest;

    /** The age of the youngest running task, or -1 if none runs. */
    final long youngest;

    /** How many of the completed tasks may have failed unseen. */
    final long unseen;

    /** For a pool whose tasks have one name. */
    RunningTasks(TaskNames.Name name, long completed, long failed, double ageSum, long oldest, long youngest) {
        this.names = List.of(name);
        this.completed = new long[name.id + 1];
        this.failed = new long[name.id + 1];
        this.ageSum = new double[name.id + 1];
        this.oldest = new long[name.id + 1];
        this.completed[name.id] = completed;
        this.failed[name.id] = failed;
        this.ageSum[name.id] = ageSum;
        this.oldest[name.id] = oldest;
        this.youngest = youngest;
        this.unseen = 0;
    }

    /** Needs the pool's lock. */
    RunningTasks(List<Worker> workers, TaskNames taskNames, TaskCounters counters, long now) {
        List<Worker> busy = workers.stream()
                .filter(worker -> worker.started && worker.entry != null)
                .toList();
        // A task that has just been taken may have a new name, so these come before the list of names.
        int[] ids = busy.stream()
                .mapToInt(worker -> taskNames.of(requireNonNull(worker.entry)).id)
                .toArray();
        names = taskNames.all();
        unseen = counters.unseen();
        completed = new long[names.size() + 1];
        failed = new long[completed.length];
        ageSum = new double[completed.length];
        oldest = new long[completed.length];
        for (TaskNames.Name name : names) {
            completed[name.id] = counters.completed(name);
            failed[name.id] = counters.failed(name);
        }
        for (int i = 0; i < ids.length; i++) {
            long age = now - busy.get(i).startedAt;
            ageSum[ids[i]] += age;
            oldest[ids[i]] = Math.max(oldest[ids[i]], age);
        }
        youngest =
                busy.stream().mapToLong(worker -> now - worker.startedAt).min().orElse(-1);
    }
}
