package dev.executors.boot.actuate;

import static dev.executors.boot.actuate.Descriptors.ifKept;

import dev.executors.PoolCondition;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.AdapterCaller;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationListener;

/** The pools' health, in a form that Boot 3 and Boot 4 can both use. It is up unless a pool was named for readiness. */
final class PoolsHealth implements ApplicationListener<ApplicationStartedEvent> {
    private static final String STALLED_AFTER = "management.health.executors.stalled-after";
    private static final String WHEN_STALLED = "management.health.executors.out-of-service-when-stalled";
    private static final String WHEN_FULL = "management.health.executors.out-of-service-when-full";

    record Report(String status, Map<String, Object> details) {}

    record HealthDescriptor(
            PoolCondition condition,
            @Nullable Integer activeCount,
            int threadLimit,
            @Nullable Integer waitingCount,
            @Nullable Long oldestWaitMillis,
            @Nullable List<String> holdsUp) {

        static HealthDescriptor of(PoolCondition condition, PoolStats stats, List<String> holdsUp) {
            return new HealthDescriptor(
                    condition,
                    ifKept(stats, Figure.ACTIVE_COUNT, stats.activeCount()),
                    stats.threadLimit(),
                    ifKept(stats, Figure.QUEUE_SIZE, stats.waitingCount()),
                    ifKept(stats, Figure.OLDEST_WAIT, stats.oldestWait().toMillis()),
                    holdsUp.isEmpty() ? null : holdsUp);
        }
    }

    private record Reading(PoolCondition condition, PoolStats stats) {}

    // A probe of Kubernetes waits for a second, by default.
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final PoolRegistry registry;
    private final PoolDiagnosers diagnosers;
    private final Duration stalledAfter;
    private final Set<String> whenStalled;
    private final Set<String> whenFull;

    PoolsHealth(PoolRegistry registry, PoolDiagnosers diagnosers, Binder binder) {
        this.diagnosers = diagnosers;
        this.registry = registry;
        this.stalledAfter = stalledAfter(binder);
        this.whenStalled =
                binder.bind(WHEN_STALLED, Bindable.setOf(String.class)).orElse(Set.of());
        this.whenFull = binder.bind(WHEN_FULL, Bindable.setOf(String.class)).orElse(Set.of());
    }

    /** The endpoint uses it too, so that a pool has one condition. */
    static Duration stalledAfter(Binder binder) {
        Duration stalledAfter = binder.bind(STALLED_AFTER, Duration.class).orElse(Duration.ofSeconds(30));
        if (stalledAfter.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new InvalidConfigurationPropertyValueException(
                    STALLED_AFTER, Setting.format(stalledAfter), "Use 1s or more, with a unit, such as 30s.");
        }
        return stalledAfter;
    }

    /** Names are checked this late because the web server's pool is adopted only once it runs. */
    @Override
    public void onApplicationEvent(ApplicationStartedEvent event) {
        whenFull.forEach(name -> require(WHEN_FULL, name));
        for (String name : whenStalled) {
            if (!require(WHEN_STALLED, name).stats().has(Figure.ACTIVE_COUNT)) {
                throw new InvalidConfigurationPropertyValueException(
                        WHEN_STALLED,
                        name,
                        "This pool does not count its busy threads, so a stall is not certain. Leave it out.");
            }
        }
    }

    private RegisteredPool require(String key, String name) {
        return registry.find(name).orElseThrow(() -> {
            List<String> names =
                    registry.pools().stream().map(RegisteredPool::name).toList();
            String fix = Spelling.nearest(name, names)
                    .map(nearest -> "Did you mean " + nearest + "?")
                    .orElse("Use any of " + names + ".");
            return new InvalidConfigurationPropertyValueException(key, name, "There is no such pool. " + fix);
        });
    }

    Report check() {
        Map<String, Object> details = new LinkedHashMap<>();
        boolean inService = true;
        for (RegisteredPool pool : registry.pools()) {
            try {
                Reading now = AdapterCaller.readFor("health", PATIENCE, pool, () -> {
                    PoolStats stats = pool.stats();
                    return new Reading(Recordings.of(pool).condition(stalledAfter), stats);
                });
                inService &= !takesOutOfService(pool.name(), now.condition, now.stats);
                details.put(
                        pool.name(),
                        PlainValues.of(HealthDescriptor.of(now.condition, now.stats, diagnosers.heldUpBy(pool))));
            } catch (AdapterCaller.Unreadable e) {
                details.put(pool.name(), Map.of("error", e.getMessage()));
            }
        }
        return new Report(inService ? "UP" : "OUT_OF_SERVICE", details);
    }

    /** A pool that is shut down serves no new task, so it counts as both stalled and full. */
    private boolean takesOutOfService(String pool, PoolCondition condition, PoolStats stats) {
        boolean shutDown = condition == PoolCondition.SHUT_DOWN;
        return (whenStalled.contains(pool) && (shutDown || condition == PoolCondition.STALLED))
                || (whenFull.contains(pool) && (shutDown || stats.isFull()));
    }
}
