package dev.executors;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
                        futureOf(worker.entry),
                        worker.submitter,
                        age));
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
                        Duration.ofNanos(now - Sampler.time(item.stamp())),
                        item.behindKey()))
                .toList();
        return new PoolActivity(List.copyOf(running), List.copyOf(idle), waiting, failures);
    }

    private static @Nullable Future<?> futureOf(Object entry) {
        return Entries.handle(entry) instanceof Future<?> future ? future : null;
    }

    private static Class<?> typeOf(Object entry) {
        return Entries.submitted(entry).getClass();
    }
}
