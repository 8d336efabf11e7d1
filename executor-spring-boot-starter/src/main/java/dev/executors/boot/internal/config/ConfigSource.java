package dev.executors.boot.internal.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyCaching;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/**
 * A property source as Boot sees it, plus the spellings that only {@link KeyCheck} recognizes, such as
 * {@code ORDER_EVENTS_CORESIZE}.
 */
final class ConfigSource {
    private static final ConfigurationPropertyName ADOPTED = ConfigurationPropertyName.of(Keys.path(Keys.ADOPTED));

    private final ConfigurationPropertySource delegate;
    private final PropertySource<?> source;
    private final int rank;
    private final Map<ConfigurationPropertyName, List<ConfigEntry>> entriesByName = new HashMap<>();
    private final Map<String, ConfigurationPropertyName> namesByKey = new HashMap<>();

    private ConfigSource(ConfigurationPropertySource delegate, int rank) {
        this.delegate = delegate;
        this.source = (PropertySource<?>) requireNonNull(delegate.getUnderlyingSource());
        this.rank = rank;
    }

    /** Adapts the sources, in their order. The index of each in the result is its rank. */
    static List<ConfigSource> from(List<PropertySource<?>> sources) {
        List<ConfigSource> adapted = new ArrayList<>();
        for (var source : ConfigurationPropertySources.from(flatten(sources).toList())) {
            // Boot would list a mutable source's keys at each lookup. Each load adapts the sources anew.
            ConfigurationPropertyCaching.get(List.of(source)).enable();
            adapted.add(new ConfigSource(source, adapted.size()));
        }
        return adapted;
    }

    private static Stream<PropertySource<?>> flatten(Collection<PropertySource<?>> sources) {
        return sources.stream()
                .flatMap(source -> source instanceof CompositePropertySource composite
                        ? flatten(composite.getPropertySources())
                        : Stream.of(source));
    }

    /** The keys that pass the filter, with their values. Empty if the source cannot list its keys. */
    Stream<ConfigEntry> entries(Predicate<String> filter) {
        if (!(source instanceof EnumerablePropertySource<?> enumerable)) {
            return Stream.empty();
        }
        return Stream.concat(Stream.of(enumerable.getPropertyNames()), YamlOutline.emptyMappingsOf(source).stream())
                .distinct()
                .filter(filter)
                .map(key -> ConfigEntry.of(key, source.getProperty(key), source, rank));
    }

    /** Records that the entry is a spelling of the name. Returns the first such entry that is for the same pool. */
    ConfigEntry addSpelling(ConfigurationPropertyName name, ConfigEntry entry) {
        namesByKey.put(entry.key(), name);
        List<ConfigEntry> spellings = entriesByName.computeIfAbsent(name, absent -> new ArrayList<>());
        spellings.add(entry);
        if (!ADOPTED.isAncestorOf(name)) {
            return spellings.get(0);
        }
        String group = ADOPTED.toString();
        String setting = name.getLastElement(Form.UNIFORM);
        return spellings.stream()
                .filter(other -> other.poolUnder(group, setting).equals(entry.poolUnder(group, setting)))
                .findFirst()
                .orElseThrow();
    }

    /** Every entry for the name. Those under {@code executors.adopted} may be for different pools. */
    List<ConfigEntry> spellingsOf(ConfigurationPropertyName name) {
        List<ConfigEntry> spellings = entriesByName.get(name);
        return spellings != null ? spellings : Stream.ofNullable(find(name)).toList();
    }

    /** The entry that gives the name its value in this source. */
    @Nullable
    ConfigEntry find(ConfigurationPropertyName name) {
        List<ConfigEntry> spellings = entriesByName.get(name);
        ConfigEntry entry = spellings == null ? null : spellings.get(0);
        ConfigurationProperty found = delegate.getConfigurationProperty(name);
        if (found != null) {
            String key = found.getOrigin() instanceof PropertySourceOrigin origin
                    ? origin.getPropertyName()
                    : name.toString();
            // Boot would give the keys of a pool "café" to a pool "caf" too.
            if (name.equals(namesByKey.getOrDefault(key, name))) {
                entry = ConfigEntry.of(key, found.getValue(), source, rank);
            }
        }
        return entry;
    }
}
