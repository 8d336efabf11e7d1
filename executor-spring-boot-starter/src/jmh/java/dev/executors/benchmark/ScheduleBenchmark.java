package dev.executors.benchmark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Timeouts that never fire: among many pending tasks, one is cancelled and another scheduled. */
@State(Scope.Benchmark)
public class ScheduleBenchmark {
    private static final int HOUR_MILLIS = 3_600_000;

    @Param({"OURS", "JDK_SCHEDULED"})
    public String peer;

    @Param("1000")
    public int size;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Runnable task = new Batch(0);
    private ScheduledExecutorService scheduler;
    private Future<?>[] pending;
    private int next;

    @Setup
    public void fill() {
        if (peer.equals("OURS")) {
            scheduler = Peer.monitored(ManagedScheduler.builder("ours")
                    .settings(PoolSettings.scheduled(2))
                    .build());
        } else {
            ScheduledThreadPoolExecutor jdk = new ScheduledThreadPoolExecutor(2);
            jdk.setRemoveOnCancelPolicy(true);
            scheduler = jdk;
        }
        pending = new Future<?>[size];
        for (int i = 0; i < size; i++) {
            pending[i] = schedule();
        }
    }

    @TearDown
    public void close() {
        scheduler.shutdownNow();
    }

    @Benchmark
    public void cancelAndSchedule() {
        next = (next + 1) % size;
        pending[next].cancel(false);
        pending[next] = schedule();
    }

    private Future<?> schedule() {
        return scheduler.schedule(task, HOUR_MILLIS + random.nextInt(HOUR_MILLIS), MILLISECONDS);
    }
}
