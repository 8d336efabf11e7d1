package dev.executors.boot.internal.beans;

import dev.executors.Setting;
import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Fields;
import dev.executors.boot.internal.config.PoolDeclaration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ClassUtils;
import org.springframework.util.CustomizableThreadCreator;

/**
 * The values that the application gave to a {@link ReplacedBean}, by Boot's keys or in code. The pool does not take them
 * over. One that differs from the pool's is logged, and stops the start if the pool's size or queue is only our default.
 */
final class ReplacedValues {
    private static final Log log = LogFactory.getLog(ReplacedValues.class);

    /** Settings that decide one thing together. */
    private static final List<List<Setting>> CAPACITIES =
            List.of(List.of(Setting.CORE_SIZE, Setting.MAX_SIZE), List.of(Setting.QUEUE_CAPACITY, Setting.QUEUE_TYPE));

    private record Value(Setting setting, Object value, String source) {}

    private final List<Value> values = new ArrayList<>();
    private final Environment environment;
    private final String prefix;

    ReplacedValues(Object bean, String name, boolean fromBootsBuilder, BeanFactory beans) {
        environment = beans.getBean("environment", Environment.class);
        prefix = bean instanceof TaskScheduler ? "spring.task.scheduling." : "spring.task.execution.";
        if (bean instanceof ThreadPoolTaskExecutor pool) {
            add(Setting.CORE_SIZE, "pool.core-size", pool.getCorePoolSize(), usualCoreSize(fromBootsBuilder, beans));
            add(Setting.MAX_SIZE, "pool.max-size", pool.getMaxPoolSize(), Integer.MAX_VALUE);
            add(Setting.QUEUE_CAPACITY, "pool.queue-capacity", pool.getQueueCapacity(), Integer.MAX_VALUE);
            add(
                    Setting.KEEP_ALIVE,
                    "pool.keep-alive",
                    Duration.ofSeconds(pool.getKeepAliveSeconds()),
                    Duration.ofMinutes(1));
            // Boot's default is true and Spring's is false, so only the key shows that it was chosen.
            Fields.find(Boolean.class, pool, "allowCoreThreadTimeOut")
                    .ifPresent(allow ->
                            add(Setting.ALLOW_CORE_THREAD_TIMEOUT, "pool.allow-core-thread-timeout", allow, allow));
        } else if (bean instanceof ThreadPoolTaskScheduler pool) {
            Fields.find(Integer.class, pool, "poolSize")
                    .ifPresent(size -> add(Setting.CORE_SIZE, "pool.size", size, 1));
        } else if (bean instanceof SimpleAsyncTaskExecutor simple && simple.isThrottleActive()) {
            add(Setting.MAX_SIZE, "simple.concurrency-limit", simple.getConcurrencyLimit());
        }
        Fields.find(Long.class, bean, "awaitTerminationMillis")
                .or(() -> Fields.find(Long.class, bean, "taskTerminationTimeout"))
                .map(Duration::ofMillis)
                .ifPresent(wait ->
                        add(Setting.SHUTDOWN_TIMEOUT, "shutdown.await-termination-period", wait, Duration.ZERO));
        if (bean instanceof CustomizableThreadCreator threads) {
            Object[] usual = {"task-", "scheduling-", name + "-", ClassUtils.getShortName(bean.getClass()) + "-"};
            add(Setting.THREAD_NAME_PREFIX, "thread-name-prefix", threads.getThreadNamePrefix(), usual);
        }
    }

    /** Boot's 8, or Spring's 1 if the builder gives none, as the application's own may. */
    private static int usualCoreSize(boolean fromBootsBuilder, BeanFactory beans) {
        return fromBootsBuilder
                        && beans.getBean(ThreadPoolTaskExecutorBuilder.class)
                                        .customizers(List.of())
                                        .build()
                                        .getCorePoolSize()
                                != 1
                ? 8
                : 1;
    }

    private void add(Setting setting, String key, Object value, Object... usual) {
        if (environment.containsProperty(prefix + key)) {
            values.add(new Value(setting, value, prefix + key));
        } else if (!List.of(usual).contains(value)) {
            values.add(new Value(setting, value, "the application's code"));
        }
    }

    void check(PoolDeclaration pool) {
        Map<Setting, Object> given = pool.settings().given();
        String place = "'%s' takes the place of Spring's %s, and does not get its "
                .formatted(pool.name(), DefaultRole.of(pool).beanName());
        List<String> lost = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (Value each : values) {
            if (each.value.equals(pool.settings().get(each.setting))) {
                continue;
            }
            String key = pool.path() + "." + each.setting.key();
            String what = "%s of %s, from %s".formatted(each.setting.key(), Setting.format(each.value), each.source);
            if (CAPACITIES.stream()
                    .anyMatch(group ->
                            group.contains(each.setting) && group.stream().noneMatch(given::containsKey))) {
                lost.add(what);
                keys.add(key);
            } else {
                log.warn(place + what + ". Move that value to " + key + ", or remove it.");
            }
        }
        if (!lost.isEmpty()) {
            throw new ExecutorWiringException(
                    place + String.join(", or its ", lost) + ".",
                    "Set " + String.join(" and ", keys) + " to what you want.");
        }
    }
}
