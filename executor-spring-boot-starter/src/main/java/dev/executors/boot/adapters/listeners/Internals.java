package dev.executors.boot.adapters.listeners;

import dev.executors.boot.internal.Fields;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Reaches what the containers keep to themselves. None tells its threads, RabbitMQ's do not tell their size, and the
 * getters of the others wait for a lock that a start or a stop holds.
 *
 * <p>A field that is missing or of another type throws {@link UnsafeResize}. {@link Fields#find} bears one, so no resize may
 * depend on that.
 */
final class Internals {

    private Internals() {}

    /** Reads a field that is never null. */
    static <T> T get(Class<T> type, Object target, String name) {
        return optional(type, target, name).orElseThrow(() -> unexpected(target.getClass(), name));
    }

    /** Reads a field that may be null. */
    static <T> Optional<T> optional(Class<T> type, Object target, String name) {
        Object value = ReflectionUtils.getField(require(target.getClass(), name), target);
        if (value != null && !type.isInstance(value)) {
            throw unexpected(target.getClass(), name);
        }
        return Optional.ofNullable(type.cast(value));
    }

    /** Gives the type of a field, which must be the expected one or a subtype. */
    static Class<?> typeOf(Class<?> expected, Class<?> owner, String name) {
        Class<?> type = require(owner, name).getType();
        if (!expected.isAssignableFrom(type)) {
            throw unexpected(owner, name);
        }
        return type;
    }

    static <T> List<T> list(Class<T> element, Object target, String name) {
        Collection<?> all = get(Collection.class, target, name);
        return Arrays.stream(all.toArray()).map(element::cast).toList();
    }

    static void set(Object target, String name, @Nullable Object value) {
        ReflectionUtils.setField(require(target.getClass(), name), target, value);
    }

    static Method method(Object target, String name) {
        Method method = ReflectionUtils.findMethod(target.getClass(), name);
        if (method == null || !method.trySetAccessible()) {
            throw unexpected(target.getClass(), name);
        }
        return method;
    }

    static UnsafeResize unexpected(Class<?> owner, String name) {
        return UnsafeResize.unless(
                "Use the version of the library that Spring Boot manages",
                "'%s' is missing or has an unexpected value in this version of %s".formatted(name, owner.getName()));
    }

    private static Field require(Class<?> owner, String name) {
        return Fields.field(owner, name).orElseThrow(() -> unexpected(owner, name));
    }

    /** Reads a collection that a container's lock guards. While another holds the lock, it gives the last reading. */
    static <T> Supplier<List<T>> withoutWaiting(Lock lock, Supplier<List<T>> read) {
        AtomicReference<List<T>> last = new AtomicReference<>(List.of());
        return () -> {
            if (lock.tryLock()) {
                try {
                    last.set(read.get());
                } finally {
                    lock.unlock();
                }
            }
            return Objects.requireNonNull(last.get());
        };
    }
}
