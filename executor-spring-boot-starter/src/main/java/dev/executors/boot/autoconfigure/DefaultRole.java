package dev.executors.boot.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.executors.boot.internal.Spelling;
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
    EXECUTOR(
            ConfigTree.PRIMARY_POOL,
            TaskExecutor.class,
            PrimaryPool.class,
            List.of("applicationTaskExecutor", "taskExecutor")),
    SCHEDULER(ConfigTree.PRIMARY_SCHEDULER, TaskScheduler.class, PrimaryScheduler.class, List.of("taskScheduler"));

    private static final String BOOTS = "org.springframework.boot.";
    private static final String BOOTS_ASYNC_CONFIGURER =
            BOOTS + "autoconfigure.task.TaskExecutorConfigurations$AsyncConfigurer";

    private final String option;
    private final Class<?> type;
    private final Class<?> view;

    /** Boot's name for the bean comes first. */
    @SuppressWarnings("ImmutableEnumChecker") // from List.of
    private final List<String> names;

    DefaultRole(String option, Class<?> type, Class<?> view, List<String> names) {
        this.option = option;
        this.type = type;
        this.view = view;
        this.names = names;
    }

    static DefaultRole of(PoolDeclaration pool) {
        return pool.scheduler() ? SCHEDULER : EXECUTOR;
    }

    String beanName() {
        return names.get(0);
    }

    /** Whether the name is that of Boot's bean, which is still there. */
    boolean isBoots(String name, DefaultListableBeanFactory beans) {
        return name.equals(beanName()) && isDeclaredIn(BOOTS, name, beans);
    }

    /**
     * Gives the role to the pool that the configuration means for it, if any.
     *
     * @param bootsIsForced whether Boot would keep its executor beside one of the application's
     * @return the pool that is to be an ordinary bean of Spring's type, since no other bean stands in for it
     */
    Optional<String> assign(
            ExecutorsConfiguration configuration, DefaultListableBeanFactory beans, boolean bootsIsForced) {
        if (configuration.options().get(option) instanceof String primary) {
            return assignToPrimary(primary, configuration, beans);
        }
        for (String name : names) {
            for (PoolDeclaration pool : configuration.pools().values()) {
                if (of(pool) == this && isSpelling(pool.name(), name, beans)) {
                    assignByName(pool.name(), name, beans, bootsIsForced);
                    return Optional.of(pool.name());
                }
            }
        }
        return Optional.empty();
    }

    private boolean isSpelling(String pool, String name, DefaultListableBeanFactory beans) {
        return Spelling.uniform(pool).equals(Spelling.uniform(name))
                && (!beans.containsLocalBean(name) || isBoots(name, beans));
    }

    /** Leaves the context as it would be with a bean of that name: Boot's executor and what refers to it back off. */
    private void assignByName(String pool, String name, DefaultListableBeanFactory beans, boolean bootsIsForced) {
        boolean takesBootsName = name.equals(beanName());
        if (takesBootsName || !bootsIsForced) {
            replaceBoots(pool, name, beans);
        }
        if (!takesBootsName && !beans.containsLocalBean(beanName())) {
            for (String bean : beans.getBeanDefinitionNames()) {
                if (isDeclaredIn(BOOTS_ASYNC_CONFIGURER, bean, beans)) {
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
        replaceBoots(pool, beanName(), beans);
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
            RootBeanDefinition definition = new RootBeanDefinition(view);
            definition.getConstructorArgumentValues().addIndexedArgumentValue(0, new RuntimeBeanReference(pool));
            beans.registerBeanDefinition(beanName(), definition);
        }
        claimed.forEach(alias -> beans.registerAlias(beanName(), alias));
        return Optional.of(pool).filter(beanName()::equals);
    }

    /** Takes the name under which post-processors are to see the bean that is replaced. */
    private void replaceBoots(String pool, String name, DefaultListableBeanFactory beans) {
        String bootsType = "";
        if (isBoots(beanName(), beans)) {
            bootsType = requireNonNull(factoryMethod(beans.getBeanDefinition(beanName())))
                    .getReturnTypeName();
            beans.removeBeanDefinition(beanName());
        }
        beans.registerBeanDefinition(
                ReplacedBean.nameFor(pool), ReplacedBean.definition(this == SCHEDULER, bootsType, name));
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
        String key = "executors." + option;
        return new ExecutorWiringException(
                "%s makes '%s' the default %s, but %s claims that place."
                        .formatted(key, pool, type.getSimpleName(), rival),
                "%s, or remove %s.".formatted(fix, key));
    }
}
