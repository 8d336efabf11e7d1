package dev.executors;

import dev.executors.FutureJob.Kind;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns a caller's task into a queue entry, on the caller's thread, and submits it. */
final class Submitter implements TaskSubmitter {
    private final Engine engine;
    private final @Nullable UnaryOperator<Runnable> decorator;
    private final @Nullable Function<Job, TaskNode> nodeFactory;

    Submitter(
            Engine engine, @Nullable UnaryOperator<Runnable> decorator, @Nullable Function<Job, TaskNode> nodeFactory) {
        this.engine = engine;
        this.decorator = decorator;
        this.nodeFactory = nodeFactory;
    }

    Submitter withNodes(Function<Job, TaskNode> nodeFactory) {
        return new Submitter(engine, decorator, nodeFactory);
    }

    @Override
    public void execute(Runnable task) {
        if (Waiters.exist(Objects.requireNonNull(task, "task"))) {
            ForeignJob job = new ForeignJob(task, engine.settings().runTimeout != 0);
            prepare(job);
            engine.submit(job.addsNothing() ? task : job, Ticker.NEVER);
        } else if (nodeFactory != null) {
            send(new Job(task));
        } else {
            Runnable body = decorator == null ? task : Job.decorated(task, decorator);
            engine.submit(body == task ? task : new Job(task, body), Ticker.NEVER);
        }
    }

    @Override
    public Future<?> submit(Runnable task) {
        return send(new FutureJob<@Nullable Void>(engine, task, Kind.RUNNABLE)).future;
    }

    <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
        return send(FutureJob.withResult(engine, task, result)).future;
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        return send(new FutureJob<T>(engine, task, Kind.CALLABLE)).future;
    }

    @Override
    public CompletableFuture<@Nullable Void> runAsync(Runnable task) {
        return send(new CompletableJob<@Nullable Void>(engine, task, Kind.RUNNABLE))
                .stage();
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task) {
        return send(new CompletableJob<T>(engine, task)).stage();
    }

    <T extends @Nullable Object> CompletableFuture<T> callAsync(Callable<T> task) {
        return send(new CompletableJob<T>(engine, task, Kind.CALLABLE)).stage();
    }

    <J extends Job> J send(J job) {
        send(job, Ticker.NEVER);
        return job;
    }

    /** Under a policy that blocks, waits no longer than the given nanoseconds. */
    void send(Job job, long maxWait) {
        prepare(job);
        engine.submit(job, maxWait);
    }

    private void prepare(Job job) {
        TaskKind kind = TaskKind.of(job.submitted);
        job.mustRun = kind != TaskKind.PLAIN && Waiters.mustRun(job.submitted);
        job.submittedFuture = kind == TaskKind.FUTURE;
        if (decorator != null) {
            job.decorate(decorator);
        }
        if (nodeFactory != null) {
            job.node = nodeFactory.apply(job);
        }
    }
}
