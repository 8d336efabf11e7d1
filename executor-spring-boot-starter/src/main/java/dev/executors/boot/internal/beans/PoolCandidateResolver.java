package dev.executors.boot.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.TaskSubmitter;
import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.config.PoolDeclaration;
import dev.executors.boot.internal.task.SpringPool;
import dev.executors.boot.internal.task.SpringScheduler;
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

    /** By the names of their beans. The primary scheduler is also there under the name of its stand-in. */
    private final Map<String, PoolDeclaration> pools;

    private final DefaultListableBeanFactory owner;
    private final DefaultListableBeanFactory beans;

    /** Serves {@code beans}, which is the factory that defines the pools or one below it. */
    PoolCandidateResolver(
            Map<String, PoolDeclaration> pools, DefaultListableBeanFactory owner, DefaultListableBeanFactory beans) {
        super(beans.getAutowireCandidateResolver());
        this.pools = pools;
        this.owner = owner;
        this.beans = beans;
    }

    @Override
    public boolean isAutowireCandidate(BeanDefinitionHolder holder, DependencyDescriptor descriptor) {
        String name = holder.getBeanName();
        String wanted = poolNamedBy(descriptor);
        boolean isWanted = name.equals(wanted);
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
        String wanted = poolNamedBy(descriptor);
        return wanted != null ? wanted : super.getSuggestedName(descriptor);
    }

    /** Supplies a pool as one of Spring's types, which its bean does not show. Every form of injection asks here first. */
    @Override
    public @Nullable Object getSuggestedValue(DependencyDescriptor descriptor) {
        Object value = super.getSuggestedValue(descriptor);
        if (value != null) {
            return value;
        }
        Class<?> type = descriptor.getDependencyType();
        String wanted = poolAskedForBy(descriptor);
        if (wanted == null || beans.isTypeMatch(wanted, type) || anotherBeanAnswers(descriptor, wanted)) {
            return null;
        }
        Object pool = beans.getBean(wanted);
        if (type.isInstance(pool)) {
            return pool;
        }
        PoolDeclaration declaration = requireNonNull(pools.get(wanted));
        boolean isStandIn = !declaration.name().equals(wanted);
        if (isStandIn || (isOrdinary(wanted) && !isRequired(descriptor))) {
            return null;
        }
        throw wrongType(descriptor, declaration);
    }

    /** The pool that this asks for, if Spring would not find it without this resolver. */
    @Nullable
    String poolMissedBySpring(DependencyDescriptor descriptor) {
        String wanted = super.getSuggestedValue(descriptor) == null ? poolAskedForBy(descriptor) : null;
        if (wanted == null || anotherBeanAnswers(descriptor, wanted)) {
            return null;
        }
        Class<?> type = descriptor.getDependencyType();
        if (beans.isTypeMatch(wanted, type)) {
            return hasQualifier(descriptor) || isOrdinary(wanted) ? null : wanted;
        }
        return !isOrdinary(wanted) || type.isInstance(beans.getBean(wanted)) ? wanted : null;
    }

    /** A pool that has the name of Spring's default is a bean like any other. Libraries use that name for any executor. */
    boolean isOrdinary(String pool) {
        return owner.containsBeanDefinition(pool)
                && owner.getBeanDefinition(pool) instanceof RootBeanDefinition definition
                && definition.isDefaultCandidate();
    }

    /** Whether another bean of the type has the qualifier, or has exactly the name that is asked for. */
    private boolean anotherBeanAnswers(DependencyDescriptor descriptor, String pool) {
        Class<?> type = descriptor.getDependencyType();
        if (hasQualifier(descriptor)) {
            return Stream.of(beans.getBeanNamesForType(type, true, false))
                    .anyMatch(name -> !name.equals(pool) && beans.isAutowireCandidate(name, descriptor));
        }
        String name = descriptor.getDependencyName();
        return name != null && !name.equals(pool) && beans.containsBean(name) && beans.isTypeMatch(name, type);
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

    private @Nullable String poolAskedForBy(DependencyDescriptor descriptor) {
        return hasQualifier(descriptor) ? poolQualifiedBy(descriptor) : poolNamedBy(descriptor);
    }

    private @Nullable String poolNamedBy(DependencyDescriptor descriptor) {
        if (!asksByName(descriptor, this)) {
            return null;
        }
        return InjectionPoints.namesOf(descriptor).stream()
                .flatMap(name -> Spelling.match(name, pools.keySet()).stream())
                .findFirst()
                .orElse(null);
    }

    /** Has Spring match the qualifiers, in all their forms, against a bean that has only a pool's name. */
    private @Nullable String poolQualifiedBy(DependencyDescriptor descriptor) {
        if (!asksForExecutor(descriptor)) {
            return null;
        }
        RootBeanDefinition ofThatType = new RootBeanDefinition();
        ofThatType.setTargetType(descriptor.getDependencyType());
        ofThatType.setDefaultCandidate(false);
        return pools.keySet().stream()
                .filter(pool -> super.isAutowireCandidate(
                        new BeanDefinitionHolder(ofThatType, pool, beans.getAliases(pool)), descriptor))
                .findFirst()
                .orElse(null);
    }

    static boolean asksByName(DependencyDescriptor descriptor, AutowireCandidateResolver resolver) {
        return asksForExecutor(descriptor)
                && !InjectionPoints.asksForMany(descriptor)
                && !resolver.hasQualifier(descriptor);
    }

    private static boolean asksForExecutor(DependencyDescriptor descriptor) {
        Class<?> type = descriptor.getDependencyType();
        return (Executor.class.isAssignableFrom(type) || TaskScheduler.class.isAssignableFrom(type))
                && STANDARD_EXECUTORS.stream().anyMatch(type::isAssignableFrom);
    }

    private static boolean isOurType(Class<?> type) {
        return type == TaskSubmitter.class || ManagedExecutor.class.isAssignableFrom(type);
    }
}
