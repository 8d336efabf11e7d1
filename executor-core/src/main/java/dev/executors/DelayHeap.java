package dev.executors;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A heap of jobs by due time, then arrival. Each job knows its index, so any can leave in logarithmic time. Guarded by
 * the tail's lock.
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

    /** The job that is due first. The heap must not be empty. */
    ScheduledJob<?> first() {
        return requireNonNull(jobs[0]);
    }

    /** When that job is due. */
    long firstDue() {
        return times[0];
    }

    void add(ScheduledJob<?> job) {
        if (size == jobs.length) {
            resize(size * 2);
        }
        job.sequence = sequence++;
        fill(size, job, job.due(), size + 1);
    }

    /** Takes a job out, and tells whether it was in. */
    boolean remove(ScheduledJob<?> job) {
        int index = job.heapIndex;
        if (index >= size || jobs[index] != job) {
            return false;
        }
        if (jobs.length > MIN_LENGTH && size <= jobs.length / 4) {
            resize(jobs.length / 2);
        }
        int last = size - 1;
        if (index != last) {
            fill(index, requireNonNull(jobs[last]), times[last], last);
        }
        jobs[last] = null;
        size = last;
        return true;
    }

    /** The jobs, in the order that they would leave. */
    List<ScheduledJob<?>> toList() {
        return Arrays.stream(jobs, 0, size)
                .sorted(Comparator.<ScheduledJob<?>>comparingLong(ScheduledJob::due)
                        .thenComparingLong(job -> job.sequence))
                .toList();
    }

    /**
     * Moves a gap down and then up until the job fits there. It calls no method, so a stack overflow cannot stop it half
     * way.
     */
    @SuppressWarnings("NullAway") // no slot below the size is null
    private void fill(int gap, ScheduledJob<?> job, long due, int newSize) {
        while ((long) gap * CHILDREN + 1 < newSize) {
            int child = gap * CHILDREN + 1;
            int end = newSize - child < CHILDREN ? newSize : child + CHILDREN;
            for (int other = child + 1; other < end; other++) {
                if (times[other] != times[child]
                        ? times[other] < times[child]
                        : jobs[other].sequence < jobs[child].sequence) {
                    child = other;
                }
            }
            if (due != times[child] ? due < times[child] : job.sequence < jobs[child].sequence) {
                break;
            }
            jobs[gap] = jobs[child];
            times[gap] = times[child];
            jobs[gap].heapIndex = gap;
            gap = child;
        }
        while (gap > 0) {
            int parent = (gap - 1) / CHILDREN;
            if (due != times[parent] ? due > times[parent] : job.sequence > jobs[parent].sequence) {
                break;
            }
            jobs[gap] = jobs[parent];
            times[gap] = times[parent];
            jobs[gap].heapIndex = gap;
            gap = parent;
        }
        jobs[gap] = job;
        times[gap] = due;
        job.heapIndex = gap;
        size = newSize;
    }

    /** Changes neither array if there is no memory for both. */
    private void resize(int length) {
        long[] resizedTimes = Arrays.copyOf(times, length);
        jobs = Arrays.copyOf(jobs, length);
        times = resizedTimes;
    }
}
