package dev.executors.boot.internal.registry;

import dev.executors.PoolSettings;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.ConfiguredKeys.PoolKeys;
import dev.executors.boot.internal.registry.ConfiguredKeys.Value;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import dev.executors.boot.internal.registry.ReloadStatus.Shadowed;
import dev.executors.internal.Log;
import dev.executors.internal.hooks.Hooks.Update;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Brings each new configuration to the pools of a registry, and knows how that went. The caller runs one reload at a time.
 *
 * <p>A reload has three steps. Each adapter checks its keys, under its own lock. Under the shared lock, all of our own
 * executors change or none does. Then each adapter applies its keys, under its own lock again. Only a failure in that
 * last step leaves a reload partly done. The rest is not taken back, as that would restart consumers a second time.
 */
final class Reloads {
    private static final Log log = Logs.of(PoolRegistry.class);

    private final Map<String, DefaultRegisteredPool> pools;
    private final Supplier<List<Unmanaged>> unmanaged;
    private final ReentrantLock lock;
    private final RegistryRuntime runtime;

    private volatile ConfiguredKeys keys = ConfiguredKeys.NONE;
    private volatile Outcome outcome = new Outcome(null, List.of(), 0, List.of());
    private volatile List<Problem> loggedAsUnmatched = List.of();

    private record Outcome(
            @Nullable Instant time, List<Problem> errors, long failureCount, List<String> pendingRestart) {}

    /** Takes a live view of the pools, the shared lock, and how long to wait for each call of an adapter. */
    Reloads(
            Map<String, DefaultRegisteredPool> pools,
            Supplier<List<Unmanaged>> unmanaged,
            ReentrantLock lock,
            RegistryRuntime runtime) {
        this.pools = pools;
        this.unmanaged = unmanaged;
        this.lock = lock;
        this.runtime = runtime;
    }

    void startWith(ConfiguredKeys initial) {
        keys = initial;
    }

    /** Gives a new pool its keys. A refusal is only reported, since the pool is at work by now. */
    void configure(DefaultRegisteredPool pool) {
        List<Problem> problems = pool.configurer().follow(() -> keys.of(pool));
        if (!problems.isEmpty()) {
            log.error("Pool '" + pool.name() + "' keeps its own settings: " + describe(problems));
        }
    }

    void finishStart() {
        List<Problem> refusals = pools.values().stream()
                .flatMap(pool -> pool.configurer().refusal().stream())
                .toList();
        if (!refusals.isEmpty()) {
            throw new RefusedSettingsException(refusals);
        }
        logUnmatched();
    }

    ReloadStatus status() {
        Outcome latest = outcome;
        List<Shadowed> shadowed = new ArrayList<>();
        List<Problem> unapplied = new ArrayList<>();
        for (DefaultRegisteredPool pool : pools.values()) {
            shadowed.addAll(pool.shadowed());
            unapplied.addAll(pool.configurer().unapplied());
        }
        unapplied.addAll(unmatched());
        return new ReloadStatus(
                latest.time,
                latest.errors,
                latest.failureCount,
                latest.pendingRestart,
                List.copyOf(shadowed),
                List.copyOf(unapplied));
    }

    void reload(String trigger, Map<String, PoolSettings> declared, ConfiguredKeys next, List<String> pendingRestart) {
        List<Problem> refusals = new ArrayList<>();
        for (DefaultRegisteredPool pool : pools.values()) {
            if (pool.isManaged()) {
                pool.refresh(); // an override whose time is up must not stand in the way
            } else {
                refusals.addAll(pool.configurer().check(next.of(pool)));
            }
        }
        Plan plan = commitOwnExecutors(trigger, declared, next, refusals);
        if (!plan.problems.isEmpty()) {
            refuse(trigger, plan.problems);
            return;
        }
        List<Problem> failures = new ArrayList<>();
        pools.values().forEach(pool -> failures.addAll(pool.configurer().followReload(() -> keys.of(pool), trigger)));
        plan.pendingRestart.addAll(0, pendingRestart);
        finish(trigger, List.copyOf(failures), List.copyOf(plan.pendingRestart));
    }

    private Plan commitOwnExecutors(
            String trigger, Map<String, PoolSettings> declared, ConfiguredKeys next, List<Problem> refusals) {
        try (LockHold hold = LockHold.begin(lock, runtime)) {
            hold.finishOnThisThread();
            while (true) {
                Plan plan = new Plan(hold);
                plan.problems.addAll(refusals);
                pools.values().forEach(pool -> plan.addAdopted(pool, next.of(pool)));
                declared.forEach((name, settings) -> plan.addDeclared(pools.get(name), settings));
                if (!plan.problems.isEmpty()) {
                    return plan;
                }
                // This fails if Java code has changed a pool since it was planned for. The next plan includes that.
                if (hold.commit(plan.updates)) {
                    keys = next;
                    Cause cause = Cause.of(Source.RELOAD, trigger);
                    plan.layers.forEach((pool, layers) -> pool.configurer().record(hold, keys.of(pool), layers, cause));
                    return plan;
                }
            }
        }
    }

    private void finish(String trigger, List<Problem> failures, List<String> pendingRestart) {
        Outcome before = outcome;
        if (!pendingRestart.isEmpty() && !pendingRestart.equals(before.pendingRestart)) {
            log.warn("These changes take effect at the next start: " + String.join(", ", pendingRestart));
        }
        if (!failures.isEmpty()) {
            log.error("Not every pool was changed by " + trigger + ": " + describe(failures));
        }
        logUnmatched();
        outcome = new Outcome(
                runtime.clock().wallTime(),
                failures,
                before.failureCount + (failures.isEmpty() ? 0 : 1),
                pendingRestart);
    }

    void refuse(String trigger, List<Problem> problems) {
        Outcome before = outcome;
        log.error("No pool was changed by " + trigger + ": " + describe(problems));
        outcome = new Outcome(
                runtime.clock().wallTime(), List.copyOf(problems), before.failureCount + 1, before.pendingRestart);
    }

    private static String describe(List<Problem> problems) {
        return String.join(" ", problems.stream().map(Problem::message).toList());
    }

    private void logUnmatched() {
        List<Problem> unmatched = unmatched();
        unmatched.stream()
                .filter(problem -> !loggedAsUnmatched.contains(problem))
                .forEach(problem -> log.warn(problem.message()));
        loggedAsUnmatched = unmatched;
    }

    /** A name with no pool refuses nothing: a lazy bean may yet be created, and other instances may have the pool. */
    private List<Problem> unmatched() {
        if (keys.adopted().isEmpty()) {
            return List.of();
        }
        List<String> names = pools.values().stream()
                .filter(pool -> !pool.isDeclared())
                .map(DefaultRegisteredPool::name)
                .toList();
        Map<String, PoolKeys> left = new LinkedHashMap<>(keys.adopted());
        // Every JVM has this pool, although it is listed only from its first use.
        left.remove(AdoptedNames.relaxed("commonPool"));
        for (String name : names) {
            left.remove(AdoptedNames.exact(name));
            left.remove(AdoptedNames.relaxed(name), keys.relaxed(name));
        }
        List<Problem> problems = new ArrayList<>();
        left.forEach((name, pool) -> {
            String fix = fixForUnmatched(name, names);
            // What an exact name has from its relaxed one is reported there, or not at all.
            Collection<Value> borrowed =
                    AdoptedNames.isExact(name) ? keys.relaxed(name).values().values() : List.of();
            pool.values().values().stream()
                    .filter(value -> !borrowed.contains(value))
                    .forEach(value -> problems.add(value.problem("names no adopted pool so far", fix)));
        });
        return problems;
    }

    private String fixForUnmatched(String name, List<String> names) {
        for (Unmanaged bean : unmanaged.get()) {
            if (AdoptedNames.reaches(name, bean.name())) {
                return "That bean could not be adopted. " + bean.reason() + " " + bean.remedy();
            }
        }
        String guess = Spelling.nearest(AdoptedNames.relaxed(name), names)
                .map(nearest -> "Did you mean " + nearest + "? ")
                .orElse(names.isEmpty() ? "" : "Use one of " + String.join(", ", names) + ". ");
        return guess + "If the pool comes later, the key applies then.";
    }

    /** What a reload would do to each of our own executors, and why it cannot. */
    private static final class Plan {
        final LockHold hold;
        final Map<DefaultRegisteredPool, PoolLayers> layers = new LinkedHashMap<>();
        final List<Update> updates = new ArrayList<>();
        final List<Problem> problems = new ArrayList<>();
        final List<String> pendingRestart = new ArrayList<>();

        Plan(LockHold hold) {
            this.hold = hold;
        }

        void addAdopted(DefaultRegisteredPool pool, PoolKeys keys) {
            if (pool.configurer().isChangedBy(keys)) {
                add(pool, now -> pool.configurer().plan(now, keys));
            }
        }

        void addDeclared(@Nullable DefaultRegisteredPool pool, PoolSettings settings) {
            if (pool == null) {
                return;
            }
            add(pool, now -> {
                String path = pool.configurer().path();
                now.needingRestart(settings).forEach(setting -> pendingRestart.add(path + "." + setting.key()));
                return pool.configurer().beneathOverrides(now, settings, Map.of());
            });
        }

        private void add(DefaultRegisteredPool pool, UnaryOperator<PoolLayers> change) {
            if (pool.isRetired() || !(pool.adapter() instanceof ManagedAdapter adapter)) {
                return;
            }
            PoolLayers now = pool.applier().noteDirectChange(hold);
            try {
                PoolLayers next = change.apply(now);
                layers.put(pool, next);
                updates.add(new Update(adapter.executor(), now.merged(), next.merged()));
            } catch (RefusedSettingsException e) {
                problems.addAll(e.problems());
            }
        }
    }
}
