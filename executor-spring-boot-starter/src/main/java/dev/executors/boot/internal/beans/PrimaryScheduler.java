package dev.executors.boot.internal.beans;

import dev.executors.boot.internal.task.SpringScheduler;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;

/**
 * The primary scheduler in the place of Boot's, and like that one an executor too. It is not final, so that an aspect can
 * proxy it as it did Boot's.
 */
class PrimaryScheduler extends PrimaryPool implements SchedulerStandIn {
    private final TaskScheduler scheduler;

    PrimaryScheduler(ScheduledExecutorService scheduler) {
        super(scheduler);
        this.scheduler = scheduler instanceof TaskScheduler own ? own : new ConcurrentTaskScheduler(scheduler);
    }

    @Override
    public Future<?> submit(Runnable task) {
        return super.submit(scheduler instanceof SpringScheduler own ? own.withErrorHandler(task) : task);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        return super.submit(scheduler instanceof SpringScheduler own ? own.withErrorHandler(task) : task);
    }

    @Override
    public Clock getClock() {
        return scheduler.getClock();
    }

    @Override
    public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
        return scheduler.schedule(task, trigger);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, Instant startTime) {
        return scheduler.schedule(task, startTime);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant startTime, Duration period) {
        return scheduler.scheduleAtFixedRate(task, startTime, period);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
        return scheduler.scheduleAtFixedRate(task, period);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant startTime, Duration delay) {
        return scheduler.scheduleWithFixedDelay(task, startTime, delay);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
        return scheduler.scheduleWithFixedDelay(task, delay);
    }

    /**
     * Defines two beans: the scheduler, and an executor that only has its name as a qualifier. One bean that showed all its
     * types would become the default of {@code @Async}, or a rival to that.
     */
    static void define(String name, String pool, BeanDefinitionRegistry beans) {
        beans.registerBeanDefinition(name, definition(pool, SchedulerStandIn.class));
        RootBeanDefinition executor = definition(pool, Executor.class);
        executor.setDefaultCandidate(false);
        executor.addQualifier(new AutowireCandidateQualifier(Qualifier.class, name));
        beans.registerBeanDefinition("executorsPrimarySchedulerAsExecutor", executor);
    }

    private static RootBeanDefinition definition(String pool, Class<?> type) {
        RootBeanDefinition definition = new RootBeanDefinition(Factory.class);
        definition.setTargetType(ResolvableType.forClassWithGenerics(Factory.class, type));
        definition.setAutowireMode(RootBeanDefinition.AUTOWIRE_CONSTRUCTOR);
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, pool);
        definition.getConstructorArgumentValues().addIndexedArgumentValue(1, type);
        return definition;
    }

    /** It takes the pool by name, since Spring may make it to ask for its type before the post-processors exist. */
    record Factory<T>(String pool, Class<T> type, BeanFactory beans) implements FactoryBean<T> {

        @Override
        public Class<T> getObjectType() {
            return type;
        }

        @Override
        public T getObject() {
            return type.cast(new PrimaryScheduler(beans.getBean(pool, ScheduledExecutorService.class)));
        }
    }
}
