package dev.executors.boot.internal.task;

import dev.executors.internal.TaskFields;
import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;

/** Looks through the wrappers around the application's code. What a class can hold is worked out once. */
final class TaskLayers {
    private static final List<String> FRAMEWORKS = List.of(
            "org.springframework.", "io.micrometer.", "io.opentelemetry.", TaskLayers.class.getPackageName() + ".");

    /** By name, since MVC is optional. */
    private static final String STREAMING_BODY =
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody";

    private static final Class<?> ASYNC_TASK_HOST = AsyncExecutionInterceptor.class;

    private static final TaskFields CONTENTS = new TaskFields(
            type -> type == MethodInvocation.class || type.getName().equals(STREAMING_BODY));

    private static final ClassValue<Boolean> OF_A_FRAMEWORK = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return FRAMEWORKS.stream().anyMatch(type.getName()::startsWith);
        }
    };

    private static final ClassValue<Boolean> PLAIN = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !isOfAFramework(type) && !isSealedFuture(type) && CONTENTS.get(type).length == 0;
        }
    };

    private TaskLayers() {}

    /** Whether the task is the application's own code, and holds no other task. */
    static boolean isPlain(Object task) {
        return PLAIN.get(task.getClass());
    }

    static boolean isOfAFramework(Class<?> type) {
        return OF_A_FRAMEWORK.get(type);
    }

    /** Whether this may be the task of an {@code @Async} call, though its fields are closed, as in a native image. */
    static boolean mayHideAsyncCall(Object layer) {
        Class<?> type = layer.getClass();
        return isSealedFuture(type)
                || (CONTENTS.get(type).length == 0 && type.getName().startsWith(ASYNC_TASK_HOST.getName()));
    }

    /** Spring makes one of these for an executor that cannot make futures. */
    private static boolean isSealedFuture(Class<?> type) {
        return FutureTask.class.isAssignableFrom(type)
                || type.getName().equals("java.util.concurrent.CompletableFuture$AsyncSupply");
    }

    /** Whether the task, or anything that it wraps, matches. */
    static boolean anyMatch(Object task, Predicate<Object> wanted) {
        return anyMatch(task, wanted, TaskFields.MAX_DEPTH);
    }

    private static boolean anyMatch(Object layer, Predicate<Object> wanted, int depth) {
        if (wanted.test(layer)) {
            return true;
        }
        for (Field field : CONTENTS.get(layer.getClass())) {
            Object content = TaskFields.read(field, layer);
            if (content != null && depth > 0 && anyMatch(content, wanted, depth - 1)) {
                return true;
            }
        }
        return false;
    }

    /** What is left when the frameworks' wrappers are taken off. The application's own wrappers stay on. */
    static Object unwrap(Object task) {
        Object layer = task;
        for (int depth = 0; depth < TaskFields.MAX_DEPTH && isOfAFramework(layer.getClass()); depth++) {
            Object content = firstContent(layer);
            if (content == null) {
                break;
            }
            layer = content;
        }
        return layer;
    }

    private static @Nullable Object firstContent(Object layer) {
        Field[] fields = CONTENTS.get(layer.getClass());
        return fields.length == 0 ? null : TaskFields.read(fields[0], layer);
    }
}
