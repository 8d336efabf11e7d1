package dev.executors.diagnosis;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.PoolSettings;
import dev.executors.internal.Stacks;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.record.Recorder;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
     * @param id safe in a URL, and random enough to be unique in a fleet
     * @param ended null while it lasts
     * @param turnedAway the tasks that were rejected, evicted or expired meanwhile
     * @param diagnosis that of its gravest cause; null if the trouble was over too soon
     * @param causes oldest first, and eight at most. Only a service's latest 100 incidents keep their stacks.
     * @param traceId that of the oldest task that its gravest cause affected, if that had one
     */
    public record Incident(
            String id,
            Instant began,
            @Nullable Instant ended,
            long turnedAway,
            @Nullable Diagnosis diagnosis,
            List<Phase> causes,
            @Nullable String traceId) {}

    /** One cause of an incident, and when it was first seen. */
    public record Phase(Instant time, Diagnosis diagnosis) {}

    private static final int MAX_TRACE_ID = 128;

    private record Recent(Diagnosis diagnosis, long madeAt, PoolSettings settings, PoolCondition condition) {}

    private final WatchedPool pool;
    private final Supplier<List<WatchedPool>> all;
    private final Runnable onClose;
    private final Thresholds thresholds;
    private final Recorder recorder;
    private final TroubleLog log;
    private final IncidentKeeper keeper;
    private final Consumer<Trouble> listener;

    private final ReentrantLock diagnosisLock = new ReentrantLock();

    // Guarded by diagnosisLock.
    private @Nullable Recent latest;

    private Diagnoser(
            WatchedPool pool,
            Supplier<List<WatchedPool>> all,
            Thresholds thresholds,
            Service service,
            Runnable onClose) {
        this.pool = pool;
        this.all = all;
        this.onClose = onClose;
        this.thresholds = thresholds;
        this.recorder = pool.recorder;
        this.log = new TroubleLog(pool.name(), System::nanoTime, service);
        this.keeper = new IncidentKeeper(
                this::lookAtTrouble,
                recorder::excerptFrom,
                log,
                service,
                LookQueue.SHARED,
                System::nanoTime,
                Stacks::timeToCredit);
        this.listener = trouble -> keeper.troubleSeen(trouble, recorder.pace());
    }

    /** Starts to watch a pool. Name the other pools that its tasks may wait for, or watch all as {@link WatchedPools}. */
    public static Diagnoser watch(ManagedExecutor pool, ManagedExecutor... others) {
        List<ManagedExecutor> fixed = List.of(others);
        return watch(pool, () -> fixed);
    }

    /** Starts to watch a pool. The supplier is called for each diagnosis, and its result may include this pool. */
    public static Diagnoser watch(
            ManagedExecutor pool, Supplier<? extends Collection<? extends ManagedExecutor>> others) {
        return alone(new WatchedPool(recorderOf(pool), pool, false), others);
    }

    /**
     * Starts to watch a pool of another kind, by the recorder that {@linkplain PoolRecorder#poll polls} it. The supplier gives
     * the pools that its tasks may wait for.
     */
    public static Diagnoser watch(
            PoolRecorder polled, Supplier<? extends Collection<? extends ManagedExecutor>> others) {
        return alone(new WatchedPool(recorderOf(polled), null, false), others);
    }

    private static Diagnoser alone(WatchedPool pool, Supplier<? extends Collection<? extends ManagedExecutor>> others) {
        requireNonNull(others, "others");
        Supplier<List<WatchedPool>> all = () -> others.get().stream()
                .distinct()
                .map(other -> new WatchedPool(recorderOf(other), other, false))
                .toList();
        return start(pool, all, Thresholds.of(pool.recorder), new Service(), () -> {});
    }

    static Recorder recorderOf(PoolRecorder polled) {
        Recorder recorder = Hooks.get().recorderBehind(polled);
        if (!recorder.pool().isPolled()) {
            throw new IllegalArgumentException(
                    "Pool '" + recorder.pool().name() + "' is not polled. Pass the pool itself, and not its recorder.");
        }
        return recorder;
    }

    static Recorder recorderOf(ManagedExecutor pool) {
        return Hooks.get().recorderBehind(PoolRecorder.of(pool));
    }

    static Diagnoser start(
            WatchedPool pool,
            Supplier<List<WatchedPool>> all,
            Thresholds thresholds,
            Service service,
            Runnable onClose) {
        Diagnoser diagnoser = new Diagnoser(pool, all, thresholds, service, onClose);
        if (pool.executor != null) {
            pool.executor.addListener(diagnoser.log);
        }
        pool.recorder.addListener(diagnoser.listener);
        return diagnoser;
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
                Observation observation = Observation.of(recorder, thresholds.window());
                latest = new Recent(
                        decide(observation, Trend.of(recorder)), System.nanoTime(), settings, recorder.condition());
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
        return keeper.incidents();
    }

    /** An incident's own part of the timeline, with half a minute on either side. Empty unless it is among the service's latest 100. */
    public List<Point> timelineOf(Incident incident) {
        recorder.catchUp();
        return keeper.secondsOf(incident.id());
    }

    /** The present verdict, from what is known already: it reads no stack. Empty if trouble is not diagnosed yet, or the pool cannot be seen. */
    public Optional<Verdict> verdict() {
        return keeper.verdictOr(
                switch (recorder.recordedCondition()) {
                    case UNKNOWN -> Optional.empty();
                    case PAUSED -> Optional.of(Verdict.PAUSED);
                    case SHUT_DOWN -> Optional.of(Verdict.SHUT_DOWN);
                    case STUCK -> Optional.of(Verdict.STUCK_TASK);
                    default -> Optional.of(FailureRules.mostFailLately(recorder) ? Verdict.FAILING : Verdict.HEALTHY);
                });
    }

    /** The work that causes the open incident now, if that is known. It reads no stack. */
    public Optional<Diagnosis.Cause> cause() {
        return keeper.presentCause();
    }

    /** If the trouble ends meanwhile, it judges only what came before. */
    private Look lookAtTrouble() throws InterruptedException {
        Trend before = Trend.of(recorder);
        List<Observation> series = Observation.series(recorder, thresholds.window());
        Observation whole = series.get(series.size() - 1);
        if (whole.showsRecovery(thresholds.minWaitAge())) {
            Observation part = series.stream()
                    .takeWhile(each -> each.showsFirstTrouble(thresholds.minWaitAge()))
                    .reduce(series.get(0), (earlier, later) -> later);
            return Look.of(decide(part, before), part, thresholds, true, null);
        }
        String traceId = traceIdOfOldest(whole);
        return Look.of(decide(whole, Trend.of(recorder)), whole, thresholds, false, traceId);
    }

    /** A connection is held by a task of another pool. */
    private @Nullable String traceIdOfOldest(Observation observation) {
        List<WatchedPool> owners = pool.lends ? all.get() : List.of(pool);
        return observation.longest().stream()
                .flatMap(task -> owners.stream()
                        .flatMap(
                                owner -> Stream.ofNullable(owner.recorder.pool().traceIdOn(task.thread()))))
                .filter(id -> !id.isBlank() && id.length() <= MAX_TRACE_ID)
                .findFirst()
                .orElse(null);
    }

    private Diagnosis decide(Observation observation, Trend trend) throws InterruptedException {
        WaitGraph waits = new WaitGraph(Scene.around(pool, all.get()), thresholds.minWaitAge());
        Finding finding = new VerdictRules(observation, waits, trend, thresholds).decide();
        Recorder awaited = finding.awaitedPool;
        if (awaited != null) {
            String name = awaited.pool().name();
            Thresholds limits = new Thresholds(thresholds.window(), awaited::stuckAfter, thresholds.cores());
            Finding its = new VerdictRules(Observation.of(awaited, limits.window()), waits, Trend.of(awaited), limits)
                    .decide();
            if (its.cause == null) {
                finding.addEvidence("In '" + name + "': " + its.summary);
            }
            its.changes.stream().filter(change -> change.pool().equals(name)).forEach(finding::addChange);
        }
        pool.blame(finding.cause);
        return DiagnosisAssembler.assemble(finding, observation);
    }

    /** Logs an incident that is still open, as for a service that is about to stop. Nothing more is told of that one. */
    public void writeOut() {
        keeper.writeOut();
    }

    /** Stops watching, and {@linkplain #writeOut writes out} an open incident. The pool is left as it is. */
    @Override
    public void close() {
        recorder.removeListener(listener);
        if (pool.executor != null) {
            pool.executor.removeListener(log);
        }
        onClose.run();
        log.flush();
        keeper.close();
    }
}
