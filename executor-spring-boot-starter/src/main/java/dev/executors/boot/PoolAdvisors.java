package dev.executors.boot;

import dev.executors.scaling.Advice;
import java.util.Optional;

/** Sizing advice, by the name of a pool. The starter provides one as a bean, unless the application has its own. */
public interface PoolAdvisors {

    /**
     * The advice for a pool; nothing if there is no such pool. The
     * starter's advice defers to the diagnosis, so for a pool in trouble it takes about a second.
     */
    Optional<Advice> advice(String name);
}
