package dev.executors.boot.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.config.ExecutorsConfiguration;
import dev.executors.boot.internal.config.PoolDeclaration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.task.TaskExecutor;
import org.springframework.core.type.MethodMetadata;
import org.springframework.scheduling.TaskScheduler;

/**
 * The place of Spring's default executor, or of its default scheduler. A pool gets it by being the primary, or by having
 * one of the names that Spring looks for. Boot's conditions have been evaluated by then, so Boot's bean is removed.
 */
enum DefaultRole {
    EXECUTOR("executors.primary-pool", TaskExecutor.class, List.of("applicationTaskExecutor", "taskExecutor")),
    SCHEDULER("executors.primary-scheduler", TaskScheduler.class, List.of("taskScheduler"));

    private static final String BOOT_PACKAGE = "org.springframework.boot.";
    private static final String BOOT_ASYNC_CONFIGURER =
            BOOT_PACKAGE + "autoconfigure.task.TaskExecutorConfigurations$AsyncConfigurer";

    private final String key;
    private final Class<?> type;

    /** Boot's name for the bean comes first. */
    @SuppressWarnings("ImmutableEnumChecker") // from List.of
    private final List<String> names;

    DefaultRole(String key, Class<?> type, List<String> names) {
        this.key = key;
        this.type = type;
        this.names = names;
    }

    static DefaultRole of(PoolDeclaration pool) {
        return pool.scheduler() ? SCHEDULER : EXECUTOR;
    }

    String beanName() {
        return names.get(0);
    }

    /** Whether Boot's own bean has this name, and has not been removed. */
    boolean isBootBean(String name, DefaultListableBeanFactory beans) {
        return name.equals(beanName()) && isDeclaredIn(BOOT_PACKAGE, name, beans);
    }

    /**
     * Gives the role to the primary pool, or else to a pool that has one of Spring's names.
     *
     * @param bootBeanIsForced whether Boot would keep its executor beside one of the application's
     * @return the pool that must itself be a bean of Spring's type, because it has no separate bean for the role
     */
    Optional<String> assign(
            ExecutorsConfiguration configuration, DefaultListableBeanFactory beans, boolean bootBeanIsForced) {
        Optional<String> primary = configuration.primary(this == SCHEDULER);
        if (primary.isPresent()) {
            return assignToPrimary(primary.get(), configuration, beans);
        }
        for (String name : names) {
            for (PoolDeclaration pool : configuration.pools().values()) {
                if (of(pool) == this && isSpelling(pool.name(), name, beans)) {
                    assignByName(pool.name(), name, beans, bootBeanIsForced);
                    return Optional.of(pool.name());
                }
            }
        }
        return Optional.empty();
    }

    private boolean isSpelling(String pool, String name, DefaultListableBeanFactory beans) {
        return Spelling.uniform(pool).equals(Spelling.uniform(name))
                && (!beans.containsLocalBean(name) || isBootBean(name, beans));
    }

    /** Leaves the context as it would be with a bean of that name: Boot's executor and what refers to it back off. */
    private void assignByName(String pool, String name, DefaultListableBeanFactory beans, boolean bootBeanIsForced) {
        boolean takesBootName = name.equals(beanName());
        if (takesBootName || !bootBeanIsForced) {
            replaceBootBean(pool, name, beans);
        }
        if (!takesBootName && !beans.containsLocalBean(beanName())) {
            for (String bean : beans.getBeanDefinitionNames()) {
                if (isDeclaredIn(BOOT_ASYNC_CONFIGURER, bean, beans)) {
                    beans.removeBeanDefinition(bean);
                }
            }
        }
        if (!name.equals(pool)) {
            beans.registerAlias(pool, name);
        }
    }

    private Optional<String> assignToPrimary(
            String pool, ExecutorsConfiguration configuration, DefaultListableBeanFactory beans) {
        replaceBootBean(pool, beanName(), beans);
        List<String> claimed = new ArrayList<>(names);
        claimed.remove(pool);
        for (String name : claimed) {
            if (beans.containsLocalBean(name) || configuration.pools().containsKey(name)) {
                throw contested(pool, "the bean named '" + name + "'", "Rename or remove that bean");
            }
        }
        for (String name : beans.getBeanNamesForType(type, true, false)) {
            if (beans.containsBeanDefinition(name)
                    && beans.getBeanDefinition(name).isPrimary()) {
                throw contested(pool, "the @Primary bean '" + name + "'", "Take @Primary off that bean");
            }
        }
        if (claimed.remove(beanName())) {
            defineStandIn(pool, beans);
        }
        claimed.forEach(alias -> beans.registerAlias(beanName(), alias));
        return Optional.of(pool).filter(beanName()::equals);
    }

    private void defineStandIn(String pool, DefaultListableBeanFactory beans) {
        if (this == SCHEDULER) {
            PrimaryScheduler.define(beanName(), pool, beans);
        } else {
            RootBeanDefinition definition = new RootBeanDefinition(PrimaryPool.class);
            definition.getConstructorArgumentValues().addIndexedArgumentValue(0, new RuntimeBeanReference(pool));
            beans.registerBeanDefinition(beanName(), definition);
        }
    }

    /** Post-processors will see the replaced bean under the given name. */
    private void replaceBootBean(String pool, String name, DefaultListableBeanFactory beans) {
        String bootType = "";
        if (isBootBean(beanName(), beans)) {
            bootType = requireNonNull(factoryMethod(beans.getBeanDefinition(beanName())))
                    .getReturnTypeName();
            beans.removeBeanDefinition(beanName());
        }
        beans.registerBeanDefinition(
                ReplacedBean.nameFor(pool), ReplacedBean.definition(this == SCHEDULER, bootType, name));
    }

    private static boolean isDeclaredIn(String classPrefix, String name, DefaultListableBeanFactory beans) {
        MethodMetadata method =
                beans.containsBeanDefinition(name) ? factoryMethod(beans.getBeanDefinition(name)) : null;
        return method != null && method.getDeclaringClassName().startsWith(classPrefix);
    }

    private static @Nullable MethodMetadata factoryMethod(BeanDefinition definition) {
        return definition instanceof AnnotatedBeanDefinition annotated ? annotated.getFactoryMethodMetadata() : null;
    }

    private ExecutorWiringException contested(String pool, String rival, String fix) {
        return new ExecutorWiringException(
                "%s makes '%s' the default %s, but %s claims that place."
                        .formatted(key, pool, type.getSimpleName(), rival),
                "%s, or remove %s.".formatted(fix, key));
    }
}
