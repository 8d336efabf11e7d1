package dev.executors.boot.internal.beans;

import org.springframework.beans.factory.FactoryBean;

/**
 * The bean of one declared pool. Look-ups by type see only {@link #getObjectType}. So the pool can implement Spring's
 * {@code TaskExecutor}, and still never get the tasks of an unqualified {@code @Async}.
 */
record PoolFactoryBean<T>(DeclaredPools pools, String name, Class<T> type) implements FactoryBean<T> {

    @Override
    public Class<T> getObjectType() {
        return type;
    }

    @Override
    public T getObject() {
        return pools.get(name, type);
    }
}
