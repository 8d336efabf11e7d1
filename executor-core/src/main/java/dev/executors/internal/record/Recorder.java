package dev.executors.internal.record;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.Growth;
import dev.executors.PoolActivity;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.internal.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pool's readings: the timeline, the usual load, the spells of trouble and the samples for sizing. It has no thread,
 * and takes a reading only when it is told to. Thread-safe.
 */
public final class Recorder {
    /** The seconds between the readings of a pool that has work. */
    public static final double PERIOD = 0.25;

    public static final long PERIOD_NANOS = Math.round(PERIOD * 1e9);

    private static final int SAMPLES_FOR_ADVICE = (int) (300 / PERIOD);

    /** Readings are a little late or early, so a span this much short of its length counts as whole. */
    static final double TOLERANCE = 0.05;

    /** No request is overdue before this. */
    public static final long MIN_OVERDUE_NANOS = 1_000_000_000;

    /** Until a request of its name has succeeded, only its age tells a hang from a slow route. */
    private static final long UNKNOWN_OVERDUE_NANOS = 8_000_000_000L;

    private static final int OVERDUE_FACTOR = 4;

    /** A pool that has answered no poll for this long is not seen. */
    private static final long UNSEEN_NANOS = 5_000_000_000L;

    /** Whoever has the readings taken. It lives for as long as its recorder. */
    public interface Schedule {
        /** Brings the record of a resting pool up to the present. */
        default void catchUp() {}

        void stop();
    }

    private final RecordedPool pool;
    private final Schedule schedule;
    private final LoadMeter meter;

    /** Changed under the lock. */
    private final List<Subscription> listeners = new CopyOnWriteArrayList<>();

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
    private final Deque<Load> forAdvice = new ArrayDeque<>(0);

    /** What adaptive growth has not seen yet. */
    @GuardedBy("lock")
    private final Deque<Load> forGrowth = new ArrayDeque<>(0);

    /** The second that is not whole yet. */
    @GuardedBy("lock")
    private NamedLoads second = NamedLoads.NONE;

    /** The last time at which a polled pool was seen to rest. */
    @GuardedBy("lock")
    private long restedUntil;

    @GuardedBy("lock")
    private long heldBackUntil;

    private volatile boolean onTrial;
    private volatile @Nullable UndoneTrial undoneTrial;

    private record UndoneTrial(@Nullable String task, Setting setting, String summary, long at) {}

    public Recorder(RecordedPool pool, Schedule schedule) {
        this.schedule = schedule;
        this.pool = pool;
        this.meter = new LoadMeter(pool);
        this.display = new DisplayClock(pool.ticker());
    }

    public RecordedPool pool() {
        return pool;
    }

    /** The seconds of a trial are recorded, but do not become usual. */
    public void setOnTrial(boolean onTrial) {
        this.onTrial = onTrial;
    }

    /** The setting is {@code MAX_SIZE} for any trial of more threads. */
    public void noteUndoneTrial(@Nullable String task, Setting setting, String summary) {
        undoneTrial = new UndoneTrial(task, setting, summary, pool.ticker().now());
    }

    /** How a trial of this setting ended, if it was undone in the last five minutes. */
    public Optional<String> undoneTrial(@Nullable String task, Setting setting) {
        return Optional.ofNullable(undoneTrial)
                .filter(trial -> trial.setting() == setting && Objects.equals(trial.task(), task))
                .filter(trial -> pool.ticker().now() - trial.at() < SAMPLES_FOR_ADVICE * PERIOD_NANOS)
                .map(UndoneTrial::summary);
    }

    public void stop() {
        schedule.stop();
    }

    /** What takes the pool's times. */
    public LoadMeter meter() {
        return meter;
    }

    // ---------------- For whoever schedules the readings ----------------

    /** Has the next reading measure from now. */
    public void restart() {
        synchronized (lock) {
            meter.restart();
        }
    }

    /** Takes a reading, unless the last is younger than so many nanoseconds. Returns whether the record now reaches the present. */
    public boolean readIfOlderThan(long nanos) {
        synchronized (lock) {
            long now = pool.ticker().now();
            if (now - meter.lastReadAt() >= nanos) {
                read(now, PERIOD);
            }
            return now == meter.lastReadAt();
        }
    }

    /** Takes the place of a reading while a polled pool rests. The whole rest is recorded later, in one reading. */
    public void noteRest() {
        synchronized (lock) {
            restedUntil = pool.ticker().now();
            meter.rest();
            if (second.seconds() > 0) {
                recordRest(); // so that a long rest does not dilute the rates of the second before it
            }
        }
    }

    public void recordRest() {
        synchronized (lock) {
            if (restedUntil > meter.lastReadAt()) {
                read(restedUntil, PERIOD);
            }
        }
    }

    /** Adaptive growth needs shorter samples, so it has the pool read at its own pace. Returns those since its last call. */
    public List<Load> readForGrowth(long now, double period) {
        synchronized (lock) {
            read(now, period);
            List<Load> samples = List.copyOf(forGrowth);
            forGrowth.clear();
            return samples;
        }
    }

    /** Whether the last reading found tasks, or trouble, whose end only further readings can show and tell. */
    public boolean isBusy() {
        synchronized (lock) {
            return meter.sawWork()
                    || history.isInTrouble()
                    || listeners.stream().anyMatch(each -> each.next() != null);
        }
    }

    /** Whether tasks ended before the last reading. */
    public boolean sawCompletions() {
        synchronized (lock) {
            return meter.sawCompletions();
        }
    }

    /** Whether the next task may be one that tells no timer, or tasks were turned away in a second that is not whole yet. */
    boolean hasLooseEnds() {
        synchronized (lock) {
            return meter.sawUntimed() || second.total().turnedAway() > 0;
        }
    }

    /** Tells them what the readings have found. They are application code. */
    public void tellListeners() {
        listeners.forEach(each -> pool.guard(each::tell));
    }

    // ---------------- For readers; PoolRecorder explains those that are API ----------------

    public PoolCondition condition() {
        return condition(LoadMeter.STALLED_AFTER);
    }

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
            return meter.isCongested(status) || (full && history.isInTrouble());
        }
    }

    public List<Point> timeline() {
        schedule.catchUp();
        synchronized (lock) {
            return timeline.points();
        }
    }

    public PoolRecorder.Load recent(Duration span) {
        schedule.catchUp();
        synchronized (lock) {
            return history.recent(Ticker.nanos(span) / 1e9);
        }
    }

    public Optional<PoolRecorder.Load> usual() {
        schedule.catchUp();
        synchronized (lock) {
            return history.usual();
        }
    }

    /**
     * How long a task of this name must run to be stuck: four times as long as its slower successes, and at least five
     * seconds. If none has succeeded it is a minute, or for ever if it may be an endless loop.
     */
    public Duration stuckAfter(String task) {
        return Duration.ofNanos(meter.stuckAfter(task));
    }

    /** The longest that a task of this name has lately run and succeeded, in trouble or not. Zero if none has. */
    public Duration longestSuccess(String task) {
        return Duration.ofNanos(meter.longestSuccess(task));
    }

    /**
     * How many nanoseconds a request of this name must be held to be overdue: far longer than is usual, which trouble never becomes.
     * The mean weighs each request by its length, as a look at those in flight does, so a route's rare slow ones count for much.
     */
    public long overdueAfter(String task) {
        Load usual;
        Load lately;
        synchronized (lock) {
            usual = history.usual(task);
            lately = history.recent(task, 2);
        }
        long byAnySuccess = meter.hasSucceeded(task) ? meter.stuckAfter(task) : UNKNOWN_OVERDUE_NANOS;
        if (usual.runSum() <= 0) {
            return byAnySuccess;
        }
        long byUsual =
                Math.max(MIN_OVERDUE_NANOS, Math.round(OVERDUE_FACTOR * usual.runSquares() / usual.runSum() * 1e9));
        // While most of its requests are quick, the others may be of a slow kind that has not ended in a calm second
        // yet.
        boolean flows = lately.timed() > 0 && lately.runTime() * 1e9 < byUsual / 2.0;
        return flows ? Math.max(byUsual, byAnySuccess) : byUsual;
    }

    public HeldBack heldBack(PoolActivity now, Duration tooLong) {
        Set<String> ranLately;
        synchronized (lock) {
            ranLately = history.recent(3).tasks().keySet();
        }
        return HeldBack.of(pool, now, ranLately, tooLong);
    }

    public List<Trouble> troubles() {
        synchronized (lock) {
            return history.troubles();
        }
    }

    /** Starts to keep the seconds of the trouble that began then. */
    public Excerpt excerptFrom(Instant began) {
        Excerpt excerpt = new Excerpt(began);
        synchronized (lock) {
            timeline.feed(excerpt);
        }
        return excerpt;
    }

    /** Brings the record of a resting pool, and so its excerpts, up to the present. */
    public void catchUp() {
        schedule.catchUp();
    }

    /** That of the last whole second. */
    public Pace pace() {
        synchronized (lock) {
            return Pace.of(history.lastSecond());
        }
    }

    /** The condition, without a call of any adapter. It is unknown while the polls of a pool fail or hang. */
    public PoolCondition recordedCondition() {
        if (!pool.isPolled()) {
            return condition();
        }
        synchronized (lock) {
            boolean stale = pool.ticker().now() - Math.max(restedUntil, meter.lastReadAt()) > UNSEEN_NANOS;
            return stale ? PoolCondition.UNKNOWN : meter.condition(meter.lastStatus(), LoadMeter.STALLED_AFTER);
        }
    }

    /**
     * The listener is called each second while trouble lasts, and once when it has ended: more often only if it runs out of memory
     * then. It must not block.
     */
    public void addListener(Consumer<Trouble> listener) {
        synchronized (lock) {
            listeners.add(new Subscription(requireNonNull(listener, "listener")));
        }
    }

    public void removeListener(Consumer<Trouble> listener) {
        synchronized (lock) {
            listeners.removeIf(each -> each.listener.equals(listener));
        }
    }

    /** As of the last reading. */
    public RecordedPool.Status lastStatus() {
        synchronized (lock) {
            return meter.lastStatus();
        }
    }

    public List<Load> samplesForAdvice() {
        synchronized (lock) {
            return List.copyOf(forAdvice);
        }
    }

    public boolean measuresOwnCpu() {
        synchronized (lock) {
            return meter.measuresOwnCpu();
        }
    }

    @GuardedBy("lock")
    private void read(long now, double period) {
        LoadMeter.Reading reading = meter.read(now, period);
        if (reading == null) {
            return;
        }
        Load gap = reading.gap();
        Load load = reading.loads().total();
        if (load.state().sizable() && !waitsOnPurpose(now)) {
            if (gap != null) {
                addForSizing(gap);
            }
            // A task that its caller ran is no trouble, but it found no room.
            addForSizing(load.plus(Load.counted(0, 0, reading.callerRan(), 0, 0, load.state())));
        }
        long end = now / 1_000_000;
        if (gap != null) {
            addGap(end - Math.round(load.seconds() * 1000), NamedLoads.of(gap, Map.of()));
        }
        addToSecond(end, reading.loads());
    }

    /** The look at the queue is not free, so it is made only while tasks wait, and a yes holds for a second. */
    @GuardedBy("lock")
    private boolean waitsOnPurpose(long now) {
        PoolSettings settings = meter.lastStatus().settings();
        if (pool.isPolled()
                || (settings.queueType() != QueueType.FAIR && settings.tasks().isEmpty())) {
            return false;
        }
        // Adaptive growth answers to half the target.
        Duration tooLong = settings.targetWait().dividedBy(2);
        if (now >= heldBackUntil
                && Counts.waitsLongerThan(meter.lastStatus().stats(), tooLong)
                && excuses(heldBack(pool.activity(), tooLong), settings)) {
            heldBackUntil = now + 1_000_000_000;
        }
        return now < heldBackUntil;
    }

    /** A fair queue shares out only the threads that there are, so an adaptive pool must still grow for its backlog. */
    private static boolean excuses(HeldBack held, PoolSettings settings) {
        return !held.isEmpty()
                && (settings.growth() != Growth.ADAPTIVE || held.byFairness().isEmpty());
    }

    @GuardedBy("lock")
    private void addForSizing(Load load) {
        Load last = forAdvice.peekLast();
        boolean joins = last != null
                && ((last.seconds() < PERIOD - TOLERANCE / 2 && load.seconds() < PERIOD)
                        || (last.isIdle() && load.isIdle()));
        forAdvice.addLast(joins ? forAdvice.removeLast().plus(load) : load);
        if (forAdvice.size() > SAMPLES_FOR_ADVICE) {
            forAdvice.removeFirst();
        }
        if (meter.lastStatus().growth() == Growth.ADAPTIVE) {
            forGrowth.addLast(load);
        }
        if (forGrowth.size() > 1 / PERIOD) {
            forGrowth.removeFirst();
        }
    }

    /** The start of a gap completes the second before it, so that a long gap does not dilute that second's rates. */
    @GuardedBy("lock")
    private void addGap(long end, NamedLoads gap) {
        double rest = gap.seconds() - (1 - second.seconds());
        if (second.seconds() > 0 && rest > 0) {
            addToSecond(end - Math.round(rest * 1000), gap.idleFor(gap.seconds() - rest));
            addToSecond(end, gap.idleFor(rest));
        } else {
            addToSecond(end, gap);
        }
    }

    /** The end is in the ticker's milliseconds. */
    @GuardedBy("lock")
    private void addToSecond(long end, NamedLoads loads) {
        second = second.plus(loads, 1);
        if (second.seconds() >= 1 - TOLERANCE) {
            NamedLoads whole = second;
            second = NamedLoads.NONE; // First, or a failure below would have it counted twice.
            long shownEnd = display.show(end, whole.seconds(), !history.isInTrouble());
            timeline.add(shownEnd, whole.total());
            Trouble trouble = history.add(shownEnd, whole, pool.refusedByLimits(), onTrial || meter.holdsBack());
            // An iterator would need memory, and the history gives each end only once.
            for (int i = 0; trouble != null && i < listeners.size(); i++) {
                listeners.get(i).add(trouble);
            }
        }
    }
}
