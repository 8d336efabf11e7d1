package dev.executors.internal.observe;

import static dev.executors.PoolStats.Figure.ACTIVE_COUNT;
import static dev.executors.PoolStats.Figure.COMPLETED_TASK_COUNT;
import static dev.executors.PoolStats.Figure.QUEUE_SIZE;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.executors.ObservedPool;
import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.TaskStats;
import dev.executors.internal.Log;
import dev.executors.internal.Ticker;
import dev.executors.internal.observe.WorkInFlight.Held;
import dev.executors.internal.observe.WorkInFlight.Kind;
import dev.executors.internal.record.Counts;
import dev.executors.internal.record.Load;
import dev.executors.internal.record.RecordedPool;
import dev.executors.internal.record.Recorder;
import dev.executors.internal.record.RunningTasks;
import dev.executors.internal.record.StuckRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An {@link ObservedPool}, for its recorder. What its {@link WorkInFlight} does not tell is inferred from its counts and its
 * threads. Each inference errs towards calm, so that a busy pool that keeps up has no incidents. One thread at a time calls {@link
 * #poll}; any thread may call the other methods.
 */
final class PolledPool implements RecordedPool {
    private static final Log LOGGER = Log.named("dev.executors");
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** A server whose threads have been held for this long is congested, although no request waits yet. */
    private static final long REQUEST_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Fewer overdue requests than this may be chance. One that hangs for good is found as stuck. */
    private static final int MANY_OVERDUE = 3;

    /** Fewer requests of a name that has never succeeded are no pile. */
    private static final int PILE = 15;

    /** So many requests would take every thread of a default Tomcat. On virtual threads they stand for a full server. */
    private static final int CROWD = 200;

    private static final long CROWD_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** Threads that are held while no task waits for them are not stuck before this. */
    private static final long HARMLESS_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** With no count of completions, a backlog must outlast the target wait by this much to be congestion. */
    private static final long LASTING_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** A parallel stream splits its work into up to so many parts for each thread. They are no backlog while it computes. */
    private static final int PARTS_PER_THREAD = 8;

    /** Settings cost more to read than counts, and matter little to the record of a pool that rests. */
    private static final int RESTS_PER_SETTINGS = 10;

    /**
     * What a poll has inferred.
     *
     * @param congested whether it found congestion that the oldest wait does not show
     * @param held for how long half of the threads have been in their tasks, if the pool has none to spare
     */
    private record Poll(Status status, List<Thread> threads, boolean congested, long held) {}

    private final String name;
    private final ObservedPool pool;
    private final @Nullable WorkInFlight work;
    private final Ticker ticker;
    private final TaskTimeEstimator counts = new TaskTimeEstimator();
    private final ThreadWatch watch;
    private volatile Poll last;
    private volatile boolean resting;
    private volatile long quietUntil;

    /** The longest that the threads have been held and then let go. Only polls use it. */
    private long longestHeld;

    private int rests;

    PolledPool(String name, ObservedPool pool, Ticker ticker) {
        this.name = name;
        this.pool = pool;
        this.ticker = ticker;
        this.watch = new ThreadWatch(pool::isBusy);
        this.work = pool instanceof WorkInFlight.Source source ? source.work() : null;
        PoolSettings unread = PoolSettings.builder().build();
        Status nothing = new Status(
                PoolState.RUNNING,
                unread,
                false,
                false,
                PoolStats.builder().build(),
                new RunningTasks(Map.of(), -1, 0),
                false,
                false);
        this.last = new Poll(nothing, List.of(), false, 0);
    }

    /** Whether the pool was idle at the last poll, and its counts prove that nothing has happened since. It asks no thread. */
    boolean staysAtRest() {
        Status before = last.status;
        boolean stays = isIdle(before.stats())
                && isSameIdle(before.stats(), pool.stats())
                && before.state() == pool.state()
                && (++rests % RESTS_PER_SETTINGS != 0 || before.settings().equals(pool.settings()));
        if (stays) {
            resting = true;
            counts.restedUntil(ticker.now());
        }
        return stays;
    }

    private static boolean isIdle(PoolStats stats) {
        return stats.has(COMPLETED_TASK_COUNT)
                && stats.has(ACTIVE_COUNT)
                && stats.activeCount() + stats.waitingCount() == 0;
    }

    private static boolean isSameIdle(PoolStats before, PoolStats now) {
        return isIdle(now)
                && now.completedTaskCount() == before.completedTaskCount()
                && now.rejected().equals(before.rejected())
                && now.dropped().equals(before.dropped())
                && now.poolSize() == before.poolSize()
                && now.threadLimit() == before.threadLimit();
    }

    /** Reads the pool, for {@link #statusToRecord}, and gives the recorder's meter the times. */
    void poll(Recorder recorder) {
        resting = false;
        PoolSettings settings = pool.settings();
        PoolState state = pool.state();
        List<Thread> threads = List.copyOf(pool.threads());
        PoolStats stats = pool.stats();
        long now = ticker.now();
        long targetWait = Ticker.nanos(settings.targetWait());
        List<Held> pieces = pieces();
        Map<String, RunningTasks.Named> byName = work == null ? new HashMap<>() : work.read(pieces, recorder.meter());
        RunningTasks.Named named = byName.values().stream().reduce(RunningTasks.Named.NONE, RunningTasks.Named::plus);
        boolean infers = mayRunUnnamed(stats, pieces);
        watch.update(infers ? threads : List.of(), now);
        Load times = counts.add(
                stats, infers ? Math.max(0, stats.activeCount() - pieces.size()) : 0, named, now, targetWait);

        long held = infers ? held(stats, now) : 0;
        boolean congested = (pool.servesRequests() && (held >= REQUEST_NANOS || manyOverdue(pieces, stats, recorder)))
                || hasLastingBacklog(stats, now, targetWait);
        // The longest that a task was seen to run teaches what is usual here, as the mean alone would not.
        long ended = held < last.held ? last.held : -1;
        recorder.meter()
                .add(UNNAMED, times, times.timed() > 0 ? Math.max(ended, Math.round(times.runTime() * 1e9)) : ended);
        longestHeld = Math.max(longestHeld, ended);

        byName.put(UNNAMED, counts.unnamed(isRareLongJob(stats, held) ? 0 : held));
        long youngest = infers
                ? (stats.has(COMPLETED_TASK_COUNT) ? counts.unchangedFor(stats, now) : held)
                : pieces.stream().mapToLong(Held::age).reduce(Math::min).orElse(0);
        RunningTasks tasks = new RunningTasks(byName, youngest > 0 ? youngest : -1, 0);
        last = new Poll(status(state, settings, stats, tasks, congested), threads, congested, held);
    }

    private List<Held> pieces() {
        return work == null ? List.of() : work.held();
    }

    /** A server's threads also work outside requests, as for a WebSocket. That matters only if it takes most of them. */
    private boolean mayRunUnnamed(PoolStats stats, List<Held> pieces) {
        if (work == null || work.kind() == Kind.LOANS) {
            return work == null;
        }
        return work.kind() == Kind.SOME_TASKS
                ? !stats.has(ACTIVE_COUNT) || stats.activeCount() > pieces.size()
                : stats.activeCount() >= stats.threadLimit() && stats.activeCount() > 2 * pieces.size();
    }

    /** A name that has never succeeded may be a slow route or a long poll. It counts only if it takes the last thread, or piles up. */
    private static boolean manyOverdue(List<Held> pieces, PoolStats stats, Recorder recorder) {
        Map<String, List<Long>> agesByName = pieces.stream()
                .filter(piece -> !piece.longByDesign() && piece.age() >= Recorder.MIN_OVERDUE_NANOS)
                .collect(groupingBy(Held::name, mapping(Held::age, toList())));
        long overdue = 0;
        for (var named : agesByName.entrySet()) {
            List<Long> ages = named.getValue();
            boolean known = recorder.meter().hasSucceeded(named.getKey());
            boolean crowd = ages.size() >= CROWD;
            if (known || crowd || stats.activeCount() >= stats.threadLimit() || pilesUp(ages)) {
                long after = crowd && !known ? CROWD_NANOS : recorder.overdueAfter(named.getKey());
                overdue += ages.stream().filter(age -> age >= after).count();
            }
        }
        return overdue >= MANY_OVERDUE;
    }

    /** Steady arrivals put half of a pile in the later half of its time. Clients that each wait for their answer do not. */
    private static boolean pilesUp(List<Long> ages) {
        long half = Collections.max(ages) / 2;
        return ages.size() >= PILE
                && 3 * ages.stream().filter(age -> age < half).count() >= ages.size();
    }

    /** Tasks of all kinds share one name here, so a long one is no trouble until it leaves the pool with no thread. */
    private long held(PoolStats stats, long now) {
        if (stats.threadLimit() == Integer.MAX_VALUE) {
            return 0;
        }
        if (stats.has(ACTIVE_COUNT)) {
            return stats.activeCount() < Math.max(stats.threadLimit(), stats.poolSize())
                    ? 0
                    : Math.max(watch.medianStillness(now), counts.unchangedFor(stats, now));
        }
        return watch.medianStillness(now) < StuckRule.MIN_NANOS ? 0 : watch.medianTaskAge(now);
    }

    /**
     * An hourly job on a scheduler's one thread is far slower than the pool's other tasks, and has no name to be known by.
     * While it holds up none of them, it is compared with the longest so far.
     */
    private boolean isRareLongJob(PoolStats stats, long held) {
        return stats.has(QUEUE_SIZE)
                && stats.waitingCount() == 0
                && !stats.isFull()
                && held < Math.max(HARMLESS_NANOS, 2 * longestHeld);
    }

    private boolean hasLastingBacklog(PoolStats stats, long now, long targetWait) {
        if (stats.has(COMPLETED_TASK_COUNT) || counts.backlogFor(now) - LASTING_NANOS < targetWait) {
            return false;
        }
        // A broker's count may be out of date, or other instances may share the work.
        boolean unclaimed = !stats.has(ACTIVE_COUNT) && watch.allIdle(now);
        boolean split = !pool.servesRequests()
                && stats.waitingCount() <= PARTS_PER_THREAD * (stats.poolSize() + 1L)
                && watch.mostCompute(now);
        if (unclaimed || split) {
            counts.forgetBacklog();
            return false;
        }
        return true;
    }

    private Status status(
            PoolState state, PoolSettings settings, PoolStats counted, RunningTasks tasks, boolean congested) {
        PoolStats stats = counts.withOldestWait(counted, ticker.now());
        boolean late = congested || Counts.waitsLongerThan(stats, settings.targetWait());
        return new Status(state, settings, false, settings.paused(), stats, tasks, late, false);
    }

    @Override
    public Status status() {
        Poll poll = last;
        return status(pool.state(), pool.settings(), pool.stats(), poll.status.tasks(), poll.congested);
    }

    @Override
    public Status statusToRecord() {
        return last.status;
    }

    @Override
    public PoolActivity activity() {
        List<Thread> threads = List.copyOf(pool.threads());
        long now = ticker.now();
        PoolStats stats = pool.stats();
        List<Held> tasks = new ArrayList<>(pieces());
        Set<Thread> idle = new HashSet<>(threads);
        tasks.forEach(piece -> idle.remove(piece.thread()));
        if (mayRunUnnamed(stats, tasks)) {
            long unchangedFor = counts.unchangedFor(stats, now);
            watch.update(threads, now);
            for (Thread thread : threads) {
                if (idle.remove(thread)) {
                    tasks.add(new Held(thread, UNNAMED, Math.max(watch.stillness(thread, now), unchangedFor), false));
                }
            }
        }
        List<PoolActivity.Running> running = new ArrayList<>();
        for (Held task : tasks) {
            if (task.thread().equals(Thread.currentThread())) {
                idle.add(task.thread()); // A server's own thread asks for the diagnosis.
            } else {
                Duration age = Duration.ofNanos(task.longByDesign() ? 0 : task.age());
                running.add(new PoolActivity.Running(task.thread(), task.name(), Runnable.class, null, 0, age, null));
            }
        }
        return new PoolActivity(
                running, List.copyOf(idle), List.of(), work == null ? List.of() : work.recentFailures());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isPolled() {
        return true;
    }

    @Override
    public boolean namesTasks() {
        return work != null;
    }

    @Override
    public boolean isScheduler() {
        return false;
    }

    @Override
    public boolean mayRelyOnOrder() {
        return pool.mayRelyOnOrder();
    }

    @Override
    public PoolState state() {
        return pool.state();
    }

    @Override
    public PoolSettings settings() {
        return pool.settings();
    }

    @Override
    public boolean canChange(Setting setting) {
        return pool.changeable().contains(setting);
    }

    @Override
    public boolean canChangePerTask(Setting setting) {
        return pool.changeablePerTask().contains(setting);
    }

    @Override
    public boolean canChangeTask(String task) {
        return !task.equals(UNNAMED) && (work == null || work.canLimit(task));
    }

    @Override
    public boolean canTake(TaskAction action) {
        return pool.actions().contains(action);
    }

    @Override
    public PoolStats stats() {
        return counts.withOldestWait(pool.stats(), ticker.now());
    }

    @Override
    public List<TaskStats> taskStats() {
        return work == null ? List.of() : work.taskStats();
    }

    @Override
    public long refusedByLimits() {
        return work == null ? 0 : work.refused.sum();
    }

    @Override
    public boolean isBusy(List<StackTraceElement> stack) {
        return pool.isBusy(stack);
    }

    @Override
    public @Nullable String traceIdOn(Thread thread) {
        return work == null ? null : work.traceIdOn(thread);
    }

    @Override
    public Ticker ticker() {
        return ticker;
    }

    @Override
    public @Nullable List<Thread> cpuThreads() {
        List<Thread> threads = last.threads;
        return threads.isEmpty() ? null : threads;
    }

    @Override
    public boolean isResting() {
        return resting;
    }

    @Override
    public void guard(Runnable code) {
        try {
            code.run();
        } catch (Throwable thrown) {
            long now = ticker.now();
            if (now >= quietUntil) {
                quietUntil = now + QUIET_NANOS;
                LOGGER.warn(
                        "Pool '" + name + "' could not be recorded. That is tried again each second, and further"
                                + " failures are not logged for 10m.",
                        thrown);
            }
        }
    }
}
