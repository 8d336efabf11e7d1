package dev.executors.boot.internal.registry;

import dev.executors.ManagedExecutor;
import dev.executors.ObservedPool;
import dev.executors.PoolSettings;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.internal.Log;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pools by name, and reloads their configuration.
 *
 * <h2>Locks</h2>
 *
 * One lock guards the state of every {@link ManagedExecutor} in the registry, because a reload
 * changes all of them or none. No application code runs under it, so it is always held briefly. A {@link LockHold}
 * holds the lock, and calls the listeners after it has released it.
 *
 * <p>A {@link PoolAdapter} may be application code, so each adapted pool has a lock of its own. It keeps two changes of
 * that pool apart. Readers do not wait for it, and no other pool needs it.
 */
public final class DefaultPoolRegistry implements PoolRegistry, AutoCloseable {
    private final Map<String, DefaultRegisteredPool> pools = new ConcurrentSkipListMap<>();
    private final ReentrantLock lock = new ReentrantLock();
    private final RegistryRuntime runtime;
    private final Instant startedAt;
    private final BiFunction<String, ObservedPool, Recording> recording;
    private final Adoptions adoptions = new Adoptions(this);
    private final Reloads reloads;
    private final Duration patience;
    private volatile boolean closed;

    // Guarded by the lock, as is the adding of a pool. So each attachment is made once for each pool.
    private final List<Attachments<?>> attachments = new ArrayList<>();

    /** Makes an empty registry, which hands each change to {@code publisher} once it is in force. */
    public DefaultPoolRegistry(Clock clock, Consumer<PoolChange> publisher) {
        this(new RegistryClock(clock, System::nanoTime), publisher, Recording::new, Duration.ofSeconds(10));
    }

    /** Takes a function that starts to record a pool, and how long anyone waits for an adapter. */
    DefaultPoolRegistry(
            RegistryClock clock,
            Consumer<PoolChange> publisher,
            BiFunction<String, ObservedPool, Recording> recording,
            Duration patience) {
        this.recording = recording;
        this.patience = patience;
        runtime = new RegistryRuntime(clock, publisher);
        reloads = new Reloads(pools, adoptions::unmanaged, lock, runtime);
        startedAt = clock.wallTime();
    }

    /** When the registry was made, which tells one start of the application from the next. */
    public Instant startedAt() {
        return startedAt;
    }

    @Override
    public List<RegisteredPool> pools() {
        return List.copyOf(pools.values());
    }

    @Override
    public Optional<RegisteredPool> find(String name) {
        return Optional.ofNullable(pools.get(name));
    }

    /**
     * Adds a pool of another kind. Its configuration is its present settings, with its keys of
     * {@code executors.adopted} on top. Those are applied on this thread.
     *
     * @throws IllegalArgumentException if the name is taken
     */
    public DefaultRegisteredPool register(String name, PoolAdapter adapter) {
        return add(new DefaultRegisteredPool(
                name, adapter, false, null, new ReentrantLock(), runtime, patience, recording, pools.values()));
    }

    /**
     * Adds one of our own pools or schedulers, under its name, as an adopted pool.
     *
     * @param sizeLimit the largest size that a request may set, or null for the default
     * @throws IllegalArgumentException if the name is taken
     */
    public DefaultRegisteredPool register(ManagedExecutor executor, @Nullable Integer sizeLimit) {
        return register(executor.name(), executor, sizeLimit);
    }

    /** The same, under a name of the caller's choice. */
    public DefaultRegisteredPool register(String name, ManagedExecutor executor, @Nullable Integer sizeLimit) {
        return add(name, executor, false, sizeLimit);
    }

    /** Adds a pool or scheduler that the configuration declares. Its present settings count as its configuration. */
    public DefaultRegisteredPool declare(ManagedExecutor executor, @Nullable Integer sizeLimit) {
        return add(executor.name(), executor, true, sizeLimit);
    }

    private DefaultRegisteredPool add(
            String name, ManagedExecutor executor, boolean declared, @Nullable Integer sizeLimit) {
        return add(new DefaultRegisteredPool(
                name,
                new ManagedAdapter(executor),
                declared,
                sizeLimit,
                lock,
                runtime,
                patience,
                recording,
                pools.values()));
    }

    @Override
    public Adoption adopt(String name, Executor executor) {
        return adoptions.adopt(name, executor);
    }

    /** Knows the executors that could not be adopted. */
    public Adoptions adoptions() {
        return adoptions;
    }

    private DefaultRegisteredPool add(DefaultRegisteredPool pool) {
        try (LockHold hold = LockHold.begin(lock, runtime)) {
            if (pools.putIfAbsent(pool.name(), pool) != null) {
                hold.afterUnlock(pool.recording()::close);
                throw new IllegalArgumentException(
                        "There is already a pool named '" + pool.name() + "'. Use another name.");
            }
            hold.finishOnThisThread();
            hold.afterUnlock(pool::listen);
            attachments.forEach(each -> hold.afterUnlock(() -> each.attachTo(pool)));
        }
        if (closed) {
            pool.recording().close();
        }
        reloads.configure(pool);
        return pool;
    }

    /**
     * Makes something for each pool, such as its meters: now for the pools that are here, and later for each new one. It
     * is closed when the pool is unregistered.
     *
     * @param factory gives nothing for a pool that it does not serve
     */
    public <T extends AutoCloseable> Attachments<T> attach(Function<DefaultRegisteredPool, Optional<T>> factory) {
        Attachments<T> added = new Attachments<>(factory);
        try (LockHold hold = LockHold.begin(lock, runtime)) {
            attachments.add(added);
            hold.finishOnThisThread();
            pools.values().forEach(pool -> hold.afterUnlock(() -> added.attachTo(pool)));
        }
        return added;
    }

    /**
     * Removes a pool, if it is here, with its attachments. Its timed changes and its trial are undone, if need be in the
     * background. The pool goes on running with its other settings.
     */
    public void unregister(String name) {
        DefaultRegisteredPool pool = pools.get(name);
        if (pool == null || !pool.retire()) {
            return;
        }
        try (LockHold hold = LockHold.begin(lock, runtime)) {
            hold.finishOnThisThread();
            attachments.forEach(each -> hold.afterUnlock(() -> each.detachFrom(pool)));
        }
        // Last, so that a new pool of this name cannot lose its meters with those of the old one.
        pools.remove(name);
    }

    /** Takes the keys that the application starts with, before any pool is registered. */
    public void startWith(ConfiguredKeys keys) {
        reloads.startWith(keys);
    }

    /**
     * Warns of the names under {@code executors.adopted} that no pool has so far.
     *
     * @throws RefusedSettingsException if a pool that is here has refused its keys
     */
    public void finishStart() {
        reloads.finishStart();
    }

    /** How reloading the configuration has gone. It calls no adapter. */
    public ReloadStatus reloadStatus() {
        return reloads.status();
    }

    /**
     * Puts a new configuration under the overrides of all the pools or, if one refuses, of none. Settings that are not
     * live wait for a restart. The outcome is logged, and kept as the {@link #reloadStatus}. Calls must not overlap.
     *
     * @param trigger what brought the configuration, for the log and the history
     * @param declared settings by the name of a {@link ManagedExecutor}; any other name is skipped
     * @param pendingRestart other keys that have changed, and wait for a restart
     */
    public ReloadStatus reload(
            String trigger, Map<String, PoolSettings> declared, ConfiguredKeys keys, List<String> pendingRestart) {
        reloads.reload(trigger, declared, keys, pendingRestart);
        return reloadStatus();
    }

    /** The same, with no other keys. */
    public ReloadStatus reload(String trigger, Map<String, PoolSettings> declared, List<String> pendingRestart) {
        return reload(trigger, declared, ConfiguredKeys.NONE, pendingRestart);
    }

    /** Records that a new configuration was refused before it reached any pool. */
    public void refuseReload(String trigger, List<Problem> problems) {
        reloads.refuse(trigger, problems);
    }

    /**
     * Stops reverts, trials and polling. A pool that outlives the context first loses its timed changes and its trial. All
     * keep their meters for a last export.
     */
    @Override
    public void close() {
        closed = true;
        runtime.close();
        List<DefaultRegisteredPool> leaving = pools.values().stream()
                .filter(pool -> adoptions.isBorrowed(pool.name()) && pool.hasChangesToEnd())
                .toList();
        // All at once, so that adapters and listeners that hang hold up the end of the application only once.
        CountDownLatch left = new CountDownLatch(leaving.size());
        leaving.forEach(pool -> runtime.inBackground("The release of pool '" + pool.name() + "'", () -> {
            try {
                pool.retire();
            } finally {
                left.countDown();
            }
        }));
        try {
            if (!left.await(patience.toNanos(), TimeUnit.NANOSECONDS)) {
                leaving.forEach(pool -> pool.reverts().logIfOverdue());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        pools.values().forEach(pool -> pool.recording().close());
        Log.flush();
    }
}
