package dev.executors.diagnosis;

import dev.executors.PoolActivity;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.internal.record.RecordedPool;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One of the pools in a graph of waits, at one moment. */
final class PoolReading {
    final Recorder recorder;
    final RecordedPool pool;
    final boolean lends;
    final PoolStats stats;
    final boolean paused;
    final boolean congested;

    /** The activity was read between these two times. */
    final long before;

    final PoolActivity activity;
    final long after;

    final @Nullable Load usual;

    /** Only for a pool that lends. */
    final @Nullable Load recent;

    /** The very last of that. */
    final @Nullable Load latest;

    private final Map<String, Long> overdueAfter = new ConcurrentHashMap<>();

    PoolReading(WatchedPool watched) {
        recorder = watched.recorder;
        pool = recorder.pool();
        lends = watched.lends;
        stats = pool.stats();
        paused = pool.settings().paused() && pool.state() == PoolState.RUNNING;
        congested = recorder.isCongested();
        usual = recorder.usual().orElse(null);
        recent = lends ? recorder.recent(Trend.RECENT) : null;
        latest = lends ? recorder.recent(Trend.LATEST) : null;
        before = System.nanoTime();
        activity = pool.activity();
        after = System.nanoTime();
    }

    String name() {
        return pool.name();
    }

    /** Whether it is a plain executor, and not a server, a scheduler or a listener. */
    boolean takesTasks() {
        return !lends && pool.mayRelyOnOrder();
    }

    boolean isForkJoin() {
        return !lends && activity.running().stream().anyMatch(task -> task.thread() instanceof ForkJoinWorkerThread);
    }

    /** Asks the pool again: the threads that still run what they ran at this reading, or still hold what they held. */
    Set<Thread> unchangedThreads() {
        Duration since = Duration.ofNanos(System.nanoTime() - after);
        return pool.activity().running().stream()
                .filter(task -> task.runningFor().compareTo(since) >= 0)
                .map(PoolActivity.Running::thread)
                .collect(Collectors.toSet());
    }

    Optional<Duration> usualRun(String task) {
        return Trend.meanRun(usual, task);
    }

    /** In nanoseconds. The recorder is asked once for each name, and not for each of thousands of tasks. */
    long overdueAfter(String task) {
        return overdueAfter.computeIfAbsent(task, recorder::overdueAfter);
    }
}
