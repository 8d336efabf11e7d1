package dev.executors.boot.actuate;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;

/** Makes a {@code HealthIndicator} of Boot 3. By reflection, since this jar is compiled against Boot 4, which moved it. */
final class Boot3HealthIndicator implements FactoryBean<Object> {
    static final String INDICATOR = "org.springframework.boot.actuate.health.HealthIndicator";
    private static final String HEALTH = "org.springframework.boot.actuate.health.Health";

    // Spring creates this factory early, to learn its type. A direct dependency on the pools would then be a cycle.
    private final ObjectProvider<PoolsHealth> pools;

    Boot3HealthIndicator(ObjectProvider<PoolsHealth> pools) {
        this.pools = pools;
    }

    @Override
    public Class<?> getObjectType() {
        return load(INDICATOR);
    }

    @Override
    public Object getObject() {
        return Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {getObjectType()}, this::invoke);
    }

    private Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(this);
        }
        PoolsHealth.Report report = pools.getObject().check();
        Object builder = load(HEALTH).getMethod("status", String.class).invoke(null, report.status());
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, report.details());
        return builder.getClass().getMethod("build").invoke(builder);
    }

    private static Class<?> load(String name) {
        return ClassUtils.resolveClassName(name, Boot3HealthIndicator.class.getClassLoader());
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.proxies().registerJdkProxy(TypeReference.of(INDICATOR));
            for (String type : new String[] {INDICATOR, HEALTH, HEALTH + "$Builder"}) {
                hints.reflection().registerType(TypeReference.of(type), MemberCategory.INVOKE_PUBLIC_METHODS);
            }
        }
    }
}
