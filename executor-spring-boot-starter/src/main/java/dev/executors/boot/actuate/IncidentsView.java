package dev.executors.boot.actuate;

import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats.Figure;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.actuate.DiagnosisView.DiagnosisDescriptor;
import dev.executors.boot.actuate.TimelineView.PointDescriptor;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.diagnosis.Diagnosis;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The {@code incidents} view: a pool's latest spells of trouble, each with its causes. One that is asked for by its id also has its seconds. */
record IncidentsView(PoolDiagnosers diagnosers, PoolRegistry registry) implements PoolView {

    record IncidentsDescriptor(List<IncidentDescriptor> incidents) {}

    record IncidentDescriptor(
            String id,
            String instance,
            Instant began,
            @Nullable Instant ended,
            @Nullable Long turnedAway,
            @Nullable String traceId,
            @Nullable DiagnosisDescriptor diagnosis,
            List<CauseDescriptor> causes,
            @Nullable List<PointDescriptor> timeline) {}

    record CauseDescriptor(Instant time, DiagnosisDescriptor diagnosis) {}

    @Override
    public String name() {
        return "incidents";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        Object id = parameters.get("id");
        List<IncidentDescriptor> incidents = diagnosers.of(pool).stream()
                .flatMap(diagnoser -> diagnoser.incidents().stream()
                        .filter(incident -> id == null || incident.id().equals(id))
                        .map(incident -> describe(incident, pool, id == null ? null : diagnoser.timelineOf(incident))))
                .toList();
        if (id != null && incidents.isEmpty()) {
            throw new ExecutorsEndpoint.NotFound(Problem.of(
                    "id",
                    StringUtils.truncate(id.toString(), 100),
                    "is no incident of this pool on " + diagnosers.instance(),
                    "Ask the instance that had it. Each keeps a pool's latest 20, until it restarts."));
        }
        return PlainValues.of(new IncidentsDescriptor(incidents));
    }

    private IncidentDescriptor describe(Incident incident, RegisteredPool pool, @Nullable List<Point> timeline) {
        Diagnosis diagnosis = incident.diagnosis();
        return new IncidentDescriptor(
                incident.id(),
                diagnosers.instance(),
                incident.began(),
                incident.ended(),
                // A server counts only what its limits refuse, so its 0 would prove nothing.
                incident.turnedAway() > 0 || pool.stats().has(Figure.REJECTED) ? incident.turnedAway() : null,
                incident.traceId(),
                diagnosis == null ? null : DiagnosisDescriptor.of(diagnosis, registry),
                incident.causes().stream()
                        .map(cause ->
                                new CauseDescriptor(cause.time(), DiagnosisDescriptor.of(cause.diagnosis(), registry)))
                        .toList(),
                timeline == null
                        ? null
                        : timeline.stream().map(PointDescriptor::of).toList());
    }
}
