package dev.executors;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Looks through the wrappers that other executors put around a task, such as Spring Security's. A task wraps what it
 * holds in a final field, or a captured variable, that is declared as {@link Runnable} or {@link Callable}: the only use
 * of such a value is to run it. A field that can change may hold somebody else's task by the time that it is read. This
 * may load classes, so it is never called under the pool's lock.
 */
final class Wrappers {
    /** Also ends the search if tasks refer to each other. */
    private static final int MAX_DEPTH = 6;

    private static final ClassValue<Field[]> TASK_FIELDS = new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            return taskFields(type);
        }
    };

    private Wrappers() {}

    static boolean isWrapper(Class<?> type) {
        return TASK_FIELDS.get(type).length > 0;
    }

    /** The outermost match among the task and all that it wraps, or null. */
    static @Nullable Object find(Object task, Predicate<Object> wanted) {
        return find(task, wanted, MAX_DEPTH);
    }

    /** Visits the task and all that it wraps, outermost first. */
    static void forEach(Object task, Consumer<Object> visitor) {
        find(task, layer -> {
            visitor.accept(layer);
            return false;
        });
    }

    private static @Nullable Object find(@Nullable Object task, Predicate<Object> wanted, int depth) {
        if (task == null || wanted.test(task)) {
            return task;
        }
        if (depth > 0) {
            for (Field field : TASK_FIELDS.get(task.getClass())) {
                Object found = find(read(field, task), wanted, depth - 1);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    private static @Nullable Object read(Field field, Object task) {
        try {
            return field.get(task);
        } catch (IllegalAccessException e) {
            throw new LinkageError("A field that was made accessible is not.", e);
        }
    }

    /** A class whose module is closed, or whose fields name a missing class, shows none. */
    private static Field[] taskFields(Class<?> type) {
        List<Field> found = new ArrayList<>();
        try {
            for (Class<?> owner = type; isOpen(owner); owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    int modifiers = field.getModifiers();
                    boolean holdsTask = field.getType() == Runnable.class || field.getType() == Callable.class;
                    if (holdsTask
                            && Modifier.isFinal(modifiers)
                            && !Modifier.isStatic(modifiers)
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

    /** The JDK's classes stay closed even under {@code --add-opens}, so that no flag changes what a pool does. */
    private static boolean isOpen(@Nullable Class<?> type) {
        return type != null && type.getClassLoader() != null;
    }
}
