package dev.executors.boot.internal.config;

import dev.executors.boot.internal.Spelling;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.ReflectionUtils;

/** The keys that the application's beans are declared to read. No bean is created to find them. */
final class ApplicationKeys {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:}]+)");

    private ApplicationKeys() {}

    static boolean contain(String key, ListableBeanFactory beans) {
        return Stream.of(beans.getBeanDefinitionNames())
                .flatMap(name -> prefixesOf(name, beans).stream())
                .map(Spelling::lettersAndDigits)
                .anyMatch(prefix ->
                        !prefix.isEmpty() && Spelling.lettersAndDigits(key).startsWith(prefix));
    }

    private static List<String> prefixesOf(String name, ListableBeanFactory beans) {
        try {
            ConfigurationProperties bound = beans.findAnnotationOnBean(name, ConfigurationProperties.class, false);
            Stream<String> placeholders = Stream.ofNullable(beans.getType(name, false))
                    .flatMap(ApplicationKeys::injectionPoints)
                    .flatMap(point -> Stream.ofNullable(point.getAnnotation(Value.class)))
                    .flatMap(value -> PLACEHOLDER.matcher(value.value()).results())
                    .map(placeholder -> placeholder.group(1));
            return Stream.concat(Stream.ofNullable(bound).map(ConfigurationProperties::prefix), placeholders)
                    .toList();
        } catch (RuntimeException | LinkageError unreadable) {
            return List.of(); // Such a class names one that is absent. If that matters, Spring reports it.
        }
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
