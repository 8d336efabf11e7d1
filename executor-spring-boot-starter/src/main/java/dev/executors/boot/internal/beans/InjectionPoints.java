package dev.executors.boot.internal.beans;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Reads the fields and parameters through which beans ask for others. */
final class InjectionPoints {
    // By name, since Jakarta's are optional.
    private static final String RESOURCE = "jakarta.annotation.Resource";
    private static final String INJECT = "jakarta.inject.Inject";
    private static final Set<String> HOLDERS = Set.of(
            "java.util.Optional",
            "jakarta.inject.Provider",
            ObjectFactory.class.getName(),
            ObjectProvider.class.getName());

    private InjectionPoints() {}

    /** The name of the field or parameter. A {@code @Resource} setter asks by the name of its property first. */
    static List<String> namesOf(DependencyDescriptor point) {
        List<String> names = new ArrayList<>();
        if (point.getMember() instanceof Method setter
                && MergedAnnotations.from(setter).isPresent(RESOURCE)) {
            names.add(StringUtils.uncapitalizeAsProperty(setter.getName().replaceFirst("^set(?=.)", "")));
        }
        Stream.ofNullable(point.getDependencyName()).forEach(names::add);
        return names;
    }

    /** Whether this is a collection, or the stream of a provider. Its name then says nothing about its elements. */
    static boolean asksForMany(DependencyDescriptor point) {
        ResolvableType declared = declaredType(point);
        boolean held = isHolder(declared);
        Class<?> type = (held ? declared.getGeneric() : declared).toClass();
        return (held && !point.usesStandardBeanLookup())
                || type.isArray()
                || Collection.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type);
    }

    private static ResolvableType declaredType(DependencyDescriptor point) {
        MethodParameter parameter = point.getMethodParameter();
        return ResolvableType.forType(
                parameter != null
                        ? parameter.getGenericParameterType()
                        : requireNonNull(point.getField()).getGenericType());
    }

    private static boolean isHolder(ResolvableType type) {
        return HOLDERS.contains(type.toClass().getName());
    }

    /** Those that Spring has resolved by type for a singleton that exists. A holder stands for its content. */
    static List<DependencyDescriptor> of(String name, DefaultListableBeanFactory beans) {
        Object bean = beans.getSingleton(name);
        if (bean == null || !(beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition)) {
            return List.of();
        }
        Class<?> type = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
        List<DependencyDescriptor> points = new ArrayList<>();
        creators(definition).forEach(creator -> addParameters(creator, points));
        ReflectionUtils.doWithFields(
                type, field -> points.add(new DependencyDescriptor(field, true)), InjectionPoints::isInjected);
        ReflectionUtils.doWithMethods(type, method -> addParameters(method, points), InjectionPoints::isInjected);
        for (DependencyDescriptor point : points) {
            point.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
            if (isHolder(declaredType(point))) {
                point.increaseNestingLevel();
            }
        }
        points.removeIf(point -> isResolvedByName(point, beans));
        return points;
    }

    private static Stream<? extends Executable> creators(RootBeanDefinition definition) {
        if (definition.hasConstructorArgumentValues()) {
            return Stream.empty();
        } else if (definition.getFactoryMethodName() != null || definition.getInstanceSupplier() != null) {
            return Stream.ofNullable(definition.getResolvedFactoryMethod());
        }
        Class<?> type = ClassUtils.getUserClass(definition.getResolvableType().toClass());
        Constructor<?>[] all = type.getDeclaredConstructors();
        return Stream.of(all)
                .filter(each ->
                        all.length == 1 || isInjected(each) || each.equals(BeanUtils.findPrimaryConstructor(type)));
    }

    private static void addParameters(Executable executable, List<DependencyDescriptor> points) {
        for (int i = 0; i < executable.getParameterCount(); i++) {
            points.add(new DependencyDescriptor(MethodParameter.forExecutable(executable, i), true));
        }
    }

    private static boolean isInjected(AnnotatedElement member) {
        MergedAnnotations annotations = MergedAnnotations.from(member);
        return annotations.isPresent(Autowired.class)
                || annotations.isPresent(INJECT)
                || annotations.isPresent(RESOURCE);
    }

    private static boolean isResolvedByName(DependencyDescriptor point, DefaultListableBeanFactory beans) {
        MergedAnnotation<?> resource =
                MergedAnnotations.from(point.getAnnotatedElement()).get(RESOURCE);
        return resource.isPresent()
                && (resource.hasNonDefaultValue("name")
                        || beans.containsBean(namesOf(point).get(0)));
    }
}
