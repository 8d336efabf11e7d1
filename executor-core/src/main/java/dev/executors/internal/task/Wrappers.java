package dev.executors.internal.task;

import dev.executors.internal.TaskFields;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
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

    /** The last is the starter's. */
    private static final List<String> LIBRARIES = List.of(
            "org.springframework.",
            "io.micrometer.",
            "io.opentelemetry.",
            "com.google.common.",
            "dev.executors.boot.internal.task.");

    private static final TaskFields FIELDS = new TaskFields(type -> false);

    private Wrappers() {}

    static boolean isWrapper(Class<?> type) {
        return FIELDS.get(type).length > 0;
    }

    static boolean isOfALibrary(Class<?> type) {
        return LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }

    static boolean isClosed(Class<?> type) {
        return FIELDS.isClosed(type);
    }

    /** Asks about the task and all that it wraps, outermost first, and returns the first answer that is not null. */
    static <R> @Nullable R find(Object task, BiFunction<Object, Link, @Nullable R> question) {
        return find(task, Link.WRAPPED, question, TaskFields.MAX_DEPTH);
    }

    private static <R> @Nullable R find(
            Object task, Link link, BiFunction<Object, Link, @Nullable R> question, int depth) {
        R answer = question.apply(task, link);
        if (answer != null || depth == 0) {
            return answer;
        }
        for (Field field : FIELDS.get(task.getClass())) {
            Object content = TaskFields.read(field, task);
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
}
