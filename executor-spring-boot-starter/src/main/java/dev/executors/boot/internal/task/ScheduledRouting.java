package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.boot.internal.ExecutorWiringException;
import java.time.Clock;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.config.TaskSchedulerRouter;
import org.springframework.util.StringUtils;

/**
 * Gives a {@code @Scheduled} method that is meant for one of our schedulers to its {@link SchedulerAdapter}. Spring would
 * use its own adapter, or ignore the name if a configurer had chosen a scheduler. Having no order, this one comes last.
 */
final class ScheduledRouting implements SchedulingConfigurer {
    private final ConfigurableListableBeanFactory beans;

    ScheduledRouting(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        TaskScheduler chosen = registrar.getScheduler();
        if (chosen != null && hasBean(ManagedExecutor.class)) {
            registrar.setTaskScheduler(new Router(chosen));
        }
    }

    private boolean hasBean(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
    }

    private final class Router extends TaskSchedulerRouter {
        private final TaskScheduler chosen;

        Router(TaskScheduler chosen) {
            this.chosen = chosen;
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
            return chosen;
        }

        /** With no name and no {@code TaskScheduler} bean, Spring takes the only scheduled executor. */
        private @Nullable Object targetNamed(@Nullable String qualifier) {
            String name = qualifier == null ? null : new EmbeddedValueResolver(beans).resolveStringValue(qualifier);
            if (StringUtils.hasLength(name)) {
                return beans.containsBean(name) ? beans.getBean(name) : null;
            }
            return chosen instanceof TaskSchedulerRouter && !hasBean(TaskScheduler.class)
                    ? beans.getBeanProvider(ScheduledExecutorService.class).getIfUnique()
                    : null;
        }
    }
}
