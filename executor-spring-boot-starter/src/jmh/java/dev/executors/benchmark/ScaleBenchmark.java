package dev.executors.benchmark;

import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.TaskSubmitter;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** How the cost of a task moves as one dimension grows. A paused pool is filled, and then drained. */
@State(Scope.Benchmark)
public class ScaleBenchmark {
    static final int TASKS = 100_000;
    private static final int PRIORITIES = 1009;

    public enum Dimension {
        DEPTH,
        DEPTH_WITH_PRIORITIES,
        /** The same priorities, but equal ones arrive together, and so leave in the order that they lie in memory. */
        DEPTH_WITH_SORTED_PRIORITIES,
        KEYS,
        THREADS
    }

    @Param
    public Dimension dimension;

    /** Tasks in the queue or keys; a hundredth of it for threads. */
    @Param("1000")
    public int size;

    private ManagedPool pool;
    private TaskSubmitter[] submitters;
    private Batch batch;

    @Setup
    public void open() {
        boolean prioritized =
                dimension == Dimension.DEPTH_WITH_PRIORITIES || dimension == Dimension.DEPTH_WITH_SORTED_PRIORITIES;
        pool = Peer.ours(PoolSettings.builder()
                .coreSize(dimension == Dimension.THREADS ? size / 100 : 2)
                .queueType(prioritized ? QueueType.PRIORITY : QueueType.BOUNDED)
                .queueCapacity(TASKS)
                .prestart(true));
        submitters = IntStream.range(0, size)
                .mapToObj(i -> switch (dimension) {
                    case DEPTH, THREADS -> pool;
                    case DEPTH_WITH_PRIORITIES -> pool.withPriority(1 + i * 7919 % PRIORITIES);
                    case DEPTH_WITH_SORTED_PRIORITIES -> pool.withPriority(1 + i * PRIORITIES / size);
                    case KEYS -> pool.forKey(i);
                })
                .toArray(TaskSubmitter[]::new);
    }

    @Setup(Level.Iteration)
    public void adoptThread() {
        batch = new Batch(0);
    }

    @TearDown
    public void close() {
        pool.shutdownNow();
    }

    @Benchmark
    public void fillAndDrain() {
        int depth = dimension == Dimension.KEYS || dimension == Dimension.THREADS ? TASKS : size;
        for (int round = 0; round < TASKS / depth; round++) {
            batch.expect(depth);
            pool.pause();
            for (int i = 0; i < depth; i++) {
                submitters[i % size].execute(batch);
            }
            pool.resume();
            batch.await();
        }
    }
}
