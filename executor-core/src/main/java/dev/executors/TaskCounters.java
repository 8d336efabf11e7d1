package dev.executors;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * What became of a pool's tasks. The two counters that change for each task are stored at the queue's ends, next to the
 * locks that guard them. Each method asserts the lock that it needs.
 * The engine itself raises {@code tail.tasks} for an accepted task, because a call could overflow the stack just then.
 */
@SuppressWarnings("EnumOrdinal") // only as an index into its own arrays
final class TaskCounters {
    private final QueueEnd head;
    private final QueueEnd tail;
    private final long[] rejected = new long[RejectReason.values().length];
    private final long[] dropped = new long[DropReason.values().length];
    private long failed;

    // By the id of a name, which starts at 1. The slack keeps them off the cache lines of other objects.
    private static final int SLACK = 6;
    private static final int UNSEEN = SLACK; // No name has this place.
    private final long[] completedByName = new long[TaskNames.MAX_NAMES + 2 + SLACK];
    private final long[] failedByName = new long[TaskNames.MAX_NAMES + 2];

    /** Counted by a fast path with no call, for the same reason. Guarded by the tail's lock. */
    long cancelledWhileDelayed;

    TaskCounters(QueueEnd head, QueueEnd tail) {
        this.head = head;
        this.tail = tail;
    }

    void countRejected(RejectReason reason) {
        assert tail.isHeld();
        rejected[reason.ordinal()]++;
    }

    /** A task may end outside the pool, as one that its caller runs does. */
    void countUnseen() {
        assert head.isHeld();
        completedByName[UNSEEN]++;
    }

    void countDropped(DropReason reason, int tasks) {
        assert tail.isHeld();
        dropped[reason.ordinal()] += tasks;
    }

    void countCompleted(Worker worker, boolean withFailure) {
        assert head.isHeld();
        TaskNames.Name name = worker.watch.name;
        head.tasks++;
        completedByName[SLACK + name.id]++;
        if (withFailure) {
            failed++;
            failedByName[name.id]++;
        } else if (worker.outcomeUnseen) {
            countUnseen();
        }
    }

    // The rest needs the pool's lock.

    long accepted() {
        return tail.tasks;
    }

    long completed() {
        return head.tasks;
    }

    long failed() {
        return failed;
    }

    /** Tasks whose outcome the pool did not see. */
    long unseen() {
        return completedByName[UNSEEN];
    }

    long completed(TaskNames.Name name) {
        return completedByName[SLACK + name.id];
    }

    long failed(TaskNames.Name name) {
        return failedByName[name.id];
    }

    /** Tasks that were accepted, and have neither completed nor been dropped. */
    long unfinished() {
        long unfinished = accepted() - completed() - cancelledWhileDelayed;
        for (long tasks : dropped) {
            unfinished -= tasks;
        }
        return unfinished;
    }

    Map<RejectReason, Long> rejected() {
        return byReason(RejectReason.class, rejected);
    }

    Map<DropReason, Long> dropped() {
        long[] all = dropped.clone();
        all[DropReason.CANCELLED.ordinal()] += cancelledWhileDelayed;
        return byReason(DropReason.class, all);
    }

    private static <R extends Enum<R>> Map<R, Long> byReason(Class<R> type, long[] counts) {
        Map<R, Long> map = new EnumMap<>(type);
        for (R reason : type.getEnumConstants()) {
            map.put(reason, counts[reason.ordinal()]);
        }
        return Collections.unmodifiableMap(map);
    }
}
