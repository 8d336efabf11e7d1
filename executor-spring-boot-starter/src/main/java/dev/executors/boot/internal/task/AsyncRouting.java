package dev.executors.boot.internal.task;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Fields;
import java.lang.reflect.Method;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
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
public record AsyncRouting(ConfigurableListableBeanFactory beans, AsyncAnnotationAdvisor advisor) {
    /** Empty unless {@code @Async} is enabled, and works through proxies. */
    public static Optional<AsyncRouting> in(ConfigurableListableBeanFactory beans) {
        for (Object processor : beans.getBeansOfType(AsyncAnnotationBeanPostProcessor.class, false, false)
                .values()) {
            if (Fields.find(Object.class, processor, "advisor").orElse(null)
                    instanceof AsyncAnnotationAdvisor advisor) {
                return Optional.of(new AsyncRouting(beans, advisor));
            }
        }
        return Optional.empty();
    }

    /** Spring asks the configurer once, at the first call. Asking sooner could create a lazy bean, and again a second pool. */
    public Optional<Object> defaultExecutorIfUsed() {
        return Fields.find(Object.class, advisor.getAdvice(), "defaultExecutor", "singletonInstance");
    }

    boolean isAsync(Class<?> beanClass, Method method) {
        Pointcut pointcut = advisor.getPointcut();
        return pointcut.getClassFilter().matches(beanClass)
                && pointcut.getMethodMatcher().matches(method, beanClass);
    }

    /** The declared pool or scheduler that gets the method's tasks. Null for any other executor. */
    @Nullable
    ManagedExecutor declaredExecutorOf(Method method) {
        Object executor = ask("determineAsyncExecutor", method);
        executor = mockedPoolOf(method).map(Object.class::cast).orElse(executor);
        if (executor instanceof PoolStandIn standIn) {
            executor = standIn.pool();
        }
        return executor instanceof SpringFramework ? (ManagedExecutor) executor : null;
    }

    /**
     * A test may have put a mock in the place of the pool's bean, and with it of the factory. A wrapper leaves the factory
     * there, and must not pass for the pool.
     */
    private Optional<ManagedExecutor> mockedPoolOf(Method method) {
        return Optional.ofNullable((String) ask("getExecutorQualifier", method))
                .map(new EmbeddedValueResolver(beans)::resolveStringValue)
                .flatMap(beans.getBean(PoolRegistry.class)::find)
                .filter(pool -> !beans.isFactoryBean(pool.name()))
                .flatMap(RegisteredPool::executor);
    }

    private @Nullable Object ask(String name, Method method) {
        Method question =
                requireNonNull(ReflectionUtils.findMethod(AsyncExecutionAspectSupport.class, name, Method.class));
        ReflectionUtils.makeAccessible(question);
        try {
            return ReflectionUtils.invokeMethod(question, advisor.getAdvice(), method);
        } catch (NoSuchBeanDefinitionException namesNoExecutor) {
            return null;
        }
    }
}
