package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolRegistry;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Puts an advisor on each side of Spring's for {@code @Async}. The outer one announces the call to the pool. The inner one
 * reports a failure, which Spring catches inside the task, where the pool would see a success.
 */
final class AsyncAdvisors implements BeanPostProcessor {
    private final ListableBeanFactory beans;

    /** One for each class, so that a prototype's annotations are read once. */
    private final Map<Class<?>, Announcer> announcers = new ConcurrentHashMap<>();

    AsyncAdvisors(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Having no order, this runs after the post-processor that makes the proxy. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised && !announcesCalls(bean)) {
            proxies(bean).filter(proxy -> !proxy.isFrozen()).forEach(this::advise);
        }
        return bean;
    }

    static boolean announcesCalls(Object bean) {
        return proxies(bean)
                .flatMap(proxy -> Arrays.stream(proxy.getAdvisors()))
                .anyMatch(advisor -> advisor.getAdvice() instanceof Announcer);
    }

    /** Another post-processor may have put a proxy of its own around Spring's. */
    private static Stream<Advised> proxies(Object bean) {
        return Stream.iterate(bean, Objects::nonNull, AopProxyUtils::getSingletonTarget)
                .filter(Advised.class::isInstance)
                .map(Advised.class::cast);
    }

    private void advise(Advised proxy) {
        for (Advisor advisor : proxy.getAdvisors()) {
            if (advisor instanceof AsyncAnnotationAdvisor async && hasPools()) {
                Announcer announcer =
                        announcers.computeIfAbsent(AopProxyUtils.ultimateTargetClass(proxy), Announcer::new);
                Reporter reporter = new Reporter(new CaughtFailures(beans.getBean(PoolRegistry.class)));
                proxy.addAdvisor(proxy.indexOf(async), new DefaultPointcutAdvisor(async.getPointcut(), announcer));
                proxy.addAdvisor(proxy.indexOf(async) + 1, new DefaultPointcutAdvisor(async.getPointcut(), reporter));
            }
        }
    }

    private boolean hasPools() {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, ManagedExecutor.class, true, false).length
                > 0;
    }

    private static final class Announcer implements MethodInterceptor {
        private final Class<?> beanClass;
        private final Map<Method, AsyncMethod> methods = new ConcurrentHashMap<>();

        Announcer(Class<?> beanClass) {
            this.beanClass = beanClass;
        }

        @Override
        public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
            AsyncMethod method = methods.get(invocation.getMethod());
            if (method == null) {
                method = AsyncMethod.of(beanClass, invocation.getMethod());
                methods.put(invocation.getMethod(), method);
            }
            return new AsyncCall(method, invocation).proceed();
        }
    }

    private record Reporter(CaughtFailures failures) implements MethodInterceptor {
        @Override
        public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
            AsyncCall.begins(invocation);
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
}
