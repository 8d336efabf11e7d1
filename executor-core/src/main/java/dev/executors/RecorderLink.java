package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.record.ReadingSchedule;
import dev.executors.internal.record.Recorder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins a recorder to one of our own pools for its first user, and stops it when the last has gone. */
final class RecorderLink {
    /** Passes the pool's times to the recorder, and wakes the readings when something happens. */
    static final class Probe implements TaskTimer, PoolListener {
        final Recorder recorder;
        final ReadingSchedule schedule;
        final PoolRecorder view;

        private Probe(Engine engine, ReadingSchedule.Timer timer) {
            schedule = new ReadingSchedule(new RecordedEngine(engine), timer);
            recorder = schedule.recorder();
            view = new PoolRecorder(recorder);
        }

        @Override
        public void waited(long nanos) {
            recorder.meter().waited(nanos);
            schedule.wake();
        }

        @Override
        public void ran(long nanos) {}

        @Override
        public void ran(String task, long nanos, boolean failed) {
            recorder.meter().ran(task, nanos, failed);
        }

        @Override
        public void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {
            schedule.wake();
        }

        @Override
        public void settingsChanged(ManagedExecutor pool, PoolSettings before, PoolSettings after) {
            schedule.wake();
        }
    }

    private final ManagedExecutor pool;
    private @Nullable Probe probe;
    private int users;

    /** The pool is still being built, so this must not use it yet. */
    RecorderLink(ManagedExecutor pool) {
        this.pool = pool;
    }

    Probe acquire() {
        return acquire(ReadingSchedule.Timer.inBackground("executors-flight-record"));
    }

    synchronized Probe acquire(ReadingSchedule.Timer timer) {
        if (probe == null) {
            Engine engine = pool.engine;
            probe = new Probe(engine, timer);
            engine.listeners().add((TaskTimer) probe);
            engine.times().tellNextStart();
            engine.listeners().add((PoolListener) probe);
            PoolStats stats = engine.stats();
            if (stats.activeCount() + stats.waitingCount() > 0 || engine.isPaused()) {
                probe.schedule.wake();
            }
        }
        users = users == Integer.MAX_VALUE ? users : users + 1;
        return probe;
    }

    /** The mean number of threads that each name usually keeps busy; nothing if the pool is not recorded. */
    synchronized Map<String, Double> usualBusyThreads() {
        Map<String, Double> byName = new HashMap<>();
        if (probe != null) {
            probe.recorder
                    .usual()
                    .ifPresent(usual -> usual.tasks()
                            .forEach((name, load) -> byName.put(name, load.busyThreads() - load.failingThreads())));
        }
        byName.values().removeIf(threads -> !(threads > 0));
        return byName;
    }

    synchronized void release() {
        if (--users == 0) {
            requireNonNull(probe).schedule.stop();
            pool.engine.listeners().remove((TaskTimer) probe);
            pool.engine.listeners().remove((PoolListener) probe);
            probe = null;
        }
    }
}
