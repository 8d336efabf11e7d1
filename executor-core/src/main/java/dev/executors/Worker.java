package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.TaskRunner.Outcome;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One of a pool's threads: it runs what the {@link Crew} assigns to it, and waits as the crew tells it to. */
final class Worker extends Sleeper implements Runnable {
    enum Status {
        /** Counted against the limit while its thread is made; it will take a waiting task. */
        STARTING,
        /** The same, but for its starter's own task, which is accepted only once the thread has started. */
        STARTING_WITH_TASK,
        BUSY,
        /** Awake or being woken, and certain to look at the queue before it sleeps. */
        SEARCHING,
        /** Napping while another worker empties the queue faster than two could. */
        STANDING_BY,
        IDLE,
        RETIRED
    }

    static final long NOT_SEEN = -1;

    /** A constant, so that its class is initialized while there is memory: a class gets only one try. */
    private static final Outcome CUT_SHORT = Outcome.FAILED;

    final Chain.Link<Worker> inCrew = new Chain.Link<>(this);
    final Chain.Link<Worker> inIdle = new Chain.Link<>(this);

    final Pacing.Notes pace = new Pacing.Notes();

    // Guarded by the pool's lock.
    Status status = Status.RETIRED;
    boolean live;
    long idleSince;

    /** Whether the present task has ended as far as the run timeout is concerned. */
    boolean unlimited;

    // Written under the front's lock. Between two tasks only this worker writes them, so it reads them with no lock.
    @Nullable
    Object entry;

    long stamp;
    long submitter;
    long taskNumber;

    /** When the task began if it is timed; otherwise when it was first seen, which this worker never reads. */
    long startedAt;

    /** Set under the pool's lock when the task has run for too long. */
    volatile @Nullable TimeoutException timeout;

    /** A failure that the running task caught and reported. Only this worker's thread uses it. */
    @Nullable
    Throwable reported;

    private final Engine engine;
    private final Runnable duty = this::serve;
    private final AtomicInteger interruptsInFlight = new AtomicInteger();
    private volatile long interruptedTask;

    /** The number of the last task that was handed to the runner. Only this worker's thread uses it. */
    private long lastBegun;

    Worker(Engine engine) {
        this.engine = engine;
    }

    void assign(Object entry, long stamp, long submitter) {
        this.submitter = submitter;
        this.entry = entry;
        this.stamp = stamp;
        taskNumber++;
        startedAt = Sampler.isTimed(stamp) ? engine.ticker.now() : NOT_SEEN;
    }

    /** When the task began, as near as is known. */
    long startedAt(long now) {
        if (startedAt == NOT_SEEN) {
            startedAt = now;
        }
        return startedAt;
    }

    /** Interrupts the present task and no later one. Needs the pool's lock. */
    void interruptTask() {
        interruptedTask = taskNumber;
        Thread target = thread;
        if (target != null) {
            engine.lock.signalAfterUnlock(() -> {
                try {
                    target.interrupt();
                } finally {
                    interruptsInFlight.decrementAndGet();
                }
            });
            interruptsInFlight.incrementAndGet();
        }
    }

    @Override
    public void run() {
        outlastFullHeap(duty);
        awaitInterrupts();
        Thread.interrupted(); // a thread factory may have more for this thread to do
    }

    /** Works until it retires. It can take up again wherever it was cut short. */
    private void serve() {
        Dispatcher dispatcher = engine.dispatcher;
        Status next =
                entry != null && lastBegun == taskNumber ? dispatcher.finish(this, CUT_SHORT) : dispatcher.arrive(this);
        while (next != Status.RETIRED) {
            if (next == Status.BUSY) {
                keepOnlyOwnInterrupt();
                lastBegun = taskNumber;
                next = dispatcher.finish(this, engine.runner.run(this, requireNonNull(entry)));
            } else {
                Thread.interrupted();
                if (next == Status.SEARCHING) {
                    engine.pacing.spin(this);
                } else if (next == Status.STANDING_BY) {
                    engine.pacing.standBy();
                } else {
                    sleep(engine.ticker);
                }
                next = dispatcher.resume(this);
            }
        }
    }

    /** Takes the rest of the present task out of the run timeout's reach. */
    void leaveTimeLimit() {
        engine.lock.lock();
        try {
            unlimited = true;
        } finally {
            engine.lock.unlock();
        }
        takeBackInterrupt();
    }

    /** Clears an interrupt that the pool has sent to the present task, once that has ended. */
    void takeBackInterrupt() {
        if (interruptedTask == taskNumber) {
            awaitInterrupts();
            Thread.interrupted();
        }
    }

    /** An interrupt for a task was counted before that task was accounted for, so waiting afterwards sees it land. */
    @SuppressWarnings("ThreadPriorityCheck") // yielding only shortens the wait
    private void awaitInterrupts() {
        while (interruptsInFlight.get() != 0) {
            Thread.yield();
        }
    }

    private void keepOnlyOwnInterrupt() {
        awaitInterrupts();
        Thread.interrupted();
        if (interruptedTask == taskNumber) {
            Thread.currentThread().interrupt();
        }
    }
}
