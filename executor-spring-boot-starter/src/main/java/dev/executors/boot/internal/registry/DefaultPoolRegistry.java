package dev.executors.boot.internal.registry;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedExecutor.Update;
import dev.executors.PoolSettings;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pools by name, and reloads their configuration.
 *
 * <h2>Locks</h2>
 *
 * One lock guards the reload status and the state of every {@link ManagedExecutor} in the registry, because a reload
 * changes all of them or none. No application code runs under it, so it is always held briefly. A {@link Transaction}
 * holds the lock, and calls the listeners after it has released it.
 *
 * <p>A {@link PoolAdapter} may be application code, so each adapted pool has a lock of its own. It keeps two changes of
 * that pool apart. Readers do not wait for it, and no other pool needs it.
 */
public final class DefaultPoolRegistry implements PoolRegistry, AutoCloseable {
    private static final Log log = LogFactory.getLog(PoolRegistry.class);

    private final Map<String, DefaultRegisteredPool> pools = new ConcurrentSkipListMap<>();
    private final ReentrantLock lock = new ReentrantLock();
    private final Notifier notifier;
    private final Instant startedAt;
    private final BiFunction<String, PoolAdapter, Recording> recording;
    private final Adoptions adoptions = new Adoptions(this);

    // Guarded by the lock, as is the adding of a pool. So each attachment is made once for each pool.
    private final List<Attachments<?>> attachments = new ArrayList<>();

    // Written under the lock.
    private volatile ReloadStatus reloadStatus = new ReloadStatus(null, List.of(), 0, List.of(), List.of());

    /** Makes an empty registry, which hands each change to {@code publisher} once it is in force. */
    public DefaultPoolRegistry(Clock clock, Consumer<PoolChange> publisher) {
        this(clock, publisher, Recording::new);
    }

    /** Takes a function that starts to record a pool. */
    DefaultPoolRegistry(
            Clock clock, Consumer<PoolChange> publisher, BiFunction<String, PoolAdapter, Recording> recording) {
        this.recording = recording;
        notifier = new Notifier(clock, publisher);
        startedAt = clock.instant();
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
     * Adds a pool of another kind. Its present settings count as its configuration.
     *
     * @throws IllegalArgumentException if the name is taken
     */
    public DefaultRegisteredPool register(String name, PoolAdapter adapter) {
        return add(new DefaultRegisteredPool(
                name, adapter, null, new ReentrantLock(), notifier, recording.apply(name, adapter)));
    }

    /**
     * Adds one of our own pools or schedulers, under its name, and starts to record it. Its present settings count as its configuration.
     *
     * @param sizeLimit the largest size that a request may set, or null for the default
     * @throws IllegalArgumentException if the name is taken
     */
    public DefaultRegisteredPool register(ManagedExecutor executor, @Nullable Integer sizeLimit) {
        return register(executor.name(), executor, sizeLimit);
    }

    /** The same, under a name of the caller's choice. */
    public DefaultRegisteredPool register(String name, ManagedExecutor executor, @Nullable Integer sizeLimit) {
        PoolAdapter adapter = new ManagedAdapter(executor);
        return add(new DefaultRegisteredPool(name, adapter, sizeLimit, lock, notifier, recording.apply(name, adapter)));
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
        try (Transaction transaction = Transaction.begin(lock, notifier)) {
            if (pools.putIfAbsent(pool.name(), pool) != null) {
                transaction.afterUnlock(pool.recording()::close);
                throw new IllegalArgumentException(
                        "There is already a pool named '" + pool.name() + "'. Use another name.");
            }
            transaction.finishOnThisThread();
            transaction.afterUnlock(pool::listen);
            attachments.forEach(each -> transaction.afterUnlock(() -> each.attachTo(pool)));
        }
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
        try (Transaction transaction = Transaction.begin(lock, notifier)) {
            attachments.add(added);
            transaction.finishOnThisThread();
            pools.values().forEach(pool -> transaction.afterUnlock(() -> added.attachTo(pool)));
        }
        return added;
    }

    /**
     * Removes a pool, if it is here, with its attachments and its timed revert. A running trial is undone. The pool
     * goes on running with the settings that it then has.
     */
    public void unregister(String name) {
        DefaultRegisteredPool pool = pools.get(name);
        if (pool == null || !pool.retire()) {
            return;
        }
        try (Transaction transaction = Transaction.begin(lock, notifier)) {
            transaction.finishOnThisThread();
            attachments.forEach(each -> transaction.afterUnlock(() -> each.detachFrom(pool)));
        }
        // Last, so that a new pool of this name cannot lose its meters with those of the old one.
        pools.remove(name);
    }

    /** How reloading the configuration has gone. */
    public ReloadStatus reloadStatus() {
        return reloadStatus;
    }

    /**
     * Puts a new configuration under the overrides of all the named pools or, if one refuses, of none. Settings that are
     * not live wait for a restart. The outcome is logged, and kept as the {@link #reloadStatus}.
     *
     * @param trigger what brought the configuration, for the log and the history
     * @param configuration settings by the name of a {@link ManagedExecutor}; any other name is skipped
     * @param pendingRestart other keys that have changed, and wait for a restart
     */
    public ReloadStatus reload(String trigger, Map<String, PoolSettings> configuration, List<String> pendingRestart) {
        // An override whose time is up must not stand in the way.
        pools.values().stream().filter(DefaultRegisteredPool::isManaged).forEach(DefaultRegisteredPool::refresh);
        try (Transaction transaction = Transaction.begin(lock, notifier)) {
            transaction.finishOnThisThread();
            while (true) {
                ReloadPlan plan = new ReloadPlan(pendingRestart);
                configuration.forEach((name, settings) -> plan.add(transaction, pools.get(name), settings));
                if (!plan.problems.isEmpty()) {
                    return refuse(transaction, trigger, plan.problems);
                }
                // This fails if Java code has changed a pool since it was planned for. The next plan includes that.
                if (transaction.commit(plan.updates)) {
                    plan.layers.forEach(
                            (pool, next) -> pool.record(transaction, next, Cause.of(Source.RELOAD, trigger)));
                    return accept(transaction, List.copyOf(plan.pendingRestart));
                }
            }
        }
    }

    /** Records that a new configuration was refused before it reached any pool. */
    public ReloadStatus refuseReload(String trigger, List<Problem> problems) {
        try (Transaction transaction = Transaction.begin(lock, notifier)) {
            transaction.finishOnThisThread();
            return refuse(transaction, trigger, problems);
        }
    }

    private ReloadStatus accept(Transaction transaction, List<String> pendingRestart) {
        ReloadStatus before = reloadStatus;
        if (!pendingRestart.isEmpty() && !pendingRestart.equals(before.pendingRestart())) {
            transaction.afterUnlock(() ->
                    log.warn("These changes take effect at the next start: " + String.join(", ", pendingRestart)));
        }
        reloadStatus = new ReloadStatus(notifier.now(), List.of(), before.failureCount(), pendingRestart, List.of());
        return reloadStatus;
    }

    private ReloadStatus refuse(Transaction transaction, String trigger, List<Problem> problems) {
        ReloadStatus before = reloadStatus;
        String reasons = new RefusedSettingsException(problems).getMessage();
        transaction.afterUnlock(() -> log.error("No pool was changed by " + trigger + ": " + reasons));
        reloadStatus = new ReloadStatus(
                notifier.now(),
                List.copyOf(problems),
                before.failureCount() + 1,
                before.pendingRestart(),
                before.shadowed());
        return reloadStatus;
    }

    /** Stops the timer of reverts and trials. The pools stay as they are, and keep their meters for a last export. */
    @Override
    public void close() {
        notifier.close();
    }

    /** What a reload would do to each pool, and why it cannot. */
    private static final class ReloadPlan {
        final Map<DefaultRegisteredPool, PoolLayers> layers = new LinkedHashMap<>();
        final List<Update> updates = new ArrayList<>();
        final List<Problem> problems = new ArrayList<>();
        final List<String> pendingRestart;

        ReloadPlan(List<String> pendingRestart) {
            this.pendingRestart = new ArrayList<>(pendingRestart);
        }

        void add(Transaction transaction, @Nullable DefaultRegisteredPool pool, PoolSettings settings) {
            if (pool == null || pool.isRetired() || !(pool.adapter() instanceof ManagedAdapter adapter)) {
                return;
            }
            PoolLayers now = pool.noteDirectChange(transaction);
            String prefix = "executors." + adapter.kind() + "s." + pool.name() + ".";
            now.needingRestart(settings).forEach(setting -> pendingRestart.add(prefix + setting.key()));
            try {
                PoolLayers next = now.withConfiguration(adapter, settings);
                layers.put(pool, next);
                updates.add(new Update(adapter.executor(), now.merged(), next.merged()));
            } catch (RefusedSettingsException e) {
                for (Problem problem : e.problems()) {
                    problems.add(new Problem(
                            prefix + problem.key(),
                            problem.value(),
                            "with the running pool's overrides",
                            problem.cause(),
                            problem.fix() + " Or reset the pool through the endpoint."));
                }
            }
        }
    }
}
