package dev.executors.boot.internal.beans;

import org.springframework.beans.factory.FactoryBean;

/**
 * The bean of one declared pool. Look-ups by type see only {@link #getObjectType}. So the pool can implement Spring's
 * {@code TaskExecutor}, and still never get the tasks of an unqualified {@code @Async}.
 */
final class PoolFactoryBean<T> implements FactoryBean<T> {
    private final DeclaredPools pools;
    private final String name;
    private final Class<T> type;

    PoolFactoryBean(DeclaredPools pools, String name, Class<T> type) {
        this.pools = pools;
        this.name = name;
        this.type = type;
    }

    @Override
    public Class<T> getObjectType() {
        return type;
    }

    @Override
    public T getObject() {
        return pools.get(name, type);
    }
}
