package dev.executors;

import java.util.Objects;

/**
 * A thread pool whose settings can be changed, whole, while it runs.
 *
 * <pre>{@code
 * ManagedPool pool = ManagedPool.builder("orders")
 *         .settings(PoolSettings.builder().coreSize(4).maxSize(16).queueCapacity(500).build())
 *         .build();
 * pool.reconfigure(settings -> settings.coreSize(8).maxSize(32));
 * }</pre>
 */
public non-sealed class ManagedPool extends ManagedExecutor {
    final KeyQueues keyQueues = new KeyQueues();

    /** For a subclass, which {@link Builder#build(java.util.function.Function)} then builds. */
    protected ManagedPool(Builder builder) {
        super(builder, false);
    }

    /** Starts to build a pool with this name. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    /**
     * Submits tasks with a priority. The highest starts first, and tasks given to the pool itself have priority 0. It
     * counts for tasks that arrive while the queue type is {@link QueueType#PRIORITY}.
     */
    public final TaskSubmitter withPriority(int priority) {
        return priority == 0 ? submitter : submitter.withNodes(job -> TaskNode.prioritized(job, priority));
    }

    /**
     * Submits tasks that run in order, and one at a time, with all others whose key is equal. Tasks that wait for their
     * key count against the queue's capacity. The pool keeps nothing for a key that has no unfinished task.
     */
    public final TaskSubmitter forKey(Object key) {
        Objects.requireNonNull(key, "key");
        return submitter.withNodes(job -> TaskNode.keyed(job, keyQueues.acquire(key)));
    }

    /** Builds a {@link ManagedPool}. */
    public static final class Builder extends ManagedExecutor.Builder<Builder, ManagedPool> {
        private Builder(String name) {
            super(name);
        }

        /**
         * For tests: runs each task on the thread that submits it, with the usual listeners and counts. A task that has
         * to wait, for its key or for a pause to end, still gets a thread.
         */
        public Builder sameThread() {
            sameThread = true;
            return this;
        }

        @Override
        ManagedPool create() {
            return new ManagedPool(this);
        }
    }
}
