package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;

import dev.executors.InvalidSettingsException;
import dev.executors.InvalidSettingsException.Code;
import dev.executors.InvalidSettingsException.Fault;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A pool's configuration and overrides, and the settings that they merge into. It is immutable, and changes no pool.
 * The methods that take the pool throw {@link RefusedSettingsException} if it could not take the result.
 */
record PoolLayers(PoolSettings configured, Overrides overrides, PoolSettings merged) {

    /**
     * The layers after a request.
     *
     * @param requested the values that were asked for just now; unlike older ones, they are refused if they have no effect
     */
    PoolLayers withOverrides(PoolAdapter pool, Overrides next, Map<Setting, Object> requested) {
        return requireRevertible(pool, merge(pool, configured, next, requested));
    }

    /** The layers after a reload. Settings that are not live keep their values. */
    PoolLayers withConfiguration(PoolAdapter pool, PoolSettings next) {
        PoolSettings.Builder live = PoolSettings.builder();
        for (Setting setting : Setting.values()) {
            Object value = (setting.live() ? next : configured).given().get(setting);
            if (value != null) {
                live.inherit(setting, value);
            }
        }
        return requireRevertible(pool, merge(pool, live.build(), overrides, Map.of()));
    }

    /** The settings that a new configuration changes, and that are not live. */
    List<Setting> needingRestart(PoolSettings next) {
        return Arrays.stream(Setting.values())
                .filter(setting -> !setting.live() && !Objects.equals(next.get(setting), configured.get(setting)))
                .toList();
    }

    /** The layers without the overrides whose time is up. If some cannot go, the others do: a size must not prolong a pause. */
    PoolLayers expiredAt(PoolAdapter pool, long now) {
        Set<Setting> due = overrides.dueAt(now);
        try {
            return expiredAt(pool, now, due);
        } catch (RefusedSettingsException refused) {
            for (Setting setting : due) {
                try {
                    return expiredAt(pool, now, Overrides.SIZES.contains(setting) ? Overrides.SIZES : Set.of(setting));
                } catch (RefusedSettingsException alsoAlone) {
                    // The next may go.
                }
            }
            throw refused;
        }
    }

    private PoolLayers expiredAt(PoolAdapter pool, long now, Set<Setting> settings) {
        return merge(pool, configured, overrides.expiredAt(now, settings), Map.of());
    }

    /** The layers that explain the settings that a pool really has: each unexpected value becomes an override until then. */
    PoolLayers explaining(PoolSettings actual, long until) {
        Overrides next = overrides;
        for (Setting setting : Setting.values()) {
            Object value = actual.get(setting);
            if (value != null && !value.equals(merged.get(setting))) {
                boolean derived = !actual.given().containsKey(setting)
                        && !configured.given().containsKey(setting);
                next = derived ? next.without(Set.of(setting)) : next.with(Map.of(setting, value), until);
            }
        }
        return new PoolLayers(configured, next.differingFrom(configured), actual);
    }

    /** The value of each setting that the pool has and uses. */
    Map<Setting, Object> valuesInUse(PoolAdapter pool) {
        Map<Setting, Object> values = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            boolean has = pool instanceof ManagedAdapter managed
                    ? managed.has(setting)
                    : Overrides.SIZES.contains(setting) || merged.given().containsKey(setting);
            Object value = merged.get(setting);
            if (has && value != null) {
                values.put(setting, value);
            }
        }
        if (merged.queueType() == QueueType.UNBOUNDED || merged.queueType() == QueueType.SYNCHRONOUS) {
            values.remove(Setting.QUEUE_CAPACITY);
        }
        return values;
    }

    boolean hasValuesOf(PoolLayers other) {
        return differences(merged, other.merged).isEmpty();
    }

    static List<Difference> differences(PoolSettings before, PoolSettings after) {
        List<Difference> differences = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            Object from = before.get(setting);
            Object to = after.get(setting);
            if (from != null && to != null && !from.equals(to)) {
                differences.add(new Difference(Spelling.camelCase(setting), from, to));
            }
        }
        return List.copyOf(differences);
    }

    private static PoolLayers merge(
            PoolAdapter pool, PoolSettings configured, Overrides overrides, Map<Setting, Object> requested) {
        try {
            PoolSettings.Builder asRequested = overrides.over(configured);
            requested.forEach(asRequested::set);
            asRequested.build(); // only to check the requested values
            Overrides differing = overrides.differingFrom(configured);
            PoolSettings merged = differing.over(configured).build();
            pool.check(merged);
            return new PoolLayers(configured, differing, merged);
        } catch (IllegalArgumentException e) {
            throw refusal(pool, e);
        }
    }

    /** Refuses layers that are valid only while a timed override lasts, unless the present ones have that fault too. */
    private PoolLayers requireRevertible(PoolAdapter pool, PoolLayers next) {
        List<Problem> problems = next.problemsOfRevert(pool);
        if (problems.isEmpty() || problems.equals(problemsOfRevert(pool))) {
            return next;
        }
        throw new RefusedSettingsException(problems.stream()
                .map(problem -> Problem.of(
                        problem.key(), problem.value(), problem.cause() + " once the timed change ends", problem.fix()))
                .toList());
    }

    private List<Problem> problemsOfRevert(PoolAdapter pool) {
        try {
            expiredAt(pool, NEVER, overrides.timed().keySet());
            return List.of();
        } catch (RefusedSettingsException e) {
            return e.problems();
        }
    }

    /** Turns what the core or an adapter has thrown into problems. They name settings as YAML does. */
    static RefusedSettingsException refusal(PoolAdapter pool, IllegalArgumentException thrown) {
        if (thrown instanceof RefusedSettingsException refused) {
            return refused;
        }
        if (thrown instanceof InvalidSettingsException invalid) {
            return new RefusedSettingsException(
                    invalid.faults().stream().map(fault -> problem(pool, fault)).toList());
        }
        return new RefusedSettingsException(List.of(
                Problem.of("settings", null, "refused by " + pool.kind(), String.valueOf(thrown.getMessage()))));
    }

    private static Problem problem(PoolAdapter pool, Fault fault) {
        // The core's advice is to change the growth, which most adopted pools cannot do.
        boolean cannotGrow =
                fault.code() == Code.UNREACHABLE && !pool.changeable().contains(Setting.GROWTH);
        return Problem.of(
                fault.setting().key(),
                fault.value(),
                fault.problem(),
                cannotGrow ? "Change core-size instead." : fault.fix());
    }
}
