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
