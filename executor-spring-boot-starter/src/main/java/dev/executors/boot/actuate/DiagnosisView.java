package dev.executors.boot.actuate;

import dev.executors.PoolCondition;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.RegisteredPool;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Verdict;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/** The {@code diagnosis} view: why a pool is full, and what to do. */
final class DiagnosisView implements PoolView {
    private final PoolDiagnosers diagnosers;

    record DiagnosisDescriptor(
            String pool,
            Instant time,
            String verdict,
            String summary,
            List<String> evidence,
            List<String> actions,
            List<Diagnosis.StackGroup> stacks,
            List<TaskDescriptor> longestRunning,
            List<Diagnosis.Failure> recentFailures) {

        static DiagnosisDescriptor of(Diagnosis diagnosis) {
            return new DiagnosisDescriptor(
                    diagnosis.pool(),
                    diagnosis.time(),
                    Setting.format(diagnosis.verdict()),
                    diagnosis.summary(),
                    diagnosis.evidence(),
                    diagnosis.actions(),
                    diagnosis.stacks(),
                    diagnosis.longestRunning().stream().map(TaskDescriptor::of).toList(),
                    diagnosis.recentFailures());
        }
    }

    record TaskDescriptor(String task, String thread, long runningMillis, String doing, String frame) {
        static TaskDescriptor of(Diagnosis.RunningTask task) {
            return new TaskDescriptor(
                    task.task(), task.thread(), task.runningFor().toMillis(), task.doing(), task.frame());
        }
    }

    DiagnosisView(PoolDiagnosers diagnosers) {
        this.diagnosers = diagnosers;
    }

    @Override
    public String name() {
        return "diagnosis";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        Diagnoser diagnoser = diagnosers.of(pool).orElse(null);
        try {
            return PlainValues.of(diagnoser == null ? fromCounts(pool) : DiagnosisDescriptor.of(diagnoser.diagnose()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The diagnosis of pool '" + pool.name() + "' was interrupted.", e);
        }
    }

    /** An adopted pool shows neither its threads nor its tasks, so this says whether tasks wait, and not why. */
    private static DiagnosisDescriptor fromCounts(RegisteredPool pool) {
        PoolStats stats = pool.stats();
        String verdict = "not-saturated";
        String summary = "The pool has a thread to spare. A stuck task would not be seen.";
        List<String> actions = List.of();
        if (pool.state() != PoolState.RUNNING) {
            verdict = Setting.format(Verdict.SHUT_DOWN);
            summary = "The pool has been shut down, and accepts no task.";
        } else if (EnumSet.of(PoolCondition.FULL, PoolCondition.SATURATED)
                .contains(PoolCondition.of(pool.state(), pool.settings(), stats))) {
            verdict = "saturated";
            summary = "Every thread is busy. Whether the pool is overloaded or blocked cannot be seen.";
            actions = List.of("Take a thread dump to see where the threads are.");
        }
        List<String> evidence = List.of(
                "Busy threads: %d, of at most %d. Waiting tasks: %d."
                        .formatted(stats.activeCount(), stats.threadLimit(), stats.waitingCount()),
                "A " + pool.kind()
                        + " pool shows its counts alone; pools under executors.pools show their workers too.");
        return new DiagnosisDescriptor(
                pool.name(), Instant.now(), verdict, summary, evidence, actions, List.of(), List.of(), List.of());
    }
}
