package dev.executors.diagnosis;

import dev.executors.PoolActivity;
import dev.executors.diagnosis.Diagnosis.LockOwner;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one busy worker at one moment.
 *
 * @param frame the frame that {@link Frames#mostRelevant} chose from the stack
 */
record ThreadSample(
        PoolActivity.Running task,
        ThreadActivity activity,
        StackTraceElement frame,
        List<StackTraceElement> stack,
        @Nullable LockOwner lockOwner) {
    /** Groups samples by {@link #location}, the largest group first. */
    static List<List<ThreadSample>> groupByLocation(Collection<ThreadSample> samples) {
        return samples.stream()
                .collect(Collectors.groupingBy(ThreadSample::location, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingInt(group -> -group.size()))
                .toList();
    }

    /** The owner of the lock that a group waits for. A sample taken between two owners has none, so all are tried. */
    static @Nullable LockOwner lockOwnerOf(List<ThreadSample> group) {
        return group.stream()
                .flatMap(sample -> Stream.ofNullable(sample.lockOwner))
                .findFirst()
                .orElse(null);
    }

    /** The name that more than half of these workers run, if there is one. */
    static Optional<String> prevailingName(List<ThreadSample> workers) {
        List<ThreadSample> most = WaitGraph.largest(workers, ThreadSample::taskName);
        return 2 * most.size() > workers.size() ? Optional.of(most.get(0).taskName()) : Optional.empty();
    }

    /**
     * The key by which samples are grouped. It has no line number for a computing thread, whose line keeps changing.
     * It has none for a lock either, because compiled and interpreted code report different lines for a monitor. The
     * log is one place, whoever calls it.
     */
    String location() {
        if (activity == ThreadActivity.LOGGING) {
            return activity.name();
        }
        boolean byMethod = activity == ThreadActivity.COMPUTING || activity == ThreadActivity.LOCK;
        return activity + " " + Frames.method(frame) + (byMethod ? "" : ":" + frame.getLineNumber());
    }

    /**
     * A stack with no task code is either between tasks or in a task made only of JDK code. The second is assumed if the
     * task has run for a while.
     */
    boolean showsItsTask() {
        return age().toMillis() >= 100 || stack.stream().anyMatch(Frames::isTaskCode);
    }

    boolean endsOnInterrupt() {
        return activity.endsOnInterrupt(stack);
    }

    Thread thread() {
        return task.thread();
    }

    Duration age() {
        return task.runningFor();
    }

    String taskName() {
        return task.name();
    }

    /** What to call the task. One with no name is called after the first of the application's methods that it ran. */
    String title() {
        return taskName().equals(RecordedPool.UNNAMED)
                ? Frames.entryPoint(stack).orElse(taskName())
                : taskName();
    }

    String describeAge() {
        return "%s has run for %s on %s".formatted(title(), Formats.duration(age()), thread().getName());
    }

    /** Such as "waiting for I/O at com.shop.Supplier.call(Supplier.java:12)". */
    String describe() {
        return activity.description + " at " + Frames.format(frame);
    }
}
