package dev.executors.boot.internal.incident;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;

import dev.executors.Setting;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;
import dev.executors.boot.internal.registry.Recording;
import dev.executors.boot.internal.registry.Treatment;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.BackgroundThreads.Job;
import dev.executors.internal.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/**
 * Sends a service the first change of a diagnosis that it may make by itself, as a {@link Treatment}, while no other trial runs.
 * It starts last and stops first. What is in force at the stop stays, and protects the work that drains.
 */
public final class FirstAid implements SmartLifecycle {
    private static final Log log = Logs.of(PoolRegistry.class);

    /** A timeout would interrupt or drop. The capacity comes only with a fair queue, to keep the room that there is. */
    private static final Set<Setting> ALLOWED = Set.of(
            Setting.CORE_SIZE, Setting.MAX_SIZE, Setting.MAX_RUNNING, Setting.QUEUE_TYPE, Setting.QUEUE_CAPACITY);

    private static final long TICK = SECONDS.toNanos(1);
    private static final Duration FRESH = Duration.ofSeconds(5);

    /** For so long after the start, a pool that has not been seen to keep up may only be cold. */
    private static final long WARM_UP = MINUTES.toNanos(1);

    private static final long SHORTEST_PAUSE = MINUTES.toNanos(1);
    private static final long LONGEST_PAUSE = MINUTES.toNanos(32);

    /** A kind of change, whatever its values, and whichever of the sizes it sets. */
    private record Remedy(String pool, @Nullable String task, Set<Setting> settings) {
        Remedy {
            settings = settings.stream()
                    .map(setting -> setting == Setting.CORE_SIZE ? Setting.MAX_SIZE : setting)
                    .collect(toSet());
        }

        static Remedy of(Change change) {
            return new Remedy(change.pool(), change.task(), change.settings().keySet());
        }
    }

    private record Pause(long until, long length) {}

    private record Spell(long began, long nextLookAt) {}

    private final PoolRegistry registry;
    private final Function<RegisteredPool, Optional<Diagnosis>> diagnoses;
    private final Executor threads;
    private final LongSupplier clock;
    private final Map<RegisteredPool, Spell> spells = new ConcurrentHashMap<>();
    private final Set<RegisteredPool> looking = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Job timer;
    private volatile long startedAt;

    // Guarded by this.
    private final Map<Remedy, Treatment> treatments = new HashMap<>();
    private final Map<Remedy, Pause> pauses = new HashMap<>();

    public FirstAid(PoolRegistry registry, PoolDiagnosers diagnosers) {
        this(
                registry,
                pool -> freshDiagnosis(pool, diagnosers),
                look -> BackgroundThreads.run("executors-first-aid", look),
                System::nanoTime);
    }

    FirstAid(
            PoolRegistry registry,
            Function<RegisteredPool, Optional<Diagnosis>> diagnoses,
            Executor threads,
            LongSupplier clock) {
        this.registry = registry;
        this.diagnoses = diagnoses;
        this.threads = threads;
        this.clock = clock;
    }

    /** The incident's own is taken if it will do, since the next reading of stacks may have to wait for seconds. */
    private static Optional<Diagnosis> freshDiagnosis(RegisteredPool pool, PoolDiagnosers diagnosers) {
        return diagnosers
                .of(pool)
                .flatMap(diagnoser -> diagnoser.incidents().stream().findFirst())
                .map(Diagnoser.Incident::diagnosis)
                .filter(made ->
                        Duration.between(made.time(), Instant.now()).abs().compareTo(FRESH) < 0)
                .or(() -> diagnosers.diagnose(pool));
    }

    @Override
    public void start() {
        log.info("Automatic first aid is on. In an outage it may limit a route or a task, or resize a pool.");
        start(BackgroundThreads.every("executors-first-aid", TICK, this::tick));
    }

    void start(Job ticks) {
        startedAt = clock.getAsLong();
        timer = ticks;
    }

    @Override
    public void stop() {
        Optional.ofNullable(timer).ifPresent(Job::stop);
        timer = null;
    }

    @Override
    public boolean isRunning() {
        return timer != null;
    }

    /** Looks at young trouble each second, and at old trouble every ten. Each look is made aside, since an adapter may hang. */
    void tick() {
        long now = clock.getAsLong();
        tend(now);
        var troubled =
                registry.pools().stream().filter(pool -> needsALook(pool, now)).toList();
        spells.keySet().retainAll(troubled);
        for (RegisteredPool pool : troubled) {
            Spell spell = spells.computeIfAbsent(pool, absent -> new Spell(now, now + 2 * TICK));
            if (now - spell.nextLookAt >= 0 && !isAnyOnTrial() && !looking.contains(pool)) {
                spells.put(pool, new Spell(spell.began, now + Math.min(10 * TICK, (now - spell.began) / 20)));
                threads.execute(() -> look(pool));
            }
        }
    }

    private boolean needsALook(RegisteredPool pool, long now) {
        Recording recording = ((DefaultRegisteredPool) pool).recording();
        return recording.isInTrouble()
                && (now - startedAt >= WARM_UP || recording.usual().isPresent());
    }

    private boolean isAnyOnTrial() {
        return registry.pools().stream().anyMatch(pool -> ((DefaultRegisteredPool) pool).isOnTrial());
    }

    private void look(RegisteredPool pool) {
        if (!looking.add(pool)) { // only here, or a look that could not be started would be the last
            return;
        }
        try {
            diagnoses.apply(pool).ifPresent(this::treat);
        } finally {
            looking.remove(pool);
        }
    }

    /** The first change that is allowed. Limits of several names in one pool help only together, so they are one trial. */
    private static List<Change> firstOf(Diagnosis diagnosis) {
        List<Change> allowed = diagnosis.changes().stream()
                .filter(change -> change.action() == null
                        && ALLOWED.containsAll(change.settings().keySet()))
                .toList();
        List<Change> limits = allowed.stream()
                .takeWhile(change -> change.task() != null
                        && change.pool().equals(allowed.get(0).pool()))
                .toList();
        return limits.isEmpty() ? allowed.stream().limit(1).toList() : limits;
    }

    private synchronized void treat(Diagnosis diagnosis) {
        tend(clock.getAsLong()); // the outcome of the last trial is read before another can take its place
        List<Change> changes = firstOf(diagnosis);
        // Or each limit would fail alone, and be paused while the other is tried.
        if (changes.stream().map(Remedy::of).anyMatch(this::isPaused)) {
            return;
        }
        Set<String> limited =
                changes.stream().map(Change::task).filter(Objects::nonNull).collect(toSet());
        Treatment last = null;
        for (Change change : changes) {
            Remedy remedy = Remedy.of(change);
            RegisteredPool pool = registry.find(change.pool()).orElse(null);
            if (pool == null || treatments.containsKey(remedy)) {
                continue;
            }
            Treatment treatment = new Treatment(pool, change);
            if (!treatment.isCalledFor(limited, diagnosis.pool())) {
                continue;
            }
            if ((last == null ? isAnyOnTrial() : !treatment.follows(last))
                    || !isRunning()
                    || treatments.values().stream().anyMatch(earlier -> earlier.makesWayFor(treatment))) {
                return;
            }
            attempt(remedy, () -> {
                treatment.begin(diagnosis.summary());
                treatments.put(remedy, treatment);
            });
            last = treatment;
        }
    }

    private boolean isPaused(Remedy remedy) {
        Pause pause = pauses.get(remedy);
        return pause != null && clock.getAsLong() - pause.until < 0;
    }

    private synchronized void tend(long now) {
        pauses.values().removeIf(pause -> now - pause.until > LONGEST_PAUSE);
        Map.copyOf(treatments)
                .forEach((remedy, treatment) -> attempt(
                        remedy,
                        () -> treatment.tend().ifPresent(endedBy -> {
                            treatments.remove(remedy);
                            if (endedBy
                                    != Source.REVERT) { // a person who takes it away must not have to do so again soon
                                boolean undone = endedBy == Source.TRIAL || endedBy == Source.FIRST_AID;
                                backOff(remedy, undone ? SHORTEST_PAUSE : LONGEST_PAUSE);
                            }
                        })));
    }

    /** A change that is given up ends by its timer. */
    private void attempt(Remedy remedy, Runnable step) {
        try {
            step.run();
        } catch (RefusedSettingsException.Conflict overtaken) {
            // The next look sees the other change.
        } catch (RuntimeException | Error failure) {
            log.warn("Automatic first aid could not change pool '" + remedy.pool + "'", failure);
            treatments.remove(remedy);
            backOff(remedy, SHORTEST_PAUSE);
        }
    }

    private void backOff(Remedy remedy, long least) {
        Pause last = pauses.get(remedy);
        long length = Math.max(least, last == null ? 0 : Math.min(LONGEST_PAUSE, 2 * last.length));
        pauses.put(remedy, new Pause(clock.getAsLong() + length, length));
    }
}
