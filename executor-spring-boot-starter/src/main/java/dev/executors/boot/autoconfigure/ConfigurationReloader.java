package dev.executors.boot.autoconfigure;

import dev.executors.PoolSettings;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.autoconfigure.PoolBeanRegistrar.Start;
import dev.executors.boot.autoconfigure.WatchedFile.Content;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.PropertySource;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Reads the configuration again after a Spring Cloud refresh, and when the watched file has changed. */
final class ConfigurationReloader implements SmartApplicationListener, SmartLifecycle {
    /** Known by name, so that Spring Cloud is no dependency. */
    private static final String REFRESH_EVENT = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    private final Start start;
    private final ConfigurableApplicationContext context;
    private final DefaultPoolRegistry registry;
    private volatile @Nullable ScheduledExecutorService watcher;

    // The watched file: at the last look, when it last held still, and when it was last put in force.
    private Content seen;
    private Content settled;
    private Content accepted;

    /** What brought a valid configuration that the running pools refused, for as long as it is the latest. */
    private @Nullable String heldBack;

    ConfigurationReloader(Start start, ConfigurableApplicationContext context, DefaultPoolRegistry registry) {
        this.start = start;
        this.context = context;
        this.registry = registry;
        seen = start.content();
        settled = seen;
        accepted = seen;
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type.getName().equals(REFRESH_EVENT);
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        reload("a Spring Cloud refresh");
    }

    /** Nothing else would bring a configuration again once the override that stood in its way has gone. */
    @EventListener
    void retryHeldBack(PoolChange change) {
        // Not after Java code's changes, which may be many, and may come while it holds a lock.
        if (change.source() == Source.RELOAD || change.source() == Source.APPLICATION) {
            return;
        }
        synchronized (this) {
            if (heldBack != null && stoodInTheWay(change.pool())) {
                reload(heldBack);
            }
        }
    }

    private boolean stoodInTheWay(String pool) {
        return registry.reloadStatus().errors().stream()
                .anyMatch(error -> error.key().contains("." + pool + "."));
    }

    /** Looks at the watched file. A change counts once two looks in a row agree, since a writer may be half way. */
    synchronized void poll() {
        WatchedFile file = start.file();
        if (file == null) {
            return;
        }
        Content before = seen;
        seen = file.look();
        if (seen.equals(before) && !seen.equals(settled)) {
            settled = seen;
            reload("a change of " + file.path());
        }
    }

    /** Never throws: that would end the watching, or fail the refresh of all the application's other beans. */
    private synchronized void reload(String trigger) {
        heldBack = null;
        try {
            ExecutorsConfiguration started = start.configuration();
            ExecutorsConfiguration next = ExecutorsConfiguration.read(
                    sources(),
                    context,
                    pool -> !started.pools().containsKey(pool.name) && context.containsLocalBean(pool.name));
            Map<String, PoolSettings> running = new LinkedHashMap<>();
            next.pools().forEach((name, pool) -> {
                PoolDeclaration before = started.pools().get(name);
                if (before != null && before.scheduler() == pool.scheduler()) {
                    running.put(
                            name,
                            pool.settingsBeside(
                                    before.beans(),
                                    registry.find(name).orElseThrow().configuration()));
                }
            });
            if (registry.reload(trigger, running, next.needingRestart(started)).failed()) {
                heldBack = trigger;
            } else {
                accepted = settled;
            }
        } catch (RefusedSettingsException e) {
            registry.refuseReload(trigger, e.problems());
        } catch (RuntimeException e) {
            registry.refuseReload(trigger, List.of(Problem.of("executors", null, "could not be read: " + e, "")));
        }
    }

    private List<PropertySource<?>> sources() {
        WatchedFile file = start.file();
        if (file == null) {
            return context.getEnvironment().getPropertySources().stream().toList();
        }
        if (settled.equals(Content.MISSING) && !accepted.equals(Content.MISSING)) {
            throw file.refusal("has gone", "Put it back.");
        }
        if (settled.failure() == null && !settled.equals(accepted)) {
            // Most pieces of a YAML file are valid YAML: "max-size: 16" cut short is "max-size: 1".
            if (!settled.bytes().hasRemaining()) {
                throw file.refusal(
                        "is empty, so it may be half written", "To remove all its settings, leave a comment in it.");
            }
            if (accepted.endsInLineBreak() && !settled.endsInLineBreak()) {
                throw file.refusal(
                        "stops in the middle of a line, so it may be half written", "End it with a line break.");
            }
        }
        return file.over(context.getEnvironment(), settled);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // poll() reports its own failures
    public void start() {
        if (start.file() != null) {
            CustomizableThreadFactory threads = new CustomizableThreadFactory("executors-watch-");
            threads.setDaemon(true);
            ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(threads);
            long interval = TimeUnit.MILLISECONDS.convert(start.configuration().watchInterval());
            timer.scheduleWithFixedDelay(this::poll, interval, interval, TimeUnit.MILLISECONDS);
            watcher = timer;
        }
    }

    @Override
    public void stop() {
        ScheduledExecutorService timer = watcher;
        watcher = null;
        if (timer != null) {
            timer.shutdown();
        }
    }

    @Override
    public boolean isRunning() {
        return watcher != null;
    }
}
