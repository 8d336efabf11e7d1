package dev.executors.boot.adapters;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.List;
import org.springframework.context.ApplicationContext;

/** What a context's registry has found. */
final class Found {

    private Found() {}

    /** Without the common pool, which any code in the test's JVM may use. */
    static List<String> names(ApplicationContext context) {
        return context.getBean(PoolRegistry.class).pools().stream()
                .map(RegisteredPool::name)
                .filter(name -> !name.equals("commonPool"))
                .toList();
    }

    static RegisteredPool pool(ApplicationContext context, String name) {
        return context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }

    static List<Unmanaged> unmanaged(ApplicationContext context) {
        return context.getBean(DefaultPoolRegistry.class).adoptions().unmanaged();
    }
}
