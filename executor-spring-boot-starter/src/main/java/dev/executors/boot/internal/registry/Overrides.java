package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;

import dev.executors.PoolSettings;
import dev.executors.Setting;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values that were set on top of a pool's configuration. It is immutable. A timed value hides the lasting value of
 * the same setting until its deadline.
 */
record Overrides(Map<Setting, Object> lasting, Map<Setting, Timed> timed) {
    static final Overrides NONE = new Overrides(Map.of(), Map.of());
    static final Set<Setting> SIZES = Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);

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
    Map<Setting, Object> values() {
        Map<Setting, Object> values = copy(lasting);
        timed.forEach((setting, entry) -> values.put(setting, entry.value()));
        return values;
    }

    Map<Setting, Instant> deadlines(LongFunction<Instant> wallTime) {
        Map<Setting, Instant> deadlines = new EnumMap<>(Setting.class);
        timed.forEach((setting, entry) -> deadlines.put(setting, wallTime.apply(entry.until())));
        return deadlines;
    }

    boolean isDue(long now) {
        return firstDeadline() <= now;
    }

    Set<Setting> dueAt(long now) {
        Set<Setting> due = EnumSet.noneOf(Setting.class);
        timed.forEach((setting, entry) -> {
            if (entry.until() <= now) {
                due.add(setting);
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

    /** Sets values until a time, or for good if that is {@code NEVER}. */
    Overrides with(Map<Setting, Object> values, long until) {
        Overrides next = new Overrides(copy(lasting), copy(timed));
        values.forEach((setting, value) -> {
            if (until == NEVER) {
                next.lasting.put(setting, value);
                next.timed.remove(setting);
            } else {
                next.timed.put(setting, new Timed(value, until, null));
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
            if (agreesOn(setting, after)) {
                next.lasting.compute(setting, (key, tried) -> before.lasting.get(key));
                next.timed.compute(setting, (key, tried) -> before.timed.get(key));
            }
        }
        return next;
    }

    /** Overrides that keep the values in force, and become the target when they expire, which they do at once. */
    Overrides dueToBecome(Overrides target, PoolSettings inForce, long now) {
        Overrides next = new Overrides(copy(target.lasting), copy(target.timed));
        for (Setting setting : Setting.values()) {
            Object value = inForce.get(setting);
            if (value != null && !agreesOn(setting, target)) {
                next.timed.put(setting, new Timed(value, now, target.timed.get(setting)));
            }
        }
        return next;
    }

    private boolean agreesOn(Setting setting, Overrides other) {
        return Objects.equals(lasting.get(setting), other.lasting.get(setting))
                && Objects.equals(timed.get(setting), other.timed.get(setting));
    }

    /** With every deadline brought forward to now, at the latest. */
    Overrides allDueAt(long now) {
        Map<Setting, Timed> due = copy(timed);
        due.replaceAll((setting, entry) -> new Timed(entry.value(), Math.min(entry.until(), now), null));
        return new Overrides(lasting, due);
    }

    /** Without those of the given settings' timed values whose time is up. */
    Overrides expiredAt(long now, Set<Setting> settings) {
        Map<Setting, Timed> left = copy(timed);
        settings.forEach(setting -> left.computeIfPresent(setting, (key, entry) -> entry.leftAt(now)));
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
        Timed entry = timed.get(setting);
        return (!lasting.containsKey(setting) || lasting.get(setting).equals(value))
                && (entry == null || (entry.value().equals(value) && entry.beneath() == null));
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
