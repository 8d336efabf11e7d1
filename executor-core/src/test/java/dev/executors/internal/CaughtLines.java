package dev.executors.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/** Keeps the lines of the core's logger, each after the name of the thread that writes it. */
final class CaughtLines implements AutoCloseable {
    final List<String> lines = new CopyOnWriteArrayList<>();
    volatile Runnable beforeEach = () -> {};
    private final Logger logger = Logger.getLogger("dev.executors");

    CaughtLines() {
        Log.flush(Duration.ofSeconds(20));
        logger.setFilter(line -> {
            beforeEach.run();
            lines.add(Thread.currentThread().getName() + ": " + line.getMessage());
            return false;
        });
    }

    @Override
    public void close() {
        logger.setFilter(null);
    }
}
