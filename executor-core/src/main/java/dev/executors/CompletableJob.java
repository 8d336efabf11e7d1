package dev.executors;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A job behind {@code supplyAsync} or {@code runAsync}: its outcome goes to a CompletableFuture, and back. */
final class CompletableJob<T extends @Nullable Object> extends FutureJob<T> {
    private final Stage<T> stage = new Stage<>(future);
    private final @Nullable Supplier<T> supplier;

    CompletableJob(JobOwner pool, Object task, Kind kind) {
        super(pool, task, kind);
        this.supplier = null;
    }

    CompletableJob(JobOwner pool, Supplier<T> task) {
        super(pool, task, Kind.RUNNABLE);
        this.supplier = task;
    }

    @Override
    T callTask() throws Exception {
        return supplier != null ? supplier.get() : super.callTask();
    }

    CompletableFuture<T> stage() {
        return stage;
    }

    @Override
    void done() {
        if (future.isCancelled()) {
            stage.cancelUnlessOwnerCompletes();
            return;
        }
        Throwable cause = future.failure();
        if (cause == null) {
            stage.succeed(future.value());
        } else {
            stage.fail(cause instanceof CompletionException ? cause : new CompletionException(cause));
        }
    }

    /** Whoever completes it from outside, as {@code orTimeout} does, no longer wants the task to start. */
    private static final class Stage<T extends @Nullable Object> extends CompletableFuture<T> {
        private final Future<T> future;
        private volatile boolean completedByOwner;

        Stage(Future<T> future) {
            this.future = future;
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            abandon(mayInterruptIfRunning);
            return super.cancel(mayInterruptIfRunning);
        }

        @Override
        public boolean complete(T value) {
            abandon(false);
            return super.complete(value);
        }

        @Override
        public boolean completeExceptionally(Throwable cause) {
            Objects.requireNonNull(cause);
            abandon(false);
            return super.completeExceptionally(cause);
        }

        private void abandon(boolean interrupt) {
            completedByOwner = true;
            future.cancel(interrupt);
        }

        void succeed(T value) {
            super.complete(value);
        }

        void fail(Throwable cause) {
            super.completeExceptionally(cause);
        }

        void cancelUnlessOwnerCompletes() {
            if (!completedByOwner) {
                fail(new CancellationException());
            }
        }
    }
}
