package dev.executors.boot.internal.task;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.util.ReflectionUtils;

/** Looks through the wrappers around the application's code. What a class can hold is worked out once. */
final class TaskLayers {
    /** Also ends the search if tasks refer to each other. */
    private static final int MAX_DEPTH = 8;

    private static final List<String> FRAMEWORKS = List.of(
            "org.springframework.", "io.micrometer.", "io.opentelemetry.", TaskLayers.class.getPackageName() + ".");

    /** By name, since MVC is optional. */
    private static final String STREAMING_BODY =
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody";

    private static final Class<?> ASYNC_TASK_HOST = AsyncExecutionInterceptor.class;

    // The values are of the JDK's types. One of ours would keep our class loader alive from a class of the JDK.

    private static final ClassValue<Field[]> CONTENTS = new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            return contentsOf(type);
        }
    };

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
        return anyMatch(task, wanted, MAX_DEPTH);
    }

    private static boolean anyMatch(Object layer, Predicate<Object> wanted, int depth) {
        if (wanted.test(layer)) {
            return true;
        }
        for (Field field : CONTENTS.get(layer.getClass())) {
            Object content = ReflectionUtils.getField(field, layer);
            if (content != null && depth > 0 && anyMatch(content, wanted, depth - 1)) {
                return true;
            }
        }
        return false;
    }

    /** What is left when the frameworks' wrappers are taken off. The application's own wrappers stay on. */
    static Object unwrap(Object task) {
        Object layer = task;
        for (int depth = 0; depth < MAX_DEPTH && isOfAFramework(layer.getClass()); depth++) {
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
        return fields.length == 0 ? null : ReflectionUtils.getField(fields[0], layer);
    }

    /** The JDK's classes, those in a closed module and those whose fields name a missing class show nothing. */
    private static Field[] contentsOf(Class<?> type) {
        List<Field> found = new ArrayList<>();
        try {
            for (Class<?> owner = type;
                    owner != null && owner.getClassLoader() != null;
                    owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && isTask(field.getType())
                            && field.trySetAccessible()) {
                        found.add(field);
                    }
                }
            }
        } catch (LinkageError | SecurityException unreadable) {
            found.clear();
        }
        return found.toArray(Field[]::new);
    }

    private static boolean isTask(Class<?> type) {
        return type == Runnable.class
                || type == Callable.class
                || type == MethodInvocation.class
                || type.getName().equals(STREAMING_BODY);
    }
}
