package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.Ticker;
import dev.executors.internal.hooks.Framework;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.hooks.Hooks.Update;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a {@link ManagedPool} and a {@link ManagedScheduler} share: live settings, exact counts and a life cycle. */
public abstract sealed class ManagedExecutor extends AbstractExecutorService implements TaskSubmitter, AutoCloseable
        permits ManagedPool, ManagedScheduler {
    /** Guards the writing of every pool's {@link #settings}, so that several pools can change in one step. */
    private static final Object SETTINGS_LOCK = new Object();

    static {
        Hooks.install(new PoolHooks());
    }

    final Engine engine;
    final Framework framework = this instanceof Framework subclass ? subclass : Framework.NONE;
    final RecorderLink recorder = new RecorderLink(this);
    final KeyQueues keyQueues = new KeyQueues();

    private final Submitter submitter;
    private final String name;
    private final boolean scheduler;
    private final boolean hasRejectionHandler;
    private final boolean hasThreadFactory;

    /** The latest committed settings. The thread that commits them then passes them to the engine. */
    private volatile PoolSettings settings;

    ManagedExecutor(Builder<?, ?> builder, boolean scheduler) {
        this.name = builder.name;
        this.scheduler = scheduler;
        this.hasRejectionHandler = builder.rejectionHandler != null;
        this.hasThreadFactory = builder.threadFactory != null;
        fit(builder.settings).refuseIfFaulty();
        this.settings = builder.settings;
        this.engine = new Engine(
                this, builder, new EffectiveSettings(builder.settings, scheduler, false), new AdaptiveSizer(this));
        this.submitter = new Submitter(engine, builder.taskDecorator, keyQueues, framework);
    }

    /** The name that this pool has in thread names, logs and meters. */
    public final String name() {
        return name;
    }

    /** Where the pool is in its life cycle. */
    public final PoolState state() {
        return engine.state();
    }

    /** The settings in force. */
    public final PoolSettings settings() {
        return settings;
    }

    /** The counts, all from one instant. */
    public final PoolStats stats() {
        return engine.stats();
    }

    /** The counts for each name that has had a task, all from one instant. It costs as much as {@link #activity}. */
    public final List<TaskStats> taskStats() {
        return engine.taskStats();
    }

    /** What each thread is doing, and what waits. It holds the pool still for a time that grows with its size. */
    public final PoolActivity activity() {
        return engine.activity();
    }

    /**
     * Changes some settings, all or nothing, and at once. If another change comes between, {@code change} is called
     * again on top of it.
     *
     * @return the settings that this call put in force
     * @throws InvalidSettingsException if the result is invalid, or differs in a setting that is not live
     */
    public final PoolSettings reconfigure(Consumer<PoolSettings.Builder> change) {
        return update(current -> {
            PoolSettings.Builder builder = current.toBuilder();
            change.accept(builder);
            return builder.build();
        });
    }

    /**
     * Replaces all settings, at once.
     *
     * @throws InvalidSettingsException if {@link #check} would
     */
    public final void apply(PoolSettings settings) {
        update(current -> settings);
    }

    /**
     * Replaces all settings, unless those in force no longer equal the expected ones.
     *
     * @return whether it did
     * @throws InvalidSettingsException if {@link #check} would
     */
    public final boolean apply(PoolSettings expected, PoolSettings settings) {
        Optional<Runnable> completion = commitAll(List.of(new Update(this, expected, settings)));
        completion.ifPresent(Runnable::run);
        return completion.isPresent();
    }

    /** As {@link Hooks#commitAll} says. */
    static Optional<Runnable> commitAll(List<Update> updates) {
        List<Update> all = List.copyOf(updates);
        all.forEach(update -> update.pool().check(update.settings()));
        synchronized (SETTINGS_LOCK) {
            if (!all.stream().allMatch(update -> update.pool().settings.equals(update.expected()))) {
                return Optional.empty();
            }
            all.forEach(update -> update.pool().settings = update.settings());
        }
        return Optional.of(() -> {
            // One pool's thread factory must not keep the next pool on its old settings.
            List<Runnable> threadStarts = new ArrayList<>();
            all.forEach(update -> update.pool().passSettingsToEngine(threadStarts::add));
            threadStarts.forEach(Runnable::run);
            all.forEach(update -> update.pool().tellListeners(update.expected(), update.settings()));
        });
    }

    /**
     * Checks that this pool could take the settings, and changes nothing.
     *
     * @throws InvalidSettingsException if a setting does not apply to this pool, or differs and is not live
     */
    public final void check(PoolSettings settings) {
        fit(settings).changeFrom(settings()).namesFit(engine.names()).refuseIfFaulty();
    }

    private SettingsCheck fit(PoolSettings settings) {
        SettingsCheck check = new SettingsCheck(settings).kind(scheduler);
        if (framework == Framework.NONE) {
            check.withoutContext();
        }
        if (hasRejectionHandler) {
            check.besideRejectionHandler();
        }
        return hasThreadFactory ? check.besideThreadFactory() : check;
    }

    private PoolSettings update(UnaryOperator<PoolSettings> change) {
        while (true) {
            PoolSettings before = settings;
            PoolSettings after = change.apply(before);
            if (apply(before, after)) {
                return after;
            }
        }
    }

    /** Reads the settings in force before the committed ones, so that a slow thread cannot put older settings over newer ones. */
    private void passSettingsToEngine(Consumer<Runnable> later) {
        settings.tasks().keySet().forEach(engine.names()::given);
        EffectiveSettings before;
        do {
            before = engine.settings();
        } while (!engine.replaceSettings(before, new EffectiveSettings(settings, scheduler, before.suspended), later));
        if (!before.fair && engine.settings().fair) {
            engine.assumeUsual(recorder.usualBusyThreads());
        }
    }

    private void tellListeners(PoolSettings before, PoolSettings after) {
        if (!after.equals(before)) {
            engine.listeners().settingsChanged(before, after);
        }
    }

    /** Starts no more tasks, and goes on accepting them. A shutdown still drains the queue. */
    public final void pause() {
        reconfigure(settings -> settings.paused(true));
    }

    /** Ends a pause. */
    public final void resume() {
        reconfigure(settings -> settings.paused(false));
    }

    /**
     * Acts once on the tasks of one {@linkplain #named name}.
     *
     * @return how many it hit
     */
    public final int act(String task, TaskAction action) {
        return engine.act(requireNonNull(task, "task"), requireNonNull(action, "action"), false);
    }

    /** How many tasks {@link #act} would hit now. */
    public final int wouldHit(String task, TaskAction action) {
        return engine.act(requireNonNull(task, "task"), requireNonNull(action, "action"), true);
    }

    /**
     * For code that catches a task's failure before the pool can see it, as Spring's {@code @Async} does: has the task
     * that the calling thread is running count as failed, with this cause. Nothing is logged, and no future is touched.
     *
     * @return false, having done nothing, if the calling thread is not one of this pool's workers
     */
    public final boolean reportFailure(Throwable cause) {
        Worker worker = engine.ownThreads().currentWorker();
        if (worker != null) {
            worker.reported = requireNonNull(cause, "cause");
        }
        return worker != null;
    }

    /**
     * A step before {@link #shutdown}, for pools that feed each other: from now on only the threads of the given pools
     * may submit. To any other thread, this pool is shut down.
     */
    public final void acceptOnlyFrom(Collection<? extends ManagedExecutor> pools) {
        engine.acceptOnlyFrom(pools.stream()
                .map(pool -> ((ManagedExecutor) pool).engine.ownThreads())
                .toList());
    }

    /** Adds a listener. */
    public final void addListener(PoolListener listener) {
        engine.listeners().add(listener);
    }

    /** Removes a listener, by identity. */
    public final void removeListener(PoolListener listener) {
        engine.listeners().remove(listener);
    }

    /** Adds a receiver of waiting and running times. */
    public final void addTimer(TaskTimer timer) {
        engine.times().deliverAll();
        engine.listeners().add(timer);
    }

    /** Removes a receiver of times, by identity. */
    public final void removeTimer(TaskTimer timer) {
        engine.times().deliverAll();
        engine.listeners().remove(timer);
    }

    /**
     * An unmodifiable copy of the queue, in the order that tasks would start: each task given to {@code execute}, and
     * the future of each other.
     */
    public final List<Runnable> queue() {
        return engine.entries().stream().map(Entries::handle).toList();
    }

    /**
     * Drops the first waiting occurrence of a task, and cancels its future. A task from a
     * {@link CompletableFuture} or a completion service, or one that wraps a future, is then the caller's to run.
     *
     * @param task the very object that was submitted, or its future
     * @return whether it was waiting
     */
    public final boolean remove(Runnable task) {
        for (Object entry : engine.entries()) {
            if ((Entries.handle(entry) == task || Entries.submitted(entry) == task) && engine.withdraw(entry)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Drops the waiting futures that were made elsewhere and have been cancelled. The pool's own leave when cancelled.
     *
     * @return how many were dropped
     */
    public final int purge() {
        List<Object> cancelled = new ArrayList<>(engine.entries());
        cancelled.removeIf(entry -> !(Entries.handle(entry) instanceof Future<?> future && future.isCancelled()));
        return engine.withdrawAll(cancelled);
    }

    @Override
    public void execute(Runnable task) {
        submitterOf(task).execute(task);
    }

    @Override
    public Future<?> submit(Runnable task) {
        return submitterOf(task).submit(task);
    }

    @Override
    public final <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
        return submitterOf(task).submit(task, result);
    }

    @Override
    public final <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        return submitterOf(task).submit(task);
    }

    @Override
    public final CompletableFuture<@Nullable Void> runAsync(Runnable task) {
        return submitterOf(task).runAsync(task);
    }

    @Override
    public final <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task) {
        return submitterOf(task).supplyAsync(task);
    }

    @Override
    public final TaskSubmitter named(String name) {
        return submitter.named(name);
    }

    @Override
    public final TaskSubmitter forKey(Object key) {
        return submitter.forKey(key);
    }

    @Override
    public final TaskSubmitter withPriority(int priority) {
        return submitter.withPriority(priority);
    }

    @Override
    public final TaskSubmitter forGroup(Object group) {
        return submitter.forGroup(group);
    }

    final Submitter submitterOf(Object task) {
        return (Submitter) framework.submitterFor(requireNonNull(task, "task"), submitter);
    }

    // Only a completion service calls these two, which is the pool's one chance to see the future that it hands out.

    @Override
    protected final <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> task) {
        return ForeignJob.announce(super.newTaskFor(task));
    }

    @Override
    protected final <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable task, T result) {
        return ForeignJob.announce(super.newTaskFor(task, result));
    }

    @Override
    public final <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    @Override
    public final <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return new BulkInvocation<T>(engine, this::submitterOf, tasks, unit.toNanos(timeout)).all();
    }

    @Override
    public final <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("292 years have passed.", e);
        }
    }

    @Override
    public final <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return new BulkInvocation<T>(engine, this::submitterOf, tasks, unit.toNanos(timeout)).any();
    }

    @Override
    public final void shutdown() {
        engine.shutdown();
    }

    /**
     * Stops by force: interrupts the running tasks, drops the waiting ones and cancels their futures.
     *
     * @return the tasks that were waiting, as {@link #queue} lists them
     */
    @Override
    public final List<Runnable> shutdownNow() {
        return new ArrayList<>(
                engine.shutdownNow().stream().map(Entries::handle).toList());
    }

    @Override
    public final boolean isShutdown() {
        return state() != PoolState.RUNNING;
    }

    @Override
    public final boolean isTerminated() {
        return state() == PoolState.TERMINATED;
    }

    @Override
    public final boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return isTerminated() || engine.awaitTermination(timeout, unit);
    }

    /**
     * Shuts down and waits for the accepted tasks; a scheduler first cancels those that are not due. An interrupt turns
     * this into {@link #shutdownNow}. Called from the pool's own task or listener, it does not wait for itself.
     */
    @Override
    public final void close() {
        shutdown();
        if (scheduler) {
            engine.cancelScheduled(true);
        }
        boolean interrupted = false;
        while (!isTerminated() && !engine.ownThreads().includeCurrentThread()) {
            try {
                engine.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
                shutdownNow();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public final String toString() {
        PoolStats stats = stats();
        return "%s[%s, %s, threads %d of %d, active %d, queued %d, completed %d]"
                .formatted(
                        getClass().getSimpleName(),
                        name,
                        Setting.format(state()),
                        stats.poolSize(),
                        stats.threadLimit(),
                        stats.activeCount(),
                        stats.queueSize(),
                        stats.completedTaskCount());
    }

    /**
     * What the builders of pools and schedulers share.
     *
     * @param <B> the builder
     * @param <E> what it builds
     */
    public abstract static sealed class Builder<B extends Builder<B, E>, E extends ManagedExecutor>
            permits ManagedPool.Builder, ManagedScheduler.Builder {
        final String name;
        final List<PoolListener> listeners = new ArrayList<>();
        PoolSettings settings = PoolSettings.builder().build();
        boolean sameThread;

        @Nullable
        ThreadFactory threadFactory;

        @Nullable
        RejectionHandler rejectionHandler;

        @Nullable
        UnaryOperator<Runnable> taskDecorator;

        @Nullable
        Ticker ticker;

        Builder(String name) {
            if (name.isBlank() || name.chars().anyMatch(Character::isISOControl)) {
                throw new IllegalArgumentException("A pool's name must be one line of text, such as \"orders\".");
            }
            this.name = name;
        }

        /** The settings to start with. */
        public final B settings(PoolSettings settings) {
            this.settings = requireNonNull(settings, "settings");
            return self();
        }

        /** Makes the workers' threads, in place of the thread settings. It may return null or throw. */
        public final B threadFactory(ThreadFactory threadFactory) {
            this.threadFactory = requireNonNull(threadFactory, "threadFactory");
            return self();
        }

        /** Gets every task that is not accepted, in place of the rejection policy. */
        public final B rejectionHandler(RejectionHandler rejectionHandler) {
            this.rejectionHandler = requireNonNull(rejectionHandler, "rejectionHandler");
            return self();
        }

        /** Wraps each task, on the thread that submits it. The wrapper must run the task before it returns. */
        public final B taskDecorator(UnaryOperator<Runnable> taskDecorator) {
            this.taskDecorator = requireNonNull(taskDecorator, "taskDecorator");
            return self();
        }

        /** Adds a listener. */
        public final B listener(PoolListener listener) {
            listeners.add(requireNonNull(listener, "listener"));
            return self();
        }

        final B ticker(Ticker ticker) {
            this.ticker = ticker;
            return self();
        }

        /**
         * Builds it. It has no threads until work comes, unless it prestarts them.
         *
         * @throws InvalidSettingsException if a setting does not apply to it
         */
        public final E build() {
            return build(builder -> create());
        }

        /** Builds a subclass, given its constructor. That is how a framework adds its own interfaces to a pool. */
        public final <S extends E> S build(Function<B, S> constructor) {
            S executor = constructor.apply(self());
            executor.apply(settings);
            return executor;
        }

        abstract E create();

        @SuppressWarnings("unchecked")
        private B self() {
            return (B) this;
        }
    }
}
