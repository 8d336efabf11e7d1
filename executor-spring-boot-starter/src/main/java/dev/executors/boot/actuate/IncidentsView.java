package dev.executors.boot.actuate;

import dev.executors.PoolStats.Figure;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.actuate.DiagnosisView.DiagnosisDescriptor;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.diagnosis.Diagnosis;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code incidents} view: a pool's latest spells of trouble, each with the diagnosis made while it lasted. */
record IncidentsView(PoolDiagnosers diagnosers, PoolRegistry registry) implements PoolView {

    record IncidentsDescriptor(List<IncidentDescriptor> incidents) {}

    record IncidentDescriptor(
            Instant began,
            @Nullable Instant ended,
            @Nullable Long turnedAway,
            @Nullable DiagnosisDescriptor diagnosis) {

        static IncidentDescriptor of(Incident incident, RegisteredPool pool, PoolRegistry registry) {
            Diagnosis diagnosis = incident.diagnosis();
            return new IncidentDescriptor(
                    incident.began(),
                    incident.ended(),
                    pool.stats().has(Figure.REJECTED) ? incident.turnedAway() : null,
                    diagnosis == null ? null : DiagnosisDescriptor.of(diagnosis, registry));
        }
    }

    @Override
    public String name() {
        return "incidents";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        List<Incident> incidents = diagnosers.of(pool).map(Diagnoser::incidents).orElse(List.of());
        return PlainValues.of(new IncidentsDescriptor(incidents.stream()
                .map(incident -> IncidentDescriptor.of(incident, pool, registry))
                .toList()));
    }
}
