package dev.executors.boot.internal.beans;

import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.config.PoolDeclaration;
import dev.executors.boot.internal.config.Switch;
import dev.executors.boot.internal.task.ScheduledRouting;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.HierarchicalBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;

/**
 * Makes the pools' names mean the same in the contexts below. Those that Boot makes ask in time, through
 * {@link ParentPools}. Spring tells of any other only when its beans exist, so it is stopped if work would go astray.
 */
final class ChildContexts implements ApplicationListener<ContextRefreshedEvent> {
    static final String BEAN = "executorsChildContexts";

    private final Map<String, PoolDeclaration> pools;
    private final DefaultListableBeanFactory owner;
    private final Set<BeanFactory> served = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    ChildContexts(Map<String, PoolDeclaration> pools, DefaultListableBeanFactory owner) {
        this.pools = pools;
        this.owner = owner;
        served.add(owner);
    }

    /** The factory, and then its ancestors. */
    static Stream<BeanFactory> upwardsFrom(BeanFactory factory) {
        return Stream.iterate(
                factory,
                each -> each != null,
                each -> each instanceof HierarchicalBeanFactory child ? child.getParentBeanFactory() : null);
    }

    /** For a context that has made no beans yet. */
    void serve(DefaultListableBeanFactory child) {
        Map<String, PoolDeclaration> visible = visibleIn(child);
        if (served.add(child) && !visible.isEmpty()) {
            child.setAutowireCandidateResolver(new PoolCandidateResolver(visible, owner, child));
            if (!child.containsLocalBean(ScheduledRouting.BEAN)) {
                ScheduledRouting routing = new ScheduledRouting(child);
                child.registerSingleton(ScheduledRouting.BEAN, routing);
                child.registerDisposableBean(ScheduledRouting.BEAN, routing);
            }
        }
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (event.getApplicationContext().getAutowireCapableBeanFactory() instanceof DefaultListableBeanFactory child
                && served.add(child)) {
            Map<String, PoolDeclaration> visible = visibleIn(child);
            if (!visible.isEmpty()) {
                PoolCandidateResolver resolver = new PoolCandidateResolver(visible, owner, child);
                checkInjection(child, resolver);
                visible.keySet().stream()
                        .filter(pool -> !resolver.isOrdinary(pool))
                        .forEach(pool -> checkNotTheDefaultScheduler(pool, child));
                child.setAutowireCandidateResolver(resolver); // for the beans that are made later
            }
        }
    }

    /** On another thread, a failure would not stop the child. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    /** A bean of the same name further down hides a pool, as it hides any bean. A child that has the starter off gets none. */
    private Map<String, PoolDeclaration> visibleIn(DefaultListableBeanFactory child) {
        if (child.getSingleton("environment") instanceof Environment environment && Switch.STARTER.isOff(environment)) {
            return Map.of();
        }
        List<BeanFactory> line = upwardsFrom(child).toList();
        int depth = line.indexOf(owner);
        Map<String, PoolDeclaration> visible = new LinkedHashMap<>(depth < 0 ? Map.of() : pools);
        for (BeanFactory below : line.subList(0, Math.max(depth, 0))) {
            visible.keySet().removeIf(((HierarchicalBeanFactory) below)::containsLocalBean);
        }
        return visible;
    }

    private static void checkInjection(DefaultListableBeanFactory child, PoolCandidateResolver resolver) {
        for (String bean : child.getBeanDefinitionNames()) {
            for (DependencyDescriptor point : InjectionPoints.of(bean, child)) {
                String pool = resolver.poolMissedBySpring(point);
                if (pool != null) {
                    throw new ExecutorWiringException(
                            "%s asks for the pool '%s' of a parent context, in a way that works only in the contexts that Spring Boot makes."
                                    .formatted(
                                            point.getMember()
                                                    .getDeclaringClass()
                                                    .getName(),
                                            pool),
                            "Inject it with @Qualifier(\"%1$s\") as one of the JDK's executor types, or with @Resource(name = \"%1$s\")."
                                    .formatted(pool));
                }
            }
        }
    }

    /** Spring notes this dependency when it takes the only scheduled executor for the tasks that name none. */
    private static void checkNotTheDefaultScheduler(String pool, DefaultListableBeanFactory child) {
        if (Stream.of(child.getDependentBeans(pool))
                .anyMatch(bean -> child.getSingleton(bean) instanceof ScheduledAnnotationBeanPostProcessor)) {
            throw new ExecutorWiringException(
                    "Spring gives the scheduler '%s' the @Scheduled methods of a child context that name no scheduler."
                            .formatted(pool),
                    "Name a scheduler in each of them, set executors.primary-scheduler, or give that context a"
                            + " TaskScheduler bean.");
        }
    }
}
