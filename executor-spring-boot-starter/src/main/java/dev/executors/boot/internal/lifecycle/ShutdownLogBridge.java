package dev.executors.boot.internal.lifecycle;

import java.util.logging.Filter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Keeps the pools' reports of failed, rejected and dropped tasks in the application's log after a SIGTERM. The core logs
 * through {@code java.util.logging}, whose own shutdown hook removes every handler just as the pools begin to drain. That
 * hook leaves filters alone.
 */
final class ShutdownLogBridge {
    private static final Log log = LogFactory.getLog(ShutdownLogBridge.class);

    private final Logger poolLogger = Logger.getLogger("dev.executors");
    private final Filter forwarder = ShutdownLogBridge::forwardIfNoHandler;

    void open() {
        if (poolLogger.getFilter() == null) {
            poolLogger.setFilter(forwarder);
        }
    }

    void close() {
        if (forwarder.equals(poolLogger.getFilter())) {
            poolLogger.setFilter(null);
        }
    }

    private static boolean forwardIfNoHandler(LogRecord record) {
        if (Logger.getLogger("").getHandlers().length > 0) {
            return true;
        }
        String message = new SimpleFormatter().formatMessage(record);
        if (record.getLevel().equals(Level.SEVERE)) {
            log.error(message, record.getThrown());
        } else if (record.getLevel().equals(Level.WARNING)) {
            log.warn(message, record.getThrown());
        } else {
            log.info(message, record.getThrown());
        }
        return false;
    }
}
