package dev.executors;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A heap of jobs by due time, then arrival. Each job knows its index, so any can leave in logarithmic time. Guarded by
 * the back of the queue.
 *
 * <p>In a large heap each job that is touched is a cache miss. So the times have an array of their own, and a node has
 * eight children, whose times share a cache line or two: few jobs move, and the others are not read.
 */
final class DelayHeap {
    private static final int CHILDREN = 8;
    private static final int MIN_LENGTH = 16;

    private @Nullable ScheduledJob<?>[] jobs = new ScheduledJob<?>[MIN_LENGTH];
    private long[] times = new long[MIN_LENGTH];
    private int size;
    private long sequence;

    int size() {
        return size;
    }

    /** When the first job is due. The heap must not be empty. */
    long firstDue() {
        return times[0];
    }

    ScheduledJob<?> removeFirst() {
        ScheduledJob<?> first = at(0);
        remove(first);
        return first;
    }

    void add(ScheduledJob<?> job) {
        if (size == jobs.length) {
            resize(size * 2);
        }
        job.sequence = sequence++;
        siftUp(size++, job, job.due());
    }

    /** Takes a job out, and tells whether it was in. */
    boolean remove(ScheduledJob<?> job) {
        int index = job.heapIndex;
        if (index >= size || jobs[index] != job) {
            return false;
        }
        ScheduledJob<?> last = at(--size);
        jobs[size] = null;
        if (last != job) {
            siftUp(sink(index, last, times[size]), last, times[size]);
        }
        if (jobs.length > MIN_LENGTH && size < jobs.length / 4) {
            resize(jobs.length / 2);
        }
        return true;
    }

    /** The jobs, in the order that they would leave. */
    List<ScheduledJob<?>> toList() {
        return Arrays.stream(jobs, 0, size)
                .sorted(Comparator.<ScheduledJob<?>>comparingLong(ScheduledJob::due)
                        .thenComparingLong(job -> job.sequence))
                .toList();
    }

    /** Lifts children that come before the job into the gap, and returns where the gap ends up. */
    private int sink(int gap, ScheduledJob<?> job, long due) {
        while ((long) gap * CHILDREN + 1 < size) {
            int child = earliestChild(gap);
            if (isBefore(job, due, child)) {
                break;
            }
            place(gap, at(child), times[child]);
            gap = child;
        }
        return gap;
    }

    private int earliestChild(int parent) {
        int earliest = parent * CHILDREN + 1;
        int end = Math.min(size, earliest + CHILDREN);
        for (int child = earliest + 1; child < end; child++) {
            if (times[child] <= times[earliest] && isBefore(at(child), times[child], earliest)) {
                earliest = child;
            }
        }
        return earliest;
    }

    private void siftUp(int gap, ScheduledJob<?> job, long due) {
        while (gap > 0) {
            int parent = (gap - 1) / CHILDREN;
            if (!isBefore(job, due, parent)) {
                break;
            }
            place(gap, at(parent), times[parent]);
            gap = parent;
        }
        place(gap, job, due);
    }

    private boolean isBefore(ScheduledJob<?> job, long due, int index) {
        return due != times[index] ? due < times[index] : job.sequence < at(index).sequence;
    }

    private void place(int index, ScheduledJob<?> job, long due) {
        jobs[index] = job;
        times[index] = due;
        job.heapIndex = index;
    }

    /** Changes neither array if there is no memory for both. */
    private void resize(int length) {
        long[] resizedTimes = Arrays.copyOf(times, length);
        jobs = Arrays.copyOf(jobs, length);
        times = resizedTimes;
    }

    private ScheduledJob<?> at(int index) {
        return requireNonNull(jobs[index]);
    }
}
