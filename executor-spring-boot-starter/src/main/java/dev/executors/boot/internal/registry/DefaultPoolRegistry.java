package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolRegistry;
import java.time.Clock;
import java.util.function.Consumer;

/** The registry as the starter's own classes use it. */
public final class DefaultPoolRegistry extends PoolRegistry {
    public DefaultPoolRegistry(Clock clock, Consumer<PoolChange> publisher) {
        super(clock, publisher);
    }
}
