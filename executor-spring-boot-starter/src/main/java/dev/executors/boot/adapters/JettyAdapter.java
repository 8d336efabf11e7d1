package dev.executors.boot.adapters;

import dev.executors.Growth;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ThreadPoolBudget;

/** Jetty's request pool. Jetty tells neither its queue's bound nor its completed tasks nor its largest size. */
final class JettyAdapter implements PoolAdapter {
    private final QueuedThreadPool pool;

    /** Idle threads linger for a minute by default, so regular scrapes see each peak. */
    private final AtomicInteger largestSeen = new AtomicInteger();

    private JettyAdapter(QueuedThreadPool pool) {
        this.pool = pool;
    }

    /** An adapter for a pool of platform threads; none for any other. */
    static List<PoolAdapter> of(Object threadPool) {
        return threadPool instanceof QueuedThreadPool queued ? List.of(new JettyAdapter(queued)) : List.of();
    }

    @Override
    public String kind() {
        return "jetty";
    }

    @Override
    public PoolState state() {
        if (pool.isRunning()) {
            return PoolState.RUNNING;
        }
        return pool.isStopping() ? PoolState.SHUTDOWN : PoolState.TERMINATED;
    }

    @Override
    public PoolStats stats() {
        int threads = pool.getThreads();
        return PoolStats.builder()
                .poolSize(threads)
                .activeCount(Math.max(0, pool.getBusyThreads()))
                .largestPoolSize(largestSeen.accumulateAndGet(threads, Math::max))
                .threadLimit(pool.getMaxThreads())
                .queueSize(pool.getQueueSize())
                .build();
    }

    @Override
    public PoolSettings settings() {
        int max = pool.getMaxThreads();
        return PoolSettings.builder()
                .growth(Growth.THREADS_FIRST)
                .coreSize(Math.min(pool.getMinThreads(), max))
                .maxSize(max)
                .keepAlive(Duration.ofMillis(Math.max(0, pool.getIdleTimeout())))
                .build();
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);
    }

    @Override
    public void check(PoolSettings settings) {
        ThreadPoolBudget budget = pool.getThreadPoolBudget();
        int leased = budget == null ? 0 : budget.getLeasedThreads();
        if (settings.maxSize() <= leased) {
            throw ForeignPools.refusal(
                    Setting.MAX_SIZE,
                    settings.maxSize(),
                    "leaves no thread for requests, since Jetty keeps " + leased + " for itself",
                    "Use " + (leased + 1) + " or more.");
        }
    }

    @Override
    public void apply(PoolSettings settings) {
        ForeignPools.resize(
                settings.coreSize(),
                settings.maxSize(),
                pool.getMaxThreads(),
                pool::setMinThreads,
                pool::setMaxThreads);
    }
}
