package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.Log;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * One object for each pool of a registry, which lives for as long as the pool is registered. See
 * {@link DefaultPoolRegistry#attach}.
 */
public final class Attachments<T extends AutoCloseable> implements AutoCloseable {
    private static final Log log = Logs.of(PoolRegistry.class);

    private final Function<DefaultRegisteredPool, Optional<T>> factory;
    private final Map<RegisteredPool, T> byPool = new ConcurrentHashMap<>();
    private volatile boolean closed;

    Attachments(Function<DefaultRegisteredPool, Optional<T>> factory) {
        this.factory = factory;
    }

    /** What was made for a pool, if anything. */
    public Optional<T> of(RegisteredPool pool) {
        return Optional.ofNullable(byPool.get(pool));
    }

    /** A failure is only logged, since the pool and its other attachments work without this one. */
    void attachTo(DefaultRegisteredPool pool) {
        try {
            if (!closed) {
                factory.apply(pool).ifPresent(attachment -> byPool.put(pool, attachment));
            }
        } catch (RuntimeException e) {
            log.error("Pool '" + pool.name() + "' runs without a part of its monitoring", e);
        }
        // Either may have happened while the factory ran.
        if (closed || pool.isRetired()) {
            detachFrom(pool);
        }
    }

    void detachFrom(RegisteredPool pool) {
        T attachment = byPool.remove(pool);
        try {
            if (attachment != null) {
                attachment.close();
            }
        } catch (Exception e) {
            log.error("A part of the monitoring of pool '" + pool.name() + "' could not be stopped", e);
        }
    }

    /** Closes what was made, and makes no more. */
    @Override
    public void close() {
        closed = true;
        byPool.keySet().forEach(this::detachFrom);
    }
}
