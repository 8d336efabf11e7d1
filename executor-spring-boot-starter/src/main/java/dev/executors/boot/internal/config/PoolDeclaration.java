package dev.executors.boot.internal.config;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A pool or scheduler as the configuration has it, with the defaults merged in.
 *
 * @param beans the names of the beans that it uses, which may be {@link BeanSetting#NONE}
 */
public record PoolDeclaration(
        String name,
        boolean scheduler,
        PoolSettings settings,
        @Nullable Integer sizeLimit,
        Map<BeanSetting, String> beans) {

    /** Its key, such as {@code executors.pools.orders}. */
    public String path() {
        return Keys.groupOf(scheduler) + "." + name;
    }

    public Class<? extends ManagedExecutor> type() {
        return scheduler ? ManagedScheduler.class : ManagedPool.class;
    }

    /** Whether the configuration has the bean's key or the setting. */
    public boolean sets(BeanSetting bean, Setting setting) {
        return beans.containsKey(bean) || settings.given().containsKey(setting);
    }

    /** The name of the bean that it uses, if it uses one. */
    public Optional<String> bean(BeanSetting bean) {
        return Optional.ofNullable(beans.get(bean)).filter(name -> !name.equals(BeanSetting.NONE));
    }

    /** A change of the rejection handler needs a restart. Until then, the pool keeps its rejection policy too. */
    PoolSettings settingsUntilRestart(PoolDeclaration initial, PoolSettings running) {
        return scheduler || bean(BeanSetting.REJECTION_HANDLER).equals(initial.bean(BeanSetting.REJECTION_HANDLER))
                ? settings
                : settings.toBuilder()
                        .rejectionPolicy(running.rejectionPolicy())
                        .build();
    }
}
