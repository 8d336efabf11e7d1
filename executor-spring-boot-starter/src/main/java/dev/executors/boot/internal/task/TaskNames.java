package dev.executors.boot.internal.task;

import dev.executors.TaskSubmitter;
import dev.executors.boot.internal.Fields;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.scheduling.support.ScheduledMethodRunnable;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;

/** Names a task after the application's code, where the pool alone would see a class of Spring's or of ours. */
public final class TaskNames {
    /** Spring's task for a {@code @Scheduled} method that returns a publisher. */
    static final String REACTIVE_JOB =
            "org.springframework.scheduling.annotation.ScheduledAnnotationReactiveSupport$SubscribingRunnable";

    /** The longest name that a pool takes. */
    private static final int MAX_LENGTH = 100;

    private TaskNames() {}

    /** The pool's submitter, with what Spring's annotations and wrappers say of the task. */
    static TaskSubmitter submitterFor(Object task, TaskSubmitter pool) {
        if (TaskLayers.isPlain(task)) {
            return pool;
        }
        AsyncCall call = AsyncCall.claim(task);
        if (call != null) {
            return call.submitter(pool);
        }
        return TaskLayers.isOfAFramework(task.getClass()) ? pool.named(of(task)) : pool;
    }

    static String of(Object task) {
        Object code = TaskLayers.unwrap(task);
        if (code instanceof ScheduledMethodRunnable job) {
            return ofMethod(AopProxyUtils.ultimateTargetClass(job.getTarget()), job.getMethod());
        }
        // An executor in between has passed an @Async call to another thread.
        if (code instanceof MethodInvocation call && call.getThis() != null) {
            return ofMethod(AopProxyUtils.ultimateTargetClass(call.getThis()), call.getMethod());
        }
        if (contextOfReactiveJob(code) instanceof ScheduledTaskObservationContext job) {
            return ofMethod(job.getTargetClass(), job.getMethod());
        }
        return TaskSubmitter.nameOf(code.getClass());
    }

    /** Behind an interface such as a repository's there is no class of the application's, so the interface gives the name. */
    public static String ofMethod(Class<?> beanClass, Method method) {
        boolean standsIn =
                Proxy.isProxyClass(beanClass) || beanClass.isHidden() || TaskLayers.isOfAFramework(beanClass);
        String owner = TaskSubmitter.nameOf(standsIn ? method.getDeclaringClass() : beanClass);
        String name = owner.substring(owner.lastIndexOf('.') + 1) + "." + method.getName();
        return name.substring(0, Math.min(name.length(), MAX_LENGTH));
    }

    private static @Nullable Object contextOfReactiveJob(Object task) {
        return task.getClass().getName().equals(REACTIVE_JOB)
                ? Fields.find(Supplier.class, task, "contextSupplier")
                        .map(Supplier::get)
                        .orElse(null)
                : null;
    }
}
