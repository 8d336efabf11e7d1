package dev.executors.boot.adapters;

import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CustomizableThreadCreator;

/** Finds the threads of a {@link ThreadPoolExecutor}, which keeps them to itself. In doubt, it leaves a thread out. */
final class JdkPoolThreads {
    private static final String DEFAULT_FACTORY = "java.util.concurrent.Executors$DefaultThreadFactory";

    private JdkPoolThreads() {}

    /** Starts to note the pool's threads, unless it has already. */
    static void note(ThreadPoolExecutor pool) {
        ThreadFactory factory = pool.getThreadFactory();
        if (factory != null && NotingFactory.of(pool, factory) == null && !mayCastItsFactory(pool)) {
            NotingFactory noting = new NotingFactory(pool, factory, NotingFactory::isWorker);
            pool.setThreadFactory(noting);
            addEarlierThreads(pool, noting);
        }
    }

    static List<Thread> of(ThreadPoolExecutor pool) {
        NotingFactory noting = NotingFactory.of(pool, pool.getThreadFactory());
        List<Thread> threads = noting == null ? List.of() : noting.threads();
        // With more, a pool that we do not know has copied the factory, or a thread is just ending.
        return threads.size() > pool.getPoolSize()
                ? List.of()
                : threads.stream().filter(Thread::isAlive).toList();
    }

    private static boolean mayCastItsFactory(ThreadPoolExecutor pool) {
        Class<?> factory = pool.getThreadFactory().getClass();
        return isApplications(pool.getClass())
                && isApplications(factory)
                && !factory.isHidden()
                && !factory.isAnonymousClass();
    }

    private static boolean isApplications(Class<?> type) {
        return !type.getName().startsWith("java.") && !type.getName().startsWith("org.springframework.");
    }

    /** All of the pool's threads have its prefix. So if there are just as many such threads as it has, each is its own. */
    private static void addEarlierThreads(ThreadPoolExecutor pool, NotingFactory noting) {
        String prefix = pool.getPoolSize() > noting.threads().size() ? prefixOf(noting.original()) : null;
        if (prefix != null) {
            int size = pool.getPoolSize();
            List<Thread> named = ForeignPools.threadsNumbered(prefix);
            if (named.size() == size && size == pool.getPoolSize()) {
                named.forEach(noting::add);
            }
        }
    }

    /** The JDK's factory tells its prefix only by making a thread, which is never started. No other is asked to. */
    private static @Nullable String prefixOf(ThreadFactory factory) {
        if (factory instanceof CustomizableThreadCreator creator) {
            return creator.getThreadNamePrefix();
        }
        return factory.getClass().getName().equals(DEFAULT_FACTORY)
                ? factory.newThread(() -> {}).getName().replaceFirst("\\d+$", "")
                : null;
    }
}
