package dev.executors.boot.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Alibaba's {@code TransmittableThreadLocal}. Its agent makes the values follow tasks into the JDK's pools, and knows
 * nothing of ours. With or without the agent, a task never gets values that its thread inherited or that another task left.
 */
final class TransmittableValues implements PoolListener {
    private static final String LIBRARY = "com.alibaba.ttl.";

    private final Method clear;
    private final Method wrap;
    private final boolean hasAgent;

    private TransmittableValues(@Nullable ClassLoader classes) throws ReflectiveOperationException {
        clear = type("TransmittableThreadLocal$Transmitter", classes).getMethod("clear");
        wrap = type("TtlRunnable", classes).getMethod("get", Runnable.class, boolean.class, boolean.class);
        hasAgent = Boolean.TRUE.equals(type("threadpool.agent.TtlAgent", classes)
                .getMethod("isTtlAgentLoaded")
                .invoke(null));
    }

    /** Null if the library is absent. */
    static @Nullable TransmittableValues find(@Nullable ClassLoader classes) {
        try {
            return new TransmittableValues(classes);
        } catch (ReflectiveOperationException | LinkageError absent) {
            return null;
        }
    }

    private static Class<?> type(String name, @Nullable ClassLoader classes) throws ClassNotFoundException {
        return ClassUtils.forName(LIBRARY + name, classes);
    }

    /** As the agent does it: a task that is wrapped already stays as it is. */
    Runnable wrap(Runnable task) {
        return hasAgent ? (Runnable) requireNonNull(ReflectionUtils.invokeMethod(wrap, null, task, false, true)) : task;
    }

    @Override
    public void beforeTask(ManagedExecutor pool, Object task) {
        ReflectionUtils.invokeMethod(clear, null);
    }
}
