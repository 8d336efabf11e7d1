package dev.executors.boot.adapters;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.FoundPool;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/**
 * Registers the application's own pools once it has started, and a lazy bean when something else creates it. Other pools
 * come to be with no event, so it looks again every few seconds. It never creates, wraps or replaces a bean.
 */
final class ExistingPools
        implements BeanPostProcessor,
                SchedulingConfigurer,
                ApplicationListener<ApplicationContextEvent>,
                DisposableBean {
    private static final Log log = Logs.of(ExistingPools.class);

    // Most pools that come with no event do so just after the start.
    private static final int EARLY_LOOKS = 10;
    private static final long EARLY_PERIOD = SECONDS.toNanos(1);
    private static final long LATER_PERIOD = SECONDS.toNanos(5);

    private final ConfigurableApplicationContext context;
    private final ExecutorBeans beans;
    private final ImplicitPools implicit = new ImplicitPools();

    /** By the bean's name. The first source to hold a pool gives it its name. */
    private final Map<String, ExecutorSource> sources = Collections.synchronizedMap(new LinkedHashMap<>());

    /** The pools that an adapter holds. It is filled before the registry is set. */
    private final Set<Object> adapted = Collections.newSetFromMap(new IdentityHashMap<>());

    /** This context's and its ancestors', since a bean may wrap a pool of a parent. */
    private volatile List<DefaultPoolRegistry> registries = List.of();

    private volatile List<ExecutorSource> implicitSources = List.of();
    private volatile @Nullable DefaultPoolRegistry registry;

    private final BackgroundThreads.Job finder =
            BackgroundThreads.job("executors-finder", this::lookAgain).withCallersClassLoader();
    private int looks;

    ExistingPools(ConfigurableApplicationContext context) {
        this.context = context;
        this.beans = new ExecutorBeans(context.getBeanFactory());
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        quietly(() -> beans.beforeInitialization(bean, name));
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        quietly(() -> {
            ExecutorBean known = beans.afterInitialization(bean, name);
            DefaultPoolRegistry pools = registry;
            if (known != null && pools != null) {
                update(pools, sourceOf(pools, name, known));
            }
            if (known != null) {
                known.poolsOfOrigin().forEach(PoolKinds::noteThreads); // a refresh gives a known bean a new pool
            }
        });
        return bean;
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        implicit.scheduleThrough(registrar);
        if (registrar.getObservationRegistry() == null) {
            ScheduledRuns.observe(registrar);
        }
        quietly(() -> implicit.scheduledPools().forEach(PoolKinds::noteThreads));
    }

    @Override
    public void onApplicationEvent(ApplicationContextEvent event) {
        if (!context.equals(event.getApplicationContext())) {
            return;
        }
        if (event instanceof ContextRefreshedEvent && registry == null) {
            start(context.getBean(DefaultPoolRegistry.class));
        } else if (event instanceof ContextClosedEvent) {
            destroy();
        }
    }

    @Override
    public void destroy() {
        finder.stop();
    }

    private void start(DefaultPoolRegistry pools) {
        for (PoolAdapter adapter :
                context.getBeansOfType(PoolAdapter.class, false, false).values()) {
            adapted.add(adapter);
            noteAdapted(adapter);
        }
        List<PoolAdapter> servers = new ArrayList<>();
        quietly(() -> servers.addAll(WebServerPools.of(context)));
        servers.forEach(this::noteAdapted);
        registries = Stream.<ApplicationContext>iterate(context, Objects::nonNull, ApplicationContext::getParent)
                .flatMap(each -> each.getBeansOfType(DefaultPoolRegistry.class).values().stream())
                .toList();
        implicitSources = implicit.sources(context.getBeanFactory(), pools, servers);
        registry = pools;
        look(pools);
        quietly(() -> beans.scoped().forEach(pools.adoptions()::leaveOut));
        finder.runAfter(EARLY_PERIOD);
    }

    private void lookAgain() {
        finder.runAfter(++looks < EARLY_LOOKS ? EARLY_PERIOD : LATER_PERIOD);
        look(Objects.requireNonNull(registry));
    }

    private void noteAdapted(PoolAdapter adapter) {
        quietly(() -> Wrappers.heldBy(adapter).forEach(found -> adapted.add(found.pool())));
    }

    private void look(DefaultPoolRegistry pools) {
        Map<String, ExecutorBean> added = new LinkedHashMap<>();
        for (String name : beans.newSingletons()) {
            quietly(() -> {
                ExecutorBean bean = beans.read(name);
                if (bean != null) {
                    added.put(name, bean);
                    if (bean.isPool()) {
                        sourceOf(pools, name, bean); // it goes by its own name, even if its wrapper was created first
                    }
                }
            });
        }
        added.forEach((name, bean) -> sourceOf(pools, name, bean));
        new ArrayList<>(sources.values()).forEach(source -> update(pools, source));
        implicitSources.forEach(source -> update(pools, source));
    }

    private ExecutorSource sourceOf(DefaultPoolRegistry pools, String name, ExecutorBean bean) {
        // A declared pool is there already. Its bean may be a test's mock, or have Boot's executor processed in its
        // name.
        boolean declared = pools.find(name).flatMap(RegisteredPool::executor).isPresent()
                && (bean.origin instanceof FactoryBean<?> || bean.exposed instanceof ManagedExecutor);
        return sources.computeIfAbsent(
                name,
                first -> new ExecutorSource(
                        name, declared ? List::of : () -> bean.pools(context.getBeanFactory()), bean::is));
    }

    private void update(DefaultPoolRegistry pools, ExecutorSource source) {
        source.update(pools.adoptions(), found -> adapted.contains(found.pool()) || isRegistered(found));
    }

    private boolean isRegistered(FoundPool found) {
        return registries.stream()
                .anyMatch(pools -> pools.adoptions().nameOf(found).isPresent());
    }

    /** The application did not ask for this, so it must not fail for it. */
    private static void quietly(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | LinkageError e) {
            log.warn("An existing pool may be missing from the executors endpoint", e);
        }
    }
}
