package dev.executors.diagnosis;

import dev.executors.PoolActivity;
import dev.executors.diagnosis.Diagnosis.LockOwner;
import dev.executors.internal.Jvm;
import dev.executors.internal.Jvm.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads workers' stacks, locks and CPU times during one observation. This pauses the JVM once for each batch of
 * platform threads, and once more for each of a few lock owners. For a virtual thread, or without the module
 * {@code java.management}, only the state and the stack are available.
 */
final class ThreadProbe {
    private static final int MAX_DEPTH = 256;
    private static final int OWNERS_PER_BATCH = 3;

    private record CpuReading(long at, long used) {}

    private final Predicate<List<StackTraceElement>> isBusy;
    private final Map<Thread, CpuReading> readings = new HashMap<>();
    private long cpuUsed;
    private long timeMeasured;

    ThreadProbe(Predicate<List<StackTraceElement>> isBusy) {
        this.isBusy = isBusy;
    }

    /** Samples each task's worker. A worker that has already left its task is skipped. */
    List<ThreadSample> sample(List<PoolActivity.Running> tasks) {
        if (tasks.isEmpty()) {
            return List.of();
        }
        Object[] blockers = tasks.stream()
                .map(task -> LockSupport.getBlocker(task.thread()))
                .toArray();
        var infos = Jvm.snapshots(
                tasks.stream().mapToLong(task -> task.thread().getId()).toArray(), MAX_DEPTH);
        Map<Long, List<StackTraceElement>> ownerStacks = new HashMap<>();
        for (Snapshot info : infos) {
            if (info != null) {
                ownerStacks.put(info.id(), visible(info.stack()));
            }
        }
        int maxStacks = ownerStacks.size() + OWNERS_PER_BATCH;
        List<ThreadSample> samples = new ArrayList<>();
        for (int i = 0; i < infos.length; i++) {
            PoolActivity.Running task = tasks.get(i);
            Thread thread = task.thread();
            Snapshot info = infos[i];
            Thread.State state = info == null ? thread.getState() : info.state();
            List<StackTraceElement> frames = info == null ? List.of(thread.getStackTrace()) : info.stack();
            if (frames.size() < MAX_DEPTH && !isBusy.test(frames)) {
                continue;
            }
            List<StackTraceElement> stack = visible(frames);
            Object blocker = blockers[i] != null ? blockers[i] : LockSupport.getBlocker(thread);
            ThreadActivity activity = ThreadActivity.of(state, stack, blocker, usedNoCpu(thread));
            LockOwner owner =
                    info == null || activity != ThreadActivity.LOCK ? null : ownerOf(info, ownerStacks, maxStacks);
            // A stack with no task code is either between tasks or in a task made only of JDK code. Assume the second
            // if the task has run for a while.
            if (stack.stream().anyMatch(Frames::isTaskCode) || task.runningFor().toMillis() >= 100) {
                Frames.mostRelevant(stack)
                        .ifPresent(frame -> samples.add(new ThreadSample(task, activity, frame, stack, owner)));
            }
        }
        return samples;
    }

    /** The mean fraction of one core that a worker used between its samples. */
    OptionalDouble cpuPerWorker() {
        return timeMeasured == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) cpuUsed / timeMeasured);
    }

    private boolean usedNoCpu(Thread thread) {
        long used = Jvm.cpuNanos(thread);
        CpuReading now = new CpuReading(System.nanoTime(), used);
        CpuReading before = used < 0 ? null : readings.put(thread, now);
        if (before == null) {
            return false;
        }
        cpuUsed += used - before.used;
        timeMeasured += now.at - before.at;
        return used == before.used;
    }

    private @Nullable LockOwner ownerOf(Snapshot waiter, Map<Long, List<StackTraceElement>> stacks, int maxStacks) {
        long id = waiter.lockOwnerId();
        if (id <= 0) {
            return null;
        }
        if (!stacks.containsKey(id) && stacks.size() < maxStacks) {
            Snapshot owner = Jvm.snapshots(new long[] {id}, MAX_DEPTH)[0];
            stacks.put(id, owner == null ? List.of() : visible(owner.stack()));
        }
        List<StackTraceElement> stack = stacks.getOrDefault(id, List.of());
        String frame = Frames.mostRelevant(stack).map(Frames::format).orElse(null);
        return new LockOwner(
                String.valueOf(waiter.lock()), String.valueOf(waiter.lockOwner()), frame, Frames.format(stack));
    }

    private static List<StackTraceElement> visible(List<StackTraceElement> stack) {
        return Frames.visible(stack.toArray(StackTraceElement[]::new));
    }
}
