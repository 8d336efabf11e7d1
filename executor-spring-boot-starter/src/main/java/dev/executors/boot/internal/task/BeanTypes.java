package dev.executors.boot.internal.task;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the classes of beans for the checks at the start, and creates no bean. */
final class BeanTypes {

    /** Most beans are of these, and have no task of the application's. An application may be under {@code org.springframework}. */
    private static final List<String> LIBRARIES = List.of(
            "java.",
            "org.springframework.boot.",
            "org.springframework.context.",
            "org.springframework.web.",
            "io.micrometer.",
            "io.prometheus.",
            "com.fasterxml.jackson.",
            "tools.jackson.");

    private BeanTypes() {}

    static boolean isOfALibrary(Class<?> type) {
        return LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }

    /** The class behind any proxy. For a bean that does not exist yet, it is the declared type. */
    static @Nullable Class<?> targetClass(ConfigurableListableBeanFactory beans, String name) {
        Object instance = beans.getSingleton(name);
        Class<?> type = instance != null ? AopProxyUtils.ultimateTargetClass(instance) : beans.getType(name, false);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    static List<Method> methodsOf(Class<?> type) {
        try {
            return List.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
        } catch (IllegalStateException refersToMissingClass) {
            return List.of(); // Spring cannot advise it either
        }
    }
}
