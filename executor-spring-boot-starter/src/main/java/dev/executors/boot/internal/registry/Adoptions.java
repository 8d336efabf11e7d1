package dev.executors.boot.internal.registry;

import static java.util.Objects.requireNonNull;

import dev.executors.ManagedExecutor;
import dev.executors.boot.PoolRegistry.Adoption;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.FoundPool.Finder;
import dev.executors.boot.internal.registry.FoundPool.Foreign;
import dev.executors.boot.internal.registry.FoundPool.Managed;
import dev.executors.boot.internal.registry.FoundPool.Opaque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.util.function.SingletonSupplier;

/** The executors that the registry was offered: it adopts those that it can, each once, and remembers the others. */
public final class Adoptions {
    private static final SingletonSupplier<Finder> FINDER =
            SingletonSupplier.of(() -> SpringFactoriesLoader.loadFactories(Finder.class, Finder.class.getClassLoader())
                    .get(0));

    private final DefaultPoolRegistry registry;
    private final Map<String, Unmanaged> unmanaged = new ConcurrentSkipListMap<>();

    // Guarded by itself. Registering runs application code, so a pool is claimed first and registered with no lock.
    private final IdentityHashMap<Object, Claim> claims = new IdentityHashMap<>();

    /** By name, from before a pool is registered. If two contend for a name, the first has it. */
    private final Map<String, Object> cores = new ConcurrentHashMap<>();

    /** An executor bean that could not be adopted. The reason and the remedy are whole sentences. */
    public record Unmanaged(String name, String type, String reason, String remedy) {}

    private record Claim(String name, boolean borrowed) {}

    Adoptions(DefaultPoolRegistry registry) {
        this.registry = registry;
    }

    Adoption adopt(String name, Executor executor) {
        requireNonNull(executor, "executor");
        if (name.isBlank() || name.chars().anyMatch(c -> c == '/' || Character.isISOControl(c))) {
            throw new IllegalArgumentException(
                    "A pool's name must be one line of text with no slash, such as \"orders\".");
        }
        List<FoundPool> found = FINDER.obtain().poolsOf(executor);
        List<FoundPool> pools =
                found.stream().filter(pool -> !(pool instanceof Opaque)).toList();
        if (pools.size() > 1) {
            throw refusal(
                    name,
                    "It holds several pools, in the fields %s. Adopt each of them."
                            .formatted(pools.stream().map(FoundPool::field).toList()));
        } else if (found.isEmpty()) {
            throw refusal(name, "It is a view of a managed pool. Adopt the pool itself.");
        }
        return adopt(name, (pools.isEmpty() ? found : pools).get(0), true);
    }

    /**
     * Adds a pool that was found.
     *
     * @param borrowed whether the pool's life is not the context's to end
     * @throws IllegalArgumentException if the name is taken, or the pool is opaque or here already
     */
    public Adoption adopt(String name, FoundPool found, boolean borrowed) {
        Supplier<RegisteredPool> registration = registration(name, found);
        synchronized (claims) {
            Optional<String> known = nameOf(found);
            if (known.isPresent()) {
                throw refusal(name, "It is in the registry already, as '" + known.get() + "'. Use that entry.");
            }
            identities(found).forEach(pool -> claims.put(pool, new Claim(name, borrowed)));
            if (found instanceof Foreign foreign && !isTaken(name)) {
                cores.putIfAbsent(name, foreign.core());
            }
        }
        RegisteredPool registered;
        try {
            registered = registration.get();
        } catch (RuntimeException | Error e) {
            release(name, found);
            throw e;
        }
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                registry.find(name).filter(registered::equals).ifPresent(pool -> registry.unregister(name));
                release(name, found);
            }
        };
    }

    private Supplier<RegisteredPool> registration(String name, FoundPool found) {
        if (found instanceof Opaque opaque) {
            throw refusal(name, opaque.reason() + " " + opaque.remedy());
        } else if (found instanceof Foreign foreign) {
            return () -> registry.register(name, foreign.adapter().get());
        }
        return () -> registry.register(name, ((Managed) found).pool(), null);
    }

    private void release(String name, FoundPool found) {
        synchronized (claims) {
            if (found instanceof Foreign foreign) {
                cores.remove(name, foreign.core());
            }
            identities(found).forEach(claims::remove);
        }
    }

    /** The name under which a pool is in the registry, whether it was declared or adopted. */
    public Optional<String> nameOf(FoundPool found) {
        Stream<String> declared = found instanceof Managed managed
                ? registry.find(managed.pool().name()).stream()
                        .filter(pool -> pool.executor().equals(Optional.of(managed.pool())))
                        .map(RegisteredPool::name)
                : Stream.empty();
        synchronized (claims) {
            Stream<String> adopted = identities(found)
                    .flatMap(pool -> Stream.ofNullable(claims.get(pool)))
                    .map(Claim::name);
            return Stream.concat(adopted, declared).findFirst();
        }
    }

    /** The {@linkplain Foreign#core core} of the pool that is adopted under this name. */
    public Optional<Object> coreOf(String name) {
        return Optional.ofNullable(cores.get(name));
    }

    public boolean isTaken(String name) {
        return registry.find(name).isPresent();
    }

    /** Whether one of our pools is only shown here, so that the context must not pause or stop it. */
    public boolean isBorrowed(ManagedExecutor executor) {
        synchronized (claims) {
            Claim claim = claims.get(executor);
            return claim != null && claim.borrowed();
        }
    }

    /** Whether the pool of this name goes on running when the context has ended. */
    boolean isBorrowed(String name) {
        synchronized (claims) {
            return claims.values().stream().anyMatch(new Claim(name, true)::equals);
        }
    }

    private static Stream<Object> identities(FoundPool found) {
        return found instanceof Foreign foreign ? Stream.of(foreign.pool(), foreign.core()) : Stream.of(found.pool());
    }

    private static IllegalArgumentException refusal(String name, String why) {
        return new IllegalArgumentException("Pool '" + name + "' cannot be adopted. " + why);
    }

    /** Lists an executor as unmanaged, until the result is closed. */
    public Adoption leaveOut(Unmanaged executor) {
        unmanaged.put(executor.name(), executor);
        return () -> unmanaged.remove(executor.name(), executor);
    }

    /** In the order of their names. */
    public List<Unmanaged> unmanaged() {
        return List.copyOf(unmanaged.values());
    }
}
