package dev.executors.boot.autoconfigure;

import dev.executors.Setting;
import java.lang.reflect.Field;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ErrorHandler;
import org.springframework.util.ReflectionUtils;

/**
 * What the application's customizers and post-processors do to the executor or scheduler whose place a pool has taken.
 * Spring builds that bean as usual, where no look-up finds it, and it never runs a task. It has no getters for these
 * values, so its fields are read.
 */
final class ReplacedBean {
    private static final String DECORATOR = "taskDecorator";
    private static final String DECORATOR_PARTS = "taskDecorators";
    private static final String ERROR_HANDLER = "errorHandler";
    private static final String REJECTION_HANDLER = "rejectedExecutionHandler";
    private static final String THREAD_FACTORY = "threadFactory";

    private final Object bean;

    ReplacedBean(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        this.bean = target != null ? target : bean;
        if (this.bean instanceof ExecutorConfigurationSupport pool) {
            pool.shutdown();
        } else if (this.bean instanceof SimpleAsyncTaskExecutor simple) {
            simple.close();
        }
    }

    static String nameFor(String pool) {
        return "executorsReplacedBy-" + pool;
    }

    /** An inner bean keeps its own name, which a post-processor may test, only if it is a prototype. */
    static BeanDefinition definition(String name, BeanDefinition replaced) {
        replaced.setScope(BeanDefinition.SCOPE_PROTOTYPE);
        RootBeanDefinition definition = new RootBeanDefinition(ReplacedBean.class);
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, new BeanDefinitionHolder(replaced, name));
        return definition;
    }

    /** Innermost first. Some may be the application's {@code TaskDecorator} beans, which Boot's builder puts there. */
    List<TaskDecorator> decorators() {
        Object decorator = read(DECORATOR);
        Object parts = decorator instanceof CompositeTaskDecorator ? read(decorator, DECORATOR_PARTS) : null;
        return (parts instanceof Collection<?> all ? all.stream() : Stream.ofNullable(decorator))
                .map(TaskDecorator.class::cast)
                .toList();
    }

    @Nullable
    ErrorHandler errorHandler() {
        return (ErrorHandler) read(ERROR_HANDLER);
    }

    @Nullable
    Clock clock() {
        return bean instanceof TaskScheduler scheduler ? scheduler.getClock() : null;
    }

    /** Stops the start if the pool would lose something that it cannot take over, and its settings have not replaced it. */
    void checkNothingIsLost(PoolDeclaration pool, BeanFactory beans) {
        if (isWrapped() && !pool.beans().containsKey(BeanSetting.TASK_DECORATOR) && !isWrappedToo(pool, beans)) {
            throw lost(
                    pool,
                    "the wrapper " + bean.getClass().getName(),
                    "task-decorator to a TaskDecorator bean that does the same, or to none");
        }
        Object handler = read(REJECTION_HANDLER);
        if (handler != null
                && handler.getClass() != ThreadPoolExecutor.AbortPolicy.class
                && !pool.scheduler()
                && !pool.sets(BeanSetting.REJECTION_HANDLER, Setting.REJECTION_POLICY)) {
            throw lost(
                    pool,
                    "the rejection handler " + handler.getClass().getName(),
                    "rejection-policy to the policy that you want");
        }
        Object factory = read(THREAD_FACTORY);
        if (factory != null && factory != bean && !pool.sets(BeanSetting.THREAD_FACTORY, Setting.THREADS)) {
            throw lost(
                    pool,
                    "the thread factory " + factory.getClass().getName(),
                    "thread-factory to a ThreadFactory bean, or to none");
        }
    }

    private boolean isWrapped() {
        return !(bean instanceof ExecutorConfigurationSupport || bean instanceof SimpleAsyncTaskExecutor);
    }

    /** A post-processor that wraps every executor has also wrapped the bean that now has the place. */
    private boolean isWrappedToo(PoolDeclaration pool, BeanFactory beans) {
        String inPlace = DefaultRole.of(pool).beanName();
        return bean.getClass().isInstance(beans.getBean(beans.containsBean(inPlace) ? inPlace : pool.name()));
    }

    private static ExecutorWiringException lost(PoolDeclaration pool, String what, String fix) {
        return new ExecutorWiringException(
                "'%s' takes the place of Spring's %s, to which a customizer or post-processor gives %s. The pool cannot take that over."
                        .formatted(pool.name(), DefaultRole.of(pool).beanName(), what),
                "Set " + pool.path() + "." + fix + ".");
    }

    private @Nullable Object read(String name) {
        return isWrapped() ? null : read(bean, name);
    }

    private static @Nullable Object read(Object owner, String name) {
        Field field = ReflectionUtils.findField(owner.getClass(), name);
        if (field == null) {
            return null;
        }
        ReflectionUtils.makeAccessible(field);
        return ReflectionUtils.getField(field, owner);
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            for (Class<?> type : List.of(
                    ThreadPoolTaskExecutor.class,
                    ThreadPoolTaskScheduler.class,
                    SimpleAsyncTaskScheduler.class,
                    CompositeTaskDecorator.class)) {
                for (String name :
                        List.of(DECORATOR, DECORATOR_PARTS, ERROR_HANDLER, REJECTION_HANDLER, THREAD_FACTORY)) {
                    Field field = ReflectionUtils.findField(type, name);
                    if (field != null) {
                        hints.reflection().registerField(field);
                    }
                }
            }
        }
    }
}
