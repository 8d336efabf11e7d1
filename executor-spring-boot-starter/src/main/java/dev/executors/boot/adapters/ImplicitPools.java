package dev.executors.boot.adapters;

import dev.executors.boot.PoolAdapter;
import dev.executors.boot.adapters.internal.web.Routes;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.FoundPool;
import dev.executors.boot.internal.registry.FoundPool.Foreign;
import dev.executors.boot.internal.registry.FoundPool.Opaque;
import dev.executors.boot.internal.registry.HookedPool;
import dev.executors.boot.internal.task.AsyncRouting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.config.TaskSchedulerRouter;

/**
 * The pools that are no beans and can still be found: those of {@code @Async} and {@code @Scheduled}, the common one, the web server's,
 * and those of libraries that we have a hook in. Any other shows only by its threads.
 */
final class ImplicitPools {
    /** The executor may be Spring's own fallback, which the application cannot edit. */
    private static final String SCHEDULER_REMEDY =
            "Define a ThreadPoolTaskScheduler bean named taskScheduler, and let no SchedulingConfigurer choose another.";

    private final CommonPool commonPool = new CommonPool();
    private volatile @Nullable ScheduledTaskRegistrar registrar;

    /** The configurers that come later may still choose another scheduler, so the registrar is kept. */
    void scheduleThrough(ScheduledTaskRegistrar registrar) {
        this.registrar = registrar;
    }

    List<ExecutorSource> sources(
            ConfigurableListableBeanFactory beans, DefaultPoolRegistry registry, List<PoolAdapter> servers) {
        List<ExecutorSource> sources = new ArrayList<>();
        AsyncRouting async = AsyncRouting.in(beans).orElse(null);
        if (async != null) {
            sources.add(source(
                    "asyncMethods",
                    () -> async.defaultExecutorIfUsed().map(Wrappers::behind).orElse(List.of())));
        }
        ThreadGrowth growth = new ThreadGrowth(registry::pools);
        sources.add(source("scheduledMethods", this::scheduledPools));
        sources.add(source("commonPool", commonPool::ifUsed));
        sources.add(source("otherThreads", () -> growth.look(ForeignPools.allThreads())));
        for (HookedPool pool :
                beans.getBeansOfType(HookedPool.class, false, false).values()) {
            sources.add(source(pool.kind(), () -> ifInUse(pool)));
        }
        for (int i = 0; i < servers.size(); i++) {
            // The main pool has the routes of all connectors, so that a limit holds for the whole service.
            PoolAdapter server = i == 0 && beans.containsLocalBean(Routes.BEAN)
                    ? beans.getBean(Routes.BEAN, Routes.class).on(servers.get(i))
                    : servers.get(i);
            List<FoundPool> found = List.of(
                    server instanceof FixedServer unseen
                            ? Remedies.withoutRoutes(unseen)
                            : new Foreign("", server, server, () -> server));
            sources.add(new ExecutorSource(server.kind() + (i == 0 ? "" : "-" + (i + 1)), () -> found, pool -> true));
        }
        return sources;
    }

    /** The class stands for the pool, since a bean that is an adapter counts as listed already. */
    private static List<FoundPool> ifInUse(HookedPool pool) {
        return pool.isInUse() ? List.of(new Foreign("", pool.getClass(), pool, () -> pool)) : List.of();
    }

    private static ExecutorSource source(String name, Supplier<List<FoundPool>> pools) {
        return new ExecutorSource(name, pools, pool -> false);
    }

    /** A router with no executor of its own passes tasks to beans. */
    List<FoundPool> scheduledPools() {
        ScheduledTaskRegistrar tasks = registrar;
        TaskScheduler scheduler = tasks == null ? null : tasks.getScheduler();
        if (scheduler == null) {
            return List.of();
        }
        return Wrappers.behind(scheduler).stream()
                .filter(found -> !(found.pool() instanceof TaskSchedulerRouter))
                .map(found -> found instanceof Opaque opaque
                        ? new Opaque(opaque.field(), opaque.pool(), opaque.reason(), SCHEDULER_REMEDY)
                        : found)
                .toList();
    }
}
