package dev.executors.boot.internal;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Starts the starter's background threads. Whatever ends one early, even an {@link Error}, is logged. */
public final class DaemonThreads {
    private static final Log log = LogFactory.getLog(DaemonThreads.class);

    /** The work of a thread. */
    @FunctionalInterface
    public interface Work {
        void run() throws InterruptedException;
    }

    private DaemonThreads() {}

    public static Thread start(String name, Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (Throwable failure) {
                        log.error("The thread " + name + " has ended before its work was done", failure);
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
