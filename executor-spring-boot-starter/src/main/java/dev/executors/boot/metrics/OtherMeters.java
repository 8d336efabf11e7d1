package dev.executors.boot.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * The executors' meters in one registry that are not ours, such as Boot's. A registry has no index, and a search of it
 * for each pool would take time in the square of the pools.
 */
final class OtherMeters {
    // Guarded by this, under which the registry is never called.
    private final Map<String, Set<Meter.Id>> byPoolName = new HashMap<>();
    private final Map<Object, Set<Meter.Id>> byExecutor = new WeakHashMap<>();

    /** They get the name of each new meter, under the registry's lock. */
    final Set<Consumer<String>> listeners = ConcurrentHashMap.newKeySet();

    /** Must be called before any of our meters is in the registry. */
    static OtherMeters of(MeterRegistry registry) {
        OtherMeters others = new OtherMeters();
        registry.config().onMeterAdded(others::added).onMeterRemoved(others::removed);
        registry.forEachMeter(others::added);
        return others;
    }

    /** Whether a meter of this name tells of the pool: it has the pool's name, or it reads the pool's executor. */
    synchronized boolean has(String meter, String poolName, @Nullable Object executor) {
        return Stream.of(byPoolName.getOrDefault(poolName, Set.of()), byExecutor.getOrDefault(executor, Set.of()))
                .flatMap(Set::stream)
                .anyMatch(id -> id.getName().equals(meter));
    }

    private void added(Meter meter) {
        String name = meter.getId().getName();
        // Timers are left out, since an adopted pool gets none, and ours come and go with the tasks' names.
        if (!name.startsWith("executor.") || meter instanceof Timer || OwnMeter.beingRegistered() != null) {
            return;
        }
        synchronized (this) {
            String poolName = meter.getId().getTag("name");
            if (poolName != null) {
                byPoolName.computeIfAbsent(poolName, key -> new HashSet<>()).add(meter.getId());
            }
            if (sourceOf(meter) instanceof Executor executor) {
                byExecutor.computeIfAbsent(executor, key -> new HashSet<>()).add(meter.getId());
            }
        }
        listeners.forEach(listener -> listener.accept(name));
    }

    private synchronized void removed(Meter meter) {
        Meter.Id id = meter.getId();
        if (id.getName().startsWith("executor.")) {
            forget(byPoolName, id.getTag("name"), id);
            forget(byExecutor, sourceOf(meter), id);
        }
    }

    private static void forget(Map<?, Set<Meter.Id>> index, @Nullable Object key, Meter.Id id) {
        Set<Meter.Id> ids = index.get(key);
        if (ids != null && ids.remove(id) && ids.isEmpty()) {
            index.remove(key);
        }
    }

    /** What a gauge or a counter reads. Micrometer has no method for it; without the field, only names are compared. */
    private static @Nullable Object sourceOf(Meter meter) {
        Field field = ReflectionUtils.findField(meter.getClass(), "ref");
        return field != null
                        && field.trySetAccessible()
                        && ReflectionUtils.getField(field, meter) instanceof Reference<?> source
                ? source.get()
                : null;
    }
}
