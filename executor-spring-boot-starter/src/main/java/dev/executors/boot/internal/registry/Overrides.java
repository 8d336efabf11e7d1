package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;
import static dev.executors.boot.internal.registry.SettingKey.SIZES;

import dev.executors.PoolSettings;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The values that were set on top of a pool's configuration. It is immutable. A timed value hides the lasting value of
 * the same setting until its deadline.
 */
record Overrides(Map<SettingKey, Object> lasting, Map<SettingKey, Timed> timed) {
    static final Overrides NONE = new Overrides(Map.of(), Map.of());

    /**
     * A value with a deadline on the {@link RegistryClock}.
     *
     * @param beneath the timed value that comes back then; only a trial that is being undone has one
     */
    record Timed(Object value, long until, @Nullable Timed beneath) {
        @Nullable
        Timed leftAt(long now) {
            return until > now ? this : beneath == null ? null : beneath.leftAt(now);
        }
    }

    /** The overrides in force. */
    Map<SettingKey, Object> values() {
        Map<SettingKey, Object> values = new TreeMap<>(lasting);
        timed.forEach((key, entry) -> values.put(key, entry.value()));
        return values;
    }

    Map<SettingKey, Instant> deadlines(LongFunction<Instant> wallTime) {
        Map<SettingKey, Instant> deadlines = new TreeMap<>();
        timed.forEach((key, entry) -> deadlines.put(key, wallTime.apply(entry.until())));
        return deadlines;
    }

    Set<SettingKey> dueAt(long now) {
        Set<SettingKey> due = new TreeSet<>();
        timed.forEach((key, entry) -> {
            if (entry.until() <= now) {
                due.add(key);
            }
        });
        return due;
    }

    long firstDeadline() {
        return firstDeadlineAfter(-1);
    }

    long firstDeadlineAfter(long now) {
        return timed.values().stream()
                .mapToLong(Timed::until)
                .filter(until -> until > now)
                .min()
                .orElse(NEVER);
    }

    boolean hasDeadline(long time) {
        return firstDeadlineAfter(time - 1) == time;
    }

    Map<SettingKey, Object> valuesUntil(long deadline) {
        Map<SettingKey, Object> values = values();
        values.keySet()
                .removeIf(key -> !timed.containsKey(key) || timed.get(key).until() != deadline);
        return values;
    }

    /** Sets values until a time, or for good if that is {@code NEVER}. */
    Overrides with(Map<SettingKey, Object> values, long until) {
        Overrides next = new Overrides(new TreeMap<>(lasting), new TreeMap<>(timed));
        values.forEach((key, value) -> {
            if (until == NEVER) {
                next.lasting.put(key, value);
                next.timed.remove(key);
            } else {
                next.timed.put(key, new Timed(value, until, null));
            }
        });
        return next;
    }

    Overrides without(Predicate<SettingKey> dropped) {
        Overrides next = new Overrides(new TreeMap<>(lasting), new TreeMap<>(timed));
        next.lasting.keySet().removeIf(dropped);
        next.timed.keySet().removeIf(dropped);
        return next;
    }

    /** Takes back the step from {@code before} to {@code after}, for each setting that has not been set again since. */
    Overrides undoing(Overrides before, Overrides after) {
        Overrides next = new Overrides(new TreeMap<>(lasting), new TreeMap<>(timed));
        for (SettingKey key : keysWith(before)) {
            if (agreesOn(key, after)) {
                next.lasting.compute(key, (same, tried) -> before.lasting.get(same));
                next.timed.compute(key, (same, tried) -> before.timed.get(same));
            }
        }
        return next;
    }

    /** Overrides that keep the values in force, and become the target when they expire, which they do at once. */
    Overrides dueToBecome(Overrides target, PoolSettings inForce, long now) {
        Overrides next = new Overrides(new TreeMap<>(target.lasting), new TreeMap<>(target.timed));
        for (SettingKey key : keysWith(target)) {
            if (!agreesOn(key, target)) {
                next.timed.put(key, new Timed(key.valueIn(inForce), now, target.timed.get(key)));
            }
        }
        return next;
    }

    private Set<SettingKey> keysWith(Overrides other) {
        Set<SettingKey> keys = new TreeSet<>(values().keySet());
        keys.addAll(other.values().keySet());
        return keys;
    }

    private boolean agreesOn(SettingKey key, Overrides other) {
        return Objects.equals(lasting.get(key), other.lasting.get(key))
                && Objects.equals(timed.get(key), other.timed.get(key));
    }

    /** With every deadline brought forward to now, at the latest. */
    Overrides allDueAt(long now) {
        Map<SettingKey, Timed> due = new TreeMap<>(timed);
        due.replaceAll((key, entry) -> new Timed(entry.value(), Math.min(entry.until(), now), null));
        return new Overrides(lasting, due);
    }

    /** Without those of the given settings' timed values whose time is up. */
    Overrides expiredAt(long now, Set<SettingKey> keys) {
        Map<SettingKey, Timed> left = new TreeMap<>(timed);
        keys.forEach(key -> left.computeIfPresent(key, (same, entry) -> entry.leftAt(now)));
        return new Overrides(lasting, left);
    }

    /** Forgets what only repeats the configuration, so that the next change of the configuration takes effect. */
    Overrides differingFrom(PoolSettings configured) {
        // A size that the configuration leaves out follows the other size. So forget it only if both sizes repeat.
        boolean sizesRepeat = SIZES.stream().allMatch(size -> repeats(configured, size));
        Overrides next = this;
        for (SettingKey key : values().keySet()) {
            boolean follows = SIZES.contains(key) && !key.isGivenIn(configured);
            if (follows ? sizesRepeat : repeats(configured, key)) {
                next = next.without(key::equals);
            }
        }
        return next;
    }

    private boolean repeats(PoolSettings configured, SettingKey key) {
        Object value = key.valueIn(configured);
        Timed entry = timed.get(key);
        return (!lasting.containsKey(key) || lasting.get(key).equals(value))
                && (entry == null || (entry.value().equals(value) && entry.beneath() == null));
    }

    /** A builder that inherits the configuration with these overrides on top. */
    PoolSettings.Builder over(PoolSettings configured) {
        Map<SettingKey, Object> values = SettingKey.givenIn(configured);
        values.putAll(values());
        PoolSettings.Builder builder = PoolSettings.builder();
        values.forEach((key, value) -> key.put(builder, value, false));
        return builder;
    }
}
