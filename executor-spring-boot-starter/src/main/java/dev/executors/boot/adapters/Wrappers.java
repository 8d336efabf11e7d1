package dev.executors.boot.adapters;

import dev.executors.ManagedExecutor;
import dev.executors.TaskSubmitter;
import dev.executors.boot.internal.Fields;
import dev.executors.boot.internal.registry.FoundPool;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.aop.target.SingletonTargetSource;

/**
 * Finds the pools behind an executor. Any executor that holds another in a field counts as its wrapper, which covers the
 * libraries' wrappers, an application's own and lambdas alike. No method of a wrapper is called, so nothing is created.
 */
final class Wrappers implements FoundPool.Finder {

    @Override
    public List<FoundPool> poolsOf(Object executor) {
        return behind(executor);
    }

    static List<FoundPool> behind(Object executor) {
        Walk walk = new Walk();
        walk.visit("", executor);
        return walk.found;
    }

    /** The pools of an object that is no executor itself, such as a {@code FactoryBean}. */
    static List<FoundPool> heldBy(Object owner) {
        Walk walk = new Walk();
        executorsIn(owner).forEach(walk::visit);
        return walk.found;
    }

    private static Map<String, Object> executorsIn(Object owner) {
        Map<String, Object> executors = new LinkedHashMap<>();
        Fields.of(owner).forEach((field, value) -> {
            Object held = value instanceof AtomicReference<?> reference ? reference.get() : value;
            if (held != null && PoolKinds.isExecutor(held.getClass())) {
                executors.put(field, held);
            }
        });
        return executors;
    }

    private static final class Walk {
        private final List<FoundPool> found = new ArrayList<>();
        private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        private final Set<Object> path = Collections.newSetFromMap(new IdentityHashMap<>());

        void visit(String field, Object executor) {
            if (!seen.add(executor)) {
                return;
            }
            // First, since a proxy may be a subclass of the pool that it stands for.
            if (executor instanceof Advised proxy) {
                targetOf(proxy)
                        .ifPresentOrElse(
                                target -> visit(field, target), () -> found.add(Remedies.lookedUp(field, executor)));
            } else if (executor instanceof ManagedExecutor || !(executor instanceof TaskSubmitter)) {
                PoolKinds.of(field, executor).ifPresentOrElse(found::add, () -> open(field, executor));
            }
        }

        private void open(String field, Object executor) {
            path.add(executor);
            Map<String, Object> delegates = executorsIn(
                    Proxy.isProxyClass(executor.getClass()) ? Proxy.getInvocationHandler(executor) : executor);
            delegates.values().removeIf(path::contains);
            if (delegates.isEmpty()) {
                found.add(Remedies.opaque(field, executor));
            }
            // A pool is known by the field at which the ways part.
            delegates.forEach((name, held) -> visit(field.isEmpty() || delegates.size() > 1 ? name : field, held));
            path.remove(executor);
        }

        /** Any other source would create its target. */
        private static Optional<Object> targetOf(Advised proxy) {
            if (proxy.getTargetSource() instanceof SingletonTargetSource source) {
                return Optional.of(source.getTarget());
            }
            return proxy.getTargetSource() instanceof HotSwappableTargetSource source
                    ? Optional.of(source.getTarget())
                    : Optional.empty();
        }
    }
}
