package dev.executors.boot.adapters;

import dev.executors.boot.internal.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** Keeps the fields of the usual pools and wrappers in a native image. */
final class PoolFieldHints implements RuntimeHintsRegistrar {
    private static final String SPRING = "org.springframework.";
    private static final List<String> OWNERS = List.of(
            SPRING + "aop.interceptor.AsyncExecutionAspectSupport",
            SPRING + "core.task.support.ExecutorServiceAdapter",
            SPRING + "core.task.support.TaskExecutorAdapter",
            SPRING + "scheduling.annotation.AsyncAnnotationBeanPostProcessor",
            SPRING + "scheduling.concurrent.ConcurrentTaskScheduler",
            SPRING + "scheduling.concurrent.SimpleAsyncTaskScheduler",
            SPRING + "scheduling.concurrent.ThreadPoolTaskExecutor",
            SPRING + "scheduling.concurrent.ThreadPoolTaskScheduler",
            SPRING + "security.concurrent.DelegatingSecurityContextExecutor",
            SPRING + "security.scheduling.DelegatingSecurityContextTaskScheduler",
            SPRING + "util.ConcurrencyThrottleSupport",
            SPRING + "util.function.SingletonSupplier",
            "com.google.common.util.concurrent.MoreExecutors$ScheduledListeningDecorator",
            "dev.executors.boot.adapters.JettyAdapter",
            "dev.executors.boot.internal.beans.PrimaryScheduler",
            "dev.executors.boot.internal.task.ScheduledRouting$Router",
            "io.micrometer.context.ContextExecutorService",
            "io.micrometer.core.instrument.internal.TimedExecutor",
            "io.micrometer.core.instrument.internal.TimedScheduledExecutorService");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        Fields.registerHints(hints, OWNERS, classLoader);
    }
}
