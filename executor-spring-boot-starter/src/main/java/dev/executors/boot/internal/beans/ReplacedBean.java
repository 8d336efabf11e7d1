package dev.executors.boot.internal.beans;

import dev.executors.Setting;
import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Fields;
import dev.executors.boot.internal.config.BeanSetting;
import dev.executors.boot.internal.config.PoolDeclaration;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConstructorArgumentValues;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.SimpleAsyncTaskSchedulerBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskSchedulerBuilder;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ErrorHandler;

/**
 * The executor or scheduler that a pool replaces. It is built and post-processed as usual, to learn what the
 * application's customizers do to it, but it never runs a task. It has no getters for these values, so its fields are
 * read.
 */
final class ReplacedBean {
    private final Object bean;
    private final ReplacedValues values;

    /** Takes the class of the bean as Boot declared it, empty if Boot declared none, and the name to process it under. */
    ReplacedBean(AutowireCapableBeanFactory beans, boolean scheduler, String bootType, String name) {
        Object raw = build(beans, scheduler, bootType);
        Object processed = beans.initializeBean(raw, name);
        Object target = AopProxyUtils.getSingletonTarget(processed);
        this.bean = target != null ? target : processed;
        this.values = new ReplacedValues(isWrapped() ? raw : bean, name, !bootType.isEmpty(), beans);
        if (raw instanceof ExecutorConfigurationSupport pool) {
            pool.shutdown();
        } else if (raw instanceof SimpleAsyncTaskExecutor simple) {
            simple.close();
        }
    }

    /** Boot's builders apply the customizers. */
    private static Object build(BeanFactory beans, boolean scheduler, String bootType) {
        if (bootType.isEmpty()) {
            return scheduler ? new ThreadPoolTaskScheduler() : new ThreadPoolTaskExecutor();
        } else if (bootType.contains("SimpleAsync")) {
            return scheduler
                    ? beans.getBean(SimpleAsyncTaskSchedulerBuilder.class).build()
                    : beans.getBean(SimpleAsyncTaskExecutorBuilder.class).build();
        }
        return scheduler
                ? beans.getBean(ThreadPoolTaskSchedulerBuilder.class).build()
                : beans.getBean(ThreadPoolTaskExecutorBuilder.class).build();
    }

    static String nameFor(String pool) {
        return "executorsReplacedBy-" + pool;
    }

    static BeanDefinition definition(boolean scheduler, String bootType, String name) {
        RootBeanDefinition definition = new RootBeanDefinition(ReplacedBean.class);
        definition.setAutowireMode(RootBeanDefinition.AUTOWIRE_CONSTRUCTOR);
        ConstructorArgumentValues arguments = definition.getConstructorArgumentValues();
        arguments.addIndexedArgumentValue(1, scheduler);
        arguments.addIndexedArgumentValue(2, bootType);
        arguments.addIndexedArgumentValue(3, name);
        return definition;
    }

    /** Innermost first. Some may be the application's {@code TaskDecorator} beans, which Boot's builder puts there. */
    List<TaskDecorator> decorators() {
        Object decorator = read("taskDecorator");
        Object parts = decorator instanceof CompositeTaskDecorator
                ? Fields.find(Object.class, decorator, "taskDecorators").orElse(null)
                : null;
        return (parts instanceof Collection<?> all ? all.stream() : Stream.ofNullable(decorator))
                .map(TaskDecorator.class::cast)
                .toList();
    }

    @Nullable
    ErrorHandler errorHandler() {
        return (ErrorHandler) read("errorHandler");
    }

    @Nullable
    Clock clock() {
        return bean instanceof TaskScheduler scheduler ? scheduler.getClock() : null;
    }

    /** Stops the start if the replaced bean has a customization that the pool cannot take over and does not set itself. */
    void checkNothingIsLost(PoolDeclaration pool, BeanFactory beans) {
        if (isWrapped() && !pool.beans().containsKey(BeanSetting.TASK_DECORATOR) && !isWrappedToo(pool, beans)) {
            throw lost(
                    pool,
                    "the wrapper " + bean.getClass().getName(),
                    "task-decorator to a TaskDecorator bean that does the same, or to none");
        }
        Object handler = read("rejectedExecutionHandler");
        if (handler != null
                && handler.getClass() != ThreadPoolExecutor.AbortPolicy.class
                && !pool.scheduler()
                && !pool.sets(BeanSetting.REJECTION_HANDLER, Setting.REJECTION_POLICY)) {
            throw lost(
                    pool,
                    "the rejection handler " + handler.getClass().getName(),
                    "rejection-policy to the policy that you want");
        }
        Object factory = read("threadFactory");
        if (factory != null && factory != bean && !pool.sets(BeanSetting.THREAD_FACTORY, Setting.THREADS)) {
            throw lost(
                    pool,
                    "the thread factory " + factory.getClass().getName(),
                    "thread-factory to a ThreadFactory bean, or to none");
        }
        values.check(pool);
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
        return isWrapped() ? null : Fields.find(Object.class, bean, name).orElse(null);
    }
}
