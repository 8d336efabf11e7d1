package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.TaskRunner.Outcome;
import dev.executors.Worker.Status;
import org.jspecify.annotations.Nullable;

/** What a worker's thread runs: it asks the engine what to do next, and does it with no lock held. */
final class WorkerLoop implements Runnable {
    /** A constant, so that its class is initialized while there is memory. A class gets only one try. */
    private static final Outcome CUT_SHORT = Outcome.FAILED;

    private static final ThreadLocal<@Nullable WorkerLoop> CURRENT = new ThreadLocal<>();

    private final Engine engine;
    private final Worker worker;
    private final TaskRunner runner;
    private final OwnThreads ownThreads;
    private final Runnable loop = this::loop;

    /** The number of the last task that was handed to the runner. */
    private long lastBegun;

    WorkerLoop(Engine engine, Worker worker, TaskRunner runner, OwnThreads ownThreads) {
        this.engine = engine;
        this.worker = worker;
        this.runner = runner;
        this.ownThreads = ownThreads;
    }

    /** The name of the task that the calling thread runs, in whichever pool. */
    static @Nullable String currentTask() {
        WorkerLoop loop = CURRENT.get();
        Object entry = loop == null ? null : loop.worker.entry;
        return loop == null || entry == null ? null : loop.engine.names().of(entry).text;
    }

    @Override
    public void run() {
        ownThreads.runToEnd(loop);
        CURRENT.remove();
        worker.clearInterrupt(); // A thread factory may have more for this thread to do.
    }

    /** Works until the worker retires. If it throws, it can be called again and goes on where it stopped. */
    private void loop() {
        ownThreads.join(worker);
        CURRENT.set(this);
        worker.watch.pause();
        boolean cutShort = worker.entry != null && lastBegun == worker.taskNumber;
        Status next = cutShort ? engine.finishTask(worker, CUT_SHORT) : engine.workerStarted(worker);
        while (next != Status.RETIRED) {
            if (next == Status.BUSY) {
                next = runTasks();
            } else {
                Thread.interrupted();
                next = engine.awaitTask(worker, next);
            }
        }
    }

    /** A method of its own, so that a worker enters the JIT's latest code after each wait. Its outer loop never returns. */
    private Status runTasks() {
        Status next;
        do {
            next = engine.finishTask(worker, runTask(requireNonNull(worker.entry)));
        } while (next == Status.BUSY);
        worker.lastName.clear();
        return next;
    }

    private Outcome runTask(Object entry) {
        worker.resetInterrupt();
        lastBegun = worker.taskNumber;
        Outcome outcome = runner.run(worker, entry);
        if (entry instanceof ScheduledJob<?> job && job.isTriggered()) {
            // The trigger is user code but no part of the run, so the run timeout must not reach it.
            engine.exemptFromTimeout(worker);
            worker.clearOwnInterrupt();
            runner.askTrigger(job);
        }
        return outcome;
    }
}
