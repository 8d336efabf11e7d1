package dev.executors.boot.autoconfigure;

import org.springframework.beans.factory.FactoryBean;

/**
 * The bean of one declared pool. Look-ups by type see only the type that this names, so the pool can be one of Spring's
 * executors without becoming a candidate for work that names none.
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
