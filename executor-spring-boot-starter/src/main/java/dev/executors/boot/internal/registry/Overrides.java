package dev.executors.boot.internal.registry;

import dev.executors.PoolSettings;
import dev.executors.Setting;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The values that were set on top of a pool's configuration. It is immutable. A timed value hides the lasting value of
 * the same setting until its deadline.
 */
record Overrides(Map<Setting, Object> lasting, Map<Setting, Timed> timed) {
    static final Overrides NONE = new Overrides(Map.of(), Map.of());
    static final Set<Setting> SIZES = Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);

    record Timed(Object value, Instant until) {}

    /** The overrides in force. */
    Map<Setting, Object> values() {
        Map<Setting, Object> values = copy(lasting);
        timed.forEach((setting, entry) -> values.put(setting, entry.value()));
        return values;
    }

    Map<Setting, Instant> deadlines() {
        Map<Setting, Instant> deadlines = new EnumMap<>(Setting.class);
        timed.forEach((setting, entry) -> deadlines.put(setting, entry.until()));
        return deadlines;
    }

    boolean isDue(Instant now) {
        return timed.values().stream().anyMatch(entry -> !entry.until().isAfter(now));
    }

    Optional<Instant> firstDeadlineAfter(Instant now) {
        return timed.values().stream().map(Timed::until).filter(now::isBefore).min(Comparator.naturalOrder());
    }

    Overrides with(Map<Setting, Object> values, @Nullable Instant until) {
        Overrides next = new Overrides(copy(lasting), copy(timed));
        values.forEach((setting, value) -> {
            if (until == null) {
                next.lasting.put(setting, value);
                next.timed.remove(setting);
            } else {
                next.timed.put(setting, new Timed(value, until));
            }
        });
        return next;
    }

    Overrides without(Set<Setting> settings) {
        Overrides next = new Overrides(copy(lasting), copy(timed));
        next.lasting.keySet().removeAll(settings);
        next.timed.keySet().removeAll(settings);
        return next;
    }

    /** Takes back the step from {@code before} to {@code after}, for each setting that has not been set again since. */
    Overrides undoing(Overrides before, Overrides after) {
        Overrides next = new Overrides(copy(lasting), copy(timed));
        for (Setting setting : Setting.values()) {
            if (Objects.equals(lasting.get(setting), after.lasting.get(setting))
                    && Objects.equals(timed.get(setting), after.timed.get(setting))) {
                next.lasting.compute(setting, (key, tried) -> before.lasting.get(key));
                next.timed.compute(setting, (key, tried) -> before.timed.get(key));
            }
        }
        return next;
    }

    Overrides expiredAt(Instant now) {
        Map<Setting, Timed> left = copy(timed);
        left.values().removeIf(entry -> !entry.until().isAfter(now));
        return new Overrides(lasting, left);
    }

    /** Forgets what only repeats the configuration, so that the next change of the configuration takes effect. */
    Overrides differingFrom(PoolSettings configured) {
        // A size that the configuration leaves out follows the other size. So forget it only if both sizes repeat.
        boolean sizesRepeat = SIZES.stream().allMatch(size -> repeats(configured, size));
        Overrides next = this;
        for (Setting setting : values().keySet()) {
            boolean follows = SIZES.contains(setting) && !configured.given().containsKey(setting);
            if (follows ? sizesRepeat : repeats(configured, setting)) {
                next = next.without(Set.of(setting));
            }
        }
        return next;
    }

    private boolean repeats(PoolSettings configured, Setting setting) {
        Object value = configured.get(setting);
        return (!lasting.containsKey(setting) || lasting.get(setting).equals(value))
                && (!timed.containsKey(setting) || timed.get(setting).value().equals(value));
    }

    /** A builder that inherits the configuration with these overrides on top. */
    PoolSettings.Builder over(PoolSettings configured) {
        PoolSettings.Builder builder = configured.toBuilder();
        values().forEach(builder::inherit);
        return builder;
    }

    private static <V> Map<Setting, V> copy(Map<Setting, V> values) {
        Map<Setting, V> copy = new EnumMap<>(Setting.class);
        copy.putAll(values);
        return copy;
    }
}
