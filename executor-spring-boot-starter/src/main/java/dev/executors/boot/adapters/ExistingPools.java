package dev.executors.boot.adapters;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Registers the application's own pools once it has started, and a lazy one when something else creates it. It never
 * creates, wraps or changes a bean.
 */
final class ExistingPools implements BeanPostProcessor, ApplicationListener<ContextRefreshedEvent> {
    private static final Log log = LogFactory.getLog(ExistingPools.class);

    private final ConfigurableApplicationContext context;

    // Guarded by this. Pools wait here until there is a registry.
    private final List<Found> waiting = new ArrayList<>();
    private @Nullable DefaultPoolRegistry registry;

    private record Found(String name, Consumer<DefaultPoolRegistry> registration) {}

    ExistingPools(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Consumer<DefaultPoolRegistry> registration = registrationOf(bean, name);
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        if (registration != null
                && beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name).isSingleton()
                && !isReplaced(bean, name)) {
            offer(new Found(name, registration));
        }
        return bean;
    }

    /** Boot's executor is still built and post-processed when a primary pool has taken its place and its name. */
    private boolean isReplaced(Object bean, String name) {
        Class<?> type = context.getBeanFactory().getType(name, false);
        return type != null && !type.isInstance(bean);
    }

    private static @Nullable Consumer<DefaultPoolRegistry> registrationOf(Object bean, String name) {
        if (bean instanceof PoolAdapter) {
            return null; // registered as an adapter, once the context is refreshed
        } else if (bean instanceof ManagedExecutor executor) {
            return pools -> registerUnlessPresent(pools, executor);
        } else if (bean instanceof ThreadPoolTaskExecutor pool) {
            return pools -> pools.register(name, new JdkPoolAdapter(pool));
        } else if (bean instanceof ThreadPoolTaskScheduler scheduler) {
            return pools -> pools.register(name, new JdkSchedulerAdapter(scheduler));
        } else if (bean instanceof ScheduledThreadPoolExecutor scheduler) {
            return pools -> pools.register(name, new JdkSchedulerAdapter(scheduler));
        } else if (bean instanceof ThreadPoolExecutor pool) {
            return pools -> pools.register(name, new JdkPoolAdapter(pool));
        }
        return null;
    }

    /** The declared pools are beans too, and are there already. */
    private static void registerUnlessPresent(DefaultPoolRegistry pools, ManagedExecutor executor) {
        if (pools.find(executor.name())
                .flatMap(RegisteredPool::executor)
                .filter(executor::equals)
                .isEmpty()) {
            pools.register(executor, null);
        }
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (!context.equals(event.getApplicationContext())) {
            return;
        }
        DefaultPoolRegistry pools = context.getBean(DefaultPoolRegistry.class);
        List<Found> found;
        synchronized (this) {
            if (registry != null) {
                return;
            }
            registry = pools;
            found = new ArrayList<>(waiting);
            waiting.clear();
        }
        context.getBeansOfType(PoolAdapter.class, false, false).forEach(pools::register);
        List<PoolAdapter> servers = WebServerPools.of(context);
        for (int i = 0; i < servers.size(); i++) {
            PoolAdapter server = servers.get(i);
            String name = i == 0 ? server.kind() : server.kind() + "-" + (i + 1);
            found.add(new Found(name, into -> into.register(name, server)));
        }
        found.forEach(pool -> adopt(pools, pool));
    }

    private void offer(Found pool) {
        DefaultPoolRegistry pools;
        synchronized (this) {
            pools = registry;
            if (pools == null) {
                waiting.add(pool);
                return;
            }
        }
        adopt(pools, pool);
    }

    /** The application did not ask for this, so a pool that cannot be adopted must not keep it from starting. */
    private static void adopt(DefaultPoolRegistry pools, Found pool) {
        try {
            pool.registration().accept(pools);
        } catch (RuntimeException e) {
            log.warn("The existing pool '%s' is left out of the executors endpoint: %s"
                    .formatted(pool.name(), e.getMessage()));
        }
    }
}
