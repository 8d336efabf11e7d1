package dev.executors.boot.internal.config;

import dev.executors.InvalidSettingsException;
import dev.executors.InvalidSettingsException.Code;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.AdoptedNames;
import dev.executors.boot.internal.registry.ConfiguredKeys;
import dev.executors.boot.internal.registry.ConfiguredKeys.PoolKeys;
import dev.executors.boot.internal.registry.ConfiguredKeys.Reloaded;
import dev.executors.boot.internal.registry.ConfiguredKeys.Value;
import dev.executors.boot.internal.registry.SettingKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Binds the {@link ConfiguredKeys}: the values under {@code executors.adopted}, and the reloaded values of every pool.
 * It refuses what no adopted pool could take. The rest is for the registry to judge, which knows the pools.
 */
record KeysBinder(ConfigBinder binder, Problems problems, Predicate<ConfigEntry> isReloaded) {

    /** Takes the pools that are declared now, and those that still run because they were. */
    ConfiguredKeys bind(Collection<PoolDeclaration> declarations) {
        Map<String, PoolKeys> declared = new HashMap<>();
        for (PoolName pool : binder.keys.pools.values()) {
            Map<SettingKey, List<ConfigEntry>> candidates = binder.keys.live(pool.path());
            binder.keys
                    .live(Keys.path(Keys.DEFAULTS))
                    .forEach((key, defaults) -> candidates
                            .computeIfAbsent(key, absent -> new ArrayList<>())
                            .addAll(defaults));
            declared.put(pool.name(), new PoolKeys(Map.of(), reloaded(pool.path(), candidates)));
        }
        Map<String, PoolKeys> adopted = new LinkedHashMap<>();
        for (String name : binder.keys.adopted.keySet()) {
            Map<SettingKey, List<ConfigEntry>> candidates = binder.keys.live(Keys.adoptedPath(name));
            if (AdoptedNames.isExact(name) && isSpelledAs(AdoptedNames.relaxed(name), name)) {
                binder.keys
                        .live(Keys.adoptedPath(AdoptedNames.relaxed(name)))
                        .forEach((key, relaxed) -> candidates.merge(key, relaxed, KeyTable::byRank));
            }
            adopted.put(name, bindAdopted(name, candidates, declarations));
        }
        return new ConfiguredKeys(declared, adopted);
    }

    private PoolKeys bindAdopted(
            String name, Map<SettingKey, List<ConfigEntry>> candidates, Collection<PoolDeclaration> declarations) {
        Map<SettingKey, ConfigEntry> entries = new TreeMap<>();
        candidates.forEach((key, found) -> entries.put(key, found.get(0)));
        declarations.stream()
                .filter(pool -> AdoptedNames.reaches(name, pool.name()) && isSpelledAs(name, pool.name()))
                .findFirst()
                .ifPresent(pool -> entries.values()
                        .forEach(entry ->
                                problems.badValue(entry, "names a declared pool", "Move it to " + pool.path() + ".")));
        String written = Objects.requireNonNull(binder.keys.adopted.get(name));
        return new PoolKeys(written, values(entries), reloaded(Keys.adoptedPath(written), candidates));
    }

    /** Whether the keys of an exact or relaxed name were written with the words of this pool. */
    private boolean isSpelledAs(String name, String pool) {
        return !Spelling.haveOtherWords(binder.keys.adopted.getOrDefault(name, name), pool);
    }

    private Map<SettingKey, Value> values(Map<SettingKey, ConfigEntry> entries) {
        Map<SettingKey, Value> values = new TreeMap<>();
        Map<String, ConfigEntry> entriesByValue = new HashMap<>();
        PoolSettings.Builder settings = PoolSettings.builder();
        entries.forEach((key, entry) -> binder.parse(entry, key).ifPresent(value -> {
            values.put(key, new Value(entry.key(), value, shown(entry, value), entry.toString()));
            entriesByValue.putIfAbsent(Setting.format(value), entry);
            key.put(settings, value, true);
        }));
        try {
            settings.build();
        } catch (InvalidSettingsException e) {
            for (var fault : e.faults()) {
                ConfigEntry entry = entries.get(new SettingKey(fault.task(), fault.setting()));
                // Whether a size can be reached depends on the pool's own growth.
                if (entry != null && fault.code() != Code.UNREACHABLE) {
                    problems.badValue(
                            entry,
                            problems.showValuesIn(fault.problem(), entriesByValue),
                            problems.showValuesIn(fault.fix(), entriesByValue));
                }
            }
        }
        return values;
    }

    private Map<SettingKey, Reloaded> reloaded(String path, Map<SettingKey, List<ConfigEntry>> candidates) {
        Map<SettingKey, Reloaded> reloaded = new TreeMap<>();
        candidates.forEach((key, entries) -> reloaded(path, key, entries).ifPresent(value -> reloaded.put(key, value)));
        return reloaded;
    }

    /** Takes the entries that could give the setting its value, with the one that does first. */
    private Optional<Reloaded> reloaded(String path, SettingKey key, List<ConfigEntry> entries) {
        List<ConfigEntry> candidates = entries.stream().filter(isReloaded).toList();
        // A pool's own key is meant to win over a default, unless it comes from a higher source.
        if (candidates.isEmpty() || candidates.get(0).rank() < entries.get(0).rank()) {
            return Optional.empty();
        }
        ConfigEntry entry = candidates.get(0);
        ConfigEntry winner = entries.get(0);
        Object value = binder.parseQuietly(entry, key).orElse(null);
        boolean prevails = binder.parseQuietly(winner, key).equals(Optional.ofNullable(value));
        return Optional.of(
                new Reloaded(path + "." + key.path(), value, shown(entry, value), prevails ? null : winner.describe()));
    }

    /** A valid setting that is written out is no secret. What a placeholder brings, or what cannot be read, may be one. */
    private static String shown(ConfigEntry entry, @Nullable Object value) {
        return value == null || entry.text().contains("${") ? ValueDisplay.HIDDEN.show(entry) : Setting.format(value);
    }
}
