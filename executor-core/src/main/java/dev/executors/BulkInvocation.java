package dev.executors;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.internal.Ticker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code invokeAll} or {@code invokeAny}. A task that is discarded or dropped reports here like any other,
 * so the caller never waits for it. Whatever is unfinished when the call ends is cancelled.
 */
final class BulkInvocation<T extends @Nullable Object> {
    private final Engine engine;
    private final Function<Object, Submitter> submitters;
    private final long timeout;
    private final long began = System.nanoTime();
    private final List<FutureJob<T>> jobs;

    /** Only {@code invokeAny} needs to know the order in which they end. */
    private final BlockingQueue<Future<T>> finished = new LinkedBlockingQueue<>();

    private final List<Callable<T>> tasks;

    /** The timeout is {@link Ticker#NEVER} if there is none. */
    BulkInvocation(
            Engine engine,
            Function<Object, Submitter> submitters,
            Collection<? extends Callable<T>> tasks,
            long timeout) {
        this.engine = engine;
        this.submitters = submitters;
        this.tasks = List.copyOf(tasks); // A null is found before any task is sent.
        this.timeout = Math.max(0, timeout);
        this.jobs = new ArrayList<>(this.tasks.size());
    }

    List<Future<T>> all() throws InterruptedException {
        List<Future<T>> futures = new ArrayList<>(tasks.size());
        try {
            int sent = 0;
            for (Callable<T> task : tasks) {
                FutureJob<T> job = new FutureJob<>(engine, task, FutureJob.Kind.CALLABLE);
                jobs.add(job);
                if (sent == futures.size() && remaining() > 0 && send(job)) {
                    sent++;
                }
                futures.add(job.future);
            }
            // Last first, so that the caller usually sleeps once.
            while (sent > 0 && jobs.get(sent - 1).future.await(remaining())) {
                sent--;
            }
            return futures;
        } finally {
            cancelUnfinished();
        }
    }

    T any() throws InterruptedException, ExecutionException, TimeoutException {
        for (Callable<T> task : tasks) {
            jobs.add(new FutureJob<>(engine, task, FutureJob.Kind.CALLABLE) {
                @Override
                void done() {
                    finished.add(future);
                }
            });
        }
        if (jobs.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task.");
        }
        try {
            int sent = 0;
            int failed = 0;
            while (true) {
                Future<T> next = finished.poll();
                if (next == null && sent < jobs.size() && (sent == 0 || remaining() > 0) && send(jobs.get(sent))) {
                    sent++;
                    continue;
                }
                next = next != null ? next : awaitNext();
                if (next == null) {
                    throw new TimeoutException("No task succeeded in time.");
                }
                try {
                    return next.get();
                } catch (ExecutionException | CancellationException e) {
                    if (++failed == jobs.size()) {
                        throw e instanceof ExecutionException failure ? failure : new ExecutionException(e);
                    }
                }
            }
        } finally {
            cancelUnfinished();
        }
    }

    /** False if the call's time ran out while it waited for room. */
    private boolean send(Job job) throws InterruptedException {
        try {
            submitters.apply(job.submitted).send(job, Math.max(0, remaining()));
            return true;
        } catch (RejectedExecutionException e) {
            if (!engine.blocksCaller(job)) {
                throw e;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (remaining() > 0) {
                throw e;
            }
            return false;
        }
    }

    private @Nullable Future<T> awaitNext() throws InterruptedException {
        Future<T> next = finished.poll();
        return next != null ? next : finished.poll(remaining(), NANOSECONDS);
    }

    private long remaining() {
        return timeout == Ticker.NEVER ? timeout : timeout - (System.nanoTime() - began);
    }

    /** Last first, so that a worker freed by one cancellation does not start a task that is about to be cancelled. */
    private void cancelUnfinished() {
        for (int i = jobs.size() - 1; i >= 0; i--) {
            jobs.get(i).future.cancel(true);
        }
    }
}
