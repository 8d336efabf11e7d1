package dev.executors.boot.internal.config;

import dev.executors.Setting;
import dev.executors.boot.internal.registry.SettingKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.env.RandomValuePropertySource;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/**
 * The entries of all sources, by what they set. {@link KeyCheck} files those that a source lists, in whatever spelling. Only
 * a source that does not list its keys is asked through Boot, whose names cannot tell some pools and tasks apart.
 *
 * <p>An <i>owner</i> is the path of a pool, of the defaults or of the options. That of an adopted pool ends in its {@linkplain
 * AdoptedNames exact or relaxed} name.
 */
final class KeyTable {
    /** The declared pools and schedulers, by their uniform names. */
    final Map<String, PoolName> pools = new LinkedHashMap<>();

    /** The name of each adopted pool as it was first written, by its exact or relaxed name. */
    final Map<String, String> adopted = new LinkedHashMap<>();

    /** The names of tasks that the files mention, by owner. */
    final Map<String, Set<String>> tasks = new LinkedHashMap<>();

    /** The index of each is its rank. */
    private final List<PropertySource<?>> sources = new ArrayList<>();

    /** By rank, those that cannot list their keys, or whose keys have the application's prefix. */
    private final Map<Integer, ConfigurationPropertySource> unlisted = new TreeMap<>();

    private final Map<List<String>, List<ConfigEntry>> filed = new HashMap<>();
    private final Problems problems;

    /** The first source takes precedence. */
    KeyTable(Collection<PropertySource<?>> sources, Problems problems) {
        this.problems = problems;
        addSources(sources);
    }

    private void addSources(Collection<PropertySource<?>> all) {
        for (PropertySource<?> source : all) {
            if (source instanceof CompositePropertySource composite) {
                addSources(composite.getPropertySources());
            } else if (!(source instanceof RandomValuePropertySource)) {
                for (ConfigurationPropertySource adapted : ConfigurationPropertySources.from(List.of(source))) {
                    PropertySource<?> own = (PropertySource<?>) Objects.requireNonNull(adapted.getUnderlyingSource());
                    // Boot 3 and 4 tell of a prefix in different ways, but both wrap the plain adapter for it.
                    if (!(own instanceof EnumerablePropertySource)
                            || !adapted.getClass().isInstance(ConfigurationPropertySource.from(own))) {
                        unlisted.put(sources.size(), adapted);
                    }
                    sources.add(own);
                }
            }
        }
    }

    /** The listed keys that pass the filter, from the lowest source up. */
    List<ConfigEntry> listed(Predicate<String> filter) {
        List<ConfigEntry> entries = new ArrayList<>();
        for (int rank = sources.size() - 1; rank >= 0; rank--) {
            if (sources.get(rank) instanceof EnumerablePropertySource<?> source) {
                Set<String> keys = new LinkedHashSet<>(List.of(source.getPropertyNames()));
                if (source instanceof OriginTrackedMapPropertySource file) {
                    keys.addAll(YamlOutline.emptyMappingsOf(file));
                }
                for (String key : keys) {
                    if (filter.test(key)) {
                        entries.add(ConfigEntry.of(key, source.getProperty(key), source, rank));
                    }
                }
            }
        }
        return entries;
    }

    /** Files the entry under a known key. One source must not give that key two values. */
    void add(ConfigEntry entry, String owner, String key) {
        List<ConfigEntry> entries = filed.computeIfAbsent(List.of(owner, key), absent -> new ArrayList<>());
        for (ConfigEntry other : entries) {
            if (other.rank() == entry.rank() && !other.text().equals(entry.text())) {
                problems.badValue(entry, "contradicts " + other.key() + " " + problems.show(other), "Remove one.");
            }
        }
        entries.add(entry);
    }

    /** The entry that prevails, for each of the keys that has one. */
    Map<String, ConfigEntry> first(String owner, List<String> keys) {
        Map<String, ConfigEntry> entries = new LinkedHashMap<>();
        for (String key : keys) {
            List<ConfigEntry> found = find(owner, key);
            if (!found.isEmpty()) {
                entries.put(key, found.get(0));
            }
        }
        return entries;
    }

    /** The entries of each live setting of the owner and of its tasks, from the highest source down. */
    Map<SettingKey, List<ConfigEntry>> live(String owner) {
        Map<SettingKey, List<ConfigEntry>> entries = new TreeMap<>();
        for (Setting setting : Setting.values()) {
            if (Keys.LIVE_SETTINGS.contains(setting.key())) {
                entries.put(SettingKey.of(setting), find(owner, setting.key()));
            }
            for (String task : tasks.getOrDefault(owner, Set.of())) {
                SettingKey key = new SettingKey(task, setting);
                entries.put(key, byRank(filed.getOrDefault(List.of(owner, key.path()), List.of()), List.of()));
            }
        }
        entries.values().removeIf(List::isEmpty);
        return entries;
    }

    private List<ConfigEntry> find(String owner, String key) {
        List<ConfigEntry> asked = new ArrayList<>();
        for (var source : unlisted.entrySet()) {
            ConfigurationProperty found = source.getValue().getConfigurationProperty(Keys.name(owner, key));
            if (found != null) {
                String written = found.getOrigin() instanceof PropertySourceOrigin origin
                        ? origin.getPropertyName()
                        : owner + "." + key;
                asked.add(ConfigEntry.of(written, found.getValue(), sources.get(source.getKey()), source.getKey()));
            }
        }
        return byRank(asked, filed.getOrDefault(List.of(owner, key), List.of()));
    }

    /** From the highest source down. Within a source, those of the first list come first. */
    static List<ConfigEntry> byRank(List<ConfigEntry> first, List<ConfigEntry> second) {
        List<ConfigEntry> all = new ArrayList<>(first);
        all.addAll(second);
        if (all.size() > 1) {
            all.sort(Comparator.comparingInt(ConfigEntry::rank));
        }
        return all;
    }
}
