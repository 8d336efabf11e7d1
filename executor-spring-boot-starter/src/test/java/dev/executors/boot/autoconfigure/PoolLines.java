package dev.executors.boot.autoconfigure;

import dev.executors.internal.Log;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/** What the pools themselves log. That reaches the captured output only if an earlier test has set up Boot's logging. */
final class PoolLines implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.executors");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    PoolLines() {
        logger.setFilter(line -> lines.add(line.getMessage()));
    }

    String text() {
        Log.flush(Duration.ofSeconds(20));
        return String.join("\n", lines);
    }

    @Override
    public void close() {
        logger.setFilter(null);
    }
}
