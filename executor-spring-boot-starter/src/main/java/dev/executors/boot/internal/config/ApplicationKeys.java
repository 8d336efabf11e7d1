package dev.executors.boot.internal.config;

import dev.executors.boot.internal.Spelling;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/** The keys that the application's beans are declared to read. They are looked for only when asked, and no bean is created. */
final class ApplicationKeys {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:}]+)");

    private final SingletonSupplier<Set<String>> prefixes;

    ApplicationKeys(ConfigurableListableBeanFactory beans) {
        this.prefixes = SingletonSupplier.of(() -> prefixesIn(beans));
    }

    boolean contains(String key) {
        return prefixes.obtain().stream().anyMatch(Spelling.lettersAndDigits(key)::startsWith);
    }

    private static Set<String> prefixesIn(ConfigurableListableBeanFactory beans) {
        Set<String> found = new HashSet<>();
        for (String name : beans.getBeanDefinitionNames()) {
            try {
                ConfigurationProperties bound = beans.findAnnotationOnBean(name, ConfigurationProperties.class, false);
                if (bound != null && !bound.prefix().isEmpty()) {
                    found.add(Spelling.lettersAndDigits(bound.prefix()));
                }
                Stream.ofNullable(beans.getType(name, false))
                        .flatMap(ApplicationKeys::injectionPoints)
                        .flatMap(point -> Stream.ofNullable(point.getAnnotation(Value.class)))
                        .flatMap(value -> PLACEHOLDER.matcher(value.value()).results())
                        .map(placeholder -> Spelling.lettersAndDigits(placeholder.group(1)))
                        .filter(key -> !key.isEmpty())
                        .forEach(found::add);
            } catch (RuntimeException | LinkageError unreadable) {
                // Such a class names one that is absent. If that matters, Spring reports it.
            }
        }
        return found;
    }

    private static Stream<AnnotatedElement> injectionPoints(Class<?> type) {
        List<AnnotatedElement> points = new ArrayList<>();
        ReflectionUtils.doWithFields(type, points::add);
        Stream.<Executable>concat(
                        Stream.of(type.getDeclaredConstructors()),
                        Stream.of(ReflectionUtils.getAllDeclaredMethods(type)))
                .forEach(executable -> {
                    points.add(executable);
                    points.addAll(List.of(executable.getParameters()));
                });
        return points.stream();
    }
}
