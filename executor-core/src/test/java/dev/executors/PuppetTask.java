package dev.executors;

import dev.executors.PoolModel.Result;
import dev.executors.PoolModel.Stage;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** The real counterpart of a {@link PoolModel.Task}. Each run lasts until it is told to end, and notes interrupts. */
final class PuppetTask implements Runnable {
    /** What can be seen of a task from outside. The result is null for one without a future. */
    record View(int runs, boolean running, boolean interrupted, Result result) {}

    Future<?> future;
    boolean rejected;

    /** A run on this thread ends at once. */
    Thread submitter = Thread.currentThread();

    private final Semaphore ends = new Semaphore(0);
    private final AtomicInteger runs = new AtomicInteger();
    private volatile boolean running;
    private volatile boolean interrupted;
    private volatile boolean fails;

    @Override
    public void run() {
        runs.incrementAndGet();
        running = true;
        for (boolean ended = Thread.currentThread().equals(submitter); !ended; ) {
            try {
                ends.acquire();
                ended = true;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        running = false;
        if (fails) {
            Thread.currentThread().interrupt(); // for the next task to find, unless the pool clears it
            throw new IllegalStateException("as planned");
        }
    }

    void end(boolean withFailure) {
        fails = withFailure;
        ends.release();
    }

    View expected(PoolModel.Task task) {
        Result result = future != null || task.result == Result.REJECTED ? task.result : null;
        return new View(task.runs, task.stage == Stage.RUNNING, task.interrupted, result);
    }

    View actual() {
        return new View(
                runs.get(), running, interrupted, rejected ? Result.REJECTED : future == null ? null : result());
    }

    private Result result() {
        if (!future.isDone()) {
            return Result.PENDING;
        }
        try {
            future.get();
            return Result.SUCCEEDED;
        } catch (CancellationException e) {
            return Result.CANCELLED;
        } catch (ExecutionException e) {
            return e.getCause() instanceof TimeoutException ? Result.TIMED_OUT : Result.FAILED;
        } catch (InterruptedException e) {
            throw new AssertionError("The pool interrupted the test's own thread.", e);
        }
    }
}
