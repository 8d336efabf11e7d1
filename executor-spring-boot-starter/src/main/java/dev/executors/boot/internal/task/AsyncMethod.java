package dev.executors.boot.internal.task;

import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedMethod;

/**
 * What a bean's method says of its tasks. An annotation on a method that it overrides counts too.
 *
 * @param keys the parameters that are marked as the key; more than one is a fault
 */
record AsyncMethod(
        String name, List<MethodParameter> keys, @Nullable Integer priority) {

    static AsyncMethod of(Class<?> beanClass, Method called) {
        AnnotatedMethod method = new AnnotatedMethod(BridgeMethodResolver.getMostSpecificMethod(called, beanClass));
        TaskPriority priority = method.getMethodAnnotation(TaskPriority.class);
        return new AsyncMethod(
                TaskNames.ofMethod(beanClass, called),
                Arrays.stream(method.getMethodParameters())
                        .filter(parameter -> parameter.hasParameterAnnotation(TaskKey.class))
                        .toList(),
                priority == null ? null : priority.value());
    }

    boolean asksForOrder() {
        return !keys.isEmpty() || priority != null;
    }

    /** Null if the method has no key. */
    @Nullable
    Object keyAmong(@Nullable Object[] arguments) {
        if (keys.isEmpty()) {
            return null;
        }
        Object key = arguments[keys.get(0).getParameterIndex()];
        if (key == null) {
            throw new IllegalArgumentException("The @TaskKey of " + name + " is null, so the call has no place in any"
                    + " order and will not run. Pass a key, or call a method that has none.");
        }
        return key;
    }
}
