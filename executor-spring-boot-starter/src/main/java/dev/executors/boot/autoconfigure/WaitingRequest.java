package dev.executors.boot.autoconfigure;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A web request that is about to submit its task, and that will not look at the task's future. */
final class WaitingRequest {
    private static final ThreadLocal<@Nullable WaitingRequest> CURRENT = new ThreadLocal<>();

    private final Runnable giveUp;

    private WaitingRequest(Runnable giveUp) {
        this.giveUp = giveUp;
    }

    /** Says what ends the request if the next task that this thread submits does not finish. */
    static void announce(Runnable giveUp) {
        CURRENT.set(new WaitingRequest(giveUp));
    }

    /** Returns the calling thread's request, if it has announced one, and forgets it. */
    static @Nullable WaitingRequest take() {
        WaitingRequest request = CURRENT.get();
        if (request != null) {
            CURRENT.remove();
        }
        return request;
    }

    /** Returns the future for the request. If the request cancels that, it has already given up. */
    @SuppressWarnings("FutureReturnValueIgnored") // the stages only pass an outcome on
    Future<?> follow(CompletableFuture<?> task) {
        CompletableFuture<@Nullable Void> forRequest = new CompletableFuture<>();
        task.whenComplete((nothing, failure) -> {
            if (forRequest.complete(null) && failure != null) {
                giveUp.run();
            }
        });
        forRequest.whenComplete((nothing, cancelled) -> task.cancel(true));
        return forRequest;
    }
}
