package dev.executors.closed;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** Code that a test loads into a named module, which does not open this package. */
public final class Application implements Function<ExecutorService, List<Executor>> {
    /** Two executors that wrap their task, and one that sends a plain task in its place. */
    @Override
    @SuppressWarnings("UnnecessaryMethodReference")
    public List<Executor> apply(ExecutorService pool) {
        StringBuilder data = new StringBuilder();
        return List.of(
                task -> pool.execute(() -> task.run()),
                task -> pool.submit(() -> task.run()),
                task -> pool.execute(() -> data.append("plain")));
    }
}
