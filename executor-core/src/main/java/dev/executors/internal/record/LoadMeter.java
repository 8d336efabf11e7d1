package dev.executors.internal.record;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.Growth;
import dev.executors.PoolCondition;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.internal.Ticker;
import dev.executors.internal.record.RecordedPool.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes the readings of a pool's {@link Load}. Its owner passes it the pool's times, and reads it once a period
 * while the pool has work. {@link #read} is for one thread at a time; any thread may call the other methods.
 */
public final class LoadMeter {
    /** How old every running task must be for a pool to count as stalled, unless the caller says otherwise. */
    static final Duration STALLED_AFTER = Duration.ofSeconds(30);

    private static final long SHORT_NANOS = 1_000_000;
    private static final Set<Figure> FAILURES = Set.of(Figure.FAILED_TASK_COUNT);

    /**
     * One reading.
     *
     * @param gap the idle time before it, if the pool was idle and not read for a while
     * @param callerRan the tasks that found no room, and that their callers ran
     */
    record Reading(@Nullable Load gap, NamedLoads loads, long callerRan) {}

    /** Whether the late tasks were all held back by their names' settings. */
    private record Excuse(boolean holds, PoolSettings settings, long until) {}

    /** What the timed tasks of one name took since the last reading, in seconds. */
    private static final class Runs {
        long count;
        double sum;
        double squares;
        double failedSum;
        long shortCount;
        double shortSum;
        double longestSuccess = -1;

        Load toLoad() {
            return Load.runs(count, sum, squares, failedSum);
        }
    }

    private final RecordedPool pool;
    private final CpuMeter cpu;
    private final StuckRule stuckRule = new StuckRule();
    private final Object timesLock = new Object();
    private volatile long targetWait;
    private volatile @Nullable Excuse excuse;

    @GuardedBy("timesLock")
    private Map<String, Runs> runs = new HashMap<>();

    @GuardedBy("timesLock")
    private long waits;

    @GuardedBy("timesLock")
    private double waitSum;

    @GuardedBy("timesLock")
    private long late;

    @GuardedBy("timesLock")
    private long longestWait;

    // As of the last reading.
    private Status last;
    private long lastAt;
    private Set<Figure> lastMissing = Set.of();
    private boolean sawCompletions;
    private boolean sawUntimed;

    LoadMeter(RecordedPool pool) {
        this.pool = pool;
        cpu = new CpuMeter(pool);
        restart();
    }

    /** Has the next reading measure from now. */
    void restart() {
        cpu.read(0);
        last = pool.statusToRecord();
        targetWait = Ticker.nanos(last.settings().targetWait());
        lastAt = pool.ticker().now();
    }

    public void waited(long nanos) {
        synchronized (timesLock) {
            waits++;
            waitSum += nanos / 1e9;
            late += nanos > targetWait ? 1 : 0;
            longestWait = Math.max(longestWait, nanos);
        }
    }

    public void ran(String task, long nanos, boolean failed) {
        double seconds = nanos / 1e9;
        synchronized (timesLock) {
            Runs named = runs.computeIfAbsent(task, absent -> new Runs());
            named.count++;
            named.sum += seconds;
            named.squares += seconds * seconds;
            if (nanos < SHORT_NANOS) {
                named.shortCount++;
                named.shortSum += seconds;
            }
            if (failed) {
                named.failedSum += seconds;
            } else {
                named.longestSuccess = Math.max(named.longestSuccess, seconds);
            }
        }
    }

    /**
     * Takes the times of a polled pool's tasks of one name, all at once.
     *
     * @param longestSuccess in nanoseconds; -1 if none is known
     */
    public void add(String task, Load times, long longestSuccess) {
        synchronized (timesLock) {
            waits += (long) times.waits();
            waitSum += times.waitSum();
            late += (long) times.late();
            if (times.timed() > 0 || longestSuccess >= 0) {
                Runs named = runs.computeIfAbsent(task, absent -> new Runs());
                named.count += (long) times.timed();
                named.sum += times.runSum();
                named.squares += times.runSquares();
                named.failedSum += times.failedRunSum();
                named.longestSuccess = Math.max(named.longestSuccess, longestSuccess / 1e9);
            }
        }
    }

    /** Whether the pool had tasks, running or due, at the last reading. */
    boolean sawWork() {
        return last.stats().activeCount() + last.stats().waitingCount() > 0;
    }

    /** Whether the last reading had tasks that were not timed. The next to start may then be one that tells no timer. */
    boolean sawUntimed() {
        return sawUntimed;
    }

    boolean sawCompletions() {
        return sawCompletions;
    }

    void rest() {
        cpu.rest();
    }

    Status lastStatus() {
        return last;
    }

    long lastReadAt() {
        return lastAt;
    }

    /** Whether the CPU time is the pool's own, rather than that of the whole process. */
    boolean measuresOwnCpu() {
        return cpu.measuredPerThread();
    }

    long stuckAfter(String task) {
        return stuckRule.stuckAfter(task);
    }

    public boolean hasSucceeded(String task) {
        return stuckRule.knows(task);
    }

    long longestSuccess(String task) {
        return stuckRule.longestSuccess(task);
    }

    /** The one definition of congestion. A pool that is full, or whose tasks are all old, has none while nobody waits too long. */
    boolean isCongested(Status status) {
        return !status.isPaused() && (status.blockedCallers() || (status.late() && !isExcused(status)));
    }

    /** Whether work has just been seen to wait for its name's limit or pause. */
    boolean holdsBack() {
        Excuse known = excuse;
        return known != null && known.holds && pool.ticker().now() < known.until;
    }

    /** Work that an operator holds back is not late. The look at the queue is not free, so its answer holds for a second. */
    private boolean isExcused(Status status) {
        PoolSettings settings = status.settings();
        if (!status.late() || pool.isPolled() || settings.tasks().isEmpty()) {
            return false;
        }
        long now = pool.ticker().now();
        Excuse known = excuse;
        if (known == null || now >= known.until || !known.settings.equals(settings)) {
            HeldBack held = HeldBack.of(pool, pool.activity(), Set.of(), settings.targetWait());
            known = new Excuse(!held.isEmpty() && held.byFairness().isEmpty(), settings, now + 1_000_000_000);
            excuse = known;
        }
        return known.holds;
    }

    PoolCondition condition(Status status, Duration stalledAfter) {
        PoolStats stats = status.stats();
        long youngest = status.tasks().youngest();
        long old = Math.max(
                Ticker.nanos(stalledAfter), Ticker.nanos(status.settings().targetWait()));
        boolean allOld = youngest >= 0 && youngest >= old;
        if (status.state() != PoolState.RUNNING) {
            return PoolCondition.SHUT_DOWN;
        } else if (status.isPaused()) {
            return PoolCondition.PAUSED;
        } else if (allOld && (stats.isFull() || (stats.waitingCount() > 0 && !isExcused(status)))) {
            return PoolCondition.STALLED;
        } else if (stats.isFull()) {
            return PoolCondition.FULL;
        } else if (status.late() && !isExcused(status)) {
            return PoolCondition.SATURATED;
        } else if (stuckRule.anyStuck(status.tasks())) {
            return PoolCondition.STUCK;
        } else if (stuckRule.anyInDoubt(status.tasks())) {
            return PoolCondition.UNKNOWN;
        }
        boolean hasSpareThread = stats.has(Figure.ACTIVE_COUNT) && stats.activeCount() < stats.threadLimit();
        return stats.has(Figure.QUEUE_SIZE) || hasSpareThread ? PoolCondition.OK : PoolCondition.UNKNOWN;
    }

    /**
     * Measures the time since the last reading. Returns null if none has passed.
     *
     * @param period the seconds between readings; after an idle gap, the work is taken to have come in the last period
     */
    @Nullable
    Reading read(long now, double period) {
        double elapsed = (now - lastAt) / 1e9;
        if (elapsed <= 0) {
            return null;
        }
        boolean resumed = !pool.isPolled() && !sawWork() && elapsed > 2 * period;
        double seconds = resumed ? period : elapsed;
        PoolStats before = last.stats();
        boolean wasPaused = last.isPaused();
        Status status = pool.statusToRecord();
        PoolStats stats = status.stats();
        if (!stats.has(Figure.COMPLETED_TASK_COUNT)) {
            stuckRule.assumeSuccesses();
        }
        Map<String, Runs> ended;
        Load waited;
        boolean arrivedUnseen;
        synchronized (timesLock) {
            ended = runs;
            runs = new HashMap<>();
            waited = Load.waits(waits, waitSum, late);
            arrivedUnseen = resumed && longestWait > 2 * period * 1e9;
            waits = late = longestWait = 0;
            waitSum = 0;
        }
        Map<String, Load> tasks = byName(ended, status.tasks());
        boolean sawAllOutcomes = status.tasks().unseen() == last.tasks().unseen();
        last = status;
        lastAt = now;
        targetWait = Ticker.nanos(status.settings().targetWait());
        stuckRule.noteWaits(targetWait, !pool.isPolled() && !status.scheduler() && !isCongested(status));
        Set<Figure> missing = Load.union(stats.missing(), before.missing());
        lastMissing = missing.equals(lastMissing) ? lastMissing : missing;

        Load.State state = new Load.State(
                stats.poolSize(),
                stats.threadLimit(),
                threadsBeforeQueueing(status),
                stats.activeCount(),
                stats.waitingCount(),
                Ticker.nanos(stats.oldestWait()) / 1e9,
                status.tasks().oldest() / 1e9,
                condition(status, STALLED_AFTER),
                isTroubled(status),
                !status.isPaused() && !arrivedUnseen,
                sawAllOutcomes ? lastMissing : Load.union(FAILURES, lastMissing));
        Load load = ended.values().stream()
                .map(Runs::toLoad)
                .reduce(waited, Load::plus)
                .plus(Load.use(cpu.read(seconds / elapsed), 0))
                .plus(Load.between(before, stats, status.scheduler(), seconds, state));
        sawCompletions = load.completed() > 0;
        sawUntimed = load.completed() > load.timed();
        Load gap = resumed ? Load.idle(elapsed - seconds, restingState(before, wasPaused, state)) : null;
        return new Reading(
                gap, NamedLoads.of(load, tasks), Math.max(0, Counts.callerRan(stats) - Counts.callerRan(before)));
    }

    /** How a pool is taken to have been while nobody read it. */
    private Load.State restingState(PoolStats before, boolean paused, Load.State after) {
        int threads = Math.min(before.poolSize(), after.threads());
        PoolCondition condition = paused ? PoolCondition.PAUSED : PoolCondition.OK;
        return new Load.State(
                threads, before.threadLimit(), after.sizingLimit(), 0, 0, 0, 0, condition, false, true, lastMissing);
    }

    private boolean isTroubled(Status status) {
        return status.state() == PoolState.RUNNING
                && !status.isPaused()
                && (isCongested(status) || stuckRule.anyNewlyStuck(status.tasks()));
    }

    private Map<String, Load> byName(Map<String, Runs> ended, RunningTasks now) {
        Map<String, Load> loads = new HashMap<>();
        for (var named : now.byName().entrySet()) {
            String name = named.getKey();
            RunningTasks.Named after = named.getValue();
            RunningTasks.Named before = last.tasks().byName().getOrDefault(name, RunningTasks.Named.NONE);
            long completed = after.completed() - before.completed();
            double aged = (after.ageSum() - before.ageSum()) / 1e9;
            Runs timed = ended.get(name);
            if (completed == 0 && aged == 0 && timed == null) {
                continue;
            }
            Load load = Load.counted(0, 0, 0, completed, after.failed() - before.failed(), Load.State.NONE);
            double held = aged;
            if (timed != null) {
                load = load.plus(timed.toLoad());
                // Only short tasks go untimed, so the short ones that were timed stand for them.
                long untimed = Math.max(0, completed - timed.count);
                held += timed.sum + untimed * timed.shortSum / Math.max(1, timed.shortCount);
                if (timed.longestSuccess >= 0) {
                    stuckRule.addSuccess(name, Math.round(timed.longestSuccess * 1e9), lastAt);
                }
            }
            loads.put(name, load.plus(Load.use(0, held)));
        }
        return loads;
    }

    private static int threadsBeforeQueueing(Status status) {
        return status.growth() == Growth.QUEUE_FIRST && status.capacity() > 0
                ? Math.max(
                        Math.max(1, status.settings().coreSize()),
                        status.stats().poolSize())
                : status.stats().threadLimit();
    }
}
