package dev.executors.diagnosis;

import dev.executors.PoolActivity;
import dev.executors.diagnosis.Diagnosis.Failure;
import dev.executors.diagnosis.Diagnosis.RunningTask;
import dev.executors.diagnosis.Diagnosis.StackGroup;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * Builds a {@link Diagnosis} from a finding and its observation. Stacks, tasks and failures are copied as text, so that
 * a diagnosis keeps no thread or class from being garbage collected.
 */
final class DiagnosisAssembler {
    private static final int MAX_GROUPS = 8;
    private static final int MAX_THREAD_NAMES = 5;

    private DiagnosisAssembler() {}

    static Diagnosis assemble(Finding finding, Observation observation) {
        return new Diagnosis(
                observation.name(),
                Instant.now(),
                finding.verdict,
                finding.moreThreads,
                finding.summary,
                finding.cause,
                List.copyOf(finding.evidence),
                List.copyOf(finding.actions),
                List.copyOf(finding.changes),
                ThreadSample.groupByLocation(observation.latest()).stream()
                        .sorted(Comparator.comparingInt(group -> -observation.workers(group)))
                        .limit(MAX_GROUPS)
                        .map(group -> stackGroup(group, observation.workers(group)))
                        .toList(),
                observation.longest().stream()
                        // In a polled pool, an age of 0 means that it is not known.
                        .filter(task ->
                                !observation.pool().isPolled() || task.age().toMillis() > 0)
                        .map(DiagnosisAssembler::runningTask)
                        .toList(),
                observation.activity().recentFailures().stream()
                        .map(DiagnosisAssembler::failure)
                        .toList());
    }

    private static StackGroup stackGroup(List<ThreadSample> group, int workers) {
        ThreadSample oldest = group.get(0);
        return new StackGroup(
                workers,
                group.stream()
                        .limit(MAX_THREAD_NAMES)
                        .map(worker -> worker.thread().getName())
                        .toList(),
                oldest.activity().description,
                Frames.format(oldest.frame()),
                Frames.format(oldest.stack()),
                ThreadSample.lockOwnerOf(group));
    }

    private static RunningTask runningTask(ThreadSample task) {
        String frame = Frames.format(task.frame());
        return new RunningTask(task.title(), task.thread().getName(), task.age(), task.activity().description, frame);
    }

    private static Failure failure(PoolActivity.Failure failure) {
        String frame = Frames.mostRelevant(failure.stack()).map(Frames::format).orElse(null);
        return new Failure(failure.at(), failure.name(), failure.exceptionType().getName(), frame);
    }
}
