package dev.executors.boot.internal.config;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.ManagedExecutor;
import dev.executors.PoolSettings;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.SmartApplicationListener;

/**
 * Reloads the configuration after a Spring Cloud refresh, and when the watched file has changed. Its lock lets one reload
 * run at a time.
 */
public final class ConfigurationReloader implements SmartApplicationListener, SmartLifecycle {
    private static final Log log = Logs.of(ConfigurationReloader.class);

    /** Known by name, so that Spring Cloud is not a dependency. */
    private static final String REFRESH_EVENT = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    private final ConfigurationLoader loader;
    private final DefaultPoolRegistry registry;
    private final Map<String, ManagedExecutor> declaredPools;
    private final AtomicBoolean started = new AtomicBoolean();

    /** Null while the file is not watched. */
    private volatile BackgroundThreads.@Nullable Job watcher;

    /** The trigger of the latest reload, if its configuration was valid but did not fit a pool's overrides. */
    private @Nullable String blockedTrigger;

    public ConfigurationReloader(
            ConfigurationLoader loader, DefaultPoolRegistry registry, Map<String, ManagedExecutor> declaredPools) {
        this.loader = loader;
        this.registry = registry;
        this.declaredPools = declaredPools;
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type.getName().equals(REFRESH_EVENT);
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        reload("a Spring Cloud refresh");
    }

    /** By now the pools that exist from the start have been adopted, and the application is not yet ready. */
    @EventListener(ApplicationStartedEvent.class)
    void finishStart() {
        if (!started.getAndSet(true)) { // a child context publishes the event again
            registry.finishStart();
        }
    }

    /** Tries a blocked reload again when the overrides of a pool that blocked it have changed. */
    @EventListener
    void retryBlockedReload(PoolChange change) {
        // Java code may make many changes, and may hold a lock while it does.
        if (Set.of(Source.CONFIGURATION, Source.RELOAD, Source.APPLICATION).contains(change.source())) {
            return;
        }
        // Checked before the lock is taken, so that other changes never wait for a reload.
        if (registry.reloadStatus().errors().stream()
                .anyMatch(error -> error.key().contains("." + change.pool() + "."))) {
            synchronized (this) {
                if (blockedTrigger != null) {
                    reload(blockedTrigger);
                }
            }
        }
    }

    /** Polls the watched file once, and reloads if a change has settled. */
    synchronized void poll() {
        loader.watchedFile().ifPresent(file -> {
            String trigger = "a change of " + file.path();
            reportingFailure(trigger, () -> {
                if (file.poll()) {
                    apply(trigger);
                }
            });
        });
    }

    private synchronized void reload(String trigger) {
        reportingFailure(trigger, () -> apply(trigger));
    }

    private void apply(String trigger) {
        blockedTrigger = null;
        ExecutorsConfiguration next = loader.reload();
        Map<String, PoolSettings> settings = new LinkedHashMap<>();
        next.pools().forEach((name, pool) -> {
            PoolDeclaration initial = loader.initial().pools().get(name);
            if (initial != null && initial.scheduler() == pool.scheduler()) {
                registered(name)
                        .ifPresent(running ->
                                settings.put(name, pool.settingsUntilRestart(initial, running.configuration())));
            }
        });
        if (registry.reload(trigger, settings, next.keys(), next.needingRestart(loader.initial()))
                .failed()) {
            blockedTrigger = trigger;
        } else {
            loader.watchedFile().ifPresent(WatchedFile::markApplied);
        }
    }

    /** Empty if the application has unregistered the declared pool, even if another pool has its name now. */
    private Optional<RegisteredPool> registered(String name) {
        return registry.find(name).filter(pool -> pool.executor().orElse(null) == declaredPools.get(name));
    }

    /** Catches errors too. One that got out would go unreported, or fail the refresh of the other beans. */
    private void reportingFailure(String trigger, Runnable reload) {
        try {
            reload.run();
        } catch (RefusedSettingsException e) {
            registry.refuseReload(trigger, e.problems());
        } catch (Throwable e) {
            // Its message may quote a secret, so only a debug log has it.
            String fix = "To see why, set the log level of " + ConfigurationReloader.class.getName() + " to DEBUG.";
            registry.refuseReload(
                    trigger,
                    List.of(Problem.of(
                            Keys.PREFIX,
                            null,
                            "could not be read: " + e.getClass().getName(),
                            fix)));
            log.debug("The reload after " + trigger + " failed", e);
        }
    }

    @Override
    public void start() {
        if (loader.watchedFile().isPresent()) {
            watcher = BackgroundThreads.every(
                    "executors-watch", NANOSECONDS.convert(loader.initial().watchInterval()), this::poll);
        }
    }

    @Override
    public void stop() {
        BackgroundThreads.Job job = watcher;
        watcher = null;
        if (job != null) {
            job.stop();
        }
    }

    @Override
    public boolean isRunning() {
        return watcher != null;
    }
}
