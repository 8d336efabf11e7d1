package dev.executors.boot.internal;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.util.ReflectionUtils;

/** Keeps fields that are read by reflection in a native image. */
public final class FieldHints {

    private FieldHints() {}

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
