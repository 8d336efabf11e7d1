package dev.executors.boot.internal;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Reads what has no getter. It never reads a field of the JDK's, even if {@code --add-opens} would let it: the JDK hides
 * a pool so that nobody resizes it.
 */
public final class Fields {
    private Fields() {}

    /** The values that are set, by the names of their fields. */
    public static Map<String, Object> of(Object owner) {
        Map<String, Object> values = new LinkedHashMap<>();
        ReflectionUtils.doWithFields(
                owner.getClass(),
                field -> Optional.ofNullable(ReflectionUtils.getField(field, owner))
                        .ifPresent(value -> {
                            String name = field.getName();
                            values.put(values.containsKey(name) ? name + values.size() : name, value);
                        }),
                field -> !field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers()) && open(field));
        return values;
    }

    /** One field, which {@code declaring} or a superclass has. */
    public static Optional<Object> read(Object owner, Class<?> declaring, String name) {
        return field(declaring, name).map(field -> ReflectionUtils.getField(field, owner));
    }

    /** Follows a path of fields. Gives nothing if one is null, or is not there in this version of the library. */
    public static <T> Optional<T> find(Class<T> type, @Nullable Object start, String... path) {
        Optional<Object> value = Optional.ofNullable(start);
        for (String name : path) {
            value = value.flatMap(owner -> read(owner, owner.getClass(), name));
        }
        return value.filter(type::isInstance).map(type::cast);
    }

    /** The field, if it is there and can be read. */
    public static Optional<Field> field(Class<?> owner, String name) {
        return Optional.ofNullable(ReflectionUtils.findField(owner, name)).filter(Fields::open);
    }

    private static boolean open(Field field) {
        return !isOfTheJdk(field) && field.trySetAccessible();
    }

    static boolean isOfTheJdk(Field field) {
        return field.getDeclaringClass().getClassLoader() == null;
    }
}
