package dev.executors.diagnosis;

import dev.executors.ManagedExecutor;
import dev.executors.PoolRecorder;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.internal.record.Recorder;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The pools of one service. The diagnosis of each follows its waits through all the others, and an outage that several of
 * them share is logged once. A pool is among them until its {@link Diagnoser} is closed.
 */
public final class WatchedPools implements AutoCloseable {
    /** Hears of the incidents that have a diagnosis, in order for each pool. It must not block or throw. */
    public interface Listener {
        /** It has its first cause, or a new one. The trace id is that of the oldest task that this cause affects. */
        default void diagnosed(Incident incident, Diagnosis diagnosis, @Nullable String traceId, boolean first) {}

        /** It has ended or, if it has no end, is no longer watched. */
        default void closed(Incident incident) {}
    }

    private final List<WatchedPool> pools = new CopyOnWriteArrayList<>();
    private final Service service;
    private final Runnable forgetPackages;

    /** Takes the packages whose frames a diagnosis names first, with their subpackages. If there are none, it guesses. */
    public WatchedPools(Collection<String> applicationPackages) {
        this(applicationPackages, new Listener() {});
    }

    /** The same, with a listener. */
    public WatchedPools(Collection<String> applicationPackages, Listener listener) {
        service = new Service(listener);
        forgetPackages = Frames.addApplication(applicationPackages);
    }

    /** Starts to watch one of our own pools. */
    public Diagnoser watch(ManagedExecutor pool) {
        return watch(Diagnoser.recorderOf(pool), pool, false);
    }

    /** Starts to watch a pool of another kind, by the recorder that {@linkplain PoolRecorder#poll polls} it. */
    public Diagnoser watch(PoolRecorder polled) {
        return watch(Diagnoser.recorderOf(polled), null, false);
    }

    /** The same for a pool of connections, whose running tasks are the threads that hold one. */
    public Diagnoser watchConnections(PoolRecorder polled) {
        return watch(Diagnoser.recorderOf(polled), null, true);
    }

    private Diagnoser watch(Recorder recorder, @Nullable ManagedExecutor executor, boolean lends) {
        return watch(new WatchedPool(recorder, executor, lends), Thresholds.of(recorder));
    }

    Diagnoser watch(WatchedPool pool, Thresholds thresholds) {
        pools.add(pool);
        return Diagnoser.start(pool, () -> pools, thresholds, service, () -> pools.remove(pool));
    }

    /** The other pools that are in trouble, and whose last diagnosis has its cause in this one. It reads no stack. */
    public List<String> heldUpBy(String pool) {
        return pools.stream()
                .filter(other -> other.blames(pool))
                .map(WatchedPool::name)
                .toList();
    }

    /** Forgets the packages. It closes no diagnoser. */
    @Override
    public void close() {
        forgetPackages.run();
    }
}
