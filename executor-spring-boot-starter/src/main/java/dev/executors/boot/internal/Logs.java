package dev.executors.boot.internal;

import dev.executors.internal.Log;
import java.text.MessageFormat;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.function.Function;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.util.ClassUtils;

/**
 * Makes the starter's loggers. They and the core's write to Spring's log and not to the JDK's, which loses its handlers as soon
 * as the JVM begins to exit.
 */
public final class Logs {
    private static final boolean HAS_MDC = ClassUtils.isPresent("org.slf4j.MDC", Logs.class.getClassLoader());

    static {
        Log.writeTo(Logs::logger);
        if (HAS_MDC) {
            Log.carryContext(Mdc::carry);
        }
    }

    private Logs() {}

    public static Log of(Class<?> type) {
        return Log.named(type.getName());
    }

    private static System.Logger logger(String name) {
        return new SpringLogger(name, LogFactory.getLog(name));
    }

    /** The trace id in an MDC, under the key of Micrometer Tracing or else of OpenTelemetry. */
    public static @Nullable String traceIdIn(Function<String, @Nullable String> mdc) {
        String id = mdc.apply("traceId");
        return id != null ? id : mdc.apply("trace_id");
    }

    /** The calling thread's value for a key of the MDC. */
    public static @Nullable String mdcValue(String key) {
        return HAS_MDC ? MDC.get(key) : null;
    }

    /** A class of its own, since SLF4J is optional. */
    private static final class Mdc {
        /** Boot's structured formats print what is in the MDC. */
        static Runnable carry(Runnable line, Map<String, String> fields) {
            Map<String, String> values = MDC.getCopyOfContextMap();
            return () -> {
                MDC.setContextMap(values == null ? Map.of() : values);
                fields.forEach(MDC::put);
                try {
                    line.run();
                } finally {
                    MDC.clear();
                }
            };
        }
    }

    private record SpringLogger(String name, org.apache.commons.logging.Log log) implements System.Logger {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public boolean isLoggable(Level level) {
            return switch (level) {
                case ERROR -> log.isErrorEnabled();
                case WARNING -> log.isWarnEnabled();
                case INFO -> log.isInfoEnabled();
                default -> log.isDebugEnabled();
            };
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, String message, @Nullable Throwable thrown) {
            switch (level) {
                case ERROR -> log.error(message, thrown);
                case WARNING -> log.warn(message, thrown);
                case INFO -> log.info(message, thrown);
                default -> log.debug(message, thrown);
            }
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, String format, Object @Nullable ... values) {
            log(level, bundle, values == null ? format : MessageFormat.format(format, values), (Throwable) null);
        }
    }
}
