package dev.executors.boot.internal.registry;

import dev.executors.ObservedPool;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.internal.observe.WorkInFlight;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An adapted pool as its recorder sees it. A request that reads the recorder then waits for the adapter only so long.
 *
 * @param targetWait gives the configured one, or null. It is ours, not the pool's, so every pool can have it.
 */
record BoundedReads(ObservedPool pool, AdapterCaller caller, Supplier<@Nullable Duration> targetWait)
        implements ObservedPool, WorkInFlight.Source {
    @Override
    public @Nullable WorkInFlight work() {
        return pool instanceof WorkInFlight.Source source ? source.work() : null;
    }

    @Override
    public PoolState state() {
        return caller.read(pool::state);
    }

    @Override
    public PoolStats stats() {
        return caller.read(pool::stats);
    }

    @Override
    public PoolSettings settings() {
        PoolSettings own = caller.read(pool::settings);
        Duration target = targetWait.get();
        return target == null ? own : own.toBuilder().targetWait(target).build();
    }

    @Override
    public Set<Setting> changeable() {
        return caller.read(pool::changeable);
    }

    @Override
    public Set<Setting> changeablePerTask() {
        return caller.read(pool::changeablePerTask);
    }

    @Override
    public Set<TaskAction> actions() {
        return caller.read(pool::actions);
    }

    @Override
    public Collection<Thread> threads() {
        return caller.read(pool::threads);
    }

    @Override
    public boolean servesRequests() {
        return pool.servesRequests();
    }

    @Override
    public boolean mayRelyOnOrder() {
        return pool.mayRelyOnOrder();
    }

    @Override
    public boolean isBusy(List<StackTraceElement> stack) {
        return pool.isBusy(stack);
    }
}
