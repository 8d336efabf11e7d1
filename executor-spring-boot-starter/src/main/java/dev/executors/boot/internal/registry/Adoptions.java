package dev.executors.boot.internal.registry;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolRegistry.Adoption;
import java.util.List;
import java.util.concurrent.Executor;

/** The executors that the registry was offered: it adopts those that it can, and remembers the others. */
public final class Adoptions {
    private final DefaultPoolRegistry registry;

    /** An executor bean that could not be adopted. The reason and the remedy are whole sentences. */
    public record Unmanaged(String name, String type, String reason, String remedy) {}

    Adoptions(DefaultPoolRegistry registry) {
        this.registry = registry;
    }

    Adoption adopt(String name, Executor executor) {
        if (!(executor instanceof ManagedExecutor managed)) {
            throw new IllegalArgumentException("Pool '" + name + "' is of a kind that cannot be adopted.");
        }
        registry.register(name, managed, null);
        return () -> registry.unregister(name);
    }

    /** In the order of their names. */
    public List<Unmanaged> unmanaged() {
        return List.of();
    }
}
