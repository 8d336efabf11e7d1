package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;

import dev.executors.ManagedExecutor;
import dev.executors.ObservedPool;
import dev.executors.PoolListener;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.boot.Overdue;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.Trial;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.AdapterCaller.Asker;
import dev.executors.internal.Log;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one pool's {@linkplain PoolLayers layers} and history in step with the pool.
 *
 * <p>Java code can change the pool without the registry, which is called a direct change. So the pool decides what is in
 * force, and every read and write first records any direct change as overrides. {@link DefaultPoolRegistry} explains the
 * lock.
 */
public final class DefaultRegisteredPool implements RegisteredPool {
    private static final Log log = Logs.of(PoolRegistry.class);

    private final String name;
    private final PoolAdapter adapter;
    private final boolean declared;

    private final ReentrantLock lock;
    private final RegistryRuntime runtime;
    private final RegistryClock clock;
    private final History history = new History();
    private final PoolListener listener = new Listener();
    private final AtomicBoolean retired = new AtomicBoolean();
    private final AdapterCaller caller;
    private final Recording recording;
    private final PoolTrials trials;
    private final Reverts reverts;
    private final Applier applier;
    private final PoolConfigurer configurer;
    private final Shadows shadows;
    private final TaskControls tasks;
    private final PoolRequests requests;

    // Written under the lock.
    private volatile Version version;

    // Written under the lock: when a value last changed, if one has.
    private volatile long valuesSince = NEVER;

    record Version(long revision, PoolLayers layers) {}

    /** Who made a change, and why. */
    record Cause(
            Source source,
            @Nullable String user,
            @Nullable String reason,
            @Nullable Instant revertAt,
            Trial.@Nullable Outcome trial) {
        static Cause of(Source source, @Nullable String reason) {
            return new Cause(source, null, reason, null, null);
        }
    }

    DefaultRegisteredPool(
            String name,
            PoolAdapter adapter,
            boolean declared,
            @Nullable Integer sizeLimit,
            ReentrantLock lock,
            RegistryRuntime runtime,
            Duration patience,
            BiFunction<String, ObservedPool, Recording> recorder,
            Collection<DefaultRegisteredPool> watched) {
        PoolSettings settings = adapter.settings(); // first, so that no recording is left running if it throws
        this.name = name;
        this.adapter = adapter;
        this.declared = declared;

        this.lock = lock;
        this.runtime = runtime;
        this.clock = runtime.clock();
        // An adapter that calls back holds the lock, for which another thread would wait.
        this.caller = new AdapterCaller(name, patience, () -> isManaged() || lock.isHeldByCurrentThread());
        this.applier = new Applier(this);
        this.configurer = new PoolConfigurer(this, adapter, settings);
        this.recording =
                recorder.apply(name, isManaged() ? adapter : new BoundedReads(adapter, caller, configurer::targetWait));
        this.trials = new PoolTrials(this, recording, watched, runtime);
        this.reverts = new Reverts(this, runtime);
        this.shadows = new Shadows(adapter, history, clock);
        this.tasks = new TaskControls(this, runtime);
        this.requests = new PoolRequests(this, sizeLimit, runtime);
        // No pool changes once a microsecond, so no earlier pool of this name has reached this revision. It is below
        // 2^53, which JavaScript holds exactly.
        long revision = ChronoUnit.MICROS.between(Instant.EPOCH, clock.wallTime());
        this.version = new Version(revision, new PoolLayers(settings, Overrides.NONE, settings));
        tasks.watch(Set.of(), settings.tasks().keySet());
    }

    // Reading

    @Override
    public String name() {
        return name;
    }

    @Override
    public String kind() {
        return adapter.kind();
    }

    @Override
    public Optional<ManagedExecutor> executor() {
        return adapter instanceof ManagedAdapter managed ? Optional.of(managed.executor()) : Optional.empty();
    }

    @Override
    public PoolState state() {
        return caller.read(adapter::state);
    }

    @Override
    public PoolStats stats() {
        return caller.read(adapter::stats);
    }

    @Override
    public PoolSettings settings() {
        return caller.read(adapter::settings);
    }

    @Override
    public Set<Setting> changeable() {
        return caller.read(() -> whyFixed().isPresent() ? Set.of() : adapter.changeable());
    }

    @Override
    public Set<Setting> changeablePerTask() {
        return caller.read(adapter::changeablePerTask);
    }

    @Override
    public Set<TaskAction> actions() {
        return caller.read(adapter::actions);
    }

    private Optional<String> whyFixed() {
        return adapter instanceof GuardedAdapter guarded ? guarded.whyFixed() : Optional.empty();
    }

    @Override
    public PoolSettings configuration() {
        refresh();
        return version.layers.configured();
    }

    @Override
    public PoolSnapshot snapshot() {
        refresh();
        return caller.read(() -> {
            Version now = version;
            List<String> notes = new ArrayList<>(whyFixed().stream().toList());
            notes.addAll(
                    tasks.notesOnUnseen(now.layers.merged().tasks().keySet()).values());
            return requests.snapshotOf(now, notes, null);
        });
    }

    @Override
    public List<PoolChange> history() {
        refresh();
        return history.list();
    }

    @Override
    public Optional<Trial> trial() {
        return trials.latest();
    }

    /** Whether a trial runs, or is not undone yet. */
    public boolean isOnTrial() {
        return trial().map(Trial::outcome)
                .filter(outcome -> outcome == Trial.Outcome.RUNNING || outcome == Trial.Outcome.OVERDUE)
                .isPresent();
    }

    @Override
    public Optional<Overdue> overdue() {
        return reverts.overdue();
    }

    public Recording recording() {
        return recording;
    }

    public TaskControls tasks() {
        return tasks;
    }

    PoolTrials trials() {
        return trials;
    }

    PoolRequests requests() {
        return requests;
    }

    RegistryClock clock() {
        return clock;
    }

    Source lastSourceOf(Set<SettingKey> keys) {
        return history.lastSourceOf(keys);
    }

    Applier applier() {
        return applier;
    }

    Reverts reverts() {
        return reverts;
    }

    /** As of the last time that the pool was read or changed. */
    PoolLayers layers() {
        return version.layers;
    }

    Version version() {
        return version;
    }

    /** When a value last changed, or {@code NEVER}. */
    long valuesSince() {
        return valuesSince;
    }

    /** Whether a value in force is not the configured one. */
    public boolean differsFromConfiguration() {
        refresh();
        PoolLayers layers = version.layers;
        return !PoolLayers.differences(layers.configured(), layers.merged()).isEmpty();
    }

    /** Whether it is an entry of {@code executors.pools} or {@code executors.schedulers}, and so not an adopted pool. */
    public boolean isDeclared() {
        return declared;
    }

    PoolConfigurer configurer() {
        return configurer;
    }

    /** As of the last time that the pool was read or changed. It does not call the adapter. */
    List<ReloadStatus.Shadowed> shadowed() {
        return shadows.list();
    }

    AdapterCaller caller() {
        return caller;
    }

    PoolAdapter adapter() {
        return adapter;
    }

    boolean isManaged() {
        return adapter instanceof ManagedAdapter;
    }

    /** Catches up for a reader. If the adapter is being called just now, or hangs, the reader gets the last known version. */
    void refresh() {
        try {
            caller.read(() -> {
                try (LockHold hold = beginUnlessBusy()) {
                    return hold == null ? layers() : catchUp(hold);
                }
            });
        } catch (AdapterCaller.NoAnswer late) {
            // The next reader tries again.
        }
    }

    @Override
    public PoolSnapshot change(Map<String, ? extends @Nullable Object> fields, @Nullable String user) {
        return requests.change(new ChangeRequest(fields), user);
    }

    @Override
    public PoolSnapshot reset(Map<String, ? extends @Nullable Object> fields, @Nullable String user) {
        return requests.reset(new ChangeRequest(fields), user);
    }

    // Changing the layers

    LockHold begin() {
        return LockHold.begin(lock, runtime);
    }

    /** Gives null while an adapter is being called, since that may take for ever. */
    @Nullable
    LockHold beginUnlessBusy() {
        return isManaged() ? begin() : LockHold.tryBegin(lock, runtime);
    }

    /** Records a direct change, and returns the layers. Only the timer makes an adapter's reverts, which may hang. */
    PoolLayers catchUp(LockHold hold) {
        if (!isRetired()) {
            applier.noteDirectChange(hold);
            if (isManaged()) {
                reverts.revertIfDue(hold);
            }
        }
        return version.layers;
    }

    /** Makes a return to earlier overrides due at the given time. Returns false if there is nothing to return from. */
    boolean undoAt(LockHold hold, UnaryOperator<Overrides> earlier, long now) {
        PoolLayers from = version.layers;
        Overrides target = earlier.apply(from.overrides()).without(key -> isSetByReload(key, from));
        if (target.expiredAt(now, target.dueAt(now)).equals(from.overrides())) {
            return false;
        }
        setDeadlines(hold, from.overrides().dueToBecome(target, from.merged(), now));
        return true;
    }

    /** It makes no revision, since the revert that follows does. */
    private void setDeadlines(LockHold hold, Overrides overrides) {
        PoolLayers from = version.layers;
        store(hold, new Version(version.revision, new PoolLayers(from.configured(), overrides, from.merged())));
        reverts.deadlinesChanged();
    }

    /** Whether the value in force came with a reload. An undo must not bring back an older override of it. */
    private boolean isSetByReload(SettingKey key, PoolLayers layers) {
        return !layers.overrides().values().containsKey(key) && lastSourceOf(Set.of(key)) == Source.RELOAD;
    }

    void recordCommitted(LockHold hold, PoolLayers next, Cause cause) {
        record(hold, next, cause);
        if (!isManaged()) {
            applier.noteDirectChange(hold); // the adapter may have taken other values than it was given
        }
    }

    /** Stores layers that are in force. If anything differs, that is a new revision. */
    void record(LockHold hold, PoolLayers next, Cause cause) {
        assert lock.isHeldByCurrentThread();
        if (next.hasValuesOf(version.layers) && next.overrides().equals(version.layers.overrides())) {
            store(hold, new Version(version.revision, next));
        } else {
            addRevision(hold, next, cause);
        }
    }

    void addRevision(LockHold hold, PoolLayers next, Cause cause) {
        List<Difference> differences = PoolLayers.differences(version.layers.merged(), next.merged());
        if (!differences.isEmpty()) {
            valuesSince = clock.now();
        }
        long revision = version.revision + 1;
        addToHistory(hold, revision, differences, cause, null);
        store(hold, new Version(revision, next));
        trials.revised(hold, cause);
        reverts.revised();
    }

    private void store(LockHold hold, Version next) {
        tasks.watch(
                version.layers.merged().tasks().keySet(),
                next.layers.merged().tasks().keySet());
        version = next;
        shadows.update(hold, configurer.reloaded(), next.layers);
    }

    /** Records an event that changes no setting. */
    void note(LockHold hold, Cause cause, PoolChange.@Nullable Action action) {
        addToHistory(hold, version.revision, List.of(), cause, action);
    }

    private void addToHistory(
            LockHold hold,
            long revision,
            List<Difference> differences,
            Cause cause,
            PoolChange.@Nullable Action action) {
        PoolChange change = new PoolChange(
                name,
                clock.wallTime(),
                revision,
                cause.source,
                cause.user,
                cause.reason,
                differences,
                cause.revertAt,
                cause.trial,
                action);
        history.add(change);
        hold.announce(change);
    }

    // Joining and leaving the registry

    void listen() {
        executor().ifPresent(executor -> executor.addListener(listener));
        if (isRetired()) {
            stopListening(); // it was unregistered meanwhile
        }
    }

    /**
     * Ends the trial and the timed changes, and stops following the pool. Returns false if it had stopped already. If the adapter
     * hangs, they end when it answers again.
     */
    boolean retire() {
        if (retired.getAndSet(true)) {
            return false;
        }
        try {
            caller.call("release", this::endChanges);
        } catch (AdapterCaller.NoAnswer e) {
            log.warn(e.getMessage() + " It has left the registry, and any timed change or trial ends when it answers.");
        } finally {
            stopListening();
            tasks.stop();
            recording.close();
        }
        return true;
    }

    private PoolLayers endChanges(Asker asker) {
        List<Point> timeline = trials.readTimeline(false);
        try (LockHold hold = begin()) {
            trials.abandon(hold, timeline, PoolTrials.LEFT);
            setDeadlines(hold, version.layers.overrides().allDueAt(clock.now()));
            reverts.revertIfDue(hold);
            hold.finishOn(asker);
            hold.afterUnlock(reverts::logIfOverdue);
            return layers();
        }
    }

    /** A change that is under way counts, as it may be a timed one. */
    boolean hasChangesToEnd() {
        return lock.isLocked()
                || applier.hasLooseEnd()
                || trials.isRunning()
                || !version.layers.overrides().timed().isEmpty();
    }

    boolean isRetired() {
        return retired.get();
    }

    private void stopListening() {
        executor().ifPresent(executor -> executor.removeListener(listener));
    }

    void noteAdaptiveMove(int from, int to, String reason) {
        List<Difference> move = List.of(new Difference("threadLimit", from, to));
        history.add(new PoolChange(
                name, clock.wallTime(), version.revision, Source.ADAPTIVE, null, reason, move, null, null, null));
    }

    private final class Listener implements PoolListener {
        @Override
        public void settingsChanged(ManagedExecutor pool, PoolSettings before, PoolSettings after) {
            try (LockHold hold = begin()) {
                hold.finishOnThisThread();
                applier.noteDirectChange(hold);
            }
        }

        @Override
        public void sizeAdapted(ManagedExecutor pool, int before, int after, String reason) {
            noteAdaptiveMove(before, after, reason);
        }
    }
}
