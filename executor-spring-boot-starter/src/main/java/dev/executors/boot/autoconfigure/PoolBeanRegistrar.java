package dev.executors.boot.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import java.util.HashSet;
import java.util.List;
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
import org.springframework.core.env.PropertySource;

/**
 * Reads the configuration at the start, and defines a bean for each pool. It runs after all conditions were evaluated,
 * so a pool switches no auto-configuration off, and every bean that could clash with a pool's name is known.
 */
final class PoolBeanRegistrar implements BeanDefinitionRegistryPostProcessor, Ordered {
    static final String FACTORY = "executorsDeclaredPools";

    private final ConfigurableEnvironment environment;
    private final DefaultListableBeanFactory beanFactory;
    private @Nullable Start start;

    /** What the application started with. */
    record Start(
            ExecutorsConfiguration configuration, @Nullable WatchedFile file, WatchedFile.Content content) {}

    PoolBeanRegistrar(ConfigurableEnvironment environment, DefaultListableBeanFactory beanFactory) {
        this.environment = environment;
        this.beanFactory = beanFactory;
    }

    @Override
    public int getOrder() {
        return 0;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        WatchedFile file = WatchedFile.named(environment).orElse(null);
        WatchedFile.Content content = file == null ? WatchedFile.Content.MISSING : file.look();
        List<PropertySource<?>> sources =
                file == null ? environment.getPropertySources().stream().toList() : file.over(environment, content);
        ExecutorsConfiguration configuration = ExecutorsConfiguration.read(sources, beanFactory, this::isTaken);
        start = new Start(configuration, file, content);
        if (!AotDetector.useGeneratedArtifacts()) {
            define(configuration);
        }
    }

    private void define(ExecutorsConfiguration configuration) {
        boolean bootsIsForced = "force".equalsIgnoreCase(environment.getProperty("spring.task.execution.mode"));
        Set<String> ordinary = new HashSet<>();
        for (DefaultRole role : DefaultRole.values()) {
            role.assign(configuration, beanFactory, bootsIsForced).ifPresent(ordinary::add);
        }
        for (PoolDeclaration pool : configuration.pools().values()) {
            beanFactory.registerBeanDefinition(pool.name(), definitionOf(pool, ordinary.contains(pool.name())));
        }
    }

    Start start() {
        return requireNonNull(start);
    }

    private boolean isTaken(ConfigSection pool) {
        DefaultRole role = pool.scheduler ? DefaultRole.SCHEDULER : DefaultRole.EXECUTOR;
        return beanFactory.containsLocalBean(pool.name)
                && !role.isBoots(pool.name, beanFactory)
                && !(AotDetector.useGeneratedArtifacts() && beanFactory.isTypeMatch(pool.name, ManagedExecutor.class));
    }

    /** An ordinary bean shows Spring's types, and is a candidate wherever they are asked for. */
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
