package dev.executors.diagnosis;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.PoolSettings;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.record.Recorder;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches one pool, and says why it is full.
 *
 * <pre>{@code
 * Diagnoser diagnoser = Diagnoser.watch(orders);
 * Diagnosis diagnosis = diagnoser.diagnose();
 * }</pre>
 *
 * <p>It compares the pool with what its {@link PoolRecorder} knows to be usual. It diagnoses each spell of trouble
 * while that lasts, keeps the result, and logs it as a warning to {@code dev.executors.diagnosis}. All pools share a few
 * threads for this, which exist only during trouble.
 */
public final class Diagnoser implements AutoCloseable {

    /**
     * A spell of trouble: congestion, a stall or a stuck task.
     *
     * @param ended null while it lasts
     * @param turnedAway the tasks that were rejected, evicted or expired meanwhile
     * @param diagnosis the most telling one that was made meanwhile; null if the trouble was over too soon
     */
    public record Incident(
            Instant began,
            @Nullable Instant ended,
            long turnedAway,
            @Nullable Diagnosis diagnosis) {}

    private record Recent(Diagnosis diagnosis, long madeAt, PoolSettings settings, PoolCondition condition) {}

    private final Supplier<? extends Collection<? extends ManagedExecutor>> others;
    private final Thresholds thresholds;
    private final Recorder recorder;
    private final TroubleLog log;
    private final IncidentKeeper keeper;
    private final Consumer<Trouble> listener;

    /** Null for a polled pool, which has no listeners. */
    private final @Nullable ManagedExecutor executor;

    private final ReentrantLock diagnosisLock = new ReentrantLock();

    // Guarded by diagnosisLock.
    private @Nullable Recent latest;

    private Diagnoser(
            Recorder recorder,
            @Nullable ManagedExecutor executor,
            Supplier<? extends Collection<? extends ManagedExecutor>> others,
            Thresholds thresholds) {
        this.executor = executor;
        this.others = requireNonNull(others, "others");
        this.thresholds = thresholds;
        this.recorder = recorder;
        this.log = new TroubleLog(recorder.pool().name(), System::nanoTime);
        this.keeper = new IncidentKeeper(this::observeAndDecide, log, LookQueue.SHARED, System::nanoTime);
        this.listener = keeper::troubleSeen;
    }

    /** Starts to watch a pool. Name the other pools that its tasks may wait for, to find deadlocks across them. */
    public static Diagnoser watch(ManagedExecutor pool, ManagedExecutor... others) {
        List<ManagedExecutor> fixed = List.of(others);
        return watch(pool, () -> fixed);
    }

    /** Starts to watch a pool. The supplier is called for each diagnosis, and its result may include this pool. */
    public static Diagnoser watch(
            ManagedExecutor pool, Supplier<? extends Collection<? extends ManagedExecutor>> others) {
        return watch(pool, others, Thresholds.of(recorderOf(pool)));
    }

    static Diagnoser watch(
            ManagedExecutor pool,
            Supplier<? extends Collection<? extends ManagedExecutor>> others,
            Thresholds thresholds) {
        return new Diagnoser(recorderOf(pool), pool, others, thresholds).start();
    }

    /**
     * Starts to watch a pool of another kind, by the recorder that {@linkplain PoolRecorder#poll polls} it. The supplier gives
     * the pools that its tasks may wait for.
     */
    public static Diagnoser watch(
            PoolRecorder polled, Supplier<? extends Collection<? extends ManagedExecutor>> others) {
        Recorder recorder = Hooks.get().recorderBehind(polled);
        if (!recorder.pool().isPolled()) {
            throw new IllegalArgumentException(
                    "Pool '" + recorder.pool().name() + "' is not polled. Pass the pool itself, and not its recorder.");
        }
        return new Diagnoser(recorder, null, others, Thresholds.of(recorder)).start();
    }

    static Recorder recorderOf(ManagedExecutor pool) {
        return Hooks.get().recorderBehind(PoolRecorder.of(pool));
    }

    private Diagnoser start() {
        if (executor != null) {
            executor.addListener(log);
        }
        recorder.addListener(listener);
        return this;
    }

    /**
     * Observes the pool for about a second. Calls that overlap share one result, and it is given again for two seconds
     * unless the pool's settings or condition change. If stacks have lately been read a lot, it first waits up to ten seconds.
     */
    public Diagnosis diagnose() throws InterruptedException {
        long requestedAt = System.nanoTime();
        diagnosisLock.lockInterruptibly();
        try {
            if (latest == null || !stillHolds(latest, requestedAt)) {
                PoolSettings settings = recorder.pool().settings();
                latest = new Recent(observeAndDecide().diagnosis(), System.nanoTime(), settings, recorder.condition());
            }
            return latest.diagnosis;
        } finally {
            diagnosisLock.unlock();
        }
    }

    private boolean stillHolds(Recent recent, long requestedAt) {
        long age = requestedAt - recent.madeAt;
        return age < 0
                || (age < 2 * thresholds.window().toNanos()
                        && recent.settings.equals(recorder.pool().settings())
                        && recent.condition == recorder.condition());
    }

    /** The pool's latest spells of trouble, newest first. */
    public List<Incident> incidents() {
        return recorder.troubles().stream()
                .map(trouble -> new Incident(
                        trouble.began(), trouble.ended(), trouble.turnedAway(), keeper.diagnosisOf(trouble)))
                .toList();
    }

    private Look observeAndDecide() throws InterruptedException {
        Observation observation = Observation.of(recorder, thresholds.window());
        List<? extends ManagedExecutor> otherPools = others.get().stream()
                .distinct()
                .filter(other -> !other.equals(executor))
                .toList();
        WaitGraph waits = WaitGraph.around(recorder.pool(), otherPools, thresholds.minWaitAge());
        Finding finding = new VerdictRules(observation, waits, Trend.of(recorder), thresholds).decide();
        return Look.of(DiagnosisAssembler.assemble(finding, observation), observation, thresholds);
    }

    /** Stops watching. The pool is left as it is. */
    @Override
    public void close() {
        recorder.removeListener(listener);
        if (executor != null) {
            executor.removeListener(log);
        }
        keeper.close();
        log.flush();
    }
}
