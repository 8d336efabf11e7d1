package dev.executors.boot.autoconfigure;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolListener;
import dev.executors.RejectionHandler;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.task.TaskDecorator;

/**
 * Builds the declared pools. A listener, decorator, handler or thread factory may
 * itself inject a pool, so none of them is created before its first use or the end of the start.
 */
final class DeclaredPools implements SmartInitializingSingleton, DisposableBean {
    private final Map<String, ManagedExecutor> executors = new LinkedHashMap<>();
    private final List<Deferred<?>> collaborators = new ArrayList<>();
    private final ExecutorsConfiguration configuration;
    private final ListableBeanFactory beanFactory;
    private final TaskDecorators decorators;
    private final DefaultPoolRegistry registry;

    DeclaredPools(
            ExecutorsConfiguration configuration,
            ListableBeanFactory beanFactory,
            TaskDecorators decorators,
            DefaultPoolRegistry registry) {
        this.configuration = configuration;
        this.beanFactory = beanFactory;
        this.decorators = decorators;
        this.registry = registry;
        try {
            for (PoolDeclaration pool : configuration.pools().values()) {
                ManagedExecutor executor = build(pool);
                executors.put(pool.name(), executor);
                registry.register(executor, pool.sizeLimit());
            }
        } catch (RuntimeException e) {
            destroy();
            throw e;
        }
    }

    DefaultPoolRegistry registry() {
        return registry;
    }

    <T> T get(String name, Class<T> type) {
        ManagedExecutor executor = executors.get(name);
        if (!type.isInstance(executor)) {
            throw new IllegalStateException("The pool '" + name + "' was declared when Spring AOT processed the"
                    + " application, and is not now. Declare it again, or rebuild the application.");
        }
        return type.cast(executor);
    }

    private ManagedExecutor build(PoolDeclaration pool) {
        Deferred<Optional<ReplacedBean>> replaced = defer(() -> replacedBy(pool));
        if (pool.scheduler()) {
            return configure(ManagedScheduler.builder(pool.name()), pool, replaced)
                    .build(builder -> new SpringScheduler(builder, replaced::get));
        }
        ManagedPool.Builder builder = configure(ManagedPool.builder(pool.name()), pool, replaced);
        return (configuration.sameThread() ? builder.sameThread() : builder).build(SpringPool::new);
    }

    private <B extends ManagedExecutor.Builder<B, ?>> B configure(
            B builder, PoolDeclaration pool, Deferred<Optional<ReplacedBean>> replaced) {
        bean(pool, BeanSetting.THREAD_FACTORY, ThreadFactory.class)
                .ifPresent(
                        factory -> builder.threadFactory(task -> factory.get().newThread(task)));
        bean(pool, BeanSetting.REJECTION_HANDLER, RejectionHandler.class)
                .ifPresent(handler -> builder.rejectionHandler((task, full) -> reject(handler.get(), task, full)));
        if (isDecorated(pool)) {
            String name = pool.beans().get(BeanSetting.TASK_DECORATOR);
            Deferred<TaskDecorator> decorator = defer(() -> decorators.of(name, replaced.get()));
            builder.taskDecorator(task -> decorator.get().decorate(task));
        }
        return builder.settings(pool.settings());
    }

    private static boolean isDecorated(PoolDeclaration pool) {
        return !BeanSetting.NONE.equals(pool.beans().get(BeanSetting.TASK_DECORATOR));
    }

    private Optional<ReplacedBean> replacedBy(PoolDeclaration pool) {
        return Optional.of(ReplacedBean.nameFor(pool.name()))
                .filter(beanFactory::containsBeanDefinition)
                .map(name -> beanFactory.getBean(name, ReplacedBean.class));
    }

    private static void reject(RejectionHandler handler, Runnable task, ManagedExecutor pool) {
        try {
            handler.rejected(task, pool);
        } catch (RejectedExecutionException e) {
            // A subclass is the application's own, and its callers may catch it.
            throw e.getClass() == RejectedExecutionException.class
                    ? Callers.rejection(String.valueOf(e.getMessage()), e)
                    : e;
        }
    }

    private <T> Optional<Deferred<T>> bean(PoolDeclaration pool, BeanSetting setting, Class<T> type) {
        return Optional.ofNullable(pool.beans().get(setting))
                .filter(name -> !name.equals(BeanSetting.NONE))
                .map(name -> defer(() -> beanFactory.getBean(name, type)));
    }

    private <T> Deferred<T> defer(Supplier<T> lookup) {
        Deferred<T> deferred = new Deferred<>(lookup);
        collaborators.add(deferred);
        return deferred;
    }

    @Override
    public void afterSingletonsInstantiated() {
        collaborators.forEach(Deferred::get);
        beanFactory
                .getBeanProvider(PoolListener.class)
                .orderedStream()
                .forEach(listener -> executors.values().forEach(executor -> executor.addListener(listener)));
        for (PoolDeclaration pool : configuration.pools().values()) {
            replacedBy(pool).ifPresent(replaced -> replaced.checkNothingIsLost(pool, beanFactory));
            if (isDecorated(pool) && (pool.scheduler() || !configuration.sameThread())) {
                String factory = pool.beans().getOrDefault(BeanSetting.THREAD_FACTORY, BeanSetting.NONE);
                decorators
                        .context
                        .cleaners(!factory.equals(BeanSetting.NONE))
                        .forEach(get(pool.name(), ManagedExecutor.class)::addListener);
            }
        }
    }

    /** The pools have drained by now, unless the start failed. */
    @Override
    public void destroy() {
        executors.values().forEach(ManagedExecutor::shutdownNow);
        registry.close();
    }

    /** Takes no lock, which could deadlock with the bean factory's; two threads that race get the same beans. */
    private static final class Deferred<T> {
        private final Supplier<T> lookup;
        private volatile @Nullable T value;

        Deferred(Supplier<T> lookup) {
            this.lookup = lookup;
        }

        T get() {
            T known = value;
            if (known == null) {
                known = lookup.get();
                value = known;
            }
            return known;
        }
    }
}
