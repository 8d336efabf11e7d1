package dev.executors.boot.adapters;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.Growth;
import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ReflectionUtils;

/**
 * A {@link ThreadPoolExecutor}, bare or inside Spring's {@link ThreadPoolTaskExecutor}. That makes a new one each time it
 * is initialized, as at a Spring Cloud refresh.
 */
final class JdkPoolAdapter implements PoolAdapter {
    private final String kind;
    private final Supplier<ThreadPoolExecutor> executor;
    private final IntConsumer setCore;
    private final IntConsumer setMax;
    private volatile Shape shape;

    /** What is read of a pool once. */
    private record Shape(
            ThreadPoolExecutor pool, int capacity, int originalCore, int originalMax, boolean threadsFirst) {
        static Shape of(ThreadPoolExecutor pool) {
            int capacity = ForeignPools.capacity(pool.getQueue());
            int core = pool.getCorePoolSize();
            int max = pool.getMaximumPoolSize();
            boolean threadsFirst = capacity == Integer.MAX_VALUE
                    && core < max
                    && max < Integer.MAX_VALUE
                    && mayDecline(pool.getQueue());
            JdkPoolThreads.note(pool);
            return new Shape(pool, capacity, core, max, threadsFirst);
        }

        boolean neverFills() {
            return capacity == Integer.MAX_VALUE && !threadsFirst;
        }

        /**
         * With an unbounded queue, the max size is set only so that surplus threads end while there is a backlog. A reset
         * restores the original one.
         */
        int maxFor(PoolSettings settings) {
            if (settings.queueType() == QueueType.UNBOUNDED && capacity != Integer.MAX_VALUE) {
                return Math.max(settings.coreSize(), pool.getMaximumPoolSize()); // they were for an earlier pool
            }
            return neverFills() && settings.coreSize() == originalCore ? originalMax : settings.maxSize();
        }
    }

    JdkPoolAdapter(ThreadPoolExecutor pool) {
        this("thread-pool-executor", () -> pool, pool::setCorePoolSize, pool::setMaximumPoolSize);
    }

    /** Sizes go through Spring's setters, since its getters answer from their own fields. */
    JdkPoolAdapter(ThreadPoolTaskExecutor pool) {
        this("task-executor", pool::getThreadPoolExecutor, pool::setCorePoolSize, pool::setMaxPoolSize);
    }

    private JdkPoolAdapter(
            String kind, Supplier<ThreadPoolExecutor> executor, IntConsumer setCore, IntConsumer setMax) {
        this.kind = kind;
        this.executor = executor;
        this.setCore = setCore;
        this.setMax = setMax;
        this.shape = Shape.of(executor.get());
    }

    private Shape shape() {
        ThreadPoolExecutor pool = executor.get();
        Shape known = shape;
        if (!pool.equals(known.pool)) {
            known = Shape.of(pool);
            shape = known;
        }
        return known;
    }

    /** The usual way to make a JDK pool grow before it queues is a queue whose own {@code offer} declines. */
    private static boolean mayDecline(BlockingQueue<?> queue) {
        Method offer = ReflectionUtils.findMethod(queue.getClass(), "offer", Object.class);
        return offer != null && offer.getDeclaringClass().getClassLoader() != null;
    }

    /** A {@link LinkedTransferQueue} counts by walking, so of a long one the size is a lower bound. */
    private static int sizeOf(BlockingQueue<?> queue) {
        return queue instanceof LinkedTransferQueue
                ? (int) queue.stream().limit(PoolActivity.MAX_WAITING).count()
                : queue.size();
    }

    /** The counts that a JDK pool and a JDK scheduler give in the same way. */
    static PoolStats.Builder counts(ThreadPoolExecutor pool) {
        return PoolStats.builder()
                .poolSize(pool.getPoolSize())
                .activeCount(pool.getActiveCount())
                .largestPoolSize(pool.getLargestPoolSize())
                .queueRemainingCapacity(pool.getQueue().remainingCapacity())
                .completedTaskCount(pool.getCompletedTaskCount());
    }

    @Override
    public String kind() {
        return kind;
    }

    @Override
    public PoolState state() {
        return ForeignPools.state(executor.get());
    }

    @Override
    public PoolStats stats() {
        Shape now = shape();
        ThreadPoolExecutor pool = now.pool;
        int limit = now.neverFills() ? Math.max(1, pool.getCorePoolSize()) : pool.getMaximumPoolSize();
        return counts(pool)
                .threadLimit(limit)
                .queueSize(sizeOf(pool.getQueue()))
                .build();
    }

    @Override
    public PoolSettings settings() {
        Shape now = shape();
        ThreadPoolExecutor pool = now.pool;
        int core = pool.getCorePoolSize();
        PoolSettings.Builder settings = ForeignPools.withQueue(now.capacity)
                .coreSize(core)
                .keepAlive(Duration.ofNanos(pool.getKeepAliveTime(NANOSECONDS)))
                .allowCoreThreadTimeout(pool.allowsCoreThreadTimeOut());
        if (now.threadsFirst) {
            settings.growth(Growth.THREADS_FIRST);
        }
        if (!now.neverFills()) {
            settings.maxSize(Math.max(core, pool.getMaximumPoolSize())); // a resize may fall between the two reads
        }
        return settings.build();
    }

    @Override
    public List<Thread> threads() {
        return JdkPoolThreads.of(shape().pool);
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE, Setting.KEEP_ALIVE, Setting.ALLOW_CORE_THREAD_TIMEOUT);
    }

    @Override
    public List<String> notes(PoolSettings settings) {
        Shape now = shape();
        ThreadPoolExecutor pool = now.pool;
        int threads = pool.getPoolSize();
        int core = settings.coreSize();
        int max = now.maxFor(settings);
        List<String> notes = new ArrayList<>();
        boolean raisesMax = max > pool.getMaximumPoolSize() && max > core;
        if (raisesMax && now.threadsFirst) {
            notes.add("A thread beyond coreSize %d starts only for a new task. To add threads now, raise coreSize."
                    .formatted(core));
        } else if (raisesMax && !now.neverFills() && now.capacity > 0) {
            notes.add(
                    ("A thread beyond coreSize %d starts only when a new task finds the queue full, and the queue holds"
                                    + " %d of %d. To add threads now, raise coreSize.")
                            .formatted(core, pool.getQueue().size(), now.capacity));
        }
        if (max < threads && max < pool.getActiveCount()) {
            notes.add(
                    "The pool has %d threads. Those beyond %d end as they finish their tasks.".formatted(threads, max));
        }
        if (core < pool.getCorePoolSize() && core < Math.min(threads, max)) {
            notes.add("Threads beyond coreSize %d end only once they have been idle for %s.%s"
                    .formatted(
                            core,
                            Setting.format(settings.keepAlive()),
                            now.neverFills() ? "" : " To end them under load, lower maxSize."));
        }
        return notes;
    }

    @Override
    public void apply(PoolSettings settings) {
        Shape now = shape();
        ThreadPoolExecutor pool = now.pool;
        ForeignPools.resize(settings.coreSize(), now.maxFor(settings), pool.getMaximumPoolSize(), setCore, setMax);
        // The JDK refuses a keep-alive of 0 while core threads may time out, and the other way round.
        if (!settings.allowCoreThreadTimeout()) {
            pool.allowCoreThreadTimeOut(false);
        }
        pool.setKeepAliveTime(NANOSECONDS.convert(settings.keepAlive()), NANOSECONDS);
        pool.allowCoreThreadTimeOut(settings.allowCoreThreadTimeout());
    }
}
