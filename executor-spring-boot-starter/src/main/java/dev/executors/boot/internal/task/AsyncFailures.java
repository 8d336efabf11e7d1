package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolRegistry;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Makes a pool count an {@code @Async} method that throws as a failed task. Spring catches the exception inside the
 * task, so the pool would see a success. This adds an advisor just inside Spring's, which reports and rethrows.
 */
final class AsyncFailures implements BeanPostProcessor {
    private final ListableBeanFactory beans;

    AsyncFailures(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Having no order, this runs after the post-processor that makes the proxy. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof AsyncAnnotationAdvisor async && hasPools()) {
                    CaughtFailures failures = new CaughtFailures(beans.getBean(PoolRegistry.class));
                    MethodInterceptor reporter = invocation -> proceedAndReport(invocation, failures);
                    proxy.addAdvisor(
                            proxy.indexOf(async) + 1, new DefaultPointcutAdvisor(async.getPointcut(), reporter));
                }
            }
        }
        return bean;
    }

    private boolean hasPools() {
        return beans.getBeanNamesForType(ManagedExecutor.class, true, false).length > 0;
    }

    private static @Nullable Object proceedAndReport(MethodInvocation invocation, CaughtFailures failures)
            throws Throwable {
        try {
            Object result = invocation.proceed();
            if (result instanceof CompletableFuture<?> future && future.isCompletedExceptionally()) {
                failures.report(future.handle((value, failure) -> failure).join());
            }
            return result;
        } catch (Throwable failure) {
            failures.report(failure);
            throw failure;
        }
    }
}
