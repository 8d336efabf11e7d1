package dev.executors;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * What became of a pool's tasks. The two hot counters live at the queue's ends. Guarded by the pool's lock, though a drop
 * may be counted under the back's alone.
 */
@SuppressWarnings("EnumOrdinal") // only as an index into its own arrays
final class Accounts {
    private final QueueEnd front;
    private final long[] rejected = new long[RejectReason.values().length];
    private final long[] dropped = new long[DropReason.values().length];
    private long failed;

    Accounts(QueueEnd front) {
        this.front = front;
    }

    void completed(boolean withFailure) {
        front.tasks++;
        failed += withFailure ? 1 : 0;
    }

    void rejected(RejectReason reason) {
        rejected[reason.ordinal()]++;
    }

    void dropped(DropReason reason, int tasks) {
        dropped[reason.ordinal()] += tasks;
    }

    long failed() {
        return failed;
    }

    Map<RejectReason, Long> rejected() {
        return byReason(RejectReason.class, rejected);
    }

    Map<DropReason, Long> dropped() {
        return byReason(DropReason.class, dropped);
    }

    private static <R extends Enum<R>> Map<R, Long> byReason(Class<R> type, long[] counts) {
        Map<R, Long> map = new EnumMap<>(type);
        for (R reason : type.getEnumConstants()) {
            map.put(reason, counts[reason.ordinal()]);
        }
        return Collections.unmodifiableMap(map);
    }
}
