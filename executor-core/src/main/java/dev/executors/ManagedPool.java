package dev.executors;

/**
 * A thread pool whose settings can be changed, whole, while it runs.
 *
 * <pre>{@code
 * ManagedPool pool = ManagedPool.builder("orders")
 *         .settings(PoolSettings.builder().coreSize(4).maxSize(16).queueCapacity(500).build())
 *         .build();
 * pool.reconfigure(settings -> settings.coreSize(8).maxSize(32));
 * }</pre>
 *
 * <h2>Differences from {@link java.util.concurrent.ThreadPoolExecutor}</h2>
 *
 * <ul>
 *   <li>A future whose task is discarded, evicted, removed or stopped is cancelled. A cancelled future leaves the queue at once,
 *       and counts as dropped.
 *   <li>The counts are exact, and the count of tasks never falls. The pool is idle when it equals completed plus dropped.
 *   <li>After shutdown, every policy throws. With a direct hand-off, discard-oldest discards the new task.
 *   <li>A task that throws does not end its thread. Listeners get the cause, also if a future holds it.
 *   <li>What a listener or the thread factory throws is logged. If the pool has no thread and gets none, it rejects the task.
 *   <li>A max size that an unbounded queue never reaches is refused. Raising the max size starts threads for a backlog at once.
 *   <li>When the keep-alive is lowered, the time that threads have already idled counts.
 *   <li>A new thread has the class loader of the thread that built the pool, and inherits no thread-locals.
 *   <li>{@link #remove} compares by identity, and takes a task or its future.
 *   <li>A pool that nothing refers to is collected only once it has no threads. So close it, or let its core threads time out.
 *   <li>{@link #close} does not wait when one of the pool's own tasks calls it.
 * </ul>
 */
public non-sealed class ManagedPool extends ManagedExecutor {

    /** For a subclass, which {@link Builder#build(java.util.function.Function)} then builds. */
    protected ManagedPool(Builder builder) {
        super(builder, false);
    }

    /** Starts to build a pool with this name. */
    public static Builder builder(String name) {
        return new Builder(name);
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
