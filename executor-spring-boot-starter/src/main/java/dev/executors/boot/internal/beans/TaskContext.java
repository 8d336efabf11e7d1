package dev.executors.boot.internal.beans;

import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import io.micrometer.context.ContextSnapshotFactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;

/** The context that follows a task by default: the trace and the MDC, but not the security context. */
final class TaskContext {
    /** The agent's own copy comes first: an application that runs under it seldom has the API. */
    private static final List<String> OPEN_TELEMETRY_CONTEXTS = List.of(
            "io.opentelemetry.javaagent.shaded.io.opentelemetry.context.Context", "io.opentelemetry.context.Context");

    private final @Nullable ClassLoader classes;

    TaskContext(@Nullable ClassLoader classes) {
        this.classes = classes;
    }

    /** Innermost first. The MDC is outermost, since opening a trace's scope writes to it. */
    List<TaskDecorator> decorators() {
        List<TaskDecorator> decorators = new ArrayList<>();
        if (ClassUtils.isPresent("io.micrometer.context.ContextSnapshotFactory", classes)) {
            decorators.add(MicrometerTrace.decorator());
        }
        OPEN_TELEMETRY_CONTEXTS.stream()
                .filter(name -> ClassUtils.isPresent(name, classes))
                .findFirst()
                .ifPresent(name -> decorators.add(openTelemetry(ClassUtils.resolveClassName(name, classes))));
        if (hasMdc()) {
            decorators.add(new Mdc());
        }
        return decorators;
    }

    /** Listeners that clear what a task leaves on its thread. A user that a thread factory may have set is kept. */
    List<PoolListener> cleaners(boolean hasThreadFactory) {
        List<PoolListener> cleaners = new ArrayList<>();
        if (hasMdc()) {
            cleaners.add(new Mdc());
        }
        if (!hasThreadFactory
                && ClassUtils.isPresent("org.springframework.security.core.context.SecurityContextHolder", classes)
                && SecurityContextCleaner.isPerThread()) {
            cleaners.add(new SecurityContextCleaner());
        }
        return cleaners;
    }

    private boolean hasMdc() {
        return ClassUtils.isPresent("org.slf4j.MDC", classes);
    }

    /** {@code Context.current().wrap(task)}, for a class that is known only by name. */
    private static TaskDecorator openTelemetry(Class<?> context) {
        try {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            MethodHandle current = lookup.findStatic(context, "current", MethodType.methodType(context));
            MethodHandle wrap =
                    lookup.findVirtual(context, "wrap", MethodType.methodType(Runnable.class, Runnable.class));
            MethodHandle decorate = MethodHandles.foldArguments(wrap, current);
            return task -> {
                try {
                    return (Runnable) decorate.invokeExact(task);
                } catch (Throwable thrown) {
                    throw new IllegalStateException("OpenTelemetry could not wrap a task.", thrown);
                }
            };
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(context.getName() + " lacks current() or wrap(Runnable).", e);
        }
    }

    /** Takes only these from Micrometer's global registry, where Spring Security also puts the user. */
    private static final class MicrometerTrace {
        private static final Set<Object> KEYS =
                Set.of("micrometer.observation", "micrometer.tracing", "micrometer.tracing.baggage");

        static TaskDecorator decorator() {
            return new ContextPropagatingTaskDecorator(ContextSnapshotFactory.builder()
                    .captureKeyPredicate(KEYS::contains)
                    .build());
        }
    }

    private static final class SecurityContextCleaner implements PoolListener {
        /** Under another strategy, the user may be the whole application's. */
        static boolean isPerThread() {
            return SecurityContextHolder.getContextHolderStrategy()
                    .getClass()
                    .getName()
                    .contains("ThreadLocal");
        }

        @Override
        public void afterTask(ManagedExecutor pool, Object task, @Nullable Throwable failure) {
            SecurityContextHolder.clearContext();
        }
    }

    /** A task from a thread with an empty MDC needs no wrapper, since a worker's is empty between tasks. */
    private static final class Mdc implements TaskDecorator, PoolListener {
        @Override
        public Runnable decorate(Runnable task) {
            Map<String, String> submitters = current();
            if (submitters.isEmpty()) {
                return task;
            }
            return () -> {
                Map<String, String> own = current();
                MDC.setContextMap(submitters);
                try {
                    task.run();
                } finally {
                    MDC.setContextMap(own);
                }
            };
        }

        @Override
        public void afterTask(ManagedExecutor pool, Object task, @Nullable Throwable failure) {
            if (!current().isEmpty()) {
                MDC.clear();
            }
        }

        private static Map<String, String> current() {
            Map<String, String> copy = MDC.getCopyOfContextMap();
            return copy != null ? copy : Map.of();
        }
    }
}
