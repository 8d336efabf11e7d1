package dev.executors.boot.internal.registry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.Setting;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Calls one pool's adapter for those who must not wait for ever. An adapter is other people's code, so the call is made in the
 * background, and waited for only so long. It is never interrupted. Until a late call ends, those with the same purpose fail at
 * once, so that an adapter that hangs holds only a few threads.
 */
public final class AdapterCaller {
    private static final String MAY_TAKE_EFFECT = "A change that it has begun may still take effect.";
    static final String CHANGE = "change";

    private static final Log log = Logs.of(PoolRegistry.class);

    private final String pool;
    private final Duration patience;
    private final BooleanSupplier direct;
    private final Map<String, Future<?>> unanswered = new ConcurrentHashMap<>();

    /** The answers that this pool is missing from. */
    private final Set<String> missing = ConcurrentHashMap.newKeySet();

    /** For each answer, whether the last reading that ended took too long. */
    private final Map<String, Boolean> slow = new ConcurrentHashMap<>();

    /** The adapter did not answer in time. */
    public static final class NoAnswer extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        private final String fault;

        private NoAnswer(String pool, String purpose, String fault) {
            super("Pool '" + pool + "' " + fault + "." + (purpose.equals(CHANGE) ? " " + MAY_TAKE_EFFECT : ""));
            this.fault = fault;
        }

        /** As a problem with this key, for an answer or a reload's status. */
        public Problem problem(String key) {
            return Problem.of(key, null, fault, "See in a thread dump what it waits for. " + MAY_TAKE_EFFECT);
        }
    }

    /** A pool could not be read. */
    public static final class Unreadable extends Exception {
        private static final long serialVersionUID = 1L;

        private Unreadable(String message) {
            super(message, null, false, false);
        }

        /** A sentence that is safe to show. */
        @Override
        public String getMessage() {
            return String.valueOf(super.getMessage());
        }
    }

    /** The thread that asked for a call. It runs what it is given once the call has ended; if it has left, the giver does. */
    static final class Asker implements Executor {
        private final List<Runnable> actions = new ArrayList<>();
        private boolean left;

        synchronized boolean hasLeft() {
            return left;
        }

        @Override
        public void execute(Runnable action) {
            synchronized (this) {
                if (!left) {
                    actions.add(action);
                    return;
                }
            }
            action.run();
        }

        private void leave() {
            synchronized (this) {
                left = true;
            }
            actions.forEach(Runnable::run);
        }
    }

    /** Takes the usual time to wait, and a test for whether the calling thread is to make a call itself. */
    AdapterCaller(String pool, Duration patience, BooleanSupplier direct) {
        this.pool = pool;
        this.patience = patience;
        this.direct = direct;
    }

    /**
     * Reads a pool for an answer that covers all pools. The log says once that it is missing, and when it is back.
     *
     * @param answer to follow "missing from" in the log
     */
    public static <T> T readFor(String answer, Duration patience, RegisteredPool pool, Supplier<T> reading)
            throws Unreadable {
        return pool.executor().isPresent()
                ? reading.get()
                : ((DefaultRegisteredPool) pool).caller().readFor(answer, patience, reading);
    }

    private <T> T readFor(String answer, Duration limit, Supplier<T> reading) throws Unreadable {
        try {
            // A pool that is always slow must not cost each caller the whole wait.
            T value = call(answer, slow.getOrDefault(answer, false) ? limit.dividedBy(10) : limit, asker -> {
                long began = System.nanoTime();
                try {
                    return reading.get();
                } finally {
                    slow.put(answer, System.nanoTime() - began > limit.toNanos());
                }
            });
            if (missing.remove(answer)) {
                log.info("Pool '%s' is back in %s".formatted(pool, answer));
            }
            return value;
        } catch (NoAnswer late) {
            throw missing(answer, "It did not answer within " + Setting.format(limit) + ".", null);
        } catch (RuntimeException | Error thrown) {
            // An exception's message may hold a secret, so only the log has it.
            throw missing(answer, "Reading it threw " + thrown.getClass().getName() + ".", thrown);
        }
    }

    private Unreadable missing(String answer, String why, @Nullable Throwable cause) {
        if (missing.add(answer)) {
            log.warn("The figures of pool '%s' are missing from %s. %s".formatted(pool, answer, why), cause);
        }
        return new Unreadable(why);
    }

    /** Reads the pool alone. A background job, such as a poll, does so itself, since nobody waits for it without limit. */
    <T> T read(Supplier<T> reading) {
        return BackgroundThreads.includeCurrentThread() ? reading.get() : call("reading", asker -> reading.get());
    }

    /** Throws what the work throws, or {@link NoAnswer}. */
    <T> T call(String purpose, Function<Asker, T> work) {
        return call(purpose, patience, work);
    }

    private <T> T call(String purpose, Duration limit, Function<Asker, T> work) {
        Asker asker = new Asker();
        try {
            return direct.getAsBoolean() ? work.apply(asker) : callAside(purpose, limit, () -> work.apply(asker));
        } finally {
            asker.leave();
        }
    }

    private <T> T callAside(String purpose, Duration limit, Supplier<T> work) {
        Future<?> earlier = unanswered.get(purpose);
        if (earlier != null && !earlier.isDone()) {
            throw new NoAnswer(pool, purpose, "has still not answered an earlier " + purpose);
        }
        // No CompletableFuture: its first use fixes the common pool's parallelism, which the application may yet set.
        FutureTask<T> call = new FutureTask<>(work::get);
        BackgroundThreads.once("executors-adapter", call)
                .withCallersClassLoader()
                .runNowOrHere();
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return call.get(deadline - System.nanoTime(), NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true; // the call goes on, so its caller must learn the outcome
                }
            }
        } catch (TimeoutException e) {
            unanswered.put(purpose, call);
            throw new NoAnswer(pool, purpose, "did not answer within " + Setting.format(limit));
        } catch (ExecutionException e) {
            ReflectionUtils.rethrowRuntimeException(Objects.requireNonNullElse(e.getCause(), e));
            throw new AssertionError(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
