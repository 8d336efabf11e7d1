package dev.executors;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one thread that reads all recorded pools. It ends when none has had work for a few seconds. */
final class RecorderThread {
    private static final ScheduledThreadPoolExecutor THREAD = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(null, task, "executors-flight-record", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(RecorderThread.class.getClassLoader());
        return thread;
    });

    static {
        THREAD.setKeepAliveTime(5, TimeUnit.SECONDS);
        THREAD.allowCoreThreadTimeOut(true);
    }

    private RecorderThread() {}

    /** Runs each task after a delay. A task must report its own failure. */
    @SuppressWarnings("FutureReturnValueIgnored")
    static Executor after(long nanos) {
        return task -> THREAD.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }
}
