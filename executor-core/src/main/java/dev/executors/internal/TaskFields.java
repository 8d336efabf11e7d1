package dev.executors.internal;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The fields and captured variables in which a class holds other tasks, worked out once for each class. The values are of
 * the JDK's types, since one of ours would keep our class loader alive from a class of the JDK.
 */
public final class TaskFields extends ClassValue<Field[]> {
    /** How far to look. It also ends a search if tasks refer to each other. */
    public static final int MAX_DEPTH = 8;

    private final Predicate<Class<?>> isOtherTask;

    /** A field counts if it is declared as {@link Runnable}, as {@link Callable}, or as one of these other types. */
    public TaskFields(Predicate<Class<?>> isOtherTask) {
        this.isOtherTask = isOtherTask;
    }

    /** Those that can be read. */
    @Override
    protected Field[] computeValue(Class<?> type) {
        return all(type).stream().filter(TaskFields::open).toArray(Field[]::new);
    }

    /** Whether it holds a task that cannot be read, because its module does not open its package. */
    public boolean isClosed(Class<?> type) {
        return all(type).size() > get(type).length;
    }

    public static @Nullable Object read(Field field, Object task) {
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
    private List<Field> all(Class<?> type) {
        List<Field> found = new ArrayList<>();
        try {
            for (Class<?> owner = type;
                    owner != null && owner.getClassLoader() != null;
                    owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    Class<?> held = field.getType();
                    boolean holdsTask = held == Runnable.class || held == Callable.class || isOtherTask.test(held);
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
