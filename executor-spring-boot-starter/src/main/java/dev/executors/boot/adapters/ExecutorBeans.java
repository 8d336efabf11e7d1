package dev.executors.boot.adapters;

import dev.executors.boot.PoolAdapter;
import dev.executors.boot.adapters.internal.hikari.HikariAdapter;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.TaskScheduler;

/** The executors and data sources that exist, whether a post-processor saw them or not. It never creates one. */
final class ExecutorBeans {
    private final ConfigurableListableBeanFactory beans;
    private final Map<String, ExecutorBean> byName = new ConcurrentHashMap<>();

    // One thread at a time reads the singletons.
    private final Map<String, Object> read = new HashMap<>();

    ExecutorBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    void beforeInitialization(Object bean, String name) {
        if (ConnectionPools.isHikari(bean) && isSingleton(name)) {
            HikariAdapter.prepare(bean);
        }
        boolean candidate = isExecutor(bean) && !(bean instanceof FactoryBean<?>);
        if (candidate && isSingleton(name) && !isReplaced(bean, name)) {
            ExecutorBean known = byName.computeIfAbsent(name, first -> new ExecutorBean());
            known.origin = bean;
            known.exposed = null;
        }
    }

    /** Returns what is known of the bean, if it is a singleton executor or its factory. */
    @Nullable
    ExecutorBean afterInitialization(Object bean, String name) {
        if (bean instanceof FactoryBean<?> factory) {
            return isSingleton(name) ? addFactory(name, factory) : null;
        }
        ExecutorBean known = byName.get(name);
        if (known == null || known.exposed != null || !isExecutor(bean)) {
            return null;
        }
        known.exposed = bean;
        return known;
    }

    /**
     * The executors, factories and data sources that are new since the last call, in the order of their creation. Forgets
     * the destroyed ones.
     */
    @SuppressWarnings("ReferenceEquality")
    List<String> newSingletons() {
        for (var entry : List.copyOf(read.entrySet())) {
            String name = entry.getKey();
            if (singleton(name) != entry.getValue()) {
                Optional.ofNullable(byName.get(name)).ifPresent(bean -> bean.forget(entry.getValue()));
                read.remove(name);
            }
        }
        List<String> added = new ArrayList<>();
        for (String name : beans.getSingletonNames()) {
            Object singleton = singleton(name);
            boolean mayHavePool = singleton instanceof FactoryBean<?>
                    || ConnectionPools.isSource(singleton)
                    || (singleton != null && isExecutor(singleton));
            if (mayHavePool && read.putIfAbsent(name, singleton) == null) {
                added.add(name);
            }
        }
        return added;
    }

    /** The factory would hand out an early reference to a bean that is being created. */
    private @Nullable Object singleton(String name) {
        return beans.containsSingleton(name) ? beans.getSingleton(name) : null;
    }

    /** Null for the factory of something else. */
    @Nullable
    ExecutorBean read(String name) {
        Object singleton = read.get(name);
        if (singleton instanceof FactoryBean<?> factory) {
            ExecutorBean bean = addFactory(name, factory);
            // If a bean depends on the product, it was made, perhaps before any post-processor could see it.
            if (bean != null
                    && bean.exposed == null
                    && bean.pools(beans).isEmpty()
                    && beans.getDependentBeans(name).length > 0) {
                bean.exposed = beans.getBean(name);
            }
            return bean;
        }
        ExecutorBean bean = byName.computeIfAbsent(name, first -> new ExecutorBean());
        bean.exposed = singleton;
        return bean;
    }

    private @Nullable ExecutorBean addFactory(String name, FactoryBean<?> factory) {
        if (!PoolKinds.isExecutor(factory.getObjectType()) || !factory.isSingleton()) {
            return null;
        }
        ExecutorBean bean = byName.computeIfAbsent(name, first -> new ExecutorBean());
        bean.origin = factory;
        return bean;
    }

    /** The executor beans that have no one instance. */
    List<Unmanaged> scoped() {
        return Stream.of(Executor.class, TaskScheduler.class)
                .flatMap(type -> Arrays.stream(beans.getBeanNamesForType(type, true, false)))
                // Only an existing FactoryBean is asked, since asking would create it.
                .filter(name -> beans.containsSingleton(name) ? !beans.isSingleton(name) : !isSingleton(name))
                .distinct()
                .map(name -> new Unmanaged(
                        ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name,
                        Optional.ofNullable(beans.getType(name, false))
                                .map(Class::getName)
                                .orElse("unknown"),
                        "It is no singleton, so there is no one pool to show.",
                        "Make it a singleton, or pass each instance to PoolRegistry.adopt."))
                .toList();
    }

    /** An adapter is registered as it is. */
    private static boolean isExecutor(Object bean) {
        return PoolKinds.isExecutor(bean.getClass()) && !(bean instanceof PoolAdapter);
    }

    private boolean isSingleton(String name) {
        return beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name).isSingleton();
    }

    /** Boot's executor is still built and post-processed when a primary pool has taken its place and its name. */
    private boolean isReplaced(Object bean, String name) {
        Class<?> type = beans.getType(name, false);
        return type != null && !type.isInstance(bean);
    }
}
