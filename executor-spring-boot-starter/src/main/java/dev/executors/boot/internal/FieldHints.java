package dev.executors.boot.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Keeps fields that are read by reflection in a native image. */
public final class FieldHints {

    private FieldHints() {}

    /** Calls {@link #register} for each of these classes that is present. */
    public static void registerIfPresent(RuntimeHints hints, List<String> owners, @Nullable ClassLoader classes) {
        owners.stream()
                .filter(owner -> ClassUtils.isPresent(owner, classes))
                .forEach(owner -> register(hints, ClassUtils.resolveClassName(owner, classes)));
    }

    /** Registers the fields of a class and of its superclasses outside the JDK, unless one has a type that is absent. */
    public static void register(RuntimeHints hints, Class<?> owner) {
        try {
            ReflectionUtils.doWithFields(
                    owner,
                    hints.reflection()::registerField,
                    field -> field.getDeclaringClass().getClassLoader() != null);
        } catch (IllegalStateException ignored) {
            // Its library is optional and not there, so the fields cannot be read at run time either.
        }
    }
}
