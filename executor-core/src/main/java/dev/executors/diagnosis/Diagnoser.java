package dev.executors.diagnosis;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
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
 * <p>It records the run times of the pool's tasks, so that it can tell a slow task from a stuck one. On the first
 * rejection after a minute without any, a short-lived thread logs a diagnosis as a warning to {@code
 * dev.executors.diagnosis}. It has no other thread.
 */
public final class Diagnoser implements AutoCloseable {
    private final ManagedExecutor pool;
    private final Supplier<? extends Collection<? extends ManagedExecutor>> others;
    private final Thresholds thresholds;
    private final RunTimes runTimes = new RunTimes();
    private final RejectionLog rejectionLog;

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
        this.rejectionLog = new RejectionLog(this::observeAndDecide, System::nanoTime);
    }

    /** Starts to watch a pool. Name the other pools that its tasks may wait for, to find deadlocks across them. */
    public static Diagnoser watch(ManagedExecutor pool, ManagedExecutor... others) {
        List<ManagedExecutor> fixed = List.of(others);
        return watch(pool, () -> fixed);
    }

    /** Starts to watch a pool. The supplier is called for each diagnosis, and its result may include this pool. */
    public static Diagnoser watch(
            ManagedExecutor pool, Supplier<? extends Collection<? extends ManagedExecutor>> others) {
        return watch(pool, others, Thresholds.standard());
    }

    static Diagnoser watch(
            ManagedExecutor pool,
            Supplier<? extends Collection<? extends ManagedExecutor>> others,
            Thresholds thresholds) {
        Diagnoser diagnoser = new Diagnoser(pool, others, thresholds);
        pool.addTimer(diagnoser.runTimes);
        pool.addListener(diagnoser.rejectionLog);
        return diagnoser;
    }

    /** Observes the pool for about a second. Calls that overlap share one result. */
    public Diagnosis diagnose() throws InterruptedException {
        long requestedAt = System.nanoTime();
        diagnosisLock.lockInterruptibly();
        try {
            if (latest == null || latestAt - requestedAt < 0) {
                latest = observeAndDecide();
                latestAt = System.nanoTime();
            }
            return latest;
        } finally {
            diagnosisLock.unlock();
        }
    }

    private Diagnosis observeAndDecide() throws InterruptedException {
        Observation observation = Observation.of(pool, thresholds.window());
        WaitGraph waits = WaitGraph.around(pool, others.get(), thresholds.minWaitAge());
        Finding finding = new VerdictRules(observation, waits, runTimes.p90(), thresholds).decide();
        return DiagnosisAssembler.assemble(finding, observation);
    }

    /** Stops watching. The pool is left as it is. */
    @Override
    public void close() {
        pool.removeTimer(runTimes);
        pool.removeListener(rejectionLog);
    }
}
