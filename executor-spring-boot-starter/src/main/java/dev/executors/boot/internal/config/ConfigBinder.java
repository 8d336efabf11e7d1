package dev.executors.boot.internal.config;

import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.registry.SettingKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.util.Assert;
import org.springframework.util.PropertyPlaceholderHelper;

/** One reading of the sources. It parses one value at a time, so that every fault is reported. */
final class ConfigBinder {
    /** Placeholders that refer to each other can multiply, and would keep a reload busy for ever. */
    private static final int MAX_PLACEHOLDERS = 100;

    final KeyTable keys;
    final Problems problems;
    private final List<PropertySource<?>> sources;

    /** Checks the keys of the sources. The first source takes precedence. */
    ConfigBinder(List<PropertySource<?>> sources, ValueDisplay display, ListableBeanFactory beans) {
        this.problems = new Problems(display);
        this.keys = new KeyTable(sources, problems);
        this.sources = sources;
        List<ConfigEntry> entries = keys.listed(KeyWords::hasPrefixLikeOurs);
        if (!entries.isEmpty()) {
            new KeyCheck(keys, problems).run(entries, beans);
        }
    }

    /** The entry's value. Empty if there is no entry, or if a problem was reported. */
    <T> Optional<T> parse(@Nullable ConfigEntry entry, Class<T> type) {
        return parser(entry, problems).flatMap(parser -> parser.as(type));
    }

    Optional<Object> parse(@Nullable ConfigEntry entry, SettingKey key) {
        return parser(entry, problems).flatMap(key::read);
    }

    /** For an entry that may be outranked, whose faults do no harm. */
    Optional<Object> parseQuietly(ConfigEntry entry, SettingKey key) {
        return parser(entry, new Problems(ValueDisplay.HIDDEN)).flatMap(key::read);
    }

    private Optional<SettingParser> parser(@Nullable ConfigEntry entry, Problems problems) {
        if (entry == null) {
            return Optional.empty();
        }
        try {
            Object text = entry.text().contains("${")
                    ? new LimitedPlaceholdersResolver(sources).resolvePlaceholders(entry.text())
                    : entry.text();
            return Optional.of(new SettingParser(
                    entry.key(), text, problem -> problems.badValue(entry, problem.cause(), problem.fix())));
        } catch (IllegalArgumentException e) {
            problems.badValue(
                    entry,
                    "has a placeholder that cannot be resolved",
                    "Set that property, or give it a default, as in ${NAME:8}. It must not refer to itself, or to more than "
                            + MAX_PLACEHOLDERS + " others.");
            return Optional.empty();
        }
    }

    private static final class LimitedPlaceholdersResolver extends PropertySourcesPlaceholdersResolver {
        private int lookups;

        LimitedPlaceholdersResolver(List<PropertySource<?>> sources) {
            super(relaxed(sources), new PropertyPlaceholderHelper("${", "}", ":", '\\', false));
        }

        /** The sources, behind a view of them in which a key may have any of Boot's spellings. */
        private static Iterable<PropertySource<?>> relaxed(List<PropertySource<?>> sources) {
            ConfigurableEnvironment values = new AbstractEnvironment() {};
            sources.stream()
                    .filter(source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                    .forEach(values.getPropertySources()::addLast);
            ConfigurationPropertySources.attach(values);
            return values.getPropertySources();
        }

        @Override
        protected @Nullable String resolvePlaceholder(String placeholder) {
            Assert.isTrue(++lookups <= MAX_PLACEHOLDERS, "Too many placeholders");
            return super.resolvePlaceholder(placeholder);
        }
    }
}
