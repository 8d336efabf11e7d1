package dev.executors.boot.autoconfigure;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pool or scheduler as the configuration has it, with the defaults merged in.
 *
 * @param path its key, such as {@code executors.pools.orders}
 */
record PoolDeclaration(
        String name,
        String path,
        boolean scheduler,
        PoolSettings settings,
        @Nullable Integer sizeLimit,
        Map<BeanSetting, String> beans) {

    Class<? extends ManagedExecutor> type() {
        return scheduler ? ManagedScheduler.class : ManagedPool.class;
    }

    /** Whether the configuration decides a matter, by a bean or by a setting. */
    boolean sets(BeanSetting bean, Setting setting) {
        return beans.containsKey(bean) || settings.given().containsKey(setting);
    }

    /** The settings for a pool that started with other beans: a policy that swaps with a handler waits for the restart. */
    PoolSettings settingsBeside(Map<BeanSetting, String> runningBeans, PoolSettings running) {
        BeanSetting handler = BeanSetting.REJECTION_HANDLER;
        String name = beans.getOrDefault(handler, BeanSetting.NONE);
        return scheduler || name.equals(runningBeans.getOrDefault(handler, BeanSetting.NONE))
                ? settings
                : settings.toBuilder()
                        .rejectionPolicy(running.rejectionPolicy())
                        .build();
    }
}
