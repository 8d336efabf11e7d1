package dev.executors.boot.adapters.listeners;

import dev.executors.Growth;
import dev.executors.ManagedExecutor;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import java.util.List;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.Lifecycle;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * A listener container as a pool whose threads are its consumers.
 *
 * <p>A resize can wait for the broker or for a listener, so it runs on a thread of its own, one at a time. Meanwhile the
 * pool reports the size that was last asked for. If the resize fails, it reports the container's size again, and the
 * registry records that as a change.
 */
abstract class ListenerAdapter implements PoolAdapter {
    static final String PREFETCHED = "Messages that the present consumers have prefetched stay with them.";
    static final Log log = LogFactory.getLog(ListenerPools.class);

    private static final long STOPPED_RESIZE_MILLIS = 2000;

    private final String name;
    private final Lifecycle container;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

    // Not null for as long as a thread is resizing.
    private final AtomicReference<@Nullable Size> wanted = new AtomicReference<>();

    /** The container keeps {@code core} consumers, and adds more under load, up to {@code max}. */
    record Size(int core, int max) {
        static Size of(PoolSettings settings) {
            return new Size(settings.coreSize(), settings.maxSize());
        }
    }

    ListenerAdapter(String name, Lifecycle container) {
        this.name = name;
        this.container = container;
    }

    /** The container's own size. It takes no lock. */
    abstract Size actualSize();

    /** Refuses a change that would do harm. */
    abstract void check(Size from, Size to);

    /** The notes on a change to a running container. */
    abstract List<String> notes(Size from, Size to);

    /** May block. It leaves a stopped container stopped. */
    abstract void resize(Size to) throws InterruptedException;

    final Size size() {
        Size size = wanted.get();
        return size != null ? size : actualSize();
    }

    @Override
    public final PoolState state() {
        return container.isRunning() ? PoolState.RUNNING : PoolState.SHUTDOWN;
    }

    @Override
    public final PoolSettings settings() {
        Size size = size();
        PoolSettings.Builder settings =
                PoolSettings.builder().queueType(QueueType.UNBOUNDED).coreSize(size.core);
        if (changeable().contains(Setting.MAX_SIZE)) {
            settings.growth(Growth.THREADS_FIRST);
        }
        // Otherwise it follows the core size, so that one value resizes a container of a fixed size.
        if (size.max > size.core) {
            settings.maxSize(size.max);
        }
        return settings.build();
    }

    @Override
    public final void check(PoolSettings settings) {
        Size from = size();
        Size to = Size.of(settings);
        if (to.core < 1) {
            throw refusal(Setting.CORE_SIZE, to.core, "would leave the listener no consumer", "Use 1 or more.");
        }
        if (!to.equals(from)) {
            check(from, to);
        }
    }

    @Override
    public final List<String> notes(PoolSettings settings) {
        return container.isRunning()
                ? notes(size(), Size.of(settings))
                : List.of("The container is not running, and this does not start it. The size acts when it starts.");
    }

    @Override
    public final void apply(PoolSettings settings) {
        if (wanted.getAndSet(Size.of(settings)) != null) {
            return;
        }
        // New consumers inherit from this thread, so it has neither the request's thread locals nor its class loader.
        Thread resizer = new Thread(null, this::resizeUntilDone, "executors-resize-" + name, 0, false);
        resizer.setContextClassLoader(classLoader);
        // With no web server, the consumers may be all that keeps the JVM alive, and a restart ends them all.
        resizer.setDaemon(false);
        try {
            resizer.start();
        } catch (OutOfMemoryError noThread) {
            wanted.set(null);
            throw noThread;
        }
        try {
            // This is quick, and the container may be about to start.
            if (!container.isRunning()) {
                resizer.join(STOPPED_RESIZE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void resizeUntilDone() {
        Size size;
        do {
            size = size();
            try {
                resize(size);
            } catch (Throwable e) {
                log.error("The listener '%s' could not be resized to %d consumers.".formatted(name, size.core), e);
            }
        } while (!wanted.compareAndSet(size, null));
    }

    /** For a container whose consumers each hold a thread for life. One that waits for a thread holds up the others. */
    static void requireThreads(@Nullable Object executor, Size from, Size to) {
        int threads = Integer.MAX_VALUE;
        if (executor instanceof ThreadPoolTaskExecutor pool) {
            threads = pool.getQueueCapacity() > 0 ? pool.getCorePoolSize() : pool.getMaxPoolSize();
        } else if (executor instanceof ThreadPoolExecutor pool) {
            threads = pool.getQueue() instanceof SynchronousQueue ? pool.getMaximumPoolSize() : pool.getCorePoolSize();
        } else if (executor instanceof SimpleAsyncTaskExecutor simple && simple.isThrottleActive()) {
            threads = simple.getConcurrencyLimit();
        } else if (executor instanceof ManagedExecutor pool) {
            PoolSettings settings = pool.settings();
            boolean queuesFirst =
                    settings.queueType() != QueueType.SYNCHRONOUS && settings.growth() == Growth.QUEUE_FIRST;
            threads = queuesFirst ? settings.coreSize() : settings.maxSize();
        }
        if (to.max > Math.max(threads, from.max)) {
            throw refusal(
                    to,
                    "needs more threads than the " + threads + " that the container's executor starts",
                    "Grow that executor first.");
        }
    }

    /** Refuses the larger of the two sizes. */
    static RefusedSettingsException refusal(Size size, String cause, String fix) {
        return refusal(size.max > size.core ? Setting.MAX_SIZE : Setting.CORE_SIZE, size.max, cause, fix);
    }

    private static RefusedSettingsException refusal(Setting setting, int value, String cause, String fix) {
        return new RefusedSettingsException(List.of(Problem.of(setting.key(), value, cause, fix)));
    }

    /** Whether the stack passes through a method of this name in the given package. */
    static boolean isIn(List<StackTraceElement> stack, String packageName, String method) {
        return stack.stream()
                .anyMatch(frame -> frame.getMethodName().equals(method)
                        && frame.getClassName().startsWith(packageName));
    }
}
