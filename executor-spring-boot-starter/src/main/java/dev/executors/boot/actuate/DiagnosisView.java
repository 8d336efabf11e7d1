package dev.executors.boot.actuate;

import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.diagnosis.Diagnosis;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The view that says why a pool is full, and what to do. */
record DiagnosisView(PoolDiagnosers diagnosers, PoolRegistry registry) implements PoolView {

    record DiagnosisDescriptor(
            String pool,
            Instant time,
            String verdict,
            String summary,
            Diagnosis.@Nullable Cause cause,
            List<String> evidence,
            List<String> actions,
            List<ChangeDescriptor> changes,
            List<Diagnosis.StackGroup> stacks,
            List<TaskDescriptor> longestRunning,
            List<Diagnosis.Failure> recentFailures) {

        static DiagnosisDescriptor of(Diagnosis diagnosis, PoolRegistry registry) {
            return new DiagnosisDescriptor(
                    diagnosis.pool(),
                    diagnosis.time(),
                    Setting.format(diagnosis.verdict()),
                    diagnosis.summary(),
                    diagnosis.cause(),
                    diagnosis.evidence(),
                    diagnosis.actions(),
                    diagnosis.changes().stream()
                            .flatMap(change ->
                                    registry
                                            .find(change.pool())
                                            .flatMap(pool -> ChangeDescriptor.of(change, pool))
                                            .stream())
                            .toList(),
                    diagnosis.stacks(),
                    diagnosis.longestRunning().stream().map(TaskDescriptor::of).toList(),
                    diagnosis.recentFailures());
        }
    }

    /** A recommended change, with the pool and the body of the POST that makes it. */
    record ChangeDescriptor(String label, String pool, Map<String, Object> request) {
        private static final Set<Setting> SIZES = Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);

        /** Holds the sizes to the pool's size limit. Empty if nothing is then left to change. */
        static Optional<ChangeDescriptor> of(Diagnosis.Change change, RegisteredPool pool) {
            // Only a size needs the pool to be read, which may be the one that hangs.
            int sizeLimit = Collections.disjoint(SIZES, change.settings().keySet())
                    ? 0
                    : pool.snapshot().sizeLimit();
            Map<String, Object> request = new LinkedHashMap<>();
            if (change.task() != null) {
                request.put("task", change.task());
            }
            if (change.action() != null) {
                request.put("action", change.action());
            }
            boolean limited = false;
            for (var entry : new TreeMap<>(change.settings()).entrySet()) {
                boolean over = SIZES.contains(entry.getKey()) && (Integer) entry.getValue() > sizeLimit;
                request.put(Spelling.camelCase(entry.getKey()), over ? sizeLimit : entry.getValue());
                limited |= over;
            }
            if (change.trial()) {
                request.put("trial", true);
            }
            Duration time = change.revertAfter();
            if (time != null) {
                request.put("revertAfter", Setting.format(time));
            }
            if (!limited) {
                return Optional.of(new ChangeDescriptor(change.label(), pool.name(), request));
            }
            PoolSettings now = pool.settings();
            int present = change.settings().containsKey(Setting.CORE_SIZE) ? now.coreSize() : now.maxSize();
            String label = (change.trial() || time != null ? "Try " : "Resize to ") + sizeLimit
                    + " threads, the pool's size-limit"
                    + (time == null ? "" : ", for " + time.toMinutes() + " minutes");
            return present < sizeLimit
                    ? Optional.of(new ChangeDescriptor(label, pool.name(), request))
                    : Optional.empty();
        }
    }

    record TaskDescriptor(String task, String thread, long runningMillis, String doing, String frame) {
        static TaskDescriptor of(Diagnosis.RunningTask task) {
            return new TaskDescriptor(
                    task.task(), task.thread(), task.runningFor().toMillis(), task.doing(), task.frame());
        }
    }

    @Override
    public String name() {
        return "diagnosis";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        return PlainValues.of(diagnosers
                .diagnose(pool)
                .map(diagnosis -> DiagnosisDescriptor.of(diagnosis, registry))
                .orElseThrow(() ->
                        new ExecutorsEndpoint.NotFound(Problem.of("pool", pool.name(), "is no longer watched", ""))));
    }
}
