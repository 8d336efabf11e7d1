package dev.executors.benchmark;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Tasks arrive at their own pace, whatever the pool does. */
@State(Scope.Benchmark)
public class PacedBenchmark {
    static final long WORK_NANOS = 10_000;
    /** A round outlasts an iteration, so that each iteration reports exactly one. */
    static final int ARRIVALS = 25_000;

    private static final int WORKERS = 8;

    @Param
    public Peer peer;

    /** Worth {@link #WORK_NANOS} of CPU, or 0. */
    @Param("0")
    public long tokens;

    private final SplittableRandom random = new SplittableRandom(1);
    private final long[] delays = new long[ARRIVALS];
    private ExecutorService pool;
    private Batch batch;

    /** The delays from submission to start in the latest round, in nanoseconds. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Delays {
        public long median;
        public long p99;
    }

    @Setup
    public void open() {
        pool = peer.open(WORKERS, ARRIVALS);
    }

    @Setup(Level.Iteration)
    public void adoptThread() {
        batch = new Batch(tokens);
    }

    @TearDown
    public void close() {
        CpuProfiler.closeAfterReading(pool);
    }

    /** Poisson arrivals that half fill the cores which the producer leaves free. */
    @Benchmark
    public void halfLoad(Delays result) {
        int cores = Math.max(1, Math.min(WORKERS, Runtime.getRuntime().availableProcessors() - 1));
        double meanGap = 2.0 * WORK_NANOS / cores;
        batch.expect(ARRIVALS);
        long due = System.nanoTime();
        for (int i = 0; i < ARRIVALS; i++) {
            due += (long) (-Math.log(1 - random.nextDouble()) * meanGap);
            while (System.nanoTime() - due < 0) {
                Thread.onSpinWait();
            }
            int index = i;
            long submitted = System.nanoTime();
            pool.execute(() -> {
                delays[index] = System.nanoTime() - submitted;
                batch.run();
            });
        }
        batch.await();
        Arrays.sort(delays);
        result.median = delays[ARRIVALS / 2];
        result.p99 = delays[ARRIVALS * 99 / 100];
    }

    /** A task each millisecond. */
    @Benchmark
    public void lowLoad(Warmed warmed) {
        pool.execute(batch);
        LockSupport.parkNanos(1_000_000);
    }

    /** A pool that was busy, and now has nothing to do. */
    @Benchmark
    public void idle(Warmed warmed) {
        LockSupport.parkNanos(100_000_000);
    }

    /** Has the JIT compile the paths that a long-running service would have compiled. */
    @State(Scope.Benchmark)
    public static class Warmed {
        @Setup
        public void warm(PacedBenchmark benchmark) {
            Batch task = new Batch(benchmark.tokens);
            for (int i = 0; i < 25_000; i++) {
                task.expect(1);
                benchmark.pool.execute(task);
                task.await();
                LockSupport.parkNanos(10_000);
            }
        }
    }
}
