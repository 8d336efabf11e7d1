package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Spelling;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.util.StringUtils;

/**
 * Stops the start if an {@code @Async} names no executor, which Spring would find out only at the method's first call.
 * It reads types and creates no bean.
 */
final class AsyncNameCheck implements SmartInitializingSingleton {
    /** Spring 7 has removed it, so a pool cannot implement the executor that goes with it. */
    private static final String LISTENABLE_FUTURE = "org.springframework.util.concurrent.ListenableFuture";

    private final ConfigurableListableBeanFactory beans;
    private final Set<String> faults = new TreeSet<>();

    AsyncNameCheck(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        // By type, since Spring 6 and 7 name this bean differently.
        boolean asyncEnabled = beans.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, true, false).length > 0
                || beans.containsBeanDefinition(TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME);
        if (!asyncEnabled || beans.getBeanNamesForType(ManagedExecutor.class, true, false).length == 0) {
            return;
        }
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = BeanTypes.targetClass(beans, name);
            if (type != null && !BeanTypes.isOfALibrary(type)) {
                BeanTypes.methodsOf(type).forEach(this::check);
            }
        }
        if (!faults.isEmpty()) {
            throw new ExecutorWiringException(
                    String.join(System.lineSeparator(), faults),
                    "Name one of the executors " + executorNames() + ", or declare the pool under executors.pools.");
        }
    }

    private void check(Method method) {
        String place = method.getDeclaringClass().getName();
        Async async = AnnotatedElementUtils.findMergedAnnotation(method, Async.class);
        if (async == null) {
            async = AnnotatedElementUtils.findMergedAnnotation(method.getDeclaringClass(), Async.class);
        } else {
            place += "." + method.getName();
        }
        String qualifier = async == null ? null : new EmbeddedValueResolver(beans).resolveStringValue(async.value());
        if (StringUtils.hasLength(qualifier) && !isExecutor(qualifier)) {
            String hint = Spelling.nearest(qualifier, executorNames())
                    .map(nearest -> " Did you mean \"" + nearest + "\"?")
                    .orElse("");
            faults.add("@Async(\"%s\") on %s names no executor.%s".formatted(qualifier, place, hint));
        } else if (StringUtils.hasLength(qualifier)
                && method.getReturnType().getName().equals(LISTENABLE_FUTURE)
                && beans.containsBean(qualifier)
                && beans.isTypeMatch(qualifier, ManagedExecutor.class)
                && beans.isFactoryBean(qualifier)) {
            throw new ExecutorWiringException(
                    "@Async(\"%s\") on %s returns a ListenableFuture, which a declared pool cannot make."
                            .formatted(qualifier, place),
                    "Return a CompletableFuture.");
        }
    }

    /** Spring's own rule: an executor's name, alias or qualifier. A bean that does not exist yet is assumed to fit. */
    private boolean isExecutor(String qualifier) {
        if (beans.containsBean(qualifier)
                && (!beans.containsSingleton(qualifier) || beans.isTypeMatch(qualifier, Executor.class))) {
            return true;
        }
        return executorNames().stream()
                .anyMatch(name -> BeanFactoryAnnotationUtils.isQualifierMatch(qualifier::equals, name, beans));
    }

    private List<String> executorNames() {
        return Arrays.stream(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Executor.class, true, false))
                .sorted()
                .toList();
    }
}
