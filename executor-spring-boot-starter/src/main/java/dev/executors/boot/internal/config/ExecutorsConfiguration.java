package dev.executors.boot.internal.config;

import dev.executors.boot.internal.registry.ConfiguredKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A valid configuration: everything under {@code executors}, read at one moment.
 *
 * @param options the values of the keys that belong to no pool, such as {@code same-thread}
 * @param keys what the registry follows besides the settings of the declared pools
 */
public record ExecutorsConfiguration(
        Map<String, PoolDeclaration> pools, Map<String, Object> options, ConfiguredKeys keys) {

    /** The name of the primary scheduler or of the primary pool. */
    public Optional<String> primary(boolean scheduler) {
        return Optional.ofNullable((String) options.get(scheduler ? Keys.PRIMARY_SCHEDULER : Keys.PRIMARY_POOL));
    }

    public boolean sameThread() {
        return (boolean) options.getOrDefault(Keys.SAME_THREAD, false);
    }

    public boolean automaticFirstAid() {
        return (boolean) options.getOrDefault(Keys.AUTOMATIC_FIRST_AID, false);
    }

    Duration watchInterval() {
        return (Duration) options.getOrDefault(Keys.WATCH_INTERVAL, Duration.ofSeconds(1));
    }

    /** The keys that have changed since the start and need a restart. The registry adds those of the core's settings. */
    List<String> needingRestart(ExecutorsConfiguration initial) {
        List<String> changed = new ArrayList<>();
        for (String option : Keys.OPTIONS) {
            if (!Objects.equals(options.get(option), initial.options.get(option))) {
                changed.add(Keys.path(option));
            }
        }
        Set<String> addedOrRemoved = new TreeSet<>();
        initial.pools.values().forEach(pool -> addedOrRemoved.add(pool.path()));
        for (PoolDeclaration pool : pools.values()) {
            PoolDeclaration before = initial.pools.get(pool.name());
            if (before == null || !addedOrRemoved.remove(pool.path())) {
                addedOrRemoved.add(pool.path());
                continue;
            }
            for (BeanSetting bean : BeanSetting.values()) {
                if (!Objects.equals(pool.beans().get(bean), before.beans().get(bean))) {
                    changed.add(pool.path() + "." + bean.key());
                }
            }
            if (!Objects.equals(pool.sizeLimit(), before.sizeLimit())) {
                changed.add(pool.path() + "." + Keys.SIZE_LIMIT);
            }
        }
        changed.addAll(addedOrRemoved);
        return changed;
    }
}
