package dev.executors.boot.autoconfigure;

import dev.executors.Setting;
import dev.executors.boot.internal.Spelling;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys of one pool, of one scheduler or of the defaults, each from the source that takes precedence. */
final class ConfigSection {
    static final String SIZE_LIMIT = "size-limit";

    /** Every key that a section may have. */
    static final List<String> KEYS = Stream.of(
                    Arrays.stream(Setting.values()).map(Setting::key),
                    Arrays.stream(BeanSetting.values()).map(BeanSetting::key),
                    Stream.of(SIZE_LIMIT))
            .flatMap(keys -> keys)
            .toList();

    final String name;
    final boolean scheduler;
    final ConfigEntry firstEntry;
    final Map<String, ConfigEntry> entries = new LinkedHashMap<>();

    ConfigSection(String name, boolean scheduler, ConfigEntry firstEntry) {
        this.name = name;
        this.scheduler = scheduler;
        this.firstEntry = firstEntry;
    }

    /** The one of {@code keys} that is meant by any of its spellings. */
    static Optional<String> keyNamed(String spelling, List<String> keys) {
        String uniform = Spelling.uniform(spelling);
        return keys.stream()
                .filter(key -> Spelling.uniform(key).equals(uniform))
                .findFirst();
    }

    String path() {
        return (scheduler ? "executors.schedulers." : "executors.pools.") + name;
    }
}
