package dev.executors.boot.internal.beans;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * {@code Context.current().wrap(task)}, for a class that is known only by name. It is a record because the JIT inlines
 * through the handles of a constant record.
 */
record OpenTelemetryTrace(MethodHandle current, MethodHandle wrap, MethodHandle root, MethodHandle makeCurrent) {

    /** Null if OpenTelemetry is absent. */
    private static final @Nullable OpenTelemetryTrace INSTANCE =
            contextClass().map(OpenTelemetryTrace::of).orElse(null);

    /** The agent's own copy comes first: an application that runs under it seldom has the API. */
    private static Optional<Class<?>> contextClass() {
        ClassLoader classes = OpenTelemetryTrace.class.getClassLoader();
        return Stream.of(
                        "io.opentelemetry.javaagent.shaded.io.opentelemetry.context.Context",
                        "io.opentelemetry.context.Context")
                .filter(name -> ClassUtils.isPresent(name, classes))
                .findFirst()
                .map(name -> ClassUtils.resolveClassName(name, classes));
    }

    /** It calls nothing yet, since that would fix OpenTelemetry's storage, which the application may still be setting up. */
    private static OpenTelemetryTrace of(Class<?> context) {
        try {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            return new OpenTelemetryTrace(
                    lookup.findStatic(context, "current", methodType(context)).asType(methodType(Object.class)),
                    lookup.findVirtual(context, "wrap", methodType(Runnable.class, Runnable.class))
                            .asType(methodType(Runnable.class, Object.class, Runnable.class)),
                    lookup.findStatic(context, "root", methodType(context)).asType(methodType(Object.class)),
                    lookup.unreflect(context.getMethod("makeCurrent")));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(context.getName() + " lacks a method that the pools need.", e);
        }
    }

    /** Call this at the start. A class gets one try to initialize, and a task's submitter may be short of stack. */
    static boolean isPresent() {
        return INSTANCE != null;
    }

    /** The root needs no wrapper, since it is a worker's context between tasks. */
    static Runnable wrap(Runnable task) {
        OpenTelemetryTrace api = requireNonNull(INSTANCE);
        try {
            Object submitters = (Object) api.current.invokeExact();
            return submitters == (Object) api.root.invokeExact()
                    ? task
                    : (Runnable) api.wrap.invokeExact(submitters, task);
        } catch (Throwable thrown) {
            throw new IllegalStateException("OpenTelemetry could not wrap a task.", thrown);
        }
    }

    /** Returns to the root, if a task has left a scope open. */
    static void clear() {
        OpenTelemetryTrace api = requireNonNull(INSTANCE);
        try {
            Object root = (Object) api.root.invokeExact();
            if ((Object) api.current.invokeExact() != root) {
                api.makeCurrent.invoke(root);
            }
        } catch (Throwable thrown) {
            throw new IllegalStateException("OpenTelemetry could not return to its root context.", thrown);
        }
    }
}
