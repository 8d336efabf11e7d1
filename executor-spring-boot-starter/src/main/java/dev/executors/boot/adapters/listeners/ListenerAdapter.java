package dev.executors.boot.adapters.listeners;

import dev.executors.Growth;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.BackgroundAdapter;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.GuardedAdapter;
import dev.executors.internal.Log;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.context.Lifecycle;

/**
 * A listener container as a pool whose threads are its consumers.
 *
 * <p>It resizes only the arrangements that a test on a real broker shows to handle each message once. The rules hold for
 * both directions, so that a change that is accepted can be undone.
 *
 * <p>A resize can wait for the broker or for a listener, so it runs on a thread of its own, one at a time. Meanwhile the
 * pool reports the size that was last asked for. If the resize fails, it reports the container's size again, and the
 * registry records that as a change, or tries a revert again.
 */
abstract class ListenerAdapter implements BackgroundAdapter, GuardedAdapter {
    static final String PREFETCHED = "Messages that the present consumers have prefetched stay with them.";
    static final Log log = Logs.of(ListenerPools.class);

    private static final long STOPPED_RESIZE_MILLIS = 2000;

    private final String name;
    private final Lifecycle container;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

    // Not null for as long as a thread is resizing.
    private final AtomicReference<@Nullable Size> wanted = new AtomicReference<>();

    private volatile Collection<ListenerAdapter> listeners = List.of();
    private volatile boolean registering;

    /** The threads that are kept for this listener when it shrinks, so that it can go back. */
    private volatile int ownSize;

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

    /** @throws UnsafeResize unless the listener may have another number of consumers, even from its start */
    abstract void requireAnySize();

    /** @throws UnsafeResize unless the container can end consumers while it runs */
    abstract void requireLiveResize();

    /** @throws UnsafeResize for what only the broker can tell. It waits for that only briefly. */
    void askBroker() {}

    /** What runs the consumers, or null if they need no thread from it. */
    abstract @Nullable Object executor();

    /** The threads that so many consumers need. */
    long threadsFor(int consumers, ConsumerThreads pool) {
        return consumers;
    }

    /** The threads of its executor that the consumers give back before new ones start. */
    int threadsHeld() {
        return size().max;
    }

    /** Whether a resize must wait for the container to start. */
    boolean waitsForStart(Size to) {
        return false;
    }

    /** The notes on a change to a running container. */
    abstract List<String> notes(Size from, Size to);

    /** May block. It leaves a stopped container stopped. */
    abstract void resize(Size to) throws InterruptedException;

    /** Adds the pool, which takes its configured size. The listeners are all that may share an executor with it. */
    final void register(DefaultPoolRegistry registry, Collection<ListenerAdapter> listeners) {
        this.listeners = listeners;
        ownSize = actualSize().max;
        registering = true;
        try {
            registry.register(name, this);
        } finally {
            registering = false;
        }
        ownSize = size().max;
    }

    final Size size() {
        Size size = wanted.get();
        return size != null ? size : actualSize();
    }

    @Override
    public boolean mayRelyOnOrder() {
        return false;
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
        if (to.equals(from)) {
            return;
        }
        try {
            requireAnySize();
            // A configured size is there before the first consumer. Any later change may have to be undone at work.
            if (!registering || container.isRunning()) {
                requireLiveResize();
            }
            ConsumerThreads.of(executor()).ifPresent(pool -> requireThreads(pool, from, to));
            askBroker();
        } catch (UnsafeResize e) {
            boolean ofMax = to.max > to.core && to.max != from.max;
            throw refusal(
                    ofMax ? Setting.MAX_SIZE : Setting.CORE_SIZE,
                    ofMax ? to.max : to.core,
                    "is refused for this listener, as " + e.reason,
                    e.fix);
        }
    }

    @Override
    public final Optional<String> whyFixed() {
        try {
            if (!changeable().isEmpty()) {
                requireAnySize();
                requireLiveResize();
                var unused = ConsumerThreads.of(executor());
            }
            return Optional.empty();
        } catch (UnsafeResize e) {
            return Optional.ofNullable(e.getMessage());
        }
    }

    private void requireThreads(ConsumerThreads pool, Size from, Size to) {
        long promised = listeners.stream()
                .filter(other -> other != this && other.runsOn(executor()))
                .mapToLong(other -> other.threadsFor(Math.max(other.size().max, other.ownSize), pool))
                .sum();
        long others = Math.max(promised, pool.busy() - threadsFor(threadsHeld(), pool));
        long needed = threadsFor(Math.max(from.max, to.max), pool);
        if (needed + others > pool.limit()) {
            throw new UnsafeResize(
                    "it needs more threads than the %d that its executor has for it"
                            .formatted(Math.max(0, pool.limit() - others)),
                    "Grow that executor to %d threads first.".formatted(needed + others));
        }
    }

    @SuppressWarnings("ReferenceEquality") // two pools may be equal
    private boolean runsOn(@Nullable Object executor) {
        return executor() == executor;
    }

    @Override
    public final List<String> notes(PoolSettings settings) {
        Size to = Size.of(settings);
        if (container.isRunning()) {
            return notes(size(), to);
        }
        return List.of("The container is not running, and this does not start it. The size acts when it starts"
                + (waitsForStart(to) ? ", if the broker then shows that no queue is a stream." : "."));
    }

    @Override
    public final void apply(PoolSettings settings) {
        Size to = Size.of(settings);
        boolean waits = waitsForStart(to);
        if (wanted.getAndSet(to) != null) {
            return;
        }
        // New consumers inherit from this thread, so it has neither the request's thread locals nor its class loader.
        Thread resizer = new Thread(null, this::resizeUntilDone, "executors-resize-" + name, 0, false);
        resizer.setContextClassLoader(classLoader);
        // With no web server, the consumers may be all that keeps the JVM alive, and a restart ends them all.
        // But a wait for a start, which may never come, must not keep it alive.
        resizer.setDaemon(waits);
        try {
            resizer.start();
        } catch (OutOfMemoryError noThread) {
            wanted.set(null);
            throw noThread;
        }
        try {
            // This is quick, and the container may be about to start.
            if (!container.isRunning() && !waits) {
                resizer.join(STOPPED_RESIZE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public final boolean isApplying() {
        return wanted.get() != null;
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
