package dev.executors.boot.internal.beans;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** {@code Context.current().wrap(task)}, for a class that is known only by name. */
final class OpenTelemetryTrace {
    private final MethodHandle current;
    private final MethodHandle wrap;
    private final MethodHandle getRoot;
    private final MethodHandle makeCurrent;

    /** Asked for late, since that fixes OpenTelemetry's storage, which the application may still be setting up. */
    private volatile @Nullable Object root;

    private OpenTelemetryTrace(Class<?> context) {
        try {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            current = lookup.findStatic(context, "current", methodType(context)).asType(methodType(Object.class));
            wrap = lookup.findVirtual(context, "wrap", methodType(Runnable.class, Runnable.class))
                    .asType(methodType(Runnable.class, Object.class, Runnable.class));
            getRoot = lookup.findStatic(context, "root", methodType(context));
            makeCurrent = lookup.unreflect(context.getMethod("makeCurrent"));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(context.getName() + " lacks a method that the pools need.", e);
        }
    }

    /** The agent's own copy comes first: an application that runs under it seldom has the API. */
    static Optional<OpenTelemetryTrace> ifPresent(@Nullable ClassLoader classes) {
        return Stream.of(
                        "io.opentelemetry.javaagent.shaded.io.opentelemetry.context.Context",
                        "io.opentelemetry.context.Context")
                .filter(name -> ClassUtils.isPresent(name, classes))
                .findFirst()
                .map(name -> new OpenTelemetryTrace(ClassUtils.resolveClassName(name, classes)));
    }

    /** The root needs no wrapper, since it is a worker's context between tasks. */
    Runnable wrap(Runnable task) {
        try {
            Object submitters = (Object) current.invokeExact();
            return submitters == root() ? task : (Runnable) wrap.invokeExact(submitters, task);
        } catch (Throwable thrown) {
            throw new IllegalStateException("OpenTelemetry could not wrap a task.", thrown);
        }
    }

    /** Returns to the root, if a task has left a scope open. */
    void clear() {
        try {
            if ((Object) current.invokeExact() != root()) {
                makeCurrent.invoke(root());
            }
        } catch (Throwable thrown) {
            throw new IllegalStateException("OpenTelemetry could not return to its root context.", thrown);
        }
    }

    private Object root() throws Throwable {
        Object known = root;
        if (known == null) {
            known = getRoot.invoke();
            root = known;
        }
        return known;
    }
}
