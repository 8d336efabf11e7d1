package dev.executors.boot.internal.beans;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries only the trace out of Micrometer's global registry, where Spring Security also puts the user. */
final class MicrometerTrace {
    private static final Set<Object> KEYS =
            Set.of("micrometer.observation", "micrometer.tracing", "micrometer.tracing.baggage");

    private final List<ThreadLocalAccessor<?>> registered =
            ContextRegistry.getInstance().getThreadLocalAccessors();

    private volatile Accessors accessors = new Accessors(registered);

    /** The trace's accessors, picked out once. The registry adds only at its end, so its size and last entry show any change. */
    private static final class Accessors {
        final int size;
        final @Nullable Object last;
        final ThreadLocalAccessor<?>[] ofTrace;
        final ContextSnapshotFactory snapshots;

        Accessors(List<ThreadLocalAccessor<?>> registered) {
            List<ThreadLocalAccessor<?>> all = List.copyOf(registered);
            size = all.size();
            last = all.isEmpty() ? null : all.get(size - 1);
            ofTrace = all.stream().filter(each -> KEYS.contains(each.key())).toArray(ThreadLocalAccessor<?>[]::new);
            ContextRegistry own = new ContextRegistry();
            Arrays.stream(ofTrace).forEach(own::registerThreadLocalAccessor);
            snapshots = ContextSnapshotFactory.builder().contextRegistry(own).build();
        }

        boolean match(List<ThreadLocalAccessor<?>> registered) {
            try {
                return registered.size() == size && (size == 0 || registered.get(size - 1) == last);
            } catch (IndexOutOfBoundsException removedMeanwhile) {
                return false;
            }
        }
    }

    /** An empty snapshot would change nothing, and cost more than all that the pool does. */
    Runnable wrap(Runnable task) {
        Accessors known = accessors;
        if (!known.match(registered)) {
            known = new Accessors(registered);
            accessors = known;
        }
        for (ThreadLocalAccessor<?> accessor : known.ofTrace) {
            if (accessor.getValue() != null) {
                return known.snapshots.captureAll().wrap(task);
            }
        }
        return task;
    }
}
