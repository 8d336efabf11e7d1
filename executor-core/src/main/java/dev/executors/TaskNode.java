package dev.executors;

import dev.executors.KeyQueues.KeyQueue;
import org.jspecify.annotations.Nullable;

/**
 * Links a job that has a priority or a key into the {@link TaskQueue}'s lists. Written under the pool's lock, but a worker
 * unlinks the job that it takes under the head's alone.
 */
final class TaskNode {
    final Job job;
    final int priority;
    final @Nullable KeyQueue keyQueue;

    /** Its place among the jobs with the same key or priority. */
    final IntrusiveList.Node<TaskNode> inGroup = new IntrusiveList.Node<>(this);

    /** Its place in order of arrival. */
    final IntrusiveList.Node<TaskNode> inArrivals = new IntrusiveList.Node<>(this);

    /** The order of arrival among the jobs that wait for their keys. */
    long sequence;

    /** Whether it is the one job with its key that is ready or running. */
    boolean holdsKey;

    long stamp;
    long submitter;

    private TaskNode(Job job, int priority, @Nullable KeyQueue keyQueue) {
        this.job = job;
        this.priority = priority;
        this.keyQueue = keyQueue;
    }

    static TaskNode prioritized(Job job, int priority) {
        return new TaskNode(job, priority, null);
    }

    static TaskNode keyed(Job job, KeyQueue keyQueue) {
        return new TaskNode(job, 0, keyQueue);
    }
}
