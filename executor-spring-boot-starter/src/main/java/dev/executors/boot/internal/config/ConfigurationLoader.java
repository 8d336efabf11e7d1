package dev.executors.boot.internal.config;

import dev.executors.Setting;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.ConfiguredKeys;
import dev.executors.boot.internal.registry.SettingKey;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/** Loads the configuration from the environment and the watched file: once at the start, and again for each reload. */
public final class ConfigurationLoader {
    private static final Duration MIN_WATCH_INTERVAL = Duration.ofMillis(10);

    private final ConfigurableEnvironment environment;
    private final ConfigurableListableBeanFactory beans;

    private final Optional<WatchedFile> watchedFile;
    private final ReloadedEntries reloaded = new ReloadedEntries();
    private final ExecutorsConfiguration initial;

    /**
     * Loads the initial configuration.
     *
     * @param nameIsTaken whether another bean has the name of a pool
     * @throws RefusedSettingsException with every fault
     */
    public ConfigurationLoader(
            ConfigurableEnvironment environment,
            ConfigurableListableBeanFactory beans,
            Predicate<PoolDeclaration> nameIsTaken) {
        this.environment = environment;
        this.beans = beans;

        Switch.STARTER.requireOn(environment);
        ConfigBinder binder =
                new ConfigBinder(environment.getPropertySources().stream().toList(), ValueDisplay.AS_WRITTEN, beans);
        Map<String, ConfigEntry> options = binder.keys.first(Keys.PREFIX, Keys.OPTIONS);
        this.watchedFile =
                binder.parse(options.get(Keys.WATCH_FILE), String.class).map(path -> new WatchedFile(path));
        if (watchedFile.isPresent()) {
            binder = read(ValueDisplay.AS_WRITTEN); // which finds any faults again
        }
        for (Switch each : Switch.values()) {
            // The conditions know only Boot's spellings, which are fewer than ours.
            ConfigEntry entry = options.get(each.option);
            if (entry != null && binder.parse(entry, Boolean.class).equals(Optional.of(each.isOff(environment)))) {
                binder.problems.badValue(entry, "has no effect in this spelling", "Write it as " + each.key() + ".");
            }
        }
        this.initial = load(binder, nameIsTaken, reloaded::atStart, List.of());
    }

    /** The pools and schedulers that the environment names, whatever faults their keys have. */
    public static List<String> declaredNames(ConfigurableEnvironment environment, ListableBeanFactory beans) {
        var binder = new ConfigBinder(environment.getPropertySources().stream().toList(), ValueDisplay.HIDDEN, beans);
        return binder.keys.pools.values().stream().map(PoolName::name).sorted().toList();
    }

    /** The configuration that the application started with. */
    public ExecutorsConfiguration initial() {
        return initial;
    }

    Optional<WatchedFile> watchedFile() {
        return watchedFile;
    }

    ExecutorsConfiguration reload() {
        return load(
                read(ValueDisplay.likeEnvEndpoint(environment, beans)),
                pool -> !initial.pools().containsKey(pool.name()) && beans.containsLocalBean(pool.name()),
                reloaded::later,
                initial.pools().values());
    }

    private ConfigBinder read(ValueDisplay display) {
        List<PropertySource<?>> sources = watchedFile
                .map(file -> file.addTo(environment))
                .orElseGet(() -> environment.getPropertySources().stream().toList());
        return new ConfigBinder(sources, display, beans);
    }

    private ExecutorsConfiguration load(
            ConfigBinder binder,
            Predicate<PoolDeclaration> nameIsTaken,
            Predicate<ConfigEntry> isReloaded,
            Collection<PoolDeclaration> running) {
        Map<String, ConfigEntry> defaults = binder.keys.first(Keys.path(Keys.DEFAULTS), Keys.SETTINGS);
        // A bad default is reported even if no pool uses it.
        for (Setting setting : Setting.values()) {
            if (defaults.containsKey(setting.key())) {
                binder.parse(defaults.get(setting.key()), SettingKey.of(setting));
            }
        }
        Map<String, PoolDeclaration> pools = new LinkedHashMap<>();
        for (PoolName name : binder.keys.pools.values()) {
            PoolDeclaration pool = new PoolBinder(name, defaults, binder, beans).bind();
            pools.put(pool.name(), pool);
            if (nameIsTaken.test(pool)) {
                binder.problems.add(nameClash(name));
            }
        }
        Map<String, Object> options = new HashMap<>();
        binder.keys
                .first(Keys.PREFIX, Keys.OPTIONS)
                .forEach((key, entry) -> parseOption(key, entry, binder).ifPresent(value -> options.put(key, value)));
        ConfiguredKeys keys = new KeysBinder(binder, binder.problems, isReloaded)
                .bind(Stream.concat(pools.values().stream(), running.stream()).toList());
        binder.problems.throwIfAny();
        return new ExecutorsConfiguration(pools, options, keys);
    }

    private Problem nameClash(PoolName pool) {
        Class<?> type = beans.getType(pool.name(), false);
        String source = beans.containsBeanDefinition(pool.name())
                ? beans.getBeanDefinition(pool.name()).getResourceDescription()
                : null;
        return new Problem(
                pool.path(),
                null,
                pool.declaredBy().toString(),
                "has the name of another bean" + (type == null ? "" : ", a " + type.getName())
                        + (source == null ? "" : " from " + source),
                "Each pool becomes a bean of its name. Rename the pool, or remove that bean if the pool replaces it."
                        + (type != null && Executor.class.isAssignableFrom(type)
                                ? " To resize that bean instead, move the keys to " + Keys.adoptedPath(pool.name())
                                        + "."
                                : ""));
    }

    private static Optional<?> parseOption(String key, ConfigEntry entry, ConfigBinder binder) {
        if (List.of(Keys.ENABLED, Keys.ADOPTION_ENABLED, Keys.AUTOMATIC_FIRST_AID, Keys.SAME_THREAD)
                .contains(key)) {
            return binder.parse(entry, Boolean.class);
        }
        if (key.equals(Keys.WATCH_INTERVAL)) {
            Optional<Duration> interval = binder.parse(entry, Duration.class);
            if (interval.isPresent() && interval.get().compareTo(MIN_WATCH_INTERVAL) < 0) {
                binder.problems.badValue(entry, "is too short", "Use 10ms or more.");
            }
            return interval;
        }
        Optional<String> text = binder.parse(entry, String.class);
        if (text.isPresent()
                && List.of(Keys.PRIMARY_POOL, Keys.PRIMARY_SCHEDULER).contains(key)) {
            checkPrimary(entry, text.get(), key.equals(Keys.PRIMARY_SCHEDULER), binder);
        }
        return text;
    }

    private static void checkPrimary(ConfigEntry entry, String name, boolean scheduler, ConfigBinder binder) {
        List<String> names = binder.keys.pools.values().stream()
                .filter(pool -> pool.scheduler() == scheduler)
                .map(PoolName::name)
                .toList();
        if (!names.contains(name)) {
            String fix = names.isEmpty() ? "Declare it there." : Spelling.fixAmong(name, names);
            binder.problems.badValue(entry, "is not declared under " + Keys.groupOf(scheduler), fix);
        }
    }
}
