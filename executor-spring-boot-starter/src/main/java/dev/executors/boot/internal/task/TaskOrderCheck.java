package dev.executors.boot.internal.task;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.PoolListener;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Logs;
import java.lang.annotation.Annotation;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;

/**
 * Stops the start if a {@link TaskKey} or a {@link TaskPriority} would be ignored. A bean that is made later, and whose
 * class its definition does not tell, is checked when it is made.
 */
final class TaskOrderCheck implements SmartInitializingSingleton, BeanPostProcessor {
    private final ConfigurableListableBeanFactory beans;

    /** The first bean of each class that was made during the start. It is checked at the end, when all executors exist. */
    private final Map<Class<?>, Object> madeEarly = new ConcurrentHashMap<>();

    /** The classes whose first bean has passed. */
    private final Set<Class<?>> passed = ConcurrentHashMap.newKeySet();

    /** The pools that have a {@link LostPriority}. */
    private final Set<String> watched = ConcurrentHashMap.newKeySet();

    private volatile boolean started;

    TaskOrderCheck(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof AopInfrastructureBean) {
            return bean; // such as a scoped proxy, whose target has a proxy of its own
        }
        Class<?> type = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
        if (!started) {
            madeEarly.putIfAbsent(type, bean);
        } else if (!passed.contains(type)) {
            check(type, bean);
            passed.add(type);
        }
        return bean;
    }

    /** It passes over a ready-made object that was registered as a bean, such as a test's mock. */
    @Override
    public void afterSingletonsInstantiated() {
        started = true;
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = BeanTypes.targetClass(beans, name);
            Object bean = beans.getSingleton(name);
            if (type != null && bean != null && AopUtils.isAopProxy(bean)) {
                madeEarly.putIfAbsent(type, bean); // it may be older than this post-processor
            } else if (type != null && bean == null && !Modifier.isAbstract(type.getModifiers())) {
                check(type, null); // behind an abstract type, the bean's class may add the @Async
            }
        }
        madeEarly.forEach(this::check);
        madeEarly.clear();
    }

    private void check(Class<?> type, @Nullable Object bean) {
        if (!usesAnnotations(type)) {
            return;
        }
        if (anyAsksForOrder(type.getDeclaredConstructors())) {
            throw new ExecutorWiringException(
                    "@TaskKey is on a parameter of a constructor of " + type.getName() + ".",
                    "Move it to a parameter of an @Async method.");
        }
        for (Method method : BeanTypes.methodsOf(type)) {
            AsyncMethod async = AsyncMethod.of(type, method);
            // This leaves out a method that a subclass or a generic implementation overrides.
            if (async.asksForOrder()
                    && AopUtils.getMostSpecificMethod(method, type).equals(method)) {
                OrderedMethod ordered = new OrderedMethod(type, method, async);
                ManagedPool pool = ordered.check(beans, bean);
                if (async.priority() != null && watched.add(pool.name())) {
                    pool.addListener(new LostPriority(async.name()));
                }
            }
        }
    }

    /** A quick look, which spares nearly every class the search for inherited annotations. */
    private static boolean usesAnnotations(@Nullable Class<?> type) {
        if (type == null || BeanTypes.isOfALibrary(type)) {
            return false;
        }
        try {
            return anyAsksForOrder(type.getDeclaredMethods())
                    || anyAsksForOrder(type.getDeclaredConstructors())
                    || usesAnnotations(type.getSuperclass())
                    || Arrays.stream(type.getInterfaces()).anyMatch(TaskOrderCheck::usesAnnotations);
        } catch (LinkageError refersToMissingClass) {
            return false;
        }
    }

    private static boolean anyAsksForOrder(Executable[] executables) {
        for (Executable each : executables) {
            for (Annotation[] ofParameter : each.getParameterAnnotations()) {
                if (ofParameter.length > 0 && Arrays.stream(ofParameter).anyMatch(TaskKey.class::isInstance)) {
                    return true;
                }
            }
            if (each.isAnnotationPresent(TaskPriority.class)) {
                return true;
            }
        }
        return false;
    }

    /** An operator may have reason to change the queue of a running pool, so that is not refused. */
    private record LostPriority(String method) implements PoolListener {
        @Override
        public void settingsChanged(ManagedExecutor pool, PoolSettings before, PoolSettings after) {
            if (before.queueType() == QueueType.PRIORITY && after.queueType() != QueueType.PRIORITY) {
                Logs.of(TaskOrderCheck.class)
                        .warn(
                                "The queue-type of pool '%s' is now %s, so @TaskPriority has no effect, as on %s. Set it back to priority."
                                        .formatted(pool.name(), Setting.format(after.queueType()), method));
            }
        }
    }

    /** One method that has a key or a priority. */
    private record OrderedMethod(Class<?> type, Method method, AsyncMethod async) {
        /** Gives the pool that runs it. The bean is null if it is not made yet. */
        ManagedPool check(ConfigurableListableBeanFactory beans, @Nullable Object bean) {
            if (!async.keys().isEmpty()) {
                checkKey();
            }
            AsyncRouting routing = AsyncRouting.in(beans)
                    .orElseThrow(() -> fault(
                            "@Async is not enabled, or not through proxies", "Add @EnableAsync, in its default mode."));
            if (!routing.isAsync(type, method)) {
                throw fault("the method is not @Async", "Add @Async, or remove the annotation.");
            }
            ManagedExecutor executor = routing.declaredExecutorOf(method);
            if (!(executor instanceof ManagedPool pool)) {
                throw fault(
                        executor == null
                                ? "the method's executor is not a declared pool"
                                : "the method runs on '" + executor.name() + "', which is a scheduler",
                        "Name one of executors.pools in @Async, with no wrapper around it, or make it executors.primary-pool.");
            }
            QueueType queue = pool.settings().queueType();
            if (async.priority() != null && queue != QueueType.PRIORITY) {
                throw fault(
                        "the queue-type of pool '" + pool.name() + "' is " + Setting.format(queue),
                        "Set executors.pools." + pool.name() + ".queue-type to priority.");
            }
            checkProxy(bean);
            return pool;
        }

        private void checkKey() {
            if (async.keys().size() > 1) {
                throw fault(
                        "it marks " + async.keys().size() + " parameters",
                        "Mark one parameter. For a key of several values, pass a record.");
            }
            if (async.priority() != null) {
                throw fault(
                        "the method also has @TaskPriority, and a key's tasks run in the order of their calls",
                        "Remove @TaskKey or @TaskPriority.");
            }
            Class<?> key = async.keys().get(0).getParameterType();
            if (lacksEquals(key)) {
                throw fault(
                        "its type " + key.getSimpleName() + " has no equals of its own, so two with the same"
                                + " content would be different keys",
                        "Mark an id or a record. To use an object's identity, declare the parameter as Object.");
            }
        }

        private void checkProxy(@Nullable Object bean) {
            int modifiers = method.getModifiers();
            boolean byInterface = bean != null ? AopUtils.isJdkDynamicProxy(bean) : type.getInterfaces().length > 0;
            if (Modifier.isPrivate(modifiers)
                    || Modifier.isStatic(modifiers)
                    || (!byInterface && Modifier.isFinal(modifiers))) {
                throw fault(
                        "Spring's proxy cannot intercept a private, static or final method",
                        "Make it an instance method that can be overridden, and call it from another bean.");
            }
            if (bean != null && byInterface && !isInAnInterfaceOf(bean)) {
                throw fault(
                        "the bean's proxy has only the methods of its interfaces",
                        "Declare the method in one of them, or set proxyTargetClass in @EnableAsync.");
            }
            if (bean != null && !AsyncAdvisors.announcesCalls(bean)) {
                throw fault(
                        "the bean has no proxy that the starter can join",
                        "Let Spring create the bean after the post-processors, and do not freeze its proxy.");
            }
        }

        private boolean isInAnInterfaceOf(Object proxy) {
            return Arrays.stream(proxy.getClass().getInterfaces())
                    .flatMap(each -> Arrays.stream(each.getMethods()))
                    .anyMatch(each -> AopUtils.getMostSpecificMethod(each, type).equals(method));
        }

        private ExecutorWiringException fault(String reason, String fix) {
            String annotation = async.keys().isEmpty() ? "@TaskPriority" : "@TaskKey";
            return new ExecutorWiringException(
                    "%s on %s.%s cannot work: %s.".formatted(annotation, type.getName(), method.getName(), reason),
                    fix);
        }
    }

    /** A subclass of an abstract type may have one. A native image cannot tell, since it has dropped the list of methods. */
    private static boolean lacksEquals(Class<?> key) {
        if (key.isArray()) {
            return true;
        }
        boolean open = key == Object.class || Modifier.isAbstract(key.getModifiers());
        return !open
                && key != Class.class
                && !NativeDetector.inNativeImage()
                && ClassUtils.getMethod(key, "equals", Object.class).getDeclaringClass() == Object.class;
    }
}
