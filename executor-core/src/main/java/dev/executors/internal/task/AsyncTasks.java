package dev.executors.internal.task;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that {@link CompletableFuture} gives to an executor. The JDK offers no way from such a task to its future,
 * but the task is serializable, and its future is the first that a stream is shown. That costs more than a whole task
 * otherwise does, so a pool leaves it out for very short or very many tasks, unless they have a run timeout.
 */
public final class AsyncTasks {
    private AsyncTasks() {}

    /** Whether a task's future can be found on this JDK. */
    static boolean showFutures() {
        return Check.PASSED;
    }

    /** The future that the task would complete, or null if it has let go of it or this JDK does not show it. */
    public static @Nullable CompletableFuture<?> futureOf(Object task) {
        return Check.PASSED ? search(task) : null;
    }

    private static @Nullable CompletableFuture<?> search(Object task) {
        try {
            new Search(task).writeObject(task);
            return null;
        } catch (Found found) {
            return found.future;
        } catch (IOException | SecurityException unreadable) {
            return null;
        }
    }

    /** Enters the task alone, and writes nothing. */
    private static final class Search extends ObjectOutputStream {
        private final Object task;

        Search(Object task) throws IOException {
            super(OutputStream.nullOutputStream());
            this.task = task;
            enableReplaceObject(true);
        }

        @Override
        protected @Nullable Object replaceObject(Object shown) {
            if (shown instanceof CompletableFuture<?> future) {
                throw new Found(future);
            }
            return shown == task ? task : null;
        }

        @Override
        protected void writeClassDescriptor(ObjectStreamClass descriptor) {}
    }

    /** Ends the search before it reaches the user's function. */
    private static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient CompletableFuture<?> future;

        Found(CompletableFuture<?> future) {
            super(null, null, false, false);
            this.future = future;
        }
    }

    /** The search rests on the JDK's private fields, so it is first tried on tasks whose futures are known. */
    private static final class Check {
        static final boolean PASSED = passes();

        private static boolean passes() {
            try {
                return findsKnownFutures();
            } catch (RuntimeException | Error unsupported) {
                return false; // a native image refuses serialization with an Error
            }
        }

        private static boolean findsKnownFutures() {
            List<Runnable> tasks = new ArrayList<>();
            Executor keeper = tasks::add;
            CompletableFuture<Integer> done = CompletableFuture.completedFuture(1);
            List<CompletableFuture<?>> futures = List.of(
                    CompletableFuture.supplyAsync(() -> 1, keeper),
                    CompletableFuture.runAsync(() -> {}, keeper),
                    done.thenApplyAsync(value -> value, keeper),
                    done.thenCombineAsync(done, Integer::sum, keeper));
            return futures.equals(tasks.stream().map(AsyncTasks::search).toList());
        }
    }
}
