package dev.executors.boot;

import java.util.List;
import java.util.Optional;

/**
 * An application's pools and schedulers, by name. The starter provides one as a bean. It is safe to use from any thread,
 * and is not meant to be implemented by applications.
 */
public interface PoolRegistry {

    /** All pools and schedulers, in the order of their names. */
    List<RegisteredPool> pools();

    /** The pool or scheduler with exactly this name. */
    Optional<RegisteredPool> find(String name);
}
