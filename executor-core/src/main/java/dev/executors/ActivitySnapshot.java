package dev.executors;

import dev.executors.internal.record.RunningTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Makes a {@link PoolActivity} in two steps, so that the pool's lock is held only for the first. */
final class ActivitySnapshot {
    private final List<PoolActivity.Running> running = new ArrayList<>();
    private final List<Thread> idle = new ArrayList<>();
    private final List<TaskQueue.Item> queued;
    private final long now;
    private final TaskNames names;

    /** Needs the pool's lock. */
    ActivitySnapshot(List<Worker> workers, List<TaskQueue.Item> queued, long now, TaskNames names) {
        this.names = names;
        this.queued = queued;
        this.now = now;
        for (Worker worker : workers) {
            if (worker.thread != null && worker.entry != null) {
                Duration age = Duration.ofNanos(now - worker.startedAt);
                running.add(new PoolActivity.Running(
                        worker.thread,
                        names.of(worker.entry).text,
                        typeOf(worker.entry),
                        worker.awaited instanceof CompletableFuture<?> stage ? stage : futureOf(worker.entry),
                        worker.submitter,
                        age,
                        Entries.groupName(worker.entry)));
            } else if (worker.thread != null) {
                idle.add(worker.thread);
            }
        }
    }

    PoolActivity toActivity(List<PoolActivity.Failure> failures) {
        List<PoolActivity.Waiting> waiting = queued.stream()
                .map(item -> new PoolActivity.Waiting(
                        names.of(item.entry()).text,
                        typeOf(item.entry()),
                        futureOf(item.entry()),
                        item.submitter(),
                        Duration.ofNanos(now - ArrivalStamps.time(item.stamp())),
                        item.behindKey(),
                        item.heldBack(),
                        Entries.groupName(item.entry())))
                .toList();
        return new PoolActivity(List.copyOf(running), List.copyOf(idle), waiting, failures);
    }

    /** The less that the recorder needs, four times a second. Needs the pool's lock. */
    static RunningTasks runningTasks(List<Worker> workers, TaskNames names, TaskCounters counters, long now) {
        Map<String, RunningTasks.Named> byName = new HashMap<>();
        long youngest = -1;
        for (Worker worker : workers) {
            if (worker.started && worker.entry != null) {
                long age = now - worker.startedAt;
                byName.merge(
                        names.of(worker.entry).text, new RunningTasks.Named(0, 0, age, age), RunningTasks.Named::plus);
                youngest = youngest < 0 ? age : Math.min(youngest, age);
            }
        }
        for (TaskNames.Name name : names.all()) {
            RunningTasks.Named ended = new RunningTasks.Named(counters.completed(name), counters.failed(name), 0, 0);
            byName.merge(name.text, ended, RunningTasks.Named::plus);
        }
        return new RunningTasks(byName, youngest, counters.unseen());
    }

    /** Takes each periodic job with its schedule in words. Needs the pool's lock. */
    static List<JobStats> jobStats(
            Map<ScheduledJob<?>, String> schedules, List<Worker> workers, TaskNames names, long now) {
        Set<Object> running = Collections.newSetFromMap(new IdentityHashMap<>());
        workers.forEach(worker -> running.add(worker.entry));
        List<JobStats> all = new ArrayList<>();
        schedules.forEach((job, schedule) -> {
            Recurrence runs = Objects.requireNonNull(job.recurrence);
            Duration nextRunIn = running.contains(job) ? null : Duration.ofNanos(job.due() - now);
            all.add(new JobStats(
                    names.of(job).text, schedule, nextRunIn, runs.sinceLastSuccess(now), runs.sinceLastFailure(now)));
        });
        return all;
    }

    /** The counts for each name that has had a task. Needs the pool's lock. */
    static List<TaskStats> taskStats(TaskQueue queue, List<Worker> workers, TaskNames names, TaskCounters counters) {
        int[] waiting = new int[TaskNames.MAX_NAMES + 2];
        int[] running = new int[waiting.length];
        Map<String, Integer> known = queue.gates().waitingByName();
        int seen = 0;
        for (TaskQueue.Item item : queue.items(PoolActivity.MAX_WAITING)) {
            TaskNames.Name name = names.of(item.entry());
            waiting[name.id]++;
            seen += known.containsKey(name.text) ? 0 : 1;
        }
        int others = queue.ready()
                + queue.held()
                - known.values().stream().mapToInt(count -> count).sum();
        double scale = (double) others / Math.max(1, seen);
        for (Worker worker : workers) {
            if (worker.started && worker.entry != null) {
                running[names.of(worker.entry).id]++;
            }
        }
        List<TaskStats> all = new ArrayList<>();
        for (TaskNames.Name each : names.all()) {
            all.add(new TaskStats(
                    each.text,
                    known.getOrDefault(each.text, (int) Math.round(waiting[each.id] * scale)),
                    running[each.id],
                    counters.completed(each),
                    counters.failed(each),
                    each.turnedAway.get()));
        }
        all.removeIf(each -> each.waiting() + each.running() + each.completed() + each.turnedAway() == 0);
        return List.copyOf(all);
    }

    private static @Nullable Future<?> futureOf(Object entry) {
        return Entries.handle(entry) instanceof Future<?> future ? future : null;
    }

    private static Class<?> typeOf(Object entry) {
        return Entries.submitted(entry).getClass();
    }
}
