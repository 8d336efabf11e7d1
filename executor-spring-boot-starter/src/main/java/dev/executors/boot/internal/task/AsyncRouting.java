package dev.executors.boot.internal.task;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.util.ReflectionUtils;

/**
 * Asks Spring's own advisor where a method will run. Its protected members are the only way to learn what an
 * {@code AsyncConfigurer} chose, short of calling that again and so making a second executor.
 */
final class AsyncRouting {
    static final Field ADVISOR =
            requireNonNull(ReflectionUtils.findField(AbstractAdvisingBeanPostProcessor.class, "advisor"));
    static final Method QUALIFIER = interceptorMethod("getExecutorQualifier");
    static final Method EXECUTOR = interceptorMethod("determineAsyncExecutor");

    private final ConfigurableListableBeanFactory beans;
    private final AsyncAnnotationAdvisor advisor;

    private AsyncRouting(ConfigurableListableBeanFactory beans, AsyncAnnotationAdvisor advisor) {
        this.beans = beans;
        this.advisor = advisor;
    }

    /** Empty unless {@code @Async} is enabled, and works through proxies. */
    static Optional<AsyncRouting> in(ConfigurableListableBeanFactory beans) {
        ReflectionUtils.makeAccessible(ADVISOR);
        return beans.getBeansOfType(AsyncAnnotationBeanPostProcessor.class, false, false).values().stream()
                .map(processor -> ReflectionUtils.getField(ADVISOR, processor))
                .filter(AsyncAnnotationAdvisor.class::isInstance)
                .map(advisor -> new AsyncRouting(beans, (AsyncAnnotationAdvisor) advisor))
                .findFirst();
    }

    boolean isAsync(Class<?> beanClass, Method method) {
        Pointcut pointcut = advisor.getPointcut();
        return pointcut.getClassFilter().matches(beanClass)
                && pointcut.getMethodMatcher().matches(method, beanClass);
    }

    /** The declared pool or scheduler that gets the method's tasks. Null for any other executor. */
    @Nullable
    ManagedExecutor declaredExecutorOf(Method method) {
        Object executor = executorOf(method);
        executor = mockedPoolOf(method).map(Object.class::cast).orElse(executor);
        if (executor instanceof PoolStandIn standIn) {
            executor = standIn.pool();
        }
        return executor instanceof SpringPool || executor instanceof SpringScheduler
                ? (ManagedExecutor) executor
                : null;
    }

    /**
     * A test may have put a mock in the place of the pool's bean, and with it of the factory. A wrapper leaves the factory
     * there, and must not pass for the pool.
     */
    private Optional<ManagedExecutor> mockedPoolOf(Method method) {
        return Optional.ofNullable((String) ask(QUALIFIER, method))
                .map(new EmbeddedValueResolver(beans)::resolveStringValue)
                .flatMap(beans.getBean(PoolRegistry.class)::find)
                .filter(pool -> !beans.isFactoryBean(pool.name()))
                .flatMap(RegisteredPool::executor);
    }

    private @Nullable Object executorOf(Method method) {
        try {
            return ask(EXECUTOR, method);
        } catch (NoSuchBeanDefinitionException namesNoExecutor) {
            return null;
        }
    }

    private @Nullable Object ask(Method question, Method method) {
        ReflectionUtils.makeAccessible(question);
        return ReflectionUtils.invokeMethod(question, advisor.getAdvice(), method);
    }

    private static Method interceptorMethod(String name) {
        return requireNonNull(ReflectionUtils.findMethod(AsyncExecutionAspectSupport.class, name, Method.class));
    }
}
