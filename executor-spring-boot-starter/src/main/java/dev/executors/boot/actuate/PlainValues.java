package dev.executors.boot.actuate;

import dev.executors.Setting;
import dev.executors.boot.internal.Spelling;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.ReflectionUtils;

/**
 * Turns a record into maps, lists and plain values, which every JSON mapper writes in the same way. A record given to the
 * mapper would not be safe: over JMX, Actuator uses the application's mapper, which may rename, sort or hide properties.
 *
 * <p>Components keep their names and their order, and a null one is left out. A {@link Setting} becomes its name in
 * JSON. Other enums, durations and instants are written as in the configuration.
 */
final class PlainValues {

    /** The JVM makes a record's components anew at each call, which would be most of the cost of a long list. */
    private static final ClassValue<List<Method>> ACCESSORS = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            List<Method> accessors = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getAccessor)
                    .toList();
            accessors.forEach(ReflectionUtils::makeAccessible);
            return accessors;
        }
    };

    private PlainValues() {}

    /** A new, mutable map. In a native image, the record needs a hint for reflection: see {@link Descriptors.Hints}. */
    static Map<String, Object> of(Record record) {
        Map<String, Object> plain = new LinkedHashMap<>();
        for (Method accessor : ACCESSORS.get(record.getClass())) {
            Object value = ReflectionUtils.invokeMethod(accessor, record);
            if (value != null) {
                plain.put(accessor.getName(), plain(value));
            }
        }
        return plain;
    }

    private static Object plain(Object value) {
        if (value instanceof Record record) {
            return of(record);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(PlainValues::plain).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> plain = new LinkedHashMap<>();
            map.forEach((key, each) -> plain.put(plain(key), plain(each)));
            return plain;
        }
        if (value instanceof Setting setting) {
            return Spelling.camelCase(setting);
        }
        return value instanceof Number || value instanceof Boolean ? value : Setting.format(value);
    }
}
