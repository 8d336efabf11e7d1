package dev.executors.boot;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * An application's pools and schedulers, by name. The starter provides one as a bean. It is safe to use from any thread,
 * and is not meant to be implemented by applications.
 */
public interface PoolRegistry {

    /** All pools and schedulers, in the order of their names. */
    List<RegisteredPool> pools();

    /** The pool or scheduler with exactly this name. */
    Optional<RegisteredPool> find(String name);

    /**
     * Adds a pool that is no bean, such as a static one or a {@code ManagedPool} made for a tenant. It may be
     * inside wrappers. The pool runs as before, and it is still up to the caller to shut it down.
     *
     * @throws IllegalArgumentException if the name is taken, the pool is here already, or it cannot be adopted
     */
    Adoption adopt(String name, Executor executor);

    /** An adopted pool's place in the registry. */
    interface Adoption extends AutoCloseable {

        /**
         * Removes the pool from the registry, with its meters and records. Its timed changes and its trial are undone,
         * and it goes on running. A second call does nothing.
         */
        @Override
        void close();
    }
}
