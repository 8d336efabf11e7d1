package dev.executors.boot.actuate;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingInitializationContext;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.core.env.StandardEnvironment;

/**
 * Reads the diagnoses that services in one JVM log. Logback is set up once, since a service that did so at its start would drop the
 * lines of the others.
 */
final class SharedLog extends AppenderBase<ILoggingEvent> {
    private static final Logger DIAGNOSES = (Logger) LoggerFactory.getLogger("dev.executors.diagnosis");

    static {
        LoggingSystem system = LoggingSystem.get(SharedLog.class.getClassLoader());
        system.beforeInitialize();
        system.initialize(new LoggingInitializationContext(new StandardEnvironment()), null, null);
        system.setLogLevel("com.zaxxer", LogLevel.ERROR);
        system.setLogLevel("org.apache.catalina", LogLevel.ERROR);
    }

    record Line(long at, String text) {}

    final Queue<Line> lines = new ConcurrentLinkedQueue<>();

    /** Starts a service that leaves Logback alone. */
    static synchronized <T> T keptBy(Supplier<T> service) {
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
        try {
            return service.get();
        } finally {
            System.clearProperty(LoggingSystem.SYSTEM_PROPERTY);
        }
    }

    @Override
    public void start() {
        super.start();
        DIAGNOSES.addAppender(this);
    }

    @Override
    public void stop() {
        DIAGNOSES.detachAppender(this);
        super.stop();
    }

    @Override
    protected void append(ILoggingEvent line) {
        lines.add(new Line(System.nanoTime(), line.getFormattedMessage()));
    }
}
