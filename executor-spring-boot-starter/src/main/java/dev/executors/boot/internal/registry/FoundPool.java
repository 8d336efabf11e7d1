package dev.executors.boot.internal.registry;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolAdapter;
import java.util.List;
import java.util.function.Supplier;

/** What runs an executor's tasks, once its wrappers are taken off. */
public sealed interface FoundPool {

    /** The field that held it, or an empty string if it had no wrapper. */
    String field();

    Object pool();

    /** One of our own pools or schedulers. */
    record Managed(String field, ManagedExecutor pool) implements FoundPool {}

    /**
     * A pool of a kind that has an adapter.
     *
     * @param core the JDK's pool inside Spring's, which may be a bean as well; otherwise the pool itself
     */
    record Foreign(String field, Object pool, Object core, Supplier<PoolAdapter> adapter) implements FoundPool {}

    /** An executor that cannot be adopted. The reason and the remedy are whole sentences. */
    record Opaque(String field, Object pool, String reason, String remedy) implements FoundPool {}

    /** Looks behind wrappers. It is named in {@code spring.factories}, so that it is there before any bean. */
    interface Finder {

        /** Each pool once. A mere view of one of our pools, such as {@code forKey} gives, has none. */
        List<FoundPool> poolsOf(Object executor);
    }
}
