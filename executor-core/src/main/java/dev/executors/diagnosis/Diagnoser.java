package dev.executors.diagnosis;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Trouble;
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

    private final ManagedExecutor pool;
    private final Supplier<? extends Collection<? extends ManagedExecutor>> others;
    private final Thresholds thresholds;
    private final PoolRecorder recorder;
    private final TroubleLog log;
    private final IncidentKeeper keeper;
    private final Consumer<Trouble> listener;

    private final ReentrantLock diagnosisLock = new ReentrantLock();

    // Guarded by diagnosisLock.
    private @Nullable Diagnosis latest;
    private long latestAt;

    private Diagnoser(
            ManagedExecutor pool,
            Supplier<? extends Collection<? extends ManagedExecutor>> others,
            Thresholds thresholds) {
        this.pool = requireNonNull(pool, "pool");
        this.others = requireNonNull(others, "others");
        this.thresholds = thresholds;
        this.recorder = PoolRecorder.of(pool);
        this.log = new TroubleLog(pool.name(), System::nanoTime);
        this.keeper = new IncidentKeeper(this::observeAndDecide, log, IncidentKeeper.SHARED_THREADS, System::nanoTime);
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
        return watch(pool, others, Thresholds.of(PoolRecorder.of(pool)));
    }

    static Diagnoser watch(
            ManagedExecutor pool,
            Supplier<? extends Collection<? extends ManagedExecutor>> others,
            Thresholds thresholds) {
        Diagnoser diagnoser = new Diagnoser(pool, others, thresholds);
        pool.addListener(diagnoser.log);
        diagnoser.recorder.addListener(diagnoser.listener);
        return diagnoser;
    }

    /** Observes the pool for about a second. Calls that overlap share one result. */
    public Diagnosis diagnose() throws InterruptedException {
        long requestedAt = System.nanoTime();
        diagnosisLock.lockInterruptibly();
        try {
            if (latest == null || latestAt - requestedAt < 0) {
                latest = observeAndDecide().diagnosis();
                latestAt = System.nanoTime();
            }
            return latest;
        } finally {
            diagnosisLock.unlock();
        }
    }

    /** The pool's latest spells of trouble, newest first. */
    public List<Incident> incidents() {
        return recorder.troubles().stream()
                .map(trouble -> new Incident(
                        trouble.began(), trouble.ended(), trouble.turnedAway(), keeper.diagnosisOf(trouble)))
                .toList();
    }

    private Look observeAndDecide() throws InterruptedException {
        Observation observation = Observation.of(pool, thresholds.window());
        WaitGraph waits = WaitGraph.around(pool, others.get(), thresholds.minWaitAge());
        Finding finding = new VerdictRules(observation, waits, Trend.of(recorder), thresholds).decide();
        return Look.of(DiagnosisAssembler.assemble(finding, observation), observation, thresholds);
    }

    /** Stops watching. The pool is left as it is. */
    @Override
    public void close() {
        recorder.removeListener(listener);
        pool.removeListener(log);
        keeper.close();
        log.flush();
    }
}
