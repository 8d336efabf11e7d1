package dev.executors.boot.actuate;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.SizingAdvisor;
import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.scaling.Advice;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each pool's sizing advice, and has it defer to the diagnosis and to the latest trial. */
final class DefaultPoolAdvisors implements PoolAdvisors {
    /** How much work a {@link SizingAdvisor} remembers. */
    private static final double MEMORY_SECONDS = 300;

    private final PoolRegistry registry;
    private final PoolDiagnosers diagnosers;

    DefaultPoolAdvisors(DefaultPoolRegistry registry, PoolDiagnosers diagnosers) {
        this.registry = registry;
        this.diagnosers = diagnosers;
    }

    @Override
    public Optional<Advice> advice(String name) {
        return registry.find(name).map(this::reviewed);
    }

    private Advice reviewed(RegisteredPool pool) {
        PoolRecorder recorder = Recordings.of(pool);
        Advice advice = SizingAdvisor.of(recorder).advice();
        List<Incident> incidents = diagnosers.of(pool).map(Diagnoser::incidents).orElse(List.of());
        boolean inTrouble = recorder.condition() != PoolCondition.OK
                || incidents.stream().anyMatch(incident -> incident.ended() == null);
        Optional<Advice> deferred = inTrouble
                ? diagnosers
                        .diagnose(pool)
                        .flatMap(diagnosis -> AdviceReview.beside(diagnosis, advice, pool.settings()))
                : Optional.empty();
        return deferred.or(() -> incidents.stream()
                        .takeWhile(incident -> isRemembered(incident.ended(), recorder))
                        .flatMap(incident -> AdviceReview.after(incident, advice).stream())
                        .findFirst())
                .or(() -> pool.history().stream()
                        .filter(change -> change.trial() != null)
                        .max(Comparator.comparingLong(PoolChange::revision))
                        .filter(change -> isRemembered(change.time(), recorder))
                        .flatMap(change -> AdviceReview.after(change, advice, pool.settings())))
                .orElse(advice);
    }

    private static boolean isRemembered(@Nullable Instant ended, PoolRecorder recorder) {
        return ended == null
                || recorder.timeline().stream()
                                .filter(point -> point.end().isAfter(ended))
                                .filter(point -> point.completed() > 0 || point.active() > 0)
                                .mapToDouble(PoolRecorder.Point::seconds)
                                .sum()
                        < MEMORY_SECONDS;
    }
}
