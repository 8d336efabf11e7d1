package dev.executors;

import dev.executors.internal.Ticker;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Waiting tasks in order of age, for those that their place in the queue does not keep in that order. */
final class Arrivals {
    private final IntrusiveList<TaskNode> droppable = new IntrusiveList<>();
    private final IntrusiveList<TaskNode> mustRun = new IntrusiveList<>();

    void add(TaskNode node) {
        IntrusiveList<TaskNode> list = node.job.mustRun() ? mustRun : droppable;
        list.add(node.inArrivals);
        node.arrivals = list;
    }

    /** Takes a task out of whichever arrivals it is in. */
    static void remove(TaskNode node) {
        if (node.arrivals != null) {
            node.arrivals.remove(node.inArrivals);
            node.arrivals = null;
        }
    }

    int size() {
        return droppable.size() + mustRun.size();
    }

    @Nullable
    TaskNode oldestDroppable() {
        return droppable.first();
    }

    /** When the oldest arrived, or {@link Ticker#NEVER}. */
    long oldest() {
        return Math.min(timeOf(droppable.first()), timeOf(mustRun.first()));
    }

    static long timeOf(@Nullable TaskNode node) {
        return node == null ? Ticker.NEVER : ArrivalStamps.time(node.stamp);
    }

    /** The droppable ones first. */
    Stream<TaskNode> stream() {
        return Stream.concat(droppable.stream(), mustRun.stream());
    }
}
