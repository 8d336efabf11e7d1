package dev.executors.boot.actuate;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The fields of a request's path, query and body. It keeps every value of a key, so that none replaces another in silence. */
final class RequestFields {
    private final Map<String, Set<@Nullable Object>> values = new TreeMap<>();

    /** A list stands for each of its values, as Actuator has a key that the query repeats. */
    void add(String key, @Nullable Object value) {
        if (value instanceof List<?> several) {
            several.forEach(each -> add(key, each));
        } else {
            values.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(value);
        }
    }

    /** A key that came with different values has a list of them, which the registry refuses. */
    @SuppressWarnings("NullAway") // it refuses a null too
    Map<String, Object> toMap() {
        Map<String, Object> fields = new TreeMap<>();
        values.forEach(
                (key, all) -> fields.put(key, all.size() == 1 ? all.iterator().next() : new ArrayList<>(all)));
        return fields;
    }
}
