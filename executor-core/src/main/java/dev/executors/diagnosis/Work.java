package dev.executors.diagnosis;

import dev.executors.PoolActivity.Running;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.internal.Stacks.Snapshot;
import dev.executors.internal.observe.WorkInFlight;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A running task or request, in the graph of waits. It can go on once all of its gates can. */
final class Work {
    /**
     * Where a thread stands. Threads that were not read share that of one which was.
     *
     * @param title as {@link ThreadSample#title}
     * @param ownerId the thread that holds the lock which it waits for, or -1
     */
    record Place(List<StackTraceElement> stack, ThreadActivity activity, String title, long ownerId, boolean inTask) {
        boolean hasMethod(String name) {
            return stack.stream().anyMatch(frame -> frame.getMethodName().equals(name));
        }

        /** Such as ", sleeping at com.shop.Reports.yearly(Reports.java:16)". */
        String describe() {
            return stack.isEmpty() ? "" : ", " + activity.description + Frames.at(stack);
        }
    }

    final PoolReading pool;
    final Running task;
    final @Nullable Object blocker;
    final Set<Gate> gates = new LinkedHashSet<>(0);
    Place place;
    boolean wasRead;

    /** Whether it is only presumed to wait for the tasks that it submitted. */
    boolean presumed;

    /** How many of its gates are not known to open. Above 0 in the end, it is deadlocked. */
    int unresolved;

    Work(PoolReading pool, Running task, @Nullable Object blocker) {
        this.pool = pool;
        this.task = task;
        this.blocker = blocker;
        this.place = new Place(List.of(), ThreadActivity.COMPUTING, task.name(), -1, true);
    }

    /** A virtual thread that has not found a carrier yet has no stack. */
    void see(Snapshot snapshot) {
        List<StackTraceElement> stack = Frames.visible(snapshot.stack());
        place = new Place(
                stack,
                ThreadActivity.of(snapshot.state(), stack, blocker, false),
                isNamed() ? task.name() : Frames.entryPoint(stack).orElse(task.name()),
                snapshot.lockOwnerId(),
                stack.isEmpty() ? task.thread().isAlive() : pool.lends || snapshot.isInTask(pool.pool::isBusy));
        wasRead = true;
    }

    boolean isNamed() {
        return !task.name().equals(RecordedPool.UNNAMED) && !task.name().equals(WorkInFlight.OTHER);
    }

    Duration age() {
        return task.runningFor();
    }

    Cause who() {
        return new Cause(pool.name(), place.title);
    }
}
