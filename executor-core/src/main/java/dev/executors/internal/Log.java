package dev.executors.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A logger that never blocks, even if the log's output does. The lines of all loggers wait in one queue, and a background job
 * writes them in order, each under the name and the context of the thread that logged it.
 */
public final class Log {
    /** Further lines are counted and dropped. Each thread of a large pool may have a failure to log at the same time. */
    static final int MAX_WAITING = 10_000;

    /** A log that takes longer over one line is stuck. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private static final Duration PATIENCE_AT_EXIT = Duration.ofSeconds(5);
    private static final Map<String, Log> NAMED = new ConcurrentHashMap<>();
    private static volatile Function<String, System.Logger> outputs = System::getLogger;

    private static final Log OWN = named("dev.executors");
    private static final BackgroundThreads.Job WRITER = BackgroundThreads.job("executors-log", Log::writeAll);

    /** Registered only while lines wait, since a hook keeps its class loader for good. */
    private static final Thread AT_EXIT = newExitDelayer();

    private static volatile BiFunction<Runnable, Map<String, String>, Runnable> context = (line, fields) -> line;

    // Written under the lock of LINES. A line stays in it until it has been written.
    private static final Deque<Waiting> LINES = new ArrayDeque<>(MAX_WAITING + 1);
    private static long dropped;
    private static volatile long firstSince;
    private static boolean hooked;

    /** Each has its own latch, so that a line wakes only those who wait for it, and no virtual thread is pinned. */
    private record Waiting(Runnable line, CountDownLatch written) {
        Waiting(Runnable line) {
            this(line, new CountDownLatch(1));
        }
    }

    private volatile System.Logger output;

    public Log(System.Logger output) {
        this.output = output;
    }

    public static Log named(String name) {
        return NAMED.computeIfAbsent(name, absent -> new Log(outputs.apply(name)));
    }

    /** Has each {@link #named} logger write to another log than the JDK's from now on. */
    public static void writeTo(Function<String, System.Logger> loggers) {
        outputs = loggers;
        NAMED.forEach((name, log) -> log.output = loggers.apply(name));
    }

    /** Takes what wraps the writing of a line on the thread that logs it, to carry its fields and such context as an MDC. */
    public static void carryContext(BiFunction<Runnable, Map<String, String>, Runnable> wrapper) {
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

    public void log(Level level, String message, @Nullable Throwable thrown) {
        log(level, message, thrown, Map.of());
    }

    /** Never throws. The fields are for a structured log. */
    public void log(Level level, String message, @Nullable Throwable thrown, Map<String, String> fields) {
        try {
            if (isLoggable(level)) {
                add(context.apply(
                        new Line(
                                output,
                                level,
                                message,
                                thrown,
                                Thread.currentThread().getName()),
                        fields));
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
        boolean first;
        boolean exiting;
        synchronized (LINES) {
            first = LINES.isEmpty();
            if (LINES.size() >= MAX_WAITING) {
                dropped++;
            } else {
                firstSince = first ? System.nanoTime() : firstSince;
                LINES.add(new Waiting(line));
            }
            exiting = !setHook(true);
        }
        try {
            WRITER.runAfter(0);
        } catch (OutOfMemoryError noThread) {
            writeAll(); // the line may be the one that says so
            return;
        }
        if (exiting) {
            flush();
        } else if (first) {
            // If main returns, the hook comes too late for the JDK's log, which closes its handlers in a hook of its
            // own.
            newExitDelayer().start();
        }
    }

    /** A thread that is no daemon, and ends when no line waits. */
    private static Thread newExitDelayer() {
        Thread thread = new Thread(null, Log::awaitEmpty, "executors-exit", 0, false);
        thread.setDaemon(false);
        thread.setContextClassLoader(Log.class.getClassLoader());
        return thread;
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
            Waiting next;
            synchronized (LINES) {
                if (dropped > 0 && LINES.size() < MAX_WAITING) {
                    String text = dropped + " lines about pools were dropped, because the log did not keep up.";
                    LINES.add(new Waiting(new Line(OWN.output, Level.WARNING, text, null, "executors-log")));
                    dropped = 0;
                }
                next = LINES.peek();
            }
            if (next == null) {
                return;
            }
            try {
                next.line.run();
            } catch (Throwable ignored) {
                // Logging calls user code, such as an exception's getMessage, and there is nowhere else to report.
            }
            synchronized (LINES) {
                LINES.remove();
                firstSince = System.nanoTime();
                next.written.countDown();
                setHook(!LINES.isEmpty());
            }
        }
    }

    /** For lines that may be a program's last. It waits for a second at most, and not at all for a log that is stuck. */
    public static void flush() {
        flush(PATIENCE);
    }

    /** Waits until the lines so far are written, or until this call or one line has taken so long. */
    public static void flush(Duration patience) {
        if (!Thread.holdsLock(Log.class)) { // or an appender has used a pool
            awaitLast(System.nanoTime() + patience.toNanos(), patience);
        }
    }

    private static void awaitEmpty() {
        long deadline = System.nanoTime() + PATIENCE_AT_EXIT.toNanos();
        while (awaitLast(deadline, PATIENCE)) {
            // More lines may have come meanwhile.
        }
    }

    /** Returns false if no line waits, or the time is up. */
    private static boolean awaitLast(long deadline, Duration perLine) {
        Waiting last;
        synchronized (LINES) {
            last = LINES.peekLast();
        }
        boolean interrupted = false;
        boolean written = false;
        while (last != null && !written) {
            long now = System.nanoTime();
            long left = Math.min(deadline - now, perLine.toNanos() - (now - firstSince));
            if (left <= 0) {
                break;
            }
            try {
                written = last.written.await(left, NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return written;
    }
}
