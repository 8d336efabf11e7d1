package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.number;
import static dev.executors.diagnosis.Formats.percent;
import static dev.executors.diagnosis.Formats.subject;
import static java.util.stream.Collectors.toSet;

import dev.executors.PoolActivity;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.record.Recorder;
import dev.executors.internal.task.Waiters;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BinaryOperator;

/** The rule for {@link Verdict#FAILING}, and what other verdicts say of tasks that fail. */
record FailureRules(Observation observation, TaskFlow flow, Trend trend, CongestionRules congestion) {
    /** If fewer runs than this succeed, more threads would add little but failures. */
    private static final double MIN_SUCCESS_SHARE = 0.1;

    private static final int MIN_FAILURES = 5;
    private static final Duration LATELY = Duration.ofSeconds(10);
    private static final String MEND = "Mend what makes it fail; start with what this code calls.";

    /** For a congested pool. */
    Optional<Finding> failing() {
        return callersLeft().or(this::slowFailures);
    }

    /**
     * Finds that tasks wait for about as long as their callers do, so that they start when it is too late. Such a queue
     * never empties, since callers that get no answer try again.
     */
    private Optional<Finding> callersLeft() {
        List<ThreadSample> wasted =
                observation.samples().stream().filter(this::hasNoCaller).toList();
        if (wasted.size() * 2 <= observation.samples().size()) {
            return Optional.empty();
        }
        String name = wasted.get(0).taskName();
        Duration run = wasted.stream()
                .map(ThreadSample::age)
                .reduce(trend.knownRun(name).orElse(Duration.ZERO), BinaryOperator.maxBy(Comparator.naturalOrder()));
        // A task whose caller has left does not start, so no wait is much longer than the callers' patience.
        Duration patience = observation.last().oldestWait();
        Duration timeout =
                patience.minus(run).dividedBy(20).truncatedTo(ChronoUnit.MILLIS).multipliedBy(10);
        if (timeout.multipliedBy(8).compareTo(patience) <= 0) {
            return Optional.empty(); // The run itself takes too long.
        }
        Set<String> names = wasted.stream().map(ThreadSample::taskName).collect(toSet());
        // Other names may have callers who wait, or none, and their tasks must not be dropped.
        boolean wholePool = names.size() > 1
                && observation.activity().waiting().stream().allMatch(task -> names.contains(task.name()));
        String share = percent((double) wasted.size() / observation.samples().size());
        String summary =
                "The callers have left: %s of the threads' time goes to tasks that were timed out or cancelled. %s waits for %s, and starts too late."
                        .formatted(share, name, duration(patience));
        String label = "Drop %s after a wait of %s".formatted(wholePool ? "tasks" : name, Setting.format(timeout));
        return Optional.of(new Finding(Verdict.FAILING, MoreThreads.UNKNOWN, summary)
                .addAction(
                        "Set a queue-timeout, so that only tasks that can still end in time start. Then put it in the configuration.")
                .addChange(Remedies.timed(
                        label, observation.name(), wholePool ? null : name, Map.of(Setting.QUEUE_TIMEOUT, timeout))));
    }

    /** Whether its future was ended from outside. What a task throws reaches a future wrapped, and that of orTimeout bare. */
    private boolean hasNoCaller(ThreadSample worker) {
        Future<?> future = worker.task().future();
        if (future == null || Waiters.isMinimalStage(future) || observation.scheduler()) {
            return false;
        }
        return future.isCancelled()
                || (future instanceof CompletableFuture<?> stage
                        && stage.isCompletedExceptionally()
                        && stage.handle((value, failure) -> isOfOrTimeout(failure))
                                .getNow(false));
    }

    private static boolean isOfOrTimeout(Throwable failure) {
        return failure instanceof TimeoutException
                && Arrays.stream(failure.getStackTrace())
                        .limit(1)
                        .anyMatch(top -> top.getClassName().startsWith(CompletableFuture.class.getName() + "$"));
    }

    private Optional<Finding> slowFailures() {
        if (trend.failingShare() <= 0.5 || hasRecovered()) {
            return Optional.empty();
        }
        return trend.mostFailing().map(task -> failing(task.getKey(), task.getValue()));
    }

    /** For a pool that keeps up, as it easily does when its tasks fail at once. */
    Optional<Finding> mostFail() {
        boolean manyEnded = flow.finished() >= 4 * MIN_FAILURES;
        double share = manyEnded ? (double) flow.failed() / flow.finished() : shareLately(observation.recorder());
        // While most fail, a few successes in a row are chance.
        if (share <= 0.5 || (hasRecovered() && flow.finished() >= MIN_FAILURES)) {
            return Optional.empty();
        }
        String last = observation.activity().recentFailures().stream()
                .findFirst()
                .map(failure -> " " + subject(failure.name()) + " is among them" + how(failure) + ".")
                .orElse("");
        String summary = percent(share) + " of the tasks fail, although they start in time." + last;
        return Optional.of(new Finding(Verdict.FAILING, MoreThreads.NOT_NEEDED, summary).addAction(MEND));
    }

    /** The same, by the record alone. */
    static boolean mostFailLately(Recorder recorder) {
        return shareLately(recorder) > 0.5;
    }

    /** Zero if too few have failed, or the pool does not count the rest. */
    private static double shareLately(Recorder recorder) {
        Load lately = recorder.recent(LATELY);
        boolean known = lately.failedPerSecond() * lately.seconds() >= MIN_FAILURES
                && recorder.lastStatus().stats().has(Figure.COMPLETED_TASK_COUNT);
        return known ? lately.failedPerSecond() / lately.completedPerSecond() : 0;
    }

    private boolean hasRecovered() {
        return flow.finished() > 0 && flow.failed() == 0;
    }

    private Finding failing(String task, TaskLoad load) {
        double failedThreads = Trend.finishedThreads(load) * load.failingThreads() / load.busyThreads();
        Duration failsAfter = Duration.ofNanos(Math.round(1e9 * failedThreads / load.failedPerSecond()));
        // Slow failures can hold most of the threads while most runs succeed. Those then wait only for a thread.
        boolean starvesOthers = trend.successShare() >= MIN_SUCCESS_SHARE && congestion.lacksOnlyThreads();
        String summary = "%s fails after %s%s. Runs that fail take %s of the threads' time."
                .formatted(subject(task), duration(failsAfter), how(task), percent(trend.failingShare()));
        MoreThreads moreThreads = starvesOthers ? MoreThreads.UNKNOWN : MoreThreads.WOULD_NOT_HELP;
        Finding finding = new Finding(Verdict.FAILING, moreThreads, summary)
                .addEvidence("Of its %s runs a second, %s fail."
                        .formatted(number(load.completedPerSecond()), number(load.failedPerSecond())));
        trend.usualRun(task).ifPresent(run -> finding.addEvidence("It took " + duration(run) + " before."));
        trend.arrivals().ifPresent(finding::addEvidence);
        finding.addAction(MEND);
        if (!starvesOthers) {
            return finding.addAction(
                    "More threads would only make more calls fail. A circuit breaker would free the threads.");
        }
        finding.addEvidence("Of all the pool's runs, " + percent(trend.successShare()) + " still succeed.")
                .addAction("A circuit breaker or a shorter timeout would free the threads for the runs that succeed.");
        return congestion.addTrial(finding, "More threads may let more of those through, or only add to the failures.");
    }

    /** A sentence on the task that fails most, if any failed during the observation. */
    Optional<String> describe() {
        boolean counted = flow.failed() > 0 && observation.has(Figure.COMPLETED_TASK_COUNT);
        return trend.mostFailing().filter(task -> counted).map(task -> {
            double share = task.getValue().failedPerSecond() / task.getValue().completedPerSecond();
            return percent(share) + " of the runs of " + task.getKey() + " fail" + how(task.getKey()) + ".";
        });
    }

    private String how(String task) {
        return observation.activity().recentFailures().stream()
                .filter(failure -> failure.name().equals(task))
                .findFirst()
                .map(FailureRules::how)
                .orElse("");
    }

    private static String how(PoolActivity.Failure failure) {
        return ", lately with " + failure.exceptionType().getName() + Frames.at(failure.stack());
    }
}
