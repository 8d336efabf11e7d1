package dev.executors.diagnosis;

import dev.executors.Growth;
import dev.executors.PoolActivity;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.diagnosis.ThreadProbe.Round;
import dev.executors.internal.Jvm;
import dev.executors.internal.Stacks;
import dev.executors.internal.record.Counts;
import dev.executors.internal.record.RecordedPool;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * The state of a pool, read in a few rounds over a short window. The first and the last read the stacks of a sample of
 * its workers, and so do the others while the budget can spare that.
 *
 * @param counts the pool's counts in each round
 * @param congested whether the recorder called it congested in each round
 * @param condition the recorder's word for it in the last round
 * @param countsSuccesses whether it has lately seen every failure, without which no trial can be kept
 * @param samples the sampled workers of all rounds, the last round first
 * @param rounds those in which stacks were read, the last first
 * @param activity the pool's tasks in the last round
 * @param firstTasks the counts for each name in the first round
 * @param tasks the counts for each name in the last round
 * @param cpuPerWorker the mean fraction of one core that a worker used, if the JVM reports it
 * @param collectorShare the fraction of the time for which the garbage collector stopped the JVM, or 0 if that is not known
 */
record Observation(
        Recorder recorder,
        RecordedPool pool,
        PoolState state,
        PoolSettings settings,
        Duration elapsed,
        List<PoolStats> counts,
        List<Boolean> congested,
        PoolCondition condition,
        boolean countsSuccesses,
        List<ThreadSample> samples,
        List<Round> rounds,
        PoolActivity activity,
        List<TaskStats> firstTasks,
        List<TaskStats> tasks,
        OptionalDouble cpuPerWorker,
        double collectorShare) {

    private static final int ROUNDS = 6;

    /** About the seconds that a trial is compared with. */
    private static final int LATE_POINTS = 16;

    static Observation of(Recorder recorder, Duration window) throws InterruptedException {
        List<Observation> series = series(recorder, window);
        return series.get(series.size() - 1);
    }

    /** What had been seen after each round in which stacks were read. The last is the whole observation. */
    static List<Observation> series(Recorder recorder, Duration window) throws InterruptedException {
        List<Observation> series = new ArrayList<>();
        RecordedPool pool = recorder.pool();
        ThreadProbe probe = new ThreadProbe(pool);
        List<PoolStats> counts = new ArrayList<>();
        List<Boolean> congested = new ArrayList<>();
        List<Round> rounds = new ArrayList<>();
        Stacks.awaitCredit();
        List<TaskStats> firstTasks = pool.taskStats();
        long began = System.nanoTime();
        long collected = Jvm.collectorNanos();
        for (int round = 1; ; round++) {
            counts.add(pool.stats());
            congested.add(recorder.isCongested());
            long elapsed = System.nanoTime() - began;
            boolean last = round == ROUNDS;
            if (round == 1 || last || Stacks.hasSpare()) {
                PoolActivity activity = pool.activity();
                rounds.add(0, probe.read(activity.running(), last));
                series.add(new Observation(
                        recorder,
                        pool,
                        pool.state(),
                        pool.settings(),
                        Duration.ofNanos(elapsed),
                        List.copyOf(counts),
                        List.copyOf(congested),
                        recorder.condition(),
                        countsSuccesses(counts.get(counts.size() - 1), recorder.timeline()),
                        rounds.stream().flatMap(each -> each.workers().stream()).toList(),
                        List.copyOf(rounds),
                        activity,
                        firstTasks,
                        last || pool.isPolled() ? pool.taskStats() : firstTasks,
                        probe.cpuPerWorker(),
                        Math.min(1, (double) (Jvm.collectorNanos() - collected) / (System.nanoTime() - began))));
            }
            if (last) {
                return series;
            }
            // Uneven steps, so that tasks of a round length are not always seen at the same point.
            // The whole is uneven too, since only the first and last rounds may be read.
            double next = 1.023 * Math.pow((double) round / (ROUNDS - 1), 0.95);
            TimeUnit.NANOSECONDS.sleep(began + Math.round(window.toNanos() * next) - System.nanoTime());
        }
    }

    private static boolean countsSuccesses(PoolStats stats, List<Point> timeline) {
        return stats.has(Figure.COMPLETED_TASK_COUNT)
                && stats.has(Figure.FAILED_TASK_COUNT)
                && timeline.stream()
                        .skip(Math.max(0, timeline.size() - LATE_POINTS))
                        .allMatch(point -> point.has(Figure.FAILED_TASK_COUNT) || point.completed() == 0);
    }

    /** Whether the backlog has gone, or the old tasks that held the workers have made way for quick ones. */
    boolean showsRecovery(Duration old) {
        long finished = Counts.growth(last(), Figure.COMPLETED_TASK_COUNT, PoolStats::completedTaskCount, first());
        return isRelieved()
                || (!showsFirstTrouble(old) && (latest().isEmpty() || finished > 2L * first().activeCount()));
    }

    /** Whether the pool is still as congested, and its workers as held, as in the first round. */
    boolean showsFirstTrouble(Duration old) {
        return !isRelieved() && (!isHeld(rounds.get(rounds.size() - 1), old) || isHeld(rounds.get(0), old));
    }

    private boolean isRelieved() {
        return congested.get(0)
                && !congested.get(congested.size() - 1)
                && last().waitingCount() == 0
                && 2 * last().activeCount() < first().activeCount();
    }

    private static boolean isHeld(Round round, Duration old) {
        List<ThreadSample> workers = round.workers();
        return !workers.isEmpty() && workers.get(workers.size() / 2).age().compareTo(old) >= 0;
    }

    /** The part of {@link #samples} from the last round, oldest first. */
    List<ThreadSample> latest() {
        return rounds.get(0).workers();
    }

    /** The workers with the oldest tasks in the last round, oldest first. */
    List<ThreadSample> longest() {
        return rounds.get(0).longest();
    }

    /** Whether {@link #latest} stands for more threads than were read, so that counts of workers are estimates. */
    boolean isSampled() {
        return rounds.get(0).read() < rounds.get(0).of();
    }

    PoolStats first() {
        return counts.get(0);
    }

    PoolStats last() {
        return counts.get(counts.size() - 1);
    }

    String name() {
        return pool.name();
    }

    boolean scheduler() {
        return pool.isScheduler();
    }

    /** Whether the pool kept this figure throughout. */
    boolean has(Figure figure) {
        return first().has(figure) && last().has(figure);
    }

    /** Whether the threads are known, so that samples can be taken. */
    boolean showsThreads() {
        return !pool.isPolled()
                || !activity.running().isEmpty()
                || !activity.idleThreads().isEmpty();
    }

    int busy() {
        if (!pool.isPolled()) {
            return activity.running().size();
        }
        if (!showsThreads() || (isSampled() && has(Figure.ACTIVE_COUNT))) {
            return last().activeCount();
        }
        Round round = rounds.get(0);
        return (int) Math.round((double) round.inTask() * round.of() / Math.max(1, round.read()));
    }

    /** Whether the pool had all its threads, and they were nearly always seen in a task. */
    boolean alwaysBusy() {
        int busy = busy();
        int expected =
                rounds.stream().mapToInt(round -> Math.min(round.read(), busy)).sum();
        return busy >= last().threadLimit() && samples.size() >= 0.9 * expected;
    }

    /** Whether threads above the core size start only when the queue is full. */
    boolean queuesFirst() {
        return !scheduler() && settings.growth() == Growth.QUEUE_FIRST;
    }

    /** Whether tasks of this name were turned away meanwhile. */
    boolean turnedAway(TaskStats task) {
        return task.turnedAway() > 0 && growth(task.name(), TaskStats::turnedAway) > 0;
    }

    /** By how much a count of one name grew meanwhile. */
    long growth(String name, ToLongFunction<TaskStats> count) {
        ToLongFunction<TaskStats> own = task -> task.name().equals(name) ? count.applyAsLong(task) : 0;
        return tasks.stream().mapToLong(own).sum()
                - firstTasks.stream().mapToLong(own).sum();
    }

    /** Whether tasks wait for their key, and too few other tasks wait for more threads to be useful. */
    boolean mostWaitForKey() {
        List<PoolActivity.Waiting> waiting = activity.waiting();
        long ready = waiting.stream().filter(task -> !task.behindKey()).count();
        return ready < waiting.size() && ready * 2 < busy();
    }

    /**
     * How long a job has lately taken to succeed; zero for other work. One that always delays another runs only in trouble, so it
     * has no usual run time. An adopted scheduler is known by having names but, unlike a server, no limits for them.
     */
    Duration longestRunOfJob(String name) {
        boolean adopted =
                pool.isPolled() && !name.equals(RecordedPool.UNNAMED) && !pool.canChangePerTask(Setting.MAX_RUNNING);
        return scheduler() || adopted ? recorder.longestSuccess(name) : Duration.ZERO;
    }

    /** The number of workers that a group of the {@link #latest} samples represents; an estimate in a large pool. */
    int workers(List<ThreadSample> group) {
        double workers = group.stream().mapToDouble(rounds.get(0)::weightOf).sum();
        return isSampled() ? (int) Math.min(busy(), Math.round(workers)) : group.size();
    }

    /** The fraction of samples that meet the condition, which estimates the fraction of the busy workers' time. */
    double share(Predicate<ThreadSample> condition) {
        return (double) samples.stream().filter(condition).count() / Math.max(1, samples.size());
    }

    double shareOf(ThreadActivity activity) {
        return share(worker -> worker.activity() == activity);
    }

    /** Whether the worker was at the same location in each of its last few samples. */
    boolean stayedAtLocation(ThreadSample worker) {
        return samples.stream()
                .filter(other -> other.thread().equals(worker.thread()))
                .limit(ROUNDS / 2 + 1)
                .allMatch(other -> other.location().equals(worker.location()));
    }

    /** Whether the worker was at this location from the first round on. */
    boolean stayedThroughout(ThreadSample worker) {
        return rounds.stream()
                .allMatch(round -> round.workers().stream()
                        .anyMatch(other -> other.thread().equals(worker.thread())
                                && other.location().equals(worker.location())));
    }
}
