package dev.executors.boot.adapters;

import dev.executors.boot.internal.FieldHints;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ReflectionUtils;

/**
 * Reads what has no getter. It never reads a field of the JDK's, even if {@code --add-opens} would let it: the JDK hides
 * a pool so that nobody resizes it.
 */
final class Fields {

    private Fields() {}

    /** The values that are set, by the names of their fields. */
    static Map<String, Object> of(Object owner) {
        Map<String, Object> values = new LinkedHashMap<>();
        ReflectionUtils.doWithFields(
                owner.getClass(),
                field -> read(owner, field).ifPresent(value -> {
                    String name = field.getName();
                    values.put(values.containsKey(name) ? name + values.size() : name, value);
                }),
                field -> !field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers()));
        return values;
    }

    /** One field, which {@code declaring} or a superclass has. */
    static Optional<Object> read(Object owner, Class<?> declaring, String name) {
        return Optional.ofNullable(ReflectionUtils.findField(declaring, name)).flatMap(field -> read(owner, field));
    }

    private static Optional<Object> read(Object owner, Field field) {
        return field.getDeclaringClass().getClassLoader() != null && field.trySetAccessible()
                ? Optional.ofNullable(ReflectionUtils.getField(field, owner))
                : Optional.empty();
    }

    /** Keeps the fields of the usual pools and wrappers in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {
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
            FieldHints.registerIfPresent(hints, OWNERS, classLoader);
        }
    }
}
