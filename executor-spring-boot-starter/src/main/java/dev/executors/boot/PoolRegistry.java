package dev.executors.boot;

import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolLedger.Cause;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** An application's pools and schedulers, by name. The starter makes one a bean, with the declared pools in it. */
public class PoolRegistry implements AutoCloseable {
    private static final Log log = LogFactory.getLog(PoolRegistry.class);

    private final Map<String, RegisteredPool> pools = new ConcurrentSkipListMap<>();
    private final List<Consumer<RegisteredPool>> observers = new ArrayList<>();
    private final Journal journal;
    private volatile ReloadStatus reloadStatus = new ReloadStatus(null, List.of(), 0, List.of());

    /** Makes an empty registry, which hands each change to {@code publisher} once it is in force. */
    public PoolRegistry(Clock clock, Consumer<PoolChange> publisher) {
        journal = new Journal(clock, publisher);
    }

    /** All pools and schedulers, in the order of their names. */
    public List<RegisteredPool> pools() {
        return List.copyOf(pools.values());
    }

    /** The pool or scheduler with exactly this name. */
    public Optional<RegisteredPool> find(String name) {
        return Optional.ofNullable(pools.get(name));
    }

    /** Calls an action once for each pool: now for those that are here, and later for each that is registered. */
    public void forEachPool(Consumer<RegisteredPool> action) {
        List<RegisteredPool> present;
        synchronized (observers) {
            observers.add(action);
            present = pools();
        }
        present.forEach(action);
    }

    /**
     * Adopts a pool of another kind, at any time. Its present settings count as its configuration.
     *
     * @throws IllegalArgumentException if the name is taken
     */
    public RegisteredPool register(String name, PoolAdapter adapter) {
        return add(new RegisteredPool(name, adapter, null, journal));
    }

    /**
     * Adds one of our own pools or schedulers, under its name. Its present settings count as its configuration.
     *
     * @param sizeLimit the largest size that a request may set, or null for the default
     * @throws IllegalArgumentException if the name is taken
     */
    public RegisteredPool register(ManagedExecutor executor, @Nullable Integer sizeLimit) {
        RegisteredPool pool =
                add(new RegisteredPool(executor.name(), new ManagedAdapter(executor), sizeLimit, journal));
        executor.addListener(new PoolListener() {
            @Override
            public void settingsChanged(ManagedExecutor changed, PoolSettings before, PoolSettings after) {
                pool.ledger().catchUp();
            }

            @Override
            public void sizeAdapted(ManagedExecutor adapted, int before, int after, String reason) {
                pool.ledger().noteAdaptiveMove(before, after, reason);
            }
        });
        return pool;
    }

    private RegisteredPool add(RegisteredPool pool) {
        List<Consumer<RegisteredPool>> waiting;
        synchronized (observers) {
            if (pools.putIfAbsent(pool.name(), pool) != null) {
                throw new IllegalArgumentException(
                        "There is already a pool named '" + pool.name() + "'. Use another name.");
            }
            waiting = List.copyOf(observers);
        }
        waiting.forEach(observer -> observer.accept(pool));
        return pool;
    }

    /** Forgets a pool, if it is here, and leaves it running. */
    public void unregister(String name) {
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
     * @param configuration the settings of registered pools, by name
     * @param pendingRestart other keys that have changed, and wait for a restart
     */
    public ReloadStatus reload(String trigger, Map<String, PoolSettings> configuration, List<String> pendingRestart) {
        return journal.locked(() -> {
            List<String> pending = new ArrayList<>(pendingRestart);
            List<Problem> problems = new ArrayList<>();
            Map<RegisteredPool, PoolSettings> changes = new LinkedHashMap<>();
            configuration.forEach((name, settings) -> find(name).ifPresent(pool -> {
                String prefix = "executors." + pool.kind() + "s." + name + ".";
                try {
                    PoolSettings live =
                            livePart(settings, pool.configuration(), setting -> pending.add(prefix + setting.key()));
                    reloaded(pool, pool.ledger().layers(), live);
                    changes.put(pool, live);
                } catch (RefusedSettingsException e) {
                    e.problems().forEach(problem -> problems.add(againstRunningPool(prefix, problem)));
                }
            }));
            if (!problems.isEmpty()) {
                return refuseReload(trigger, problems);
            }
            Cause cause = Cause.of(Source.RELOAD, trigger);
            changes.forEach((pool, live) -> pool.ledger().commit(from -> reloaded(pool, from, live), cause));
            if (!pending.isEmpty() && !pending.equals(reloadStatus.pendingRestart())) {
                log.warn("These changes take effect at the next start: " + String.join(", ", pending));
            }
            reloadStatus =
                    new ReloadStatus(journal.now(), List.of(), reloadStatus.failureCount(), List.copyOf(pending));
            return reloadStatus;
        });
    }

    private static PoolSettings livePart(PoolSettings settings, PoolSettings running, Consumer<Setting> pending) {
        PoolSettings.Builder live = PoolSettings.builder();
        for (Setting setting : Setting.values()) {
            Object value = (setting.live() ? settings : running).given().get(setting);
            if (value != null) {
                live.inherit(setting, value);
            }
            if (!setting.live() && !Objects.equals(settings.get(setting), running.get(setting))) {
                pending.accept(setting);
            }
        }
        return live.build();
    }

    private static PoolLayers reloaded(RegisteredPool pool, PoolLayers from, PoolSettings configured) {
        return PoolLayers.merge(pool.adapter(), configured, from.overrides(), Map.of())
                .revertible(pool.adapter());
    }

    private static Problem againstRunningPool(String prefix, Problem problem) {
        return new Problem(
                prefix + problem.key(),
                problem.value(),
                "with the running pool's overrides",
                problem.cause(),
                problem.fix() + " Or reset the pool through the endpoint.");
    }

    /** Records that a new configuration was refused before it reached any pool. */
    public ReloadStatus refuseReload(String trigger, List<Problem> problems) {
        return journal.locked(() -> {
            log.error("No pool was changed by " + trigger + ": " + new RefusedSettingsException(problems).getMessage());
            reloadStatus = new ReloadStatus(
                    journal.now(),
                    List.copyOf(problems),
                    reloadStatus.failureCount() + 1,
                    reloadStatus.pendingRestart());
            return reloadStatus;
        });
    }

    /** Stops the timer of reverts. The pools are left as they are. */
    @Override
    public void close() {
        journal.close();
    }
}
