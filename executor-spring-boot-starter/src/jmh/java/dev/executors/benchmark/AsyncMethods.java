package dev.executors.benchmark;

import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** A bean that each side has, in a context of its own. */
@EnableAsync
public class AsyncMethods {

    @Async("async-void")
    public void run(Runnable task) {
        task.run();
    }

    @Async("async-future")
    public CompletableFuture<Integer> supply() {
        return CompletableFuture.completedFuture(1);
    }
}
