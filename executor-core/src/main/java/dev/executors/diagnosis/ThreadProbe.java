package dev.executors.diagnosis;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.executors.PoolActivity.Running;
import dev.executors.diagnosis.Diagnosis.LockOwner;
import dev.executors.internal.Jvm;
import dev.executors.internal.Stacks;
import dev.executors.internal.Stacks.Snapshot;
import dev.executors.internal.record.RecordedPool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a sample of a pool's workers, round after round of one observation: their stacks, locks and CPU times. */
final class ThreadProbe {
    private static final int MAX_OWNERS = 3;
    private static final int MAX_LONGEST = 5;
    private static final Comparator<Running> OLDEST_FIRST =
            Comparator.comparing(Running::runningFor).reversed();

    /**
     * One reading of the workers. The lists have the oldest task first.
     *
     * @param workers those of the sample that showed their task
     * @param longest the workers with the oldest tasks, in the sample or not
     * @param inTask how many threads of the sample were in a task, even if just starting or ending it
     * @param read how many threads the sample had
     * @param of how many threads it stands for
     * @param weights how many each of its threads stands for
     */
    record Round(
            List<ThreadSample> workers,
            List<ThreadSample> longest,
            int inTask,
            int read,
            int of,
            Map<Thread, Double> weights) {
        double weightOf(ThreadSample worker) {
            return weights.getOrDefault(worker.thread(), 1.0);
        }
    }

    private record CpuReading(long at, long used) {}

    private final RecordedPool pool;
    private final Map<Thread, CpuReading> readings = new HashMap<>();
    private long cpuUsed;
    private long timeMeasured;

    /**
     * For what threads were seen parked on, whether all of those were idle. A polled pool's idle threads mostly share one
     * such object, which keeps them from crowding a few busy ones out of the sample.
     */
    private final IdentityHashMap<Object, Boolean> meansIdle = new IdentityHashMap<>();

    ThreadProbe(RecordedPool pool) {
        this.pool = pool;
    }

    /** Reads a round. Only the last has {@link Round#longest} beyond its sample, and the stacks of the locks' owners. */
    Round read(List<Running> tasks, boolean last) {
        List<Running> all = tasks.stream()
                .filter(task -> tasks.size() <= Stacks.SAMPLE
                        || !meansIdle.getOrDefault(LockSupport.getBlocker(task.thread()), false))
                .sorted(OLDEST_FIRST)
                .toList();
        // A polled pool knows the ages of only some of its threads, and this sample is among those.
        List<Running> sample =
                pool.isPolled() ? Stacks.sample(all, Running::thread, Stacks.SAMPLE) : evenlySpaced(all, Stacks.SAMPLE);
        Set<Thread> sampled = sample.stream().map(Running::thread).collect(toSet());
        Map<Thread, Double> weights = weigh(all, sampled);
        Stream<Running> oldest =
                all.stream().limit(last ? MAX_LONGEST : 0).filter(task -> !sampled.contains(task.thread()));
        List<ThreadSample> workers = inTasks(
                Stream.concat(oldest, sample.stream()).sorted(OLDEST_FIRST).toList(), last);
        List<ThreadSample> inSample = workers.stream()
                .filter(worker -> sampled.contains(worker.thread()))
                .toList();
        Stream<ThreadSample> shown = inSample.stream().filter(ThreadSample::showsItsTask);
        Stream<ThreadSample> longest =
                workers.stream().filter(ThreadSample::showsItsTask).limit(MAX_LONGEST);
        return new Round(shown.toList(), longest.toList(), inSample.size(), sample.size(), all.size(), weights);
    }

    /** A thread stands only for those that wait as it does. Chance would otherwise make twenty of the ten that hold a connection. */
    private static Map<Thread, Double> weigh(List<Running> all, Set<Thread> sampled) {
        Map<Thread, Double> weights = new HashMap<>();
        for (List<Thread> alike : all.stream()
                .map(Running::thread)
                .collect(groupingBy(ThreadProbe::wayOfWaiting))
                .values()) {
            List<Thread> read = alike.stream().filter(sampled::contains).toList();
            read.forEach(thread -> weights.put(thread, (double) alike.size() / read.size()));
        }
        return weights;
    }

    private static List<Object> wayOfWaiting(Thread thread) {
        Object blocker = LockSupport.getBlocker(thread);
        return List.of(thread.getState(), blocker == null ? Void.class : blocker.getClass());
    }

    /** The mean fraction of one core that a worker used between its samples. */
    OptionalDouble cpuPerWorker() {
        return timeMeasured == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) cpuUsed / timeMeasured);
    }

    static <T> List<T> evenlySpaced(List<T> all, int most) {
        int size = Math.min(all.size(), most);
        return IntStream.range(0, size)
                .mapToObj(i -> all.get((int) ((long) i * all.size() / size)))
                .toList();
    }

    /** A worker that has already left its task is skipped. */
    private List<ThreadSample> inTasks(List<Running> tasks, boolean withOwners) {
        List<Thread> threads = tasks.stream().map(Running::thread).toList();
        Object[] blockers = threads.stream().map(LockSupport::getBlocker).toArray();
        List<Snapshot> snapshots = Stacks.read(threads);
        Map<Long, List<StackTraceElement>> ownerStacks = ownerStacks(threads, snapshots, withOwners);
        List<ThreadSample> samples = new ArrayList<>();
        for (int i = 0; i < tasks.size(); i++) {
            Running task = tasks.get(i);
            Snapshot snapshot = snapshots.get(i);
            Object blockerAfter = LockSupport.getBlocker(task.thread());
            boolean inTask = snapshot.isInTask(pool::isBusy);
            if (blockerAfter != null && blockerAfter == blockers[i]) {
                meansIdle.merge(blockerAfter, !inTask, Boolean::logicalAnd);
            }
            if (!inTask) {
                continue;
            }
            List<StackTraceElement> stack = Frames.visible(snapshot.stack());
            Object blocker = blockers[i] != null ? blockers[i] : blockerAfter;
            ThreadActivity activity = ThreadActivity.of(snapshot.state(), stack, blocker, usedNoCpu(task.thread()));
            LockOwner owner = activity.isContention() ? ownerOf(snapshot, ownerStacks) : null;
            Frames.mostRelevant(stack)
                    .ifPresent(frame -> samples.add(new ThreadSample(task, activity, frame, stack, owner)));
        }
        return samples;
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

    /** The stacks by thread id. Those of a few owners outside the sample cost one more pause. */
    @SuppressWarnings("deprecation") // Thread.threadId needs JDK 19
    private static Map<Long, List<StackTraceElement>> ownerStacks(
            List<Thread> threads, List<Snapshot> snapshots, boolean withOthers) {
        Map<Long, List<StackTraceElement>> stacks = new HashMap<>();
        for (int i = 0; i < threads.size(); i++) {
            stacks.put(threads.get(i).getId(), snapshots.get(i).stack());
        }
        long[] others = snapshots.stream()
                .mapToLong(Snapshot::lockOwnerId)
                .filter(id -> id > 0 && !stacks.containsKey(id))
                .distinct()
                .limit(withOthers ? MAX_OWNERS : 0)
                .toArray();
        var owners = Stacks.read(others);
        for (int i = 0; i < others.length; i++) {
            Snapshot owner = owners[i];
            stacks.put(others[i], owner == null ? List.of() : owner.stack());
        }
        return stacks;
    }

    private static @Nullable LockOwner ownerOf(Snapshot waiter, Map<Long, List<StackTraceElement>> stacks) {
        if (waiter.lockOwnerId() <= 0) {
            return null;
        }
        List<StackTraceElement> stack = Frames.visible(stacks.getOrDefault(waiter.lockOwnerId(), List.of()));
        String frame = Frames.mostRelevant(stack).map(Frames::format).orElse(null);
        return new LockOwner(
                String.valueOf(waiter.lock()), String.valueOf(waiter.lockOwner()), frame, Frames.format(stack));
    }
}
