package dev.executors.boot.internal.beans;

import dev.executors.boot.PoolAdapter;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.HookedPool;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.Ordered;

/** Registers the {@link PoolAdapter} beans. The application asks for that, so it is done with adoption switched off too. */
public final class AdapterBeans implements ApplicationListener<ContextRefreshedEvent>, Ordered {
    private final ApplicationContext context;
    private final AtomicBoolean registered = new AtomicBoolean();

    public AdapterBeans(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (context.equals(event.getApplicationContext()) && !registered.getAndSet(true)) {
            DefaultPoolRegistry pools = context.getBean(DefaultPoolRegistry.class);
            context.getBeansOfType(PoolAdapter.class, false, false).forEach((name, adapter) -> {
                if (!(adapter instanceof HookedPool)) {
                    pools.register(name, adapter);
                }
            });
        }
    }

    /** Just before the search for existing pools, so that an adapter has the first claim to its name. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE - 1;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
