package dev.executors.diagnosis;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Stacks;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the looks at all pools in their order, a few at a time. A look at a polled pool calls application code, which may hang.
 * So one that takes too long loses its place among those few.
 */
final class LookQueue implements Executor {
    static final int AT_ONCE = 4;
    static final LookQueue SHARED = new LookQueue();

    private static final long PATIENCE = SECONDS.toNanos(3);

    private final BackgroundThreads.Job starter = BackgroundThreads.job("pool-diagnosis-queue", this::startRunners);

    @GuardedBy("this")
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    /** Those that have a place, with when each took its present look. */
    @GuardedBy("this")
    private final Map<Object, Long> runners = new HashMap<>();

    private LookQueue() {}

    @Override
    public synchronized void execute(Runnable look) {
        starter.runAfter(0);
        waiting.add(look);
    }

    private synchronized void startRunners() {
        long now = System.nanoTime();
        // A look that waits for the budget is not hung, and more of them would only add to the debt.
        runners.values().removeIf(since -> now - since > PATIENCE && !Stacks.inDebt());
        for (int i = Math.min(waiting.size(), AT_ONCE - runners.size()); i > 0; i--) {
            Object runner = new Object();
            runners.put(runner, now);
            BackgroundThreads.once("pool-diagnosis", () -> runLooks(runner)).runAfter(0);
        }
        if (!waiting.isEmpty()) {
            starter.runAfter(SECONDS.toNanos(1));
        }
    }

    private void runLooks(Object runner) {
        for (Runnable look = next(runner); look != null; look = next(runner)) {
            look.run();
        }
    }

    private synchronized @Nullable Runnable next(Object runner) {
        if (runners.remove(runner) == null || waiting.isEmpty()) {
            return null;
        }
        runners.put(runner, System.nanoTime());
        return waiting.remove();
    }
}
