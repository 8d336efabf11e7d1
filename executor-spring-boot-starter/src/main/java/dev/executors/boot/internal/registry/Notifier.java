package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolRegistry;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Announces changes, and owns the registry's clock and threads. The timer's thread only starts other threads. Each piece
 * of background work has a thread of its own, so a listener that blocks holds up no other work.
 */
final class Notifier {
    private static final Log log = LogFactory.getLog(PoolRegistry.class);

    private final RegistryClock clock;
    private final Consumer<PoolChange> publisher;
    private final ThreadFactory threads = daemons("executors-change-");
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, daemons("executors-revert-"), new ThreadPoolExecutor.DiscardPolicy());

    /** While a thread is calling listeners: the changes that it has yet to publish. */
    @SuppressWarnings("ThreadLocalUsage") // each registry has its own publisher
    private final ThreadLocal<Queue<PoolChange>> unpublished = new ThreadLocal<>();

    Notifier(RegistryClock clock, Consumer<PoolChange> publisher) {
        this.clock = clock;
        this.publisher = publisher;
        timer.setRemoveOnCancelPolicy(true);
    }

    private static ThreadFactory daemons(String prefix) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory(prefix);
        threads.setDaemon(true);
        return threads;
    }

    RegistryClock clock() {
        return clock;
    }

    /**
     * Logs the changes, lets the pools complete them, and publishes them. If a listener makes a further change, its event
     * waits for these, so that one thread's events come in order.
     */
    void announce(List<PoolChange> changes, Runnable completion) {
        changes.forEach(log::info);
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

    /** Runs an action in the background, after a delay. */
    Future<?> schedule(long nanos, String description, Runnable action) {
        return timer.schedule(() -> inBackground(description, action), nanos, TimeUnit.NANOSECONDS);
    }

    /** Runs an action on a new thread or, if none can be started, on this one. It logs any failure. */
    void inBackground(String description, Runnable action) {
        Runnable reporting = () -> {
            try {
                action.run();
            } catch (Throwable failure) {
                log.error(description + " has failed", failure);
            }
        };
        try {
            threads.newThread(reporting).start();
        } catch (OutOfMemoryError | RuntimeException noThread) {
            reporting.run();
        }
    }

    boolean isClosed() {
        return timer.isShutdown();
    }

    void close() {
        timer.shutdownNow();
    }
}
