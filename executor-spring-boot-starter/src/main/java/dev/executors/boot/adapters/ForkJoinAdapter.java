package dev.executors.boot.adapters;

import static java.util.Objects.requireNonNull;

import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A {@link ForkJoinPool}. Its core size is its parallelism, which JDK 19 and later can change. */
final class ForkJoinAdapter implements PoolAdapter {
    private static final @Nullable Method SET_PARALLELISM =
            ClassUtils.getMethodIfAvailable(ForkJoinPool.class, "setParallelism", int.class);
    private static final String PRESET = "java.util.concurrent.ForkJoinPool.common.parallelism";
    private static final int MAX_PARALLELISM = 32_767;

    private final ForkJoinPool pool;

    ForkJoinAdapter(ForkJoinPool pool) {
        this.pool = pool;
    }

    @Override
    public String kind() {
        return "fork-join-pool";
    }

    @Override
    public boolean mayRelyOnOrder() {
        return false;
    }

    @Override
    public PoolState state() {
        return ForeignPools.state(pool);
    }

    /** The steal count is no count of completed tasks: it leaves out those that a thread forks and runs itself. */
    @Override
    public PoolStats stats() {
        long queued = pool.getQueuedSubmissionCount() + pool.getQueuedTaskCount();
        return PoolStats.builder()
                .poolSize(pool.getPoolSize())
                .activeCount(pool.getActiveThreadCount())
                .threadLimit(pool.getParallelism())
                .queueSize((int) Math.min(queued, Integer.MAX_VALUE))
                .queueRemainingCapacity(Integer.MAX_VALUE)
                .build();
    }

    @Override
    public PoolSettings settings() {
        return PoolSettings.fixed(pool.getParallelism());
    }

    @Override
    public List<Thread> threads() {
        return ForeignPools.threads(
                thread -> thread instanceof ForkJoinWorkerThread worker && pool.equals(worker.getPool()));
    }

    @Override
    public boolean isBusy(List<StackTraceElement> stack) {
        return stack.stream().anyMatch(frame -> frame.getClassName().equals(ForkJoinTask.class.getName()));
    }

    /** The JDK does not let a program overrule the system property. */
    @Override
    public Set<Setting> changeable() {
        boolean preset = pool.equals(ForkJoinPool.commonPool()) && System.getProperty(PRESET) != null;
        return SET_PARALLELISM == null || preset ? Set.of() : Set.of(Setting.CORE_SIZE);
    }

    @Override
    public void check(PoolSettings settings) {
        if (settings.coreSize() < 1 || settings.coreSize() > MAX_PARALLELISM) {
            throw ForeignPools.refusal(
                    Setting.CORE_SIZE, settings.coreSize(), "is out of range", "Use 1 to " + MAX_PARALLELISM + ".");
        }
    }

    @Override
    public List<String> notes(PoolSettings settings) {
        if (settings.coreSize() > pool.getParallelism()) {
            return List.of("A ForkJoinPool adds threads only as further tasks are submitted, forked or taken.");
        }
        return settings.coreSize() < pool.getPoolSize()
                ? List.of("Threads beyond %d go on taking tasks, and end only once the pool is idle."
                        .formatted(settings.coreSize()))
                : List.of();
    }

    @Override
    public void apply(PoolSettings settings) {
        ReflectionUtils.invokeMethod(requireNonNull(SET_PARALLELISM), pool, settings.coreSize());
    }
}
