package dev.executors.boot.autoconfigure;

import dev.executors.Setting;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/**
 * Everything under {@code executors}, read and checked at one moment.
 *
 * @param options the values of those {@link ConfigTree#OPTIONS} that are set
 */
record ExecutorsConfiguration(Map<String, PoolDeclaration> pools, Map<String, Object> options) {
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

    /**
     * Reads the sources, the first of which takes precedence.
     *
     * @param taken whether a pool's name belongs to some other bean
     * @throws RefusedSettingsException with every problem
     */
    static ExecutorsConfiguration read(
            List<PropertySource<?>> sources, ListableBeanFactory beans, Predicate<ConfigSection> taken) {
        Set<Problem> problems = new LinkedHashSet<>();
        ConfigTree tree = new ConfigTree(sources, problems);
        ValueReader reader = new ValueReader(environmentOf(sources), problems);
        for (Setting setting : Setting.values()) {
            reader.read(tree.defaults.get(setting.key()), parser -> parser.asValueOf(setting));
        }
        Map<String, PoolDeclaration> pools = new LinkedHashMap<>();
        for (ConfigSection section : tree.sections()) {
            pools.put(section.name, new PoolBinder(section, tree.defaults, reader, beans).bind());
            if (taken.test(section)) {
                problems.add(nameClash(section, beans));
            }
        }
        Map<String, Object> options = new TreeMap<>();
        tree.options.forEach(
                (key, entry) -> readOption(key, entry, reader, pools).ifPresent(value -> options.put(key, value)));
        if (!problems.isEmpty()) {
            throw new RefusedSettingsException(List.copyOf(problems));
        }
        return new ExecutorsConfiguration(pools, options);
    }

    private static ConfigurableEnvironment environmentOf(List<PropertySource<?>> sources) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        sources.stream()
                .filter(source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .forEach(environment.getPropertySources()::addLast);
        ConfigurationPropertySources.attach(environment);
        return environment;
    }

    private static Problem nameClash(ConfigSection section, ListableBeanFactory beans) {
        Class<?> type = beans.getType(section.name, false);
        String source =
                beans instanceof BeanDefinitionRegistry registry && registry.containsBeanDefinition(section.name)
                        ? registry.getBeanDefinition(section.name).getResourceDescription()
                        : null;
        return new Problem(
                section.path(),
                null,
                section.firstEntry.origin(),
                "has the name of another bean" + (type == null ? "" : ", a " + type.getName())
                        + (source == null ? "" : " from " + source),
                "Each pool becomes a bean of its name. Rename the pool, or remove that bean if the pool replaces it.");
    }

    private static Optional<?> readOption(
            String key, ConfigEntry entry, ValueReader reader, Map<String, PoolDeclaration> pools) {
        return switch (key) {
            case ConfigTree.SAME_THREAD -> reader.read(entry, Boolean.class);
            case ConfigTree.WATCH_INTERVAL -> {
                Optional<Duration> interval = reader.read(entry, Duration.class);
                if (interval.isPresent() && interval.get().compareTo(Duration.ofMillis(10)) < 0) {
                    reader.problems().add(entry.problem(entry.text(), "is too short", "Use 10ms or more."));
                }
                yield interval;
            }
            case ConfigTree.PRIMARY_POOL, ConfigTree.PRIMARY_SCHEDULER -> {
                Optional<String> name = reader.read(entry, String.class);
                name.ifPresent(primary ->
                        checkPrimary(key.equals(ConfigTree.PRIMARY_SCHEDULER), primary, entry, reader, pools));
                yield name;
            }
            default -> reader.read(entry, String.class);
        };
    }

    private static void checkPrimary(
            boolean scheduler, String name, ConfigEntry entry, ValueReader reader, Map<String, PoolDeclaration> pools) {
        List<String> names = pools.values().stream()
                .filter(pool -> pool.scheduler() == scheduler)
                .map(PoolDeclaration::name)
                .toList();
        if (!names.contains(name)) {
            String branch = scheduler ? "executors.schedulers" : "executors.pools";
            String fix = Spelling.nearest(name, names)
                    .map(nearest -> "Did you mean " + nearest + "?")
                    .orElse(names.isEmpty() ? "Declare it there." : "Use one of " + String.join(", ", names) + ".");
            reader.problems().add(entry.problem(name, "is not declared under " + branch, fix));
        }
    }

    boolean sameThread() {
        return (boolean) options.getOrDefault(ConfigTree.SAME_THREAD, false);
    }

    Duration watchInterval() {
        return (Duration) options.getOrDefault(ConfigTree.WATCH_INTERVAL, WATCH_INTERVAL);
    }

    /** The keys, apart from those in {@link Setting}, that differ from what the application started with. */
    List<String> needingRestart(ExecutorsConfiguration started) {
        List<String> keys = new ArrayList<>();
        for (String option : ConfigTree.OPTIONS) {
            if (!Objects.equals(options.get(option), started.options.get(option))) {
                keys.add("executors." + option);
            }
        }
        Set<String> addedOrRemoved = new TreeSet<>();
        started.pools.values().forEach(pool -> addedOrRemoved.add(pool.path()));
        for (PoolDeclaration pool : pools.values()) {
            PoolDeclaration before = started.pools.get(pool.name());
            if (before == null || !addedOrRemoved.remove(pool.path())) {
                addedOrRemoved.add(pool.path());
                continue;
            }
            for (BeanSetting bean : BeanSetting.values()) {
                if (!Objects.equals(pool.beans().get(bean), before.beans().get(bean))) {
                    keys.add(pool.path() + "." + bean.key());
                }
            }
            if (!Objects.equals(pool.sizeLimit(), before.sizeLimit())) {
                keys.add(pool.path() + "." + ConfigSection.SIZE_LIMIT);
            }
        }
        keys.addAll(addedOrRemoved);
        return keys;
    }
}
