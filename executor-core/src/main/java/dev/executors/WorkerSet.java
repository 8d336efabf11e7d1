package dev.executors;

import dev.executors.Worker.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers, counted by status. It decides nothing. Written under the pool's lock, so it may be read under the
 * lock of either end.
 */
@SuppressWarnings("EnumOrdinal") // only as an index into its own array
final class WorkerSet {
    private final IntrusiveList<Worker> all = new IntrusiveList<>();

    /** In the order that they became idle. The last is woken first, so the first are the ones that time out. */
    private final IntrusiveList<Worker> idle = new IntrusiveList<>();

    private final int[] byStatus = new int[Status.values().length];
    private int started;
    private int largest;

    /** Workers that count against the limit, whether or not their thread has started. */
    int size() {
        return all.size();
    }

    /** Workers whose thread has started. */
    int started() {
        return started;
    }

    /** The most workers that were started at one time. */
    int largest() {
        return largest;
    }

    int count(Status status) {
        return byStatus[status.ordinal()];
    }

    /** Workers that have no task and could take one. */
    int free() {
        return idle.size() + count(Status.SEARCHING) + count(Status.STANDING_BY) + count(Status.STARTING);
    }

    /**
     * Whether no worker would find a new task unless it were woken. A worker that stands by is enough only while another is
     * busy, because it sleeps for a while.
     */
    boolean needsWakeUp() {
        return count(Status.SEARCHING) == 0
                && (count(Status.STANDING_BY) > 0 ? count(Status.BUSY) == 0 : idle.size() > 0);
    }

    @Nullable
    Worker longestIdle() {
        return idle.first();
    }

    @Nullable
    Worker shortestIdle() {
        return idle.last();
    }

    List<Worker> idle() {
        return idle.toList();
    }

    List<Worker> toList() {
        return all.toList();
    }

    /** A worker joins the set when it leaves the status RETIRED, and leaves the set when it returns to it. */
    void setStatus(Worker worker, Status status) {
        if (worker.status == Status.IDLE) {
            idle.remove(worker.inIdle);
        } else if (worker.status == Status.RETIRED) {
            all.add(worker.inAll);
        }
        byStatus[worker.status.ordinal()]--;
        byStatus[status.ordinal()]++;
        worker.status = status;
        if (status == Status.IDLE) {
            idle.add(worker.inIdle);
        } else if (status == Status.RETIRED) {
            all.remove(worker.inAll);
            started -= worker.started ? 1 : 0;
        }
    }

    void markStarted(Worker worker, Thread thread) {
        worker.started = true;
        worker.thread = thread;
        largest = Math.max(largest, ++started);
    }
}
