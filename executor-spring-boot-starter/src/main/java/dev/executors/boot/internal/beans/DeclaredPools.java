package dev.executors.boot.internal.beans;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolListener;
import dev.executors.RejectionHandler;
import dev.executors.boot.internal.config.BeanSetting;
import dev.executors.boot.internal.config.ExecutorsConfiguration;
import dev.executors.boot.internal.config.PoolDeclaration;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.task.Callers;
import dev.executors.boot.internal.task.SpringPool;
import dev.executors.boot.internal.task.SpringScheduler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;

/**
 * Builds the declared pools. A listener, decorator, handler or thread factory may itself inject a pool. So each of those
 * beans is looked up on its first use, or at the end of the start.
 */
public final class DeclaredPools implements SmartInitializingSingleton, DisposableBean {
    private final Map<String, ManagedExecutor> executors = new LinkedHashMap<>();
    private final List<Deferred<?>> collaborators = new ArrayList<>();
    private final ExecutorsConfiguration configuration;
    private final ListableBeanFactory beanFactory;
    private final ObjectProvider<TaskDecorator> sharedDecorators;
    private final Deferred<TaskContext> context;
    private final DefaultPoolRegistry registry;

    public DeclaredPools(
            ExecutorsConfiguration configuration,
            ConfigurableListableBeanFactory beanFactory,
            ObjectProvider<TaskDecorator> sharedDecorators,
            DefaultPoolRegistry registry) {
        this.configuration = configuration;
        this.beanFactory = beanFactory;
        this.sharedDecorators = sharedDecorators;
        this.context = new Deferred<>(() -> new TaskContext(beanFactory.getBeanClassLoader()));
        this.registry = registry;
        try {
            for (PoolDeclaration pool : configuration.pools().values()) {
                ManagedExecutor executor = build(pool);
                executors.put(pool.name(), executor);
                registry.declare(executor, pool.sizeLimit());
            }
        } catch (RuntimeException e) {
            destroy();
            throw e;
        }
    }

    public DefaultPoolRegistry registry() {
        return registry;
    }

    /** The declared pools and schedulers, by name. */
    public Map<String, ManagedExecutor> executors() {
        return Map.copyOf(executors);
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

        Deferred<TaskDecorator> decorator = defer(() -> isDecorated(pool) ? decoratorOf(pool) : task -> task);
        if (pool.scheduler()) {
            Deferred<Optional<ReplacedBean>> replaced = defer(() -> replacedBy(pool));
            Deferred<SpringScheduler> scheduler = defer(() -> get(pool.name(), SpringScheduler.class));
            return configure(ManagedScheduler.builder(pool.name()), pool)
                    .taskDecorator(
                            task -> decorator.get().decorate(scheduler.get().withErrorHandler(task)))
                    .build(builder -> new SpringScheduler(
                            builder,
                            () -> replaced.get().map(ReplacedBean::errorHandler),
                            () -> replaced.get().map(ReplacedBean::clock)));
        }
        ManagedPool.Builder builder = configure(ManagedPool.builder(pool.name()), pool);
        if (isDecorated(pool)) {
            builder.taskDecorator(task -> decorator.get().decorate(task));
        }
        return (configuration.sameThread() ? builder.sameThread() : builder).build(SpringPool::new);
    }

    private <B extends ManagedExecutor.Builder<B, ?>> B configure(B builder, PoolDeclaration pool) {
        Optional<ThreadUser> user = context.get().newThreadUser();
        bean(pool, BeanSetting.THREAD_FACTORY, ThreadFactory.class)
                .ifPresent(factory -> builder.threadFactory(worker -> user.isPresent()
                        ? user.get().newThread(factory.get(), worker)
                        : factory.get().newThread(worker)));
        bean(pool, BeanSetting.REJECTION_HANDLER, RejectionHandler.class)
                .ifPresent(
                        handler -> builder.rejectionHandler((task, full) -> Callers.reject(handler.get(), task, full)));
        if (hasOwnThreads(pool)) {
            // Before the application's listeners, which may set values.
            user.ifPresent(builder::listener);
            context.get().transmittableValues().ifPresent(builder::listener);
        }
        return builder.settings(pool.settings());
    }

    /** Its named decorator or else the application's, inside the caller's context. */
    private TaskDecorator decoratorOf(PoolDeclaration pool) {
        Set<TaskDecorator> innermostFirst = new LinkedHashSet<>();
        String name = pool.beans().get(BeanSetting.TASK_DECORATOR);
        if (name != null) {
            innermostFirst.add(beanFactory.getBean(name, TaskDecorator.class));
        } else {
            // Boot 3 applies a decorator only if it is the only or the primary one; later versions apply all, in order.
            boolean boot3 = String.valueOf(SpringBootVersion.getVersion()).startsWith("3.");
            (boot3 ? Stream.ofNullable(sharedDecorators.getIfUnique()) : sharedDecorators.orderedStream())
                    .forEach(innermostFirst::add);
            replacedBy(pool).ifPresent(bean -> innermostFirst.addAll(bean.decorators()));
        }
        innermostFirst.add(context.get());
        return innermostFirst.size() == 1 ? context.get() : new CompositeTaskDecorator(innermostFirst);
    }

    private static boolean isDecorated(PoolDeclaration pool) {
        return !BeanSetting.NONE.equals(pool.beans().get(BeanSetting.TASK_DECORATOR));
    }

    private boolean hasOwnThreads(PoolDeclaration pool) {
        return pool.scheduler() || !configuration.sameThread();
    }

    private Optional<ReplacedBean> replacedBy(PoolDeclaration pool) {
        return Optional.of(ReplacedBean.nameFor(pool.name()))
                .filter(beanFactory::containsBeanDefinition)
                .map(name -> beanFactory.getBean(name, ReplacedBean.class));
    }

    private <T> Optional<Deferred<T>> bean(PoolDeclaration pool, BeanSetting setting, Class<T> type) {
        return pool.bean(setting).map(name -> defer(() -> beanFactory.getBean(name, type)));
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
            if (isDecorated(pool) && hasOwnThreads(pool)) {
                get(pool.name(), ManagedExecutor.class)
                        .addListener(context.get().cleaner());
            }
        }
    }

    /** The pools have drained by now, unless the start failed. */
    @Override
    public void destroy() {
        executors.values().forEach(ManagedExecutor::shutdownNow);
        registry.close();
    }

    /** A lazy value. A lock could deadlock with the bean factory's, and two threads that race get the same beans. */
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
