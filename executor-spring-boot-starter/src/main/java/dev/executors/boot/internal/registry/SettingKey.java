package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.SettingParser.UNSET;

import dev.executors.ObservedPool;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.Spelling;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One value of {@link PoolSettings}: a setting of the pool, or of the tasks with one name. The registry treats both alike.
 *
 * @param task null for the pool's own setting
 */
public record SettingKey(@Nullable String task, Setting setting) implements Comparable<SettingKey> {
    static final Set<SettingKey> SIZES = Set.of(of(Setting.CORE_SIZE), of(Setting.MAX_SIZE));

    public static SettingKey of(Setting setting) {
        return new SettingKey(null, setting);
    }

    /** Every key in which these settings can differ. */
    static Set<SettingKey> allOf(PoolSettings... settings) {
        Set<SettingKey> keys = new TreeSet<>();
        Arrays.stream(Setting.values()).forEach(setting -> keys.add(of(setting)));
        Arrays.stream(settings).forEach(each -> keys.addAll(givenIn(each).keySet()));
        return keys;
    }

    static Stream<SettingKey> differing(PoolSettings one, PoolSettings other) {
        return allOf(one, other).stream().filter(key -> !key.agrees(one, other));
    }

    static Map<SettingKey, Object> givenIn(PoolSettings settings) {
        Map<SettingKey, Object> given = new TreeMap<>();
        settings.given().forEach((setting, value) -> given.put(of(setting), value));
        settings.tasks()
                .forEach((task, own) ->
                        own.forEach((setting, value) -> given.put(new SettingKey(task, setting), value)));
        return given;
    }

    /** The values of one name or, for null, those of the pool. */
    static <V> Map<Setting, V> select(@Nullable String task, Map<SettingKey, V> values) {
        Map<Setting, V> selected = new EnumMap<>(Setting.class);
        values.forEach((key, value) -> {
            if (Objects.equals(key.task, task)) {
                selected.put(key.setting, value);
            }
        });
        return selected;
    }

    /** {@link SettingParser#UNSET} if it has none. A name with no timeout of its own follows the pool's, so 0 differs. */
    Object valueIn(PoolSettings settings) {
        Object value = task == null ? settings.get(setting) : given(settings);
        if (value == null) {
            return setting == Setting.PAUSED ? false : UNSET;
        }
        return setting == Setting.MAX_RUNNING && value.equals(Integer.MAX_VALUE) ? UNSET : value;
    }

    boolean isGivenIn(PoolSettings settings) {
        return given(settings) != null;
    }

    private @Nullable Object given(PoolSettings settings) {
        return (task == null ? settings.given() : settings.tasks().getOrDefault(task, Map.of())).get(setting);
    }

    boolean isIn(Difference difference) {
        return difference.key().equals(Spelling.camelCase(setting)) && Objects.equals(difference.task(), task);
    }

    boolean agrees(PoolSettings one, PoolSettings other) {
        return valueIn(one).equals(valueIn(other));
    }

    /** The settings that the pool can change for this key's name, or for itself. */
    Set<Setting> changeableIn(ObservedPool pool) {
        return task == null ? pool.changeable() : pool.changeablePerTask();
    }

    /** A value for this key, or nothing if the parser has reported a problem. */
    public Optional<?> read(SettingParser parser) {
        return task == null ? parser.asValueOf(setting) : parser.asValueOfTask(setting);
    }

    /** Gives the builder the value, unless that is to have none. One that is not stated is inherited. */
    public void put(PoolSettings.Builder builder, Object value, boolean stated) {
        if (setting.live() && value.equals(UNSET)) {
            return;
        }
        if (task != null) {
            builder.task(task, setting, value);
        } else if (stated) {
            builder.set(setting, value);
        } else {
            builder.inherit(setting, value);
        }
    }

    /** As it follows the pool's name in the configuration: {@code core-size}, {@code tasks[export].paused}. */
    public String path() {
        return task == null ? setting.key() : "tasks[" + task + "]." + setting.key();
    }

    @Override
    public int compareTo(SettingKey other) {
        // No task has an empty name, so the pool's own settings come first.
        int byTask = Objects.toString(task, "").compareTo(Objects.toString(other.task, ""));
        return byTask != 0 ? byTask : setting.compareTo(other.setting);
    }
}
