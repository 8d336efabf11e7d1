package dev.executors.boot.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.Setting;
import dev.executors.boot.RegisteredPool;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads pools for an answer that covers all of them. An adapter is other people's code, which may throw or hang, so it is
 * called on another thread, and waited for only so long. It is never interrupted, and a call that is overdue is not
 * repeated until it has returned.
 */
public final class PoolReader {
    private static final Log log = Logs.of(PoolReader.class);

    private final String purpose;
    private final Duration patience;
    private final Executor threads =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, SECONDS, new SynchronousQueue<>(), PoolReader::newThread);

    /** The latest call of each pool that could not be read. */
    private final Map<RegisteredPool, Future<?>> failing = Collections.synchronizedMap(new WeakHashMap<>());

    /** A pool could not be read. The message is a sentence that is safe to show. */
    public static final class Unreadable extends Exception {
        private static final long serialVersionUID = 1L;

        private Unreadable(String message) {
            super(message, null, false, false);
        }

        @Override
        public String getMessage() {
            return String.valueOf(super.getMessage());
        }
    }

    /** Takes what the readings are for, to follow "missing from" in the log, and how long to wait for one. */
    public PoolReader(String purpose, Duration patience) {
        this.purpose = purpose;
        this.patience = patience;
    }

    public <T> T read(RegisteredPool pool, Supplier<T> reading) throws Unreadable {
        if (pool.executor().isPresent()) {
            return reading.get();
        }
        Future<?> failed = failing.get(pool);
        if (failed != null && !failed.isDone()) {
            throw new Unreadable(late());
        }
        Future<T> call = start(reading);
        try {
            // A pool that is always slow must not cost each caller the whole wait.
            T value = call.get(patience.toNanos() / (failed == null ? 1 : 10), NANOSECONDS);
            if (failing.remove(pool) != null) {
                log.info("Pool '%s' is back in %s".formatted(pool.name(), purpose));
            }
            return value;
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            // An exception's message may hold a secret, so only the log has it.
            throw fail(pool, call, "Reading it threw " + cause.getClass().getName() + ".", cause);
        } catch (TimeoutException e) {
            throw fail(pool, call, late(), null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Unreadable("The reader was interrupted.");
        }
    }

    /** No CompletableFuture: its first use fixes the common pool's parallelism, which the application may yet set. */
    private <T> Future<T> start(Supplier<T> reading) {
        FutureTask<T> call = new FutureTask<>(reading::get);
        try {
            threads.execute(call);
        } catch (OutOfMemoryError noThread) {
            // A process that has run out of threads is just when the pools are looked at.
            call.run();
        }
        return call;
    }

    private String late() {
        return "It did not answer within " + Setting.format(patience) + ".";
    }

    private Unreadable fail(RegisteredPool pool, Future<?> call, String why, @Nullable Throwable cause) {
        if (failing.put(pool, call) == null) {
            log.warn("The figures of pool '%s' are missing from %s. %s".formatted(pool.name(), purpose, why), cause);
        }
        return new Unreadable(why);
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, "executors-reader", 0, false);
        thread.setDaemon(true);
        // With a request's class loader, Tomcat would report the thread as a leak when it stops.
        thread.setContextClassLoader(PoolReader.class.getClassLoader());
        return thread;
    }
}
