package dev.executors.boot.adapters;

import dev.executors.boot.PoolRegistry.Adoption;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.Adoptions;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.FoundPool;
import dev.executors.boot.internal.registry.FoundPool.Managed;
import dev.executors.boot.internal.registry.FoundPool.Opaque;
import dev.executors.internal.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Keeps the registry in step with the pools of one bean, or of another place where an executor may be. A wrapper may
 * make its pool late, or exchange it.
 */
final class ExecutorSource {
    private static final Log log = Logs.of(ExistingPools.class);

    private final String name;
    private final Supplier<List<FoundPool>> pools;
    private final Predicate<FoundPool> owned;

    /** A flag and no lock: a thread that creates a bean must not wait for one that may need that bean. */
    private final AtomicBoolean updating = new AtomicBoolean();

    // Guarded by that flag.
    private final List<Entry> entries = new ArrayList<>();
    private boolean failed;

    private record Entry(FoundPool found, Adoption adoption) {
        @SuppressWarnings("ReferenceEquality")
        boolean isFor(FoundPool other) {
            return found.pool() == other.pool()
                    && found.getClass() == other.getClass()
                    && !PoolKinds.haveDifferentQueues(found, other);
        }
    }

    /** Takes a test for whether a pool ends with the context. */
    ExecutorSource(String name, Supplier<List<FoundPool>> pools, Predicate<FoundPool> owned) {
        this.name = name;
        this.pools = pools;
        this.owned = owned;
    }

    /** Never throws, since the application did not ask for this. Pools that pass {@code listed} are left alone. */
    void update(Adoptions adoptions, Predicate<FoundPool> listed) {
        if (!updating.compareAndSet(false, true)) {
            return;
        }
        try {
            if (!failed) {
                update(adoptions, listed, pools.get());
            }
        } catch (RuntimeException | LinkageError e) {
            failed = true;
            leaveOut(adoptions, name, "unknown", e);
        } finally {
            updating.set(false);
        }
    }

    private void update(Adoptions adoptions, Predicate<FoundPool> listed, List<FoundPool> all) {
        List<FoundPool> present = worthListing(all);
        // First, since a pool that is adopted anew is still listed.
        for (Entry entry : List.copyOf(entries)) {
            if (present.stream().noneMatch(entry::isFor)) {
                entries.removeIf(each -> each.adoption().equals(entry.adoption()));
                entry.adoption().close();
            }
        }
        List<FoundPool> own =
                present.stream().filter(pool -> has(pool) || !listed.test(pool)).toList();
        for (FoundPool pool : own) {
            if (!has(pool)) {
                entries.add(new Entry(pool, list(adoptions, own.size() == 1 ? name : name + "-" + pool.field(), pool)));
            }
        }
    }

    /** One entry does for a bean with no pool. Beside a pool, only an executor that may have threads is of interest. */
    private static List<FoundPool> worthListing(List<FoundPool> all) {
        if (all.size() < 2) {
            return all;
        }
        return all.stream().allMatch(Opaque.class::isInstance)
                ? all.stream().limit(1).toList()
                : all.stream()
                        .filter(found -> !(found instanceof Opaque) || found.pool() instanceof ExecutorService)
                        .toList();
    }

    private boolean has(FoundPool pool) {
        return entries.stream().anyMatch(entry -> entry.isFor(pool));
    }

    /** Adopts the pool or, if that cannot be done, lists it as unmanaged. A class may stand for it. */
    private Adoption list(Adoptions adoptions, String as, FoundPool pool) {
        String type =
                (pool.pool() instanceof Class<?> itself ? itself : pool.pool().getClass()).getName();
        String name = pool instanceof Managed managed ? managed.pool().name() : as;
        if (pool instanceof Opaque opaque) {
            return adoptions.leaveOut(new Unmanaged(name, type, opaque.reason(), opaque.remedy()));
        } else if (adoptions.isTaken(name)) {
            log.warn("The existing pool '%s' is listed as unmanaged, since another pool has its name".formatted(name));
            return adoptions.leaveOut(
                    new Unmanaged(name, type, "Another pool has its name.", "Rename one of the two."));
        }
        try {
            return adoptions.adopt(name, pool, !owned.test(pool));
        } catch (RuntimeException e) {
            return leaveOut(adoptions, name, type, e);
        }
    }

    private static Adoption leaveOut(Adoptions adoptions, String name, String type, Throwable failure) {
        log.warn("The existing pool '%s' is listed as unmanaged, since it cannot be read".formatted(name), failure);
        // An exception's message may hold a secret, so only the log has it.
        String reason = "Reading it threw " + failure.getClass().getName() + ".";
        return adoptions.leaveOut(new Unmanaged(name, type, reason, "Define a PoolAdapter bean for it."));
    }
}
