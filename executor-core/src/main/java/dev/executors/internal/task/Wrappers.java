package dev.executors.internal.task;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Looks through the wrappers that other executors put around a task, such as Spring Security's. A task wraps what it
 * holds in a field, or a captured variable, that is declared as {@link Runnable} or {@link Callable}: the only use of such
 * a value is to run it. This may load classes, so it is never called under the pool's lock.
 */
final class Wrappers {
    /** How surely a layer belongs to the submitted task: as surely as the weakest link on the way to it. */
    enum Link {
        /** It is the submitted task, or only libraries' wrappers are around it. */
        WRAPPED,
        /** The application's code holds it. That may be a wrapper, or one of many tasks that share it. */
        HELD,
        /** It is in a field that can change, which may hold somebody else's task by the time that it is read. */
        LOOSE
    }

    /** Also ends the search if tasks refer to each other. */
    private static final int MAX_DEPTH = 6;

    /** The last is the starter's. */
    private static final List<String> LIBRARIES = List.of(
            "org.springframework.",
            "io.micrometer.",
            "io.opentelemetry.",
            "com.google.common.",
            "dev.executors.boot.internal.task.");

    private static final ClassValue<Field[]> OPEN_FIELDS = new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            return taskFields(type).stream().filter(Wrappers::open).toArray(Field[]::new);
        }
    };

    private Wrappers() {}

    static boolean isWrapper(Class<?> type) {
        return OPEN_FIELDS.get(type).length > 0;
    }

    static boolean isOfALibrary(Class<?> type) {
        return LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }

    /** Whether it holds a task that cannot be read, because its module does not open its package. */
    static boolean isClosed(Class<?> type) {
        return taskFields(type).size() > OPEN_FIELDS.get(type).length;
    }

    /** Asks about the task and all that it wraps, outermost first, and returns the first answer that is not null. */
    static <R> @Nullable R find(Object task, BiFunction<Object, Link, @Nullable R> question) {
        return find(task, Link.WRAPPED, question, MAX_DEPTH);
    }

    private static <R> @Nullable R find(
            Object task, Link link, BiFunction<Object, Link, @Nullable R> question, int depth) {
        R answer = question.apply(task, link);
        if (answer != null || depth == 0) {
            return answer;
        }
        for (Field field : OPEN_FIELDS.get(task.getClass())) {
            Object content = read(field, task);
            answer = content == null ? null : find(content, linkThrough(task, field, link), question, depth - 1);
            if (answer != null) {
                break;
            }
        }
        return answer;
    }

    private static Link linkThrough(Object task, Field field, Link toTask) {
        if (!Modifier.isFinal(field.getModifiers())) {
            return Link.LOOSE;
        }
        return toTask == Link.WRAPPED && TaskKind.of(task) == TaskKind.HOLDER ? Link.HELD : toTask;
    }

    private static @Nullable Object read(Field field, Object task) {
        try {
            return field.get(task);
        } catch (IllegalAccessException e) {
            throw new LinkageError("A field that was made accessible is not.", e);
        }
    }

    private static boolean open(Field field) {
        try {
            return field.trySetAccessible();
        } catch (SecurityException refused) {
            return false;
        }
    }

    /**
     * A class whose fields name a missing class shows none. Nor do the JDK's own, even under {@code --add-opens}, so that no
     * flag changes what a pool does.
     */
    private static List<Field> taskFields(Class<?> type) {
        List<Field> found = new ArrayList<>();
        try {
            for (Class<?> owner = type;
                    owner != null && owner.getClassLoader() != null;
                    owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    boolean holdsTask = field.getType() == Runnable.class || field.getType() == Callable.class;
                    if (holdsTask && !Modifier.isStatic(field.getModifiers())) {
                        found.add(field);
                    }
                }
            }
        } catch (LinkageError | SecurityException unreadable) {
            found.clear();
        }
        return found;
    }
}
