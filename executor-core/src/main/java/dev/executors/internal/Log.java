package dev.executors.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A logger that never blocks, even if the log's output does. The lines of all loggers wait in one queue, and a background job
 * writes them in order, each under the name and the context of the thread that logged it.
 */
public final class Log {
    /** Further lines are counted and dropped. */
    static final int MAX_WAITING = 1000;

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final Log OWN = named("dev.executors");
    private static final BackgroundThreads.Job WRITER = BackgroundThreads.job("executors-log", Log::writeAll);

    /** Registered only while lines wait, since a hook keeps its class loader for good. */
    private static final Thread AT_EXIT = new Thread(null, Log::flush, "executors-log", 0, false);

    private static volatile UnaryOperator<Runnable> context = UnaryOperator.identity();

    // Guarded by LINES. A line stays in it until it has been written.
    private static final Queue<Runnable> LINES = new ArrayDeque<>(MAX_WAITING + 1);
    private static long written;
    private static long dropped;
    private static long firstSince;
    private static boolean hooked;

    static {
        AT_EXIT.setContextClassLoader(Log.class.getClassLoader());
    }

    private final System.Logger output;

    public Log(System.Logger output) {
        this.output = output;
    }

    public static Log named(String name) {
        return new Log(System.getLogger(name));
    }

    /** Takes what wraps the writing of a line on the thread that logs it, to carry such context as an MDC. */
    public static void carryContext(UnaryOperator<Runnable> wrapper) {
        context = wrapper;
    }

    public void debug(String message, @Nullable Throwable thrown) {
        log(Level.DEBUG, message, thrown);
    }

    public void info(String message) {
        log(Level.INFO, message, null);
    }

    public void warn(String message) {
        log(Level.WARNING, message, null);
    }

    public void warn(String message, @Nullable Throwable thrown) {
        log(Level.WARNING, message, thrown);
    }

    public void error(String message) {
        log(Level.ERROR, message, null);
    }

    public void error(String message, @Nullable Throwable thrown) {
        log(Level.ERROR, message, thrown);
    }

    public boolean isLoggable(Level level) {
        return output.isLoggable(level);
    }

    /** Never throws. */
    public void log(Level level, String message, @Nullable Throwable thrown) {
        try {
            if (isLoggable(level)) {
                add(context.apply(new Line(
                        output, level, message, thrown, Thread.currentThread().getName())));
            }
        } catch (Throwable ignored) {
            // Memory or stack has run out, and there is nowhere else to report.
        }
    }

    private record Line(
            System.Logger output,
            Level level,
            String message,
            @Nullable Throwable thrown,
            String thread) implements Runnable {
        @Override
        public void run() {
            Thread writer = Thread.currentThread();
            String name = writer.getName();
            writer.setName(thread);
            try {
                output.log(level, message, thrown);
            } finally {
                writer.setName(name);
            }
        }
    }

    private static void add(Runnable line) {
        boolean exiting;
        synchronized (LINES) {
            if (LINES.size() >= MAX_WAITING) {
                dropped++;
            } else {
                firstSince = LINES.isEmpty() ? System.nanoTime() : firstSince;
                LINES.add(line);
            }
            exiting = !setHook(true);
        }
        try {
            WRITER.runAfter(0);
        } catch (OutOfMemoryError noThread) {
            writeAll(); // the line may be the one that says so
        }
        if (exiting) {
            flush();
        }
    }

    /** Returns false if it is too late, as the JVM is exiting. */
    private static boolean setHook(boolean wanted) {
        try {
            if (wanted && !hooked) {
                Runtime.getRuntime().addShutdownHook(AT_EXIT);
            } else if (hooked && !wanted) {
                Runtime.getRuntime().removeShutdownHook(AT_EXIT);
            }
            hooked = wanted;
            return true;
        } catch (IllegalStateException | SecurityException exiting) {
            hooked = false;
            return false;
        }
    }

    private static synchronized void writeAll() {
        while (true) {
            Runnable line;
            synchronized (LINES) {
                if (LINES.isEmpty() && dropped == 0) {
                    setHook(false);
                    return;
                } else if (dropped > 0 && LINES.size() < MAX_WAITING) {
                    String text = dropped + " lines about pools were dropped, because the log did not keep up.";
                    LINES.add(new Line(OWN.output, Level.WARNING, text, null, "executors-log"));
                    dropped = 0;
                }
                line = LINES.element();
            }
            try {
                line.run();
            } catch (Throwable ignored) {
                // Logging calls user code, such as an exception's getMessage, and there is nowhere else to report.
            }
            synchronized (LINES) {
                LINES.remove();
                written++;
                firstSince = System.nanoTime();
                LINES.notifyAll();
            }
        }
    }

    /** For lines that may be a program's last. It waits for a second at most, and not at all for a log that is stuck. */
    public static void flush() {
        flush(PATIENCE);
    }

    /** Waits until the lines so far are written, or until this call or one line has taken so long. */
    public static void flush(Duration patience) {
        if (Thread.holdsLock(Log.class)) {
            return; // an appender has used a pool
        }
        long began = System.nanoTime();
        boolean interrupted = false;
        synchronized (LINES) {
            for (long last = written + LINES.size(); written < last; ) {
                long now = System.nanoTime();
                long left = patience.toNanos() - Math.max(now - began, now - firstSince);
                if (left <= 0) {
                    break;
                }
                try {
                    NANOSECONDS.timedWait(LINES, left);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
