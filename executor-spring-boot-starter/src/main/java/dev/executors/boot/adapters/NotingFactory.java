package dev.executors.boot.adapters;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Notes the threads that a pool's own factory makes for it, and hands them on as they are. Names would not do: pools
 * often share a prefix, or the factory itself.
 */
final class NotingFactory implements ThreadFactory {
    private final Object pool;
    private final ThreadFactory original;
    private final Predicate<Runnable> wanted;
    private final Map<Thread, Boolean> threads = Collections.synchronizedMap(new WeakHashMap<>());
    private volatile List<Thread> doubtful = List.of();

    /** If {@code factory} was copied from another pool, this pool's threads do not pass through that pool's notes. */
    NotingFactory(Object pool, ThreadFactory factory, Predicate<Runnable> wanted) {
        this.pool = pool;
        this.original = unwrap(factory) instanceof NotingFactory other ? other.original : factory;
        this.wanted = wanted;
    }

    /** The given factory, if it takes notes for this very pool. */
    @SuppressWarnings("ReferenceEquality")
    static @Nullable NotingFactory of(Object pool, @Nullable ThreadFactory factory) {
        return unwrap(factory) instanceof NotingFactory noting && noting.pool == pool ? noting : null;
    }

    private static @Nullable ThreadFactory unwrap(@Nullable ThreadFactory factory) {
        return factory instanceof CustomizableNotingFactory standIn ? standIn.noting : factory;
    }

    /** What to give to the pool. */
    ThreadFactory inPlaceOfOriginal() {
        return original instanceof CustomizableThreadFactory spring
                ? new CustomizableNotingFactory(this, spring)
                : this;
    }

    /**
     * Whether the factory is of a class that the application has written or chosen. Such a one is never replaced: rejection
     * handlers and monitors often cast {@code getThreadFactory()} to it.
     */
    static boolean mayBeCast(@Nullable ThreadFactory factory) {
        if (factory == null
                || unwrap(factory) instanceof NotingFactory
                || factory instanceof ExecutorConfigurationSupport) {
            return false;
        }
        Class<?> type = factory.getClass();
        String name = (type.isHidden() || type.isAnonymousClass() ? type.getSuperclass() : type).getName();
        return !name.startsWith("java.") && !name.startsWith("org.springframework.");
    }

    /** Whether this is what a {@code ThreadPoolExecutor} gives to its factory. */
    static boolean isWorker(Runnable task) {
        return task.getClass().getName().equals("java.util.concurrent.ThreadPoolExecutor$Worker");
    }

    @Override
    public @Nullable Thread newThread(Runnable task) {
        Thread thread = original.newThread(task);
        if (thread != null && wanted.test(task)) {
            add(thread);
        }
        return thread;
    }

    ThreadFactory original() {
        return original;
    }

    void add(Thread thread) {
        threads.put(thread, true);
    }

    /** Takes the threads that may have been made for the pool before this factory was there. */
    void doubt(List<Thread> earlier) {
        doubtful = earlier;
    }

    /** Whether no such thread is left. */
    boolean knowsAll() {
        doubtful = doubtful.stream().filter(Thread::isAlive).toList();
        return doubtful.isEmpty();
    }

    /** Those that have not ended, with any that is about to start. */
    List<Thread> threads() {
        synchronized (threads) {
            threads.keySet().removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            return threads.keySet().stream().toList();
        }
    }
}
