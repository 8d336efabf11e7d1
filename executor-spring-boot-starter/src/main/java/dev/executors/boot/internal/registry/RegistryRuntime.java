package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.BackgroundThreads.Job;
import dev.executors.internal.Log;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;

/**
 * Announces changes, and owns the registry's clock and timers. Listeners may block, so a timer's own work only hands over to
 * {@link #inBackground}.
 */
final class RegistryRuntime {
    private static final Log log = Logs.of(PoolRegistry.class);

    private final RegistryClock clock;
    private final Consumer<PoolChange> publisher;

    // Guarded by the set. A timer that is set is held by the background threads.
    private final Set<Job> timers = Collections.newSetFromMap(new WeakHashMap<>());
    private volatile boolean closed;

    /** While a thread is calling listeners: the changes that it has yet to publish. */
    @SuppressWarnings("ThreadLocalUsage") // each registry has its own publisher
    private final ThreadLocal<Queue<PoolChange>> unpublished = new ThreadLocal<>();

    RegistryRuntime(RegistryClock clock, Consumer<PoolChange> publisher) {
        this.clock = clock;
        this.publisher = publisher;
    }

    RegistryClock clock() {
        return clock;
    }

    /**
     * Logs the changes, lets the pools complete them, and publishes them. If a listener makes a further change, its event
     * waits for these, so that one thread's events come in order.
     */
    void announce(List<PoolChange> changes, Runnable completion) {
        changes.forEach(change -> log.info(change.toString()));
        Queue<PoolChange> earlier = unpublished.get();
        if (earlier != null) {
            earlier.addAll(changes);
            completion.run();
            return;
        }
        Queue<PoolChange> queue = new ArrayDeque<>(changes);
        unpublished.set(queue);
        try {
            completion.run();
            while (!queue.isEmpty()) {
                publish(queue.remove());
            }
        } finally {
            unpublished.remove();
        }
    }

    private void publish(PoolChange change) {
        try {
            // A context that is being destroyed can no longer make the beans that listen.
            if (!isClosed()) {
                publisher.accept(change);
            }
        } catch (Throwable failure) {
            log.warn("A listener failed on a change of pool '" + change.pool() + "', which stays in force", failure);
        }
    }

    /** Makes a timer, which ends with the registry. */
    Job timer(String name, Runnable work) {
        Job timer = BackgroundThreads.job(name, work).withCallersClassLoader();
        synchronized (timers) {
            timers.add(timer);
            if (closed) {
                timer.stop();
            }
        }
        return timer;
    }

    /** Runs an action at once, and logs any failure. */
    void inBackground(String description, Runnable action) {
        Runnable reporting = () -> {
            try {
                action.run();
            } catch (Throwable failure) {
                log.error(description + " has failed", failure);
            }
        };
        BackgroundThreads.once("executors-change", reporting)
                .withCallersClassLoader()
                .runNowOrHere();
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        synchronized (timers) {
            closed = true;
            timers.forEach(Job::stop);
        }
    }
}
