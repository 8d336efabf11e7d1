package dev.executors.diagnosis;

import dev.executors.Growth;
import dev.executors.ManagedExecutor;
import dev.executors.ManagedScheduler;
import dev.executors.PoolActivity;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.TaskStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The state of a pool, read in a few rounds over a short window. Each round reads the stacks of at most {@link
 * #MAX_STACKS} workers.
 *
 * @param counts the pool's counts in each round
 * @param conditions the recorder's word for it in each round
 * @param inTrouble whether the recorder sees a spell of trouble
 * @param samples the sampled workers of all rounds, the last round first
 * @param latest the part of {@code samples} from the last round
 * @param longest the workers with the oldest tasks in the last round, oldest first
 * @param activity the pool's tasks in the last round
 * @param tasks the counts for each name in the last round
 * @param cpuPerWorker the mean fraction of one core that a worker used, if the JVM reports it
 */
record Observation(
        String name,
        boolean scheduler,
        PoolState state,
        PoolSettings settings,
        Duration elapsed,
        List<PoolStats> counts,
        List<PoolCondition> conditions,
        boolean inTrouble,
        List<ThreadSample> samples,
        List<ThreadSample> latest,
        List<ThreadSample> longest,
        PoolActivity activity,
        List<TaskStats> tasks,
        OptionalDouble cpuPerWorker) {

    static final int MAX_STACKS = 128;
    private static final int ROUNDS = 6;
    private static final int MAX_LONGEST = 5;

    static Observation of(ManagedExecutor pool, Duration window) throws InterruptedException {
        PoolRecorder recorder = PoolRecorder.of(pool);
        ThreadProbe probe = new ThreadProbe();
        List<PoolStats> counts = new ArrayList<>();
        List<PoolCondition> conditions = new ArrayList<>();
        List<ThreadSample> samples = new ArrayList<>();
        long began = System.nanoTime();
        for (int round = 1; ; round++) {
            counts.add(pool.stats());
            conditions.add(recorder.condition());
            long elapsed = System.nanoTime() - began;
            PoolActivity activity = pool.activity();
            List<PoolActivity.Running> byAge = activity.running().stream()
                    .sorted(Comparator.comparing(PoolActivity.Running::runningFor)
                            .reversed())
                    .toList();
            List<ThreadSample> latest = probe.sample(evenlySpaced(byAge));
            samples.addAll(0, latest);
            if (round == ROUNDS) {
                List<ThreadSample> oldest =
                        byAge.size() > MAX_STACKS ? probe.sample(byAge.subList(0, MAX_LONGEST)) : latest;
                return new Observation(
                        pool.name(),
                        pool instanceof ManagedScheduler,
                        pool.state(),
                        pool.settings(),
                        Duration.ofNanos(elapsed),
                        counts,
                        conditions,
                        recorder.troubles().stream().anyMatch(trouble -> trouble.ended() == null),
                        samples,
                        latest,
                        oldest.stream().limit(MAX_LONGEST).toList(),
                        activity,
                        pool.taskStats(),
                        probe.cpuPerWorker());
            }
            // Uneven steps, so that tasks of a round length are not always seen at the same point.
            double next = Math.pow((double) round / (ROUNDS - 1), 0.95);
            TimeUnit.NANOSECONDS.sleep(began + Math.round(window.toNanos() * next) - System.nanoTime());
        }
    }

    private static <T> List<T> evenlySpaced(List<T> all) {
        int size = Math.min(all.size(), MAX_STACKS);
        return IntStream.range(0, size)
                .mapToObj(i -> all.get((int) ((long) i * all.size() / size)))
                .toList();
    }

    PoolStats first() {
        return counts.get(0);
    }

    PoolStats last() {
        return counts.get(counts.size() - 1);
    }

    int busy() {
        return activity.running().size();
    }

    /** Whether threads above the core size start only when the queue is full. */
    boolean queuesFirst() {
        return !scheduler && settings.growth() == Growth.QUEUE_FIRST;
    }

    /** Whether tasks of another name than this one wait. */
    boolean othersWaitThan(String name) {
        return activity.waiting().stream().anyMatch(task -> !task.name().equals(name));
    }

    /** Whether tasks wait for their key, and too few other tasks wait for more threads to be useful. */
    boolean mostWaitForKey() {
        List<PoolActivity.Waiting> waiting = activity.waiting();
        long ready = waiting.stream().filter(task -> !task.behindKey()).count();
        return ready < waiting.size() && ready * 2 < busy();
    }

    /** The number of workers that a group of the {@link #latest} samples represents; an estimate in a large pool. */
    int workers(List<ThreadSample> group) {
        return busy() <= MAX_STACKS ? group.size() : (int) Math.round((double) group.size() * busy() / MAX_STACKS);
    }

    /** The fraction of samples that meet the condition, which estimates the fraction of the busy workers' time. */
    double share(Predicate<ThreadSample> condition) {
        return (double) samples.stream().filter(condition).count() / Math.max(1, samples.size());
    }

    /** Whether the worker was at the same location in each of its last few samples. */
    boolean stayedAtLocation(ThreadSample worker) {
        return samples.stream()
                .filter(other -> other.thread().equals(worker.thread()))
                .limit(ROUNDS / 2 + 1)
                .allMatch(other -> other.location().equals(worker.location()));
    }
}
