package dev.executors;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.PoolStats.Figure;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.scaling.Advisor;
import dev.executors.internal.scaling.Goal;
import dev.executors.internal.scaling.Sample;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pool's flight recorder: the one measurement behind its timeline, condition, diagnosis, advice and adaptive growth. It
 * keeps about 240 kB for a busy pool. One thread, shared by all pools, reads a pool four times a second while it has
 * work, and not at all while it is idle. An {@link ObservedPool} cannot say when work comes, so it is {@linkplain #poll polled}.
 */
public final class PoolRecorder {
    private static final double PERIOD = Advisor.SAMPLE_SECONDS;
    private static final int SAMPLES_FOR_ADVICE = (int) (300 / PERIOD);

    /** Readings are a little late or early, so a span this much short of its length counts as whole. */
    private static final double TOLERANCE = 0.05;

    private static final long PERIOD_NANOS = Math.round(PERIOD * 1e9);
    private static final long IDLE_POLL_NANOS = 1_000_000_000;

    /** A poll calls application code, which may hang. A pool has one poll at a time, so this bounds the threads. */
    private static final Executor POLLERS = BackgroundThreads.asNeeded("executors-poll");

    /** Runs a task after some nanoseconds. */
    interface Timer {
        void schedule(Runnable task, long nanos);
    }

    /**
     * A span of the timeline. Threads, active and waiting are the highest that were seen in it, and the condition the
     * worst.
     *
     * @param end for display, and to select the points after this one. It increases from point to point, even if the wall
     *     clock is set back. For elapsed time, add up {@code seconds}.
     * @param arrivals tasks submitted or, in a scheduler, fallen due; those that were turned away included
     * @param completed tasks that ended, failures included
     * @param meanWait null if no task was seen to start
     * @param meanRun null if no task was seen to end
     * @param missing the figures that the pool did not keep, whose components mean nothing. One of our own pools lacks
     *     the count of failures in a span in which a task may have failed unseen.
     */
    public record Point(
            Instant end,
            double seconds,
            int threads,
            int threadLimit,
            int active,
            int waiting,
            long arrivals,
            long completed,
            long failed,
            long turnedAway,
            @Nullable Duration meanWait,
            @Nullable Duration meanRun,
            PoolCondition condition,
            Set<Figure> missing) {

        /** Whether the pool kept this figure. */
        public boolean has(Figure figure) {
            return !missing.contains(figure);
        }

        /** Whether the arrivals are known. */
        public boolean hasArrivals() {
            return Interval.showsArrivals(missing);
        }
    }

    /**
     * A pool's load over some time.
     *
     * @param seconds how much time it covers; if 0, the rates mean nothing
     * @param arrivalsPerSecond NaN if the pool's counts do not show them
     * @param threadLimit as it was at the end
     * @param tasks by {@linkplain TaskSubmitter#named name}
     */
    public record Load(
            double seconds,
            double arrivalsPerSecond,
            double completedPerSecond,
            double failedPerSecond,
            double turnedAwayPerSecond,
            int threadLimit,
            @Nullable Duration meanRun,
            Map<String, TaskLoad> tasks) {}

    /**
     * The load of the tasks with one name.
     *
     * @param busyThreads the mean number of threads that they held, counting those that have not ended
     * @param failingThreads the part of that which went to runs that failed
     */
    public record TaskLoad(
            double completedPerSecond,
            double failedPerSecond,
            @Nullable Duration meanRun,
            double busyThreads,
            double failingThreads) {}

    /**
     * A spell in which tasks were turned away, or for whole seconds waited too long or were newly stuck. Its start identifies it.
     * Its times are on the clock of {@link Point#end}, and a step of the wall clock does not change its length.
     *
     * @param ended null until five seconds have passed with no trouble
     */
    public record Trouble(Instant began, @Nullable Instant ended, long turnedAway) {}

    /** Makes a pool's recorder for its first user, and stops it when the last has gone. */
    static final class Shared {
        private @Nullable PoolRecorder recorder;
        private @Nullable Runnable stop;
        private int users;

        synchronized PoolRecorder acquire(Engine engine, Executor afterOnePeriod) {
            if (recorder == null) {
                recorder = new PoolRecorder(new EnginePool(engine), (task, nanos) -> afterOnePeriod.execute(task));
                stop = recorder.listenTo(engine);
            }
            users = users == Integer.MAX_VALUE ? users : users + 1;
            return recorder;
        }

        synchronized void release() {
            if (--users == 0) {
                requireNonNull(stop).run();
                recorder = null;
                stop = null;
            }
        }
    }

    /** Passes the pool's times to the meter, and starts the readings when something happens. */
    private final class Probe implements TaskTimer, PoolListener {
        @Override
        public void waited(long nanos) {
            meter.waited(nanos);
            scheduleReading();
        }

        @Override
        public void ran(long nanos) {}

        @Override
        public void ran(String task, long nanos, boolean failed) {
            meter.ran(task, nanos, failed);
        }

        @Override
        public void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {
            scheduleReading();
        }

        @Override
        public void settingsChanged(ManagedExecutor pool, PoolSettings before, PoolSettings after) {
            scheduleReading();
        }
    }

    private final RecordedPool pool;
    private final Timer timer;
    private final LoadMeter meter;
    private final Probe probe = new Probe();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final List<Consumer<Trouble>> listeners = new CopyOnWriteArrayList<>();
    private final Runnable reading = readingOf(new WeakReference<>(this));
    private volatile boolean stopped;

    /** Also lets one thread at a time read the meter. No listener is called under it. */
    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Timeline timeline = new Timeline();

    @GuardedBy("lock")
    private final DisplayClock display;

    @GuardedBy("lock")
    private final LoadHistory history = new LoadHistory();

    /** The last five minutes in which there was work. */
    @GuardedBy("lock")
    private final Deque<Interval> forAdvice = new ArrayDeque<>(0);

    /** What adaptive growth has not seen yet. */
    @GuardedBy("lock")
    private final Deque<Sample> forGrowth = new ArrayDeque<>(0);

    /** What the listeners have not heard yet. */
    @GuardedBy("lock")
    private final List<Trouble> news = new ArrayList<>();

    /** The second that is not whole yet, and its totals by name. */
    @GuardedBy("lock")
    private @Nullable Interval second;

    @GuardedBy("lock")
    private LoadSums secondByName = new LoadSums();

    @GuardedBy("lock")
    private boolean polledBefore;

    private PoolRecorder(RecordedPool pool, Timer timer) {
        this.pool = pool;
        this.timer = timer;
        this.meter = new LoadMeter(pool);
        this.display = new DisplayClock(pool.ticker());
    }

    /** The pool's one recorder. The first call starts it, and it then runs for as long as the pool. */
    public static PoolRecorder of(ManagedExecutor pool) {
        return acquire(pool.engine);
    }

    static PoolRecorder acquire(Engine engine) {
        return engine.recorder().acquire(engine, task -> BackgroundThreads.schedule(task, PERIOD_NANOS));
    }

    /**
     * Records a pool of another kind until {@link #stopPolling}, or until the recorder is unreachable. It is polled four
     * times a second while it has work, and once a second otherwise. A pool that hangs or throws holds up no other.
     */
    public static PoolRecorder poll(String name, ObservedPool pool) {
        PolledPool polled = new PolledPool(requireNonNull(name, "name"), requireNonNull(pool, "pool"), Ticker.system());
        // The pool may well refer to its recorder, so a pending poll must not keep it.
        WeakReference<PolledPool> weakly = new WeakReference<>(polled);
        return poll(polled, (task, nanos) -> BackgroundThreads.schedule(() -> handOver(task, weakly), nanos));
    }

    static PoolRecorder poll(PolledPool pool, Timer timer) {
        PoolRecorder recorder = new PoolRecorder(pool, timer);
        timer.schedule(recorder.reading, 0);
        return recorder;
    }

    /** If no thread can be started, the polls must still go on later. */
    private static void handOver(Runnable poll, WeakReference<PolledPool> weakly) {
        PolledPool pool = weakly.get();
        if (pool == null) {
            return;
        }
        pool.guard(() -> {
            try {
                POLLERS.execute(poll);
            } catch (RuntimeException | OutOfMemoryError noThread) {
                BackgroundThreads.schedule(() -> handOver(poll, weakly), IDLE_POLL_NANOS);
                throw noThread;
            }
        });
    }

    /** Ends what {@link #poll} began. It does nothing to the recorder of one of our own pools. */
    public void stopPolling() {
        if (pool.isPolled()) {
            stopped = true;
        }
    }

    /** The pool that it records. */
    public RecordedPool pool() {
        return pool;
    }

    /** Returns what stops the recorder. */
    private Runnable listenTo(Engine engine) {
        engine.listeners().add((TaskTimer) probe);
        engine.times().tellNextStart();
        engine.listeners().add((PoolListener) probe);
        PoolStats stats = engine.stats();
        if (stats.activeCount() + stats.waitingCount() > 0 || engine.isPaused()) {
            scheduleReading();
        }
        return () -> {
            stopped = true;
            engine.listeners().remove((TaskTimer) probe);
            engine.listeners().remove((PoolListener) probe);
        };
    }

    /** How the pool is now. It is stalled once every running task is 30 seconds old. */
    public PoolCondition condition() {
        return condition(LoadMeter.STALLED_AFTER);
    }

    /** How the pool is now, given how old every running task must be for it to be stalled. */
    public PoolCondition condition(Duration stalledAfter) {
        return meter.condition(pool.status(), stalledAfter);
    }

    /** Whether tasks are held up now: one has waited too long, callers are blocked, or the pool is full in a spell of trouble. */
    public boolean isCongested() {
        RecordedPool.Status status = pool.status();
        boolean full = status.state() == PoolState.RUNNING
                && !status.isPaused()
                && status.stats().isFull();
        synchronized (lock) {
            return status.isCongested() || (full && history.isInTrouble());
        }
    }

    /** Oldest first: by the second for 10 minutes, and by 5 minutes for 24 hours. An idle span is one long point. */
    public List<Point> timeline() {
        synchronized (lock) {
            catchUp();
            return timeline.points();
        }
    }

    /** The load in the last whole seconds, at most 15. */
    public Load recent(Duration span) {
        synchronized (lock) {
            catchUp();
            return history.recent(Ticker.nanos(span) / 1e9);
        }
    }

    /**
     * The load in the seconds with no trouble, mostly those of the last 15 minutes. However long trouble lasts, it never
     * becomes usual. Empty if no task has been seen to end in such a second.
     */
    public Optional<Load> usual() {
        synchronized (lock) {
            catchUp();
            return history.usual();
        }
    }

    /**
     * How long a task of this name must run to be stuck: four times as long as its slower successes, and at least five
     * seconds. If none has succeeded it is a minute, or for ever if no task of any name has.
     */
    public Duration stuckAfter(String task) {
        return Duration.ofNanos(meter.stuckAfter(task));
    }

    /** The latest 20 spells of trouble, newest first. */
    public List<Trouble> troubles() {
        synchronized (lock) {
            return history.troubles();
        }
    }

    /** The listener is called each second while trouble lasts, and once when it has ended. It must not block. */
    public void addListener(Consumer<Trouble> listener) {
        listeners.add(requireNonNull(listener, "listener"));
    }

    /** Removes a listener. */
    public void removeListener(Consumer<Trouble> listener) {
        listeners.remove(listener);
    }

    /** The processors that the JVM can use. Unlike the JVM's own count, it does not round a container's quota up. */
    public double cores() {
        return CpuQuota.cores();
    }

    Goal goal() {
        return goal(pool.effectiveSettings());
    }

    static Goal goal(EffectiveSettings settings) {
        return new Goal(
                settings.core,
                settings.max,
                Ticker.nanos(settings.all.targetWait()) / 1e9,
                settings.keepAlive / 1e9,
                settings.capacity,
                CpuQuota.cores());
    }

    List<Sample> samplesForAdvice() {
        synchronized (lock) {
            return forAdvice.stream().map(Interval::toSample).toList();
        }
    }

    boolean measuresOwnCpu() {
        synchronized (lock) {
            return meter.measuresOwnCpu();
        }
    }

    /** Adaptive growth needs shorter samples, so it has the pool read at its own pace. Returns those since its last call. */
    List<Sample> readForGrowth(long now, double period) {
        synchronized (lock) {
            read(now, period);
            List<Sample> samples = List.copyOf(forGrowth);
            forGrowth.clear();
            scheduleReading(); // That thread tells the listeners.
            return samples;
        }
    }

    /** A pending reading must not keep a pool that was paused and then forgotten. */
    private static Runnable readingOf(WeakReference<PoolRecorder> reference) {
        return () -> {
            PoolRecorder recorder = reference.get();
            if (recorder != null) {
                recorder.pool.guard(
                        recorder.pool instanceof PolledPool polled
                                ? () -> recorder.pollOnSchedule(polled)
                                : recorder::readOnSchedule);
            }
        };
    }

    private void scheduleReading() {
        if (!scheduled.get() && !stopped && scheduled.compareAndSet(false, true)) {
            boolean done = false;
            try {
                timer.schedule(reading, PERIOD_NANOS);
                done = true;
            } finally {
                if (!done) {
                    scheduled.set(false);
                }
            }
        }
    }

    private void readOnSchedule() {
        // Cleared first, so that a task that starts after the reading schedules the next one itself.
        scheduled.set(false);
        pool.deliverTimes();
        synchronized (lock) {
            boolean more = true;
            try {
                long now = pool.ticker().now();
                boolean due = now - meter.lastReadAt() >= (PERIOD - TOLERANCE) * 1e9;
                if (due) {
                    read(now, PERIOD);
                }
                // Nothing else would show the tasks that a paused pool accepts, the end of trouble, or the start of a
                // task that follows short ones.
                more = (!due && now != meter.lastReadAt())
                        || meter.sawWork()
                        || meter.sawUntimed()
                        || pool.mayStartUnheard()
                        || (pool.effectiveSettings().paused && pool.state() == PoolState.RUNNING)
                        || history.isInTrouble()
                        || (second != null && second.turnedAway() > 0);
            } finally {
                if (more) {
                    scheduleReading();
                }
            }
        }
        tellListeners();
    }

    private void pollOnSchedule(PolledPool polled) {
        boolean busy = false;
        try {
            if (stopped) {
                return;
            }
            polled.poll(meter);
            synchronized (lock) {
                if (polledBefore) {
                    read(pool.ticker().now(), PERIOD);
                } else {
                    meter.restart();
                }
                polledBefore = true;
                busy = meter.sawWork() || meter.sawCompletions() || history.isInTrouble();
            }
            tellListeners();
        } finally {
            if (!stopped) {
                timer.schedule(reading, busy ? PERIOD_NANOS : IDLE_POLL_NANOS);
            }
        }
    }

    private void tellListeners() {
        List<Trouble> heard;
        synchronized (lock) {
            heard = List.copyOf(news);
            news.clear();
        }
        heard.forEach(trouble -> listeners.forEach(listener -> pool.guard(() -> listener.accept(trouble))));
    }

    /** Nobody reads an idle pool, so its record ends when it became idle. This adds the time since. */
    @GuardedBy("lock")
    private void catchUp() {
        long now = pool.ticker().now();
        if (!pool.isPolled() && !scheduled.get() && now - meter.lastReadAt() >= 1e9) {
            read(now, PERIOD);
            if (meter.sawWork() || history.isInTrouble()) {
                scheduleReading();
            }
        }
    }

    @GuardedBy("lock")
    private void read(long now, double period) {
        LoadMeter.Reading reading = meter.read(now, period);
        if (reading == null) {
            return;
        }
        Interval gap = reading.gap();
        if (reading.interval().sizable()) {
            if (gap != null) {
                addForSizing(gap);
            }
            addForSizing(reading.interval());
        }
        if (gap != null) {
            addGap(gap);
        }
        secondByName.add(reading.tasks(), 1);
        addToSecond(reading.interval());
    }

    @GuardedBy("lock")
    private void addForSizing(Interval interval) {
        Interval last = forAdvice.peekLast();
        boolean joins = last != null
                && ((last.seconds() < PERIOD - TOLERANCE / 2 && interval.seconds() < PERIOD)
                        || (last.isIdle() && interval.isIdle()));
        forAdvice.addLast(joins ? forAdvice.removeLast().plus(interval, false) : interval);
        if (forAdvice.size() > SAMPLES_FOR_ADVICE) {
            forAdvice.removeFirst();
        }
        if (pool.effectiveSettings().growth == Growth.ADAPTIVE) {
            forGrowth.addLast(interval.toSample());
        }
        if (forGrowth.size() > 1 / PERIOD) {
            forGrowth.removeFirst();
        }
    }

    /** The start of a gap completes the second before it, so that a long gap does not dilute that second's rates. */
    @GuardedBy("lock")
    private void addGap(Interval gap) {
        double rest = second == null ? gap.seconds() : gap.seconds() - (1 - second.seconds());
        if (second != null && rest > 0) {
            addToSecond(gap.idle(gap.end() - Math.round(rest * 1000), gap.seconds() - rest));
            addToSecond(gap.idle(gap.end(), rest));
        } else {
            addToSecond(gap);
        }
    }

    @GuardedBy("lock")
    private void addToSecond(Interval interval) {
        Interval joined = second == null ? interval : second.plus(interval, true);
        second = joined;
        if (joined.seconds() >= 1 - TOLERANCE) {
            Interval shown = display.show(joined, !history.isInTrouble());
            timeline.add(shown);
            Trouble trouble = history.add(shown, secondByName);
            if (trouble != null && !listeners.isEmpty()) {
                news.add(trouble);
            }
            second = null;
            secondByName = new LoadSums();
        }
    }
}
