package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.boot.internal.ExecutorWiringException;
import java.time.Clock;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.config.TaskSchedulerRouter;
import org.springframework.util.StringUtils;

/**
 * Gives a {@code @Scheduled} method that is meant for one of our schedulers to its {@link SchedulerAdapter}. Spring would
 * use its own adapter, or ignore the name if a configurer had chosen a scheduler. Having no order, this one comes last.
 */
public final class ScheduledRouting implements SchedulingConfigurer, DisposableBean {
    public static final String BEAN = "executorsScheduledRouting";

    private final ConfigurableListableBeanFactory beans;

    /** It sees no beans, so it makes the thread of its own that Spring gives an application with no scheduler. */
    private final TaskSchedulerRouter fallback = new TaskSchedulerRouter();

    public ScheduledRouting(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        fallback.setBeanFactory(new DefaultListableBeanFactory());
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        TaskScheduler chosen = registrar.getScheduler();
        if (chosen != null && hasBean(ManagedExecutor.class)) {
            registrar.setTaskScheduler(new Router(chosen, fallback));
        }
    }

    @Override
    public void destroy() {
        fallback.destroy();
    }

    private boolean hasBean(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
    }

    private final class Router extends TaskSchedulerRouter {
        private final TaskScheduler chosen;

        /** Held here too, where the search for existing pools finds its thread. */
        private final TaskScheduler fallback;

        Router(TaskScheduler chosen, TaskScheduler fallback) {
            this.chosen = chosen;
            this.fallback = fallback;
        }

        @Override
        public Clock getClock() {
            return chosen.getClock();
        }

        @Override
        protected TaskScheduler determineTargetScheduler(Runnable task) {
            Object target = targetNamed(determineQualifier(task));
            if (target instanceof ManagedScheduler scheduler) {
                return scheduler instanceof SchedulerAdapter declared ? declared : (SchedulerAdapter) () -> scheduler;
            }
            if (target instanceof ManagedPool pool) {
                throw new ExecutorWiringException(
                        "@Scheduled on %s names '%s', which is a pool and no scheduler.".formatted(task, pool.name()),
                        "Declare it under executors.schedulers.");
            }
            return fallback.equals(target) ? fallback : chosen;
        }

        /** With no name and no {@code TaskScheduler} bean, Spring takes the only scheduled executor. */
        private @Nullable Object targetNamed(@Nullable String qualifier) {
            String name = qualifier == null ? null : new EmbeddedValueResolver(beans).resolveStringValue(qualifier);
            if (StringUtils.hasLength(name)) {
                return beans.containsBean(name) ? beans.getBean(name) : null;
            }
            return chosen instanceof TaskSchedulerRouter && !hasBean(TaskScheduler.class)
                    ? onlyScheduledExecutor()
                    : null;
        }

        /** A declared scheduler is passed over, since it gets only the work that names it. */
        private @Nullable Object onlyScheduledExecutor() {
            try {
                NamedBeanHolder<?> only = beans.resolveNamedBean(ScheduledExecutorService.class);
                return isDeclared(only.getBeanName()) ? fallback : only.getBeanInstance();
            } catch (NoSuchBeanDefinitionException noneOrSeveral) {
                return null;
            }
        }

        private boolean isDeclared(String name) {
            return beans.isTypeMatch(name, ManagedScheduler.class)
                    && beans.isFactoryBean(name)
                    && beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition
                    && !definition.isDefaultCandidate();
        }
    }
}
