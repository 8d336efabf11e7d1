package dev.executors;

import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pool's threads. They take their group and class loader from the thread that built the pool, and nothing from
 * the thread that happens to start them.
 */
final class ThreadFactories {
    private final String poolName;
    private final PoolSettings settings;
    private final ThreadGroup group;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

    ThreadFactories(String poolName, PoolSettings settings) {
        this.poolName = poolName;
        this.settings = settings;
        String groupName = settings.threadGroup();
        this.group = groupName == null ? Thread.currentThread().getThreadGroup() : new ThreadGroup(groupName);
    }

    static boolean hasVirtualThreads() {
        return Runtime.version().feature() >= 21;
    }

    ThreadFactory forWorkers() {
        String prefix = Objects.requireNonNullElse(settings.threadNamePrefix(), poolName + "-");
        ThreadFactory virtual = settings.threads() == ThreadType.VIRTUAL ? virtualFactory() : null;
        AtomicLong count = new AtomicLong();
        return worker -> {
            String name = prefix + count.incrementAndGet();
            if (virtual == null) {
                return platformThread(worker, name, settings.threadPriority());
            }
            Thread thread = virtual.newThread(worker);
            thread.setName(name);
            thread.setContextClassLoader(classLoader);
            return thread;
        };
    }

    /** Makes timer or callback threads. Their name does not start like a worker's. */
    Supplier<Thread> background(String role, Runnable task) {
        String name = role + "-of-" + poolName;
        return () -> platformThread(task, name, Thread.NORM_PRIORITY);
    }

    @SuppressWarnings("ThreadPriorityCheck") // the user's setting
    private Thread platformThread(Runnable task, String name, int priority) {
        Thread thread = new Thread(group, task, name, 0, false);
        thread.setDaemon(settings.daemon());
        thread.setPriority(priority);
        thread.setContextClassLoader(classLoader);
        return thread;
    }

    private static ThreadFactory virtualFactory() {
        try {
            Class<?> builderType = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            builderType
                    .getMethod("inheritInheritableThreadLocals", boolean.class)
                    .invoke(builder, false);
            return (ThreadFactory) builderType.getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JDK has no virtual threads.", e);
        }
    }
}
