package dev.executors.boot.adapters;

import dev.executors.boot.adapters.internal.hikari.HikariAdapter;
import dev.executors.boot.internal.registry.FoundPool;
import dev.executors.boot.internal.registry.FoundPool.Foreign;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.SingletonBeanRegistry;

/** Finds the pools behind a data source, through public methods alone. It opens no connection, and creates no bean. */
record ConnectionPools(SingletonBeanRegistry beans, List<FoundPool> found) {
    private static final @Nullable Class<?> JDBC = PoolKinds.ifPresent("javax.sql.DataSource");
    private static final @Nullable Class<?> HIKARI = PoolKinds.ifPresent("com.zaxxer.hikari.HikariDataSource");
    private static final @Nullable Class<?> R2DBC = PoolKinds.ifPresent("io.r2dbc.spi.ConnectionFactory");

    /** Ends the walk through wrappers that form a circle. */
    private static final int MAX_DEPTH = 10;

    static boolean isSource(@Nullable Object bean) {
        return is(JDBC, bean) || is(R2DBC, bean);
    }

    static boolean isHikari(Object bean) {
        return is(HIKARI, bean) && !(bean instanceof Advised);
    }

    private static boolean is(@Nullable Class<?> type, @Nullable Object bean) {
        return type != null && type.isInstance(bean);
    }

    static List<FoundPool> behind(Object source, SingletonBeanRegistry beans) {
        ConnectionPools walk = new ConnectionPools(beans, new ArrayList<>());
        walk.visit("", source, 0);
        return walk.found;
    }

    private void visit(String key, Object source, int depth) {
        if (isHikari(source)) {
            if (found.stream().map(FoundPool::pool).noneMatch(source::equals)) {
                found.add(new Foreign(key, source, source, () -> new HikariAdapter(source, key.isEmpty(), beans)));
            }
            return;
        }
        if (source instanceof Advised && AopProxyUtils.getSingletonTarget(source) == null) {
            found.add(Remedies.lookedUp(key, source));
            return;
        }
        Object inner = source instanceof Advised ? AopProxyUtils.getSingletonTarget(source) : targetOf(source);
        if (inner == null || depth == MAX_DEPTH) {
            found.add(Remedies.otherDataSource(key, source, is(R2DBC, source)));
        } else if (inner instanceof Map<?, ?> targets) {
            targets.forEach((name, target) -> visit(word(name), target, depth + 1));
            Object fallback = ForeignPools.call(source, "getResolvedDefaultDataSource");
            if (fallback != null) {
                visit("default", fallback, depth + 1);
            }
        } else {
            visit(key, inner, depth + 1);
        }
    }

    private static String word(Object key) {
        return String.valueOf(key).replaceAll("[^\\p{L}\\p{N}]+", "-");
    }

    /**
     * Other libraries' wrappers have Spring JDBC's getters too. They come before the unwrapping, for which a router would choose a
     * target as if it served a request.
     */
    private static @Nullable Object targetOf(Object source) {
        Object targets = ForeignPools.call(source, "getResolvedDataSources");
        Object target = targets != null ? targets : ForeignPools.call(source, "getTargetDataSource");
        if (target != null) {
            return target;
        }
        try {
            return HIKARI != null && source instanceof DataSource jdbc && jdbc.isWrapperFor(HIKARI)
                    ? jdbc.unwrap(HIKARI)
                    : null;
        } catch (SQLException | UnsupportedOperationException noWrapper) {
            return null;
        }
    }
}
