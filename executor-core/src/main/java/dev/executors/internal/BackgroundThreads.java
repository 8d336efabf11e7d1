package dev.executors.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/** The daemon threads that all pools share. Each ends after a few idle seconds. A task must report its own failure. */
public final class BackgroundThreads {
    private static final int IDLE_SECONDS = 5;
    private static final ScheduledThreadPoolExecutor RECORDER =
            endingWhenIdle(new ScheduledThreadPoolExecutor(1, named("executors-flight-record")));

    private BackgroundThreads() {}

    /** Runs a task after a delay, on the one thread that reads our own pools. It must not block. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void schedule(Runnable task, long nanos) {
        RECORDER.schedule(task, nanos, NANOSECONDS);
    }

    /** Lets tasks wait for one of so many threads. */
    public static Executor atMost(int threads, String name) {
        return endingWhenIdle(
                new ThreadPoolExecutor(threads, threads, 0, SECONDS, new LinkedBlockingQueue<>(), named(name)));
    }

    /** Lets no task wait for another. */
    public static Executor asNeeded(String name) {
        return endingWhenIdle(
                new ThreadPoolExecutor(0, Integer.MAX_VALUE, 0, SECONDS, new SynchronousQueue<>(), named(name)));
    }

    private static <E extends ThreadPoolExecutor> E endingWhenIdle(E executor) {
        executor.setKeepAliveTime(IDLE_SECONDS, SECONDS);
        executor.allowCoreThreadTimeOut(true);
        return executor;
    }

    /** A thread keeps nothing of the application that happened to start it. */
    private static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(BackgroundThreads.class.getClassLoader());
            return thread;
        };
    }
}
