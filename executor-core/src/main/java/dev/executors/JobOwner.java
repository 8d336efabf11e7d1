package dev.executors;

import dev.executors.internal.Ticker;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What a job and its future need from their pool. It keeps the queue's entries from depending on the engine. */
interface JobOwner {
    Ticker ticker();

    EffectiveSettings settings();

    /** Drops an entry if it is still waiting, and tells whether it was. */
    boolean withdraw(Object entry);

    /** Changes the state of a future that is waiting, at a moment when no worker can be claiming it. */
    boolean changeStateIfWaiting(JobFuture<?> future, @Nullable Object state);

    /** Waits awake for a moment, at most the given nanoseconds, if that is likely to spare the caller a sleep. */
    boolean spinUntilDone(Future<?> future, long nanos);
}
