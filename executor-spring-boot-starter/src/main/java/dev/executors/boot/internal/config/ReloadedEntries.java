package dev.executors.boot.internal.config;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells the entries that are meant for a running fleet from those that are meant to be outranked, as
 * {@code application.yml} is by a variable. An entry counts if its source exists to be reloaded, or if it is new since
 * the start.
 */
final class ReloadedEntries {
    /** The watched file, Config Server, and whatever Spring Cloud's bootstrap phase brings. */
    private static final List<String> SOURCE_PREFIXES =
            List.of(WatchedFile.SOURCE_PREFIX, "configserver:", "bootstrapProperties-");

    private final Set<Entry> atStart = new HashSet<>();

    private record Entry(String source, String key, String text) {
        Entry(ConfigEntry entry) {
            this(entry.source().getName(), entry.key(), entry.text());
        }
    }

    /** The test for the first configuration. It remembers the entries that it is given. */
    boolean atStart(ConfigEntry entry) {
        atStart.add(new Entry(entry));
        return hasReloadableSource(entry);
    }

    boolean later(ConfigEntry entry) {
        return hasReloadableSource(entry) || !atStart.contains(new Entry(entry));
    }

    private static boolean hasReloadableSource(ConfigEntry entry) {
        return SOURCE_PREFIXES.stream().anyMatch(entry.source().getName()::startsWith);
    }
}
