package dev.executors.boot.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.TaskSubmitter;
import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.config.PoolDeclaration;
import dev.executors.boot.internal.task.SpringPool;
import dev.executors.boot.internal.task.SpringScheduler;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.MethodParameter;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Offers a pool where it is asked for: by qualifier, by the name of a parameter or field, or by one of our own types. An
 * executor under any other name gets what it would without the starter.
 */
final class PoolCandidateResolver extends ForwardingCandidateResolver {
    /** An injection point with a pool's name means that pool, if its type is one of these or a supertype. */
    private static final List<Class<?>> STANDARD_EXECUTORS = List.of(
            ThreadPoolTaskExecutor.class,
            ThreadPoolTaskScheduler.class,
            SimpleAsyncTaskScheduler.class,
            ScheduledThreadPoolExecutor.class,
            SpringPool.class,
            SpringScheduler.class);

    private final Map<String, PoolDeclaration> pools;
    private final DefaultListableBeanFactory beans;

    PoolCandidateResolver(
            AutowireCandidateResolver others, Map<String, PoolDeclaration> pools, DefaultListableBeanFactory beans) {
        super(others);
        this.pools = pools;
        this.beans = beans;
    }

    @Override
    public boolean isAutowireCandidate(BeanDefinitionHolder holder, DependencyDescriptor descriptor) {
        String name = holder.getBeanName();
        PoolDeclaration wanted = poolNamedBy(descriptor);
        boolean isWanted = wanted != null && name.equals(wanted.name());
        if (wanted != null && !isWanted && !holder.matchesName(descriptor.getDependencyName()) && !isOrdinary(wanted)) {
            // Spring would prefer a primary bean to the name, and so run the pool's tasks elsewhere without a word.
            return false;
        }
        if (pools.containsKey(name)
                && holder.getBeanDefinition() instanceof RootBeanDefinition definition
                && (isWanted || isOurType(descriptor.getDependencyType()))) {
            RootBeanDefinition ordinary = definition.cloneBeanDefinition();
            ordinary.setDefaultCandidate(true);
            return super.isAutowireCandidate(new BeanDefinitionHolder(ordinary, name, holder.getAliases()), descriptor);
        }
        return super.isAutowireCandidate(holder, descriptor);
    }

    /** Matches a parameter {@code orderEvents} to the pool {@code order-events}. */
    @Override
    public @Nullable String getSuggestedName(DependencyDescriptor descriptor) {
        PoolDeclaration wanted = poolNamedBy(descriptor);
        return wanted != null ? wanted.name() : super.getSuggestedName(descriptor);
    }

    /** Supplies a pool as one of Spring's types, which its bean does not show. Every form of injection asks here first. */
    @Override
    public @Nullable Object getSuggestedValue(DependencyDescriptor descriptor) {
        Object value = super.getSuggestedValue(descriptor);
        if (value != null) {
            return value;
        }
        Class<?> type = descriptor.getDependencyType();
        PoolDeclaration wanted = hasQualifier(descriptor) ? poolQualifiedBy(descriptor) : poolNamedBy(descriptor);
        if (wanted == null || beans.isTypeMatch(wanted.name(), type) || anotherBeanAnswers(descriptor)) {
            return null;
        }
        Object pool = beans.getBean(wanted.name());
        if (type.isInstance(pool)) {
            return pool;
        } else if (isOrdinary(wanted) && !isRequired(descriptor)) {
            return null;
        }
        throw wrongType(descriptor, wanted);
    }

    /** A pool that has the name of Spring's default is a bean like any other. Libraries use that name for any executor. */
    private boolean isOrdinary(PoolDeclaration pool) {
        return beans.containsBeanDefinition(pool.name())
                && beans.getBeanDefinition(pool.name()) instanceof RootBeanDefinition definition
                && definition.isDefaultCandidate();
    }

    /** Whether another bean of the type has the qualifier, or has exactly the name that is asked for. */
    private boolean anotherBeanAnswers(DependencyDescriptor descriptor) {
        Class<?> type = descriptor.getDependencyType();
        if (hasQualifier(descriptor)) {
            return Stream.of(beans.getBeanNamesForType(type, true, false))
                    .anyMatch(name -> beans.isAutowireCandidate(name, descriptor));
        }
        String name = descriptor.getDependencyName();
        return name != null && beans.containsBean(name) && beans.isTypeMatch(name, type);
    }

    private static ExecutorWiringException wrongType(DependencyDescriptor descriptor, PoolDeclaration pool) {
        return new ExecutorWiringException(
                "%s asks for '%s' as a %s, which %s is not."
                        .formatted(
                                descriptor.getMember().getDeclaringClass().getName(),
                                pool.name(),
                                descriptor.getDependencyType().getSimpleName(),
                                pool.path()),
                pool.scheduler()
                        ? "Inject it as TaskScheduler, ScheduledExecutorService or ManagedScheduler."
                        : "Inject it as AsyncTaskExecutor, ExecutorService or ManagedPool. To schedule tasks, declare it"
                                + " under executors.schedulers.");
    }

    private @Nullable PoolDeclaration poolNamedBy(DependencyDescriptor descriptor) {
        if (!asksForExecutor(descriptor) || asksForMany(descriptor) || hasQualifier(descriptor)) {
            return null;
        }
        String name = descriptor.getDependencyName();
        return pools.values().stream()
                .filter(pool -> name != null && Spelling.uniform(pool.name()).equals(Spelling.uniform(name)))
                .findFirst()
                .orElse(null);
    }

    /** Has Spring match the qualifiers, in all their forms, against a bean that has only a pool's name. */
    private @Nullable PoolDeclaration poolQualifiedBy(DependencyDescriptor descriptor) {
        if (!asksForExecutor(descriptor)) {
            return null;
        }
        RootBeanDefinition ofThatType = new RootBeanDefinition();
        ofThatType.setTargetType(descriptor.getDependencyType());
        ofThatType.setDefaultCandidate(false);
        return pools.values().stream()
                .filter(pool -> super.isAutowireCandidate(
                        new BeanDefinitionHolder(ofThatType, pool.name(), beans.getAliases(pool.name())), descriptor))
                .findFirst()
                .orElse(null);
    }

    private static boolean asksForExecutor(DependencyDescriptor descriptor) {
        Class<?> type = descriptor.getDependencyType();
        return (Executor.class.isAssignableFrom(type) || TaskScheduler.class.isAssignableFrom(type))
                && STANDARD_EXECUTORS.stream().anyMatch(type::isAssignableFrom);
    }

    /** The name of a list says nothing about its elements. */
    private static boolean asksForMany(DependencyDescriptor descriptor) {
        MethodParameter parameter = descriptor.getMethodParameter();
        Class<?> declared = parameter != null
                ? parameter.getParameterType()
                : requireNonNull(descriptor.getField()).getType();
        return !descriptor.usesStandardBeanLookup()
                || declared.isArray()
                || Collection.class.isAssignableFrom(declared)
                || Map.class.isAssignableFrom(declared);
    }

    private static boolean isOurType(Class<?> type) {
        return type == TaskSubmitter.class || ManagedExecutor.class.isAssignableFrom(type);
    }
}
