package dev.executors.boot.adapters;

import dev.executors.boot.internal.registry.FoundPool.Opaque;
import java.util.function.BiFunction;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/** Says why an executor cannot be adopted, and what would change that. */
final class Remedies {
    private static final String ADOPT = "pass the pool to PoolRegistry.adopt.";

    private Remedies() {}

    /** For an executor that is no known pool and shows no delegate. */
    static Opaque opaque(String field, Object executor) {
        BiFunction<String, String, Opaque> because = (reason, remedy) -> new Opaque(field, executor, reason, remedy);
        String type = executor.getClass().getName();
        if (type.startsWith("java.util.concurrent.Executors$")) {
            return because.apply(
                    "The JDK hides the pool of an executor such as Executors.newSingleThreadExecutor or unconfigurableExecutorService.",
                    "Use Executors.newFixedThreadPool(1) or newScheduledThreadPool(1), which keeps the order of tasks while nobody resizes it. If you made the pool yourself, "
                            + ADOPT);
        } else if (type.endsWith(".ThreadPerTaskExecutor") || type.endsWith(".VirtualThreadTaskExecutor")) {
            return because.apply(
                    "It starts a thread for each task, and shows no counts and no limit.",
                    "Declare a pool under executors.pools in its place, with threads: virtual if you want those.");
        } else if (executor instanceof SyncTaskExecutor || type.contains(".DirectExecutor")) {
            return because.apply(
                    "It runs each task on the caller's thread, so it has no pool.",
                    "Look at the caller's pool instead.");
        } else if (executor instanceof ExecutorConfigurationSupport) {
            return because.apply(
                    "Its pool is not initialized.",
                    "Call initialize() on it, or make it a bean. It is then adopted within a second.");
        } else if (PoolKinds.isQuartz(executor)) {
            return because.apply(
                    "This Quartz scheduler is remote, or does not run its jobs on Quartz's SimpleThreadPool.",
                    "If it runs them on an executor, make that a bean, which is then listed under its own name.");
        }
        return because.apply(
                type + " is no pool of a known kind, and no pool can be seen in its fields.",
                "If it is a pool, define a PoolAdapter bean for it. If it passes its tasks to a pool, make that a bean"
                        + " or " + ADOPT);
    }

    static Opaque otherDataSource(String field, Object source, boolean reactive) {
        return reactive
                ? new Opaque(
                        field,
                        source,
                        "R2DBC's connections are not watched, and no thread waits for one.",
                        "If it is a pool, watch Boot's meters r2dbc.pool.acquired and r2dbc.pool.pending.")
                : new Opaque(
                        field,
                        source,
                        "No HikariCP pool can be seen in this data source, so who holds its connections is unknown.",
                        "Use HikariCP, which is Boot's default. If this wraps one, make that a bean. To see the counts"
                                + " of another pool, define a PoolAdapter bean for it.");
    }

    static Opaque lookedUp(String field, Object proxy) {
        boolean lends = ConnectionPools.isSource(proxy);
        String target = lends ? "data source" : "executor";
        return new Opaque(
                field,
                proxy,
                "It is a proxy that looks up its %s for each call, and asking it could create that %1$s."
                        .formatted(target),
                "Make the " + target + " a singleton bean, which is then listed under its own name"
                        + (lends ? "." : ", or " + ADOPT));
    }

    static Opaque withoutRoutes(FixedServer server) {
        return new Opaque(
                "",
                server.executor(),
                "Its threads cannot be listed, and only Spring MVC tells which of them run requests.",
                "To see where requests wait, take a thread dump: jcmd <pid> Thread.dump_to_file <file> includes virtual threads.");
    }
}
