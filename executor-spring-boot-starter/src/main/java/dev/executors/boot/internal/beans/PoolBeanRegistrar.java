package dev.executors.boot.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.boot.internal.config.ConfigurationLoader;
import dev.executors.boot.internal.config.ExecutorsConfiguration;
import dev.executors.boot.internal.config.PoolDeclaration;
import dev.executors.boot.internal.task.SpringPool;
import dev.executors.boot.internal.task.SpringScheduler;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.config.ConstructorArgumentValues;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Reads the configuration at the start, and defines a bean for each pool. It runs after all conditions were evaluated,
 * so a pool switches no auto-configuration off, and every bean that could clash with a pool's name is known.
 */
public final class PoolBeanRegistrar implements BeanDefinitionRegistryPostProcessor, Ordered {
    public static final String FACTORY = "executorsDeclaredPools";

    /** For conditions. One on the registry's type would resolve the type of every bean. */
    public static final String REGISTRY = "executorsPoolRegistry";

    private final ConfigurableEnvironment environment;
    private final DefaultListableBeanFactory beanFactory;
    private @Nullable ConfigurationLoader loader;

    public PoolBeanRegistrar(ConfigurableEnvironment environment, DefaultListableBeanFactory beanFactory) {
        this.environment = environment;
        this.beanFactory = beanFactory;
    }

    @Override
    public int getOrder() {
        return 0;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        loader = new ConfigurationLoader(environment, beanFactory, this::isTaken);
        if (!AotDetector.useGeneratedArtifacts()) {
            define(loader.initial());
        }
    }

    private void define(ExecutorsConfiguration configuration) {
        boolean bootBeanIsForced = "force".equalsIgnoreCase(environment.getProperty("spring.task.execution.mode"));
        Set<String> ordinary = new HashSet<>();
        for (DefaultRole role : DefaultRole.values()) {
            role.assign(configuration, beanFactory, bootBeanIsForced).ifPresent(ordinary::add);
        }
        for (PoolDeclaration pool : configuration.pools().values()) {
            beanFactory.registerBeanDefinition(pool.name(), definitionOf(pool, ordinary.contains(pool.name())));
        }
    }

    /** The loader of the configuration. It exists once this post-processor has run. */
    public ConfigurationLoader loader() {
        return requireNonNull(loader);
    }

    /** Lets injection points ask for a pool by its name, here and in the contexts below. */
    public void installCandidateResolver() {
        ExecutorsConfiguration configuration = loader().initial();
        Map<String, PoolDeclaration> pools = new LinkedHashMap<>(configuration.pools());
        configuration
                .primary(true)
                .map(configuration.pools()::get)
                .ifPresent(primary -> pools.putIfAbsent(DefaultRole.SCHEDULER.beanName(), primary));
        if (!pools.isEmpty()) {
            beanFactory.setAutowireCandidateResolver(new PoolCandidateResolver(pools, beanFactory, beanFactory));
            beanFactory.registerSingleton(ChildContexts.BEAN, new ChildContexts(pools, beanFactory));
        }
    }

    private boolean isTaken(PoolDeclaration pool) {
        DefaultRole role = DefaultRole.of(pool);
        return beanFactory.containsLocalBean(pool.name())
                && !role.isBootBean(pool.name(), beanFactory)
                && !(AotDetector.useGeneratedArtifacts()
                        && beanFactory.isTypeMatch(pool.name(), ManagedExecutor.class));
    }

    /** An ordinary bean exposes Spring's task types, so it can be injected wherever one of them is asked for. */
    private static RootBeanDefinition definitionOf(PoolDeclaration pool, boolean ordinary) {
        Class<?> springType = pool.scheduler() ? SpringScheduler.class : SpringPool.class;
        Class<?> type = ordinary ? springType : pool.type();
        RootBeanDefinition definition = new RootBeanDefinition(PoolFactoryBean.class);
        definition.setTargetType(ResolvableType.forClassWithGenerics(PoolFactoryBean.class, type));
        ConstructorArgumentValues arguments = definition.getConstructorArgumentValues();
        arguments.addIndexedArgumentValue(0, new RuntimeBeanReference(FACTORY));
        arguments.addIndexedArgumentValue(1, pool.name());
        arguments.addIndexedArgumentValue(2, type);
        definition.setDefaultCandidate(ordinary);
        definition.setResourceDescription(pool.path());
        return definition;
    }
}
