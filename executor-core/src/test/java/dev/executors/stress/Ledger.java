package dev.executors.stress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import dev.executors.PoolStats;
import dev.executors.RejectReason;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;

/** The fate of each task in a round, kept apart from the pool's own accounts so that the two can be compared. */
final class Ledger implements PoolListener {
    static final int RAN = 1;
    static final int REJECTED = 2;
    static final int DROPPED = 4;
    private static final int GIVEN_TO_CALLER = 8;
    private static final int MAX_FAULTS = 20;

    /** Runs of every kind of task, on any thread. */
    final LongAdder runs = new LongAdder();

    /** The runs that were not the pool's, but a caller's. */
    final LongAdder runsElsewhere = new LongAdder();

    private final LongAdder rejections = new LongAdder();
    private final LongAdder drops = new LongAdder();
    private final LongAdder terminations = new LongAdder();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();
    private final AtomicIntegerArray fates;

    /** A task with a line in the ledger. */
    interface Entry {
        int id();
    }

    Ledger(int tasks) {
        fates = new AtomicIntegerArray(tasks);
    }

    void mark(int id, int fate) {
        if ((fates.getAndAccumulate(id, fate, (before, added) -> before | added) & fate) != 0) {
            fault("task " + id + " met fate " + fate + " twice");
        }
    }

    int fate(int id) {
        return fates.get(id);
    }

    /** Notes a fault, since the pool would swallow an exception. */
    void fault(String fault) {
        if (faults.size() < MAX_FAULTS) {
            faults.add(fault);
        }
    }

    @Override
    public void taskRejected(ManagedExecutor pool, Object task, RejectReason reason) {
        rejections.increment();
        runsElsewhere.add(reason == RejectReason.CALLER_RAN ? 1 : 0);
        if (task instanceof Entry entry) {
            mark(entry.id(), reason == RejectReason.CALLER_RAN ? GIVEN_TO_CALLER : REJECTED);
        }
    }

    @Override
    public void taskDropped(ManagedExecutor pool, Object task, DropReason reason) {
        drops.increment();
        if (task instanceof Entry entry) {
            mark(entry.id(), DROPPED);
        }
    }

    @Override
    public void terminated(ManagedExecutor pool) {
        terminations.increment();
    }

    /** Once every thread has ended, each task must have met one fate, and the pool must have counted the same. */
    void audit(PoolStats stats) {
        for (int id = 0; id < fates.length(); id++) {
            int fate = fates.get(id);
            if (fate != RAN && fate != REJECTED && fate != DROPPED && fate != (GIVEN_TO_CALLER | RAN)) {
                fault("task " + id + (fate == 0 ? " was lost" : " met the fates " + fate));
            }
        }
        assertThat(faults).isEmpty();
        assertThat(stats.completedTaskCount()).as("completed").isEqualTo(runs.sum() - runsElsewhere.sum());
        assertThat(stats.rejectedTaskCount()).as("rejected").isEqualTo(rejections.sum());
        assertThat(stats.droppedTaskCount()).as("dropped").isEqualTo(drops.sum());
        assertThat(stats.taskCount()).as("accepted").isEqualTo(stats.completedTaskCount() + drops.sum());
        assertThat(stats.poolSize() + stats.activeCount() + stats.queueSize())
                .as("left in the pool")
                .isZero();
        assertThat(terminations.sum()).as("terminations").isOne();
    }
}
