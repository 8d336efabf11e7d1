package dev.executors.diagnosis;

import dev.executors.PoolActivity.Running;
import dev.executors.diagnosis.Diagnosis.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that work waits for, in the graph of waits. It opens once any of its holders can go on, or if it has none. */
final class Gate {
    enum Kind {
        /** The result of a task that runs. */
        RESULT,
        /** The result of a task that waits for any thread of its pool. */
        QUEUE,
        CONNECTION,
        LOCK,
        /** Of a semaphore, a concurrency limit or a client's pool. */
        PERMIT
    }

    /**
     * A claim on what the gate guards.
     *
     * @param task the holder's task or, for a connection, the loan
     * @param work null if the work that borrowed a connection has ended
     */
    record Hold(Cause who, Running task, @Nullable Work work) {
        static Hold of(Work work) {
            return new Hold(work.who(), work.task, work);
        }
    }

    final Kind kind;

    /** That of the tasks or the connections. For a lock or a permit, that of the first waiter. */
    final PoolReading pool;

    final List<Hold> holds = new ArrayList<>();
    final List<Work> waiters = new ArrayList<>();

    /** Whether it is not proved that the waiters wait for this, or that these are its holders. */
    boolean presumed;

    /** Whether the awaited tasks wait for their key. */
    boolean behindKey;

    /** Whether it can open although none of its holders goes on. */
    boolean opens;

    Gate(Kind kind, PoolReading pool, List<Work> holders) {
        this.kind = kind;
        this.pool = pool;
        holders.forEach(holder -> holds.add(Hold.of(holder)));
    }

    boolean isForTasks() {
        return kind == Kind.RESULT || kind == Kind.QUEUE;
    }

    /** Whether its pool says that there is too little of it. */
    boolean isJammed() {
        return (kind == Kind.QUEUE || kind == Kind.CONNECTION) && (pool.congested || pool.paused);
    }

    /** Gates with the same subject are one in a diagnosis: all tasks of a pool, whether they run or wait. */
    Object subject() {
        return isForTasks() ? pool : this;
    }

    List<Work> holders() {
        return holds.stream().flatMap(hold -> Stream.ofNullable(hold.work)).toList();
    }
}
