package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.subject;

import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.LockOwner;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.record.RecordedPool;
import dev.executors.internal.record.StuckRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules for {@link Verdict#STUCK_TASK}, and the ways to end a task that hangs. The recorder says when a task is stuck. */
record StuckRules(Observation observation, TaskFlow flow, Trend trend, Thresholds thresholds) {
    private static final Duration MIN_RUN_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_NAMES = 3;
    private static final int DOUBT_WINDOWS = 5;

    /** Reports the oldest stuck task. A few among many busy workers do not explain a backlog, and nor do several that all compute. */
    Optional<Finding> stuck() {
        List<ThreadSample> stuck =
                observation.latest().stream().filter(this::isStuck).toList();
        boolean allComputing =
                stuck.size() > 1 && stuck.stream().allMatch(task -> task.activity() == ThreadActivity.COMPUTING);
        boolean matters = !flow.isCongested()
                || observation.mostWaitForKey()
                || observation.scheduler()
                || (stuck.size() * 4 >= observation.latest().size() && !allComputing);
        int others = Math.max(0, observation.workers(stuck) - 1);
        return oldestStuck().filter(task -> matters).map(task -> stuckTask(task, others));
    }

    /** Finds a task that may hang, in a pool that has nothing to judge it by. */
    Optional<Finding> inDoubt() {
        for (ThreadSample task : observation.longest()) {
            boolean job = isJobInDoubt(task.task());
            boolean mayBeALoop = StuckRule.isNever(thresholds.stuckAfter().apply(task.taskName()));
            if (job || (mayBeALoop && task.age().toNanos() >= StuckRule.MIN_NANOS)) {
                Finding finding = inDoubt(
                        task,
                        "%s has never been seen to succeed, and has run for %s, %s."
                                .formatted(subject(task.title()), duration(task.age()), task.describe()));
                if (job) {
                    finding.summary += " It is not run again until that ends.";
                    offerToEnd(finding, task, task.taskName());
                }
                return Optional.of(finding);
            }
        }
        // With no count of completions, only a thread's CPU time shows a task's age, and a virtual thread has none.
        boolean agesUnknown = !observation.has(Figure.COMPLETED_TASK_COUNT)
                && observation.cpuPerWorker().isEmpty();
        return observation.latest().stream()
                .filter(task -> agesUnknown && observation.stayedThroughout(task))
                .findFirst()
                .map(task -> inDoubt(
                        task,
                        "The pool does not show how long its tasks have run, and %s is still %s."
                                .formatted(task.title(), task.describe())));
    }

    private static Finding inDoubt(ThreadSample task, String summary) {
        return new Finding(Verdict.UNKNOWN, MoreThreads.UNKNOWN, summary)
                .addAction("If it is meant to run this long, as a message consumer's loop is, do nothing.")
                .addAction("If it should have ended, it hangs. " + task.activity().advice);
    }

    Optional<String> describeOldest() {
        return oldestStuck().map(ThreadSample::describeAge);
    }

    private Optional<ThreadSample> oldestStuck() {
        return Stream.concat(observation.longest().stream(), observation.latest().stream())
                .filter(this::isStuck)
                .findFirst();
    }

    boolean isStuck(ThreadSample worker) {
        return worker.age().compareTo(thresholds.stuckAfter().apply(worker.taskName())) >= 0;
    }

    private Finding stuckTask(ThreadSample task, int others) {
        boolean congested = flow.isCongested();
        MoreThreads moreThreads = congested || flow.finished() == 0 ? MoreThreads.UNKNOWN : MoreThreads.NOT_NEEDED;
        Finding finding = new Finding(
                        Verdict.STUCK_TASK, moreThreads, "A task seems stuck: " + task.describeAge() + ".")
                .addEvidence("It is " + task.describe()
                        + (observation.stayedAtLocation(task) ? "." : ", but moves between places."))
                .addEvidence(describeRunTime(task));
        if (others > 0) {
            finding.addEvidence(count(others, "other task seems", "other tasks seem") + " stuck too.");
        }
        addCauseAndActions(finding, List.of(task));
        if (!congested && !observation.pool().isPolled() && !observation.scheduler()) {
            finding.addAction("If it is meant to run this long, as a listener's loop is, give it a name of its own.");
        }
        if (flow.lacksThreads()) {
            int threads = Math.max(observation.busy(), observation.last().poolSize());
            finding.advise(
                    "Meanwhile, try one more thread for each stuck task, to restore the pool's capacity.",
                    Remedies.tryThreads(observation, threads + others + 1));
        }
        return finding;
    }

    String describeRunTime(ThreadSample worker) {
        String task = worker.taskName();
        return trend.usualRun(task)
                .map(time -> subject(task) + " usually takes " + duration(time) + ".")
                .or(() -> trend.knownRun(task).map(time -> subject(task) + " has lately taken " + duration(time) + "."))
                .orElse("The usual run time of " + task + " is not known, so it may always be this slow.");
    }

    /** Says who holds the lock, if any, and how to end the wait of workers that are all at one place. */
    Finding addCauseAndActions(Finding finding, List<ThreadSample> group) {
        LockOwner owner = ThreadSample.lockOwnerOf(group);
        ThreadActivity activity = group.get(0).activity();
        if (owner != null) {
            finding.addEvidence("The lock %s is held by %s%s."
                    .formatted(owner.lock(), owner.thread(), owner.frame() == null ? "" : ", at " + owner.frame()));
        } else if (activity == ThreadActivity.LOCK) {
            finding.addEvidence("The JVM names no owner, as for a read lock or a virtual thread.");
        }
        finding.addAction(activity.advice);
        // To interrupt those that wait their turn would hit the victims.
        if (!activity.isContention()) {
            group.stream()
                    .map(ThreadSample::taskName)
                    .distinct()
                    .limit(MAX_NAMES)
                    .forEach(name -> offerToEnd(finding, group.get(0), name));
        }
        if (!group.get(0).endsOnInterrupt()) {
            finding.addAction("An interrupt cannot end this: "
                    + switch (activity) {
                        case COMPUTING -> "code that computes stops only if it checks for one.";
                        case IO -> "a platform thread ignores it in a socket read, and in native code.";
                        case LOCK, LOGGING -> "a wait for a monitor or a lock goes on until its owner lets go.";
                        default -> "a wait such as CompletableFuture.join ignores it.";
                    });
        }
        return finding;
    }

    /** An interrupt hits every running task of its name, so it is offered only if all of them hang. */
    private void offerToEnd(Finding finding, ThreadSample example, String name) {
        Change interrupt = Remedies.interrupt(observation.name(), name);
        if (name.equals(RecordedPool.UNNAMED) || !example.endsOnInterrupt()) {
            return;
        }
        Duration limit = thresholds.stuckAfter().apply(name);
        boolean allHang = observation.activity().running().stream()
                .filter(task -> task.name().equals(name))
                .allMatch(task -> task.runningFor().compareTo(limit) >= 0 || isJobInDoubt(task));
        if (allHang && Remedies.canTake(observation.pool(), interrupt)) {
            finding.addAction("Interrupt " + name + " to free its thread now. No other task is touched.")
                    .addChange(interrupt);
        }
        timeoutFor(name, MIN_RUN_TIMEOUT).ifPresent(timeout -> {
            String label = "Interrupt %s after %s".formatted(name, Setting.format(timeout));
            Map<Setting, Object> settings = Map.of(Setting.RUN_TIMEOUT, timeout);
            // With no success to go by, a lasting timeout could keep a long job from ever ending.
            boolean guessed = observation.recorder().longestSuccess(name).isZero();
            String pool = observation.name();
            Change change = guessed
                    ? Remedies.timed(label, pool, name, settings)
                    : Remedies.lasting(label, pool, name, settings);
            String risk = guessed ? ", and each that needs longer." : ".";
            finding.addAction("A run-timeout for " + name + " alone would end each run that hangs" + risk)
                    .addChange(change);
        });
    }

    /** A timeout for the name of these workers that frees them within seconds, if there is one that spares its successes. */
    Optional<Duration> timeoutThatFrees(List<ThreadSample> workers) {
        ThreadSample oldest = workers.get(0);
        return timeoutFor(oldest.taskName(), Duration.ZERO)
                .filter(timeout -> timeout.minus(oldest.age()).toNanos() <= StuckRule.MIN_NANOS)
                .filter(timeout -> workers.stream().allMatch(ThreadSample::endsOnInterrupt));
    }

    /** Empty if no run time is known, or the name has a timeout as short already, or can have none. */
    private Optional<Duration> timeoutFor(String name, Duration least) {
        PoolSettings settings = observation.settings();
        Duration now = (Duration)
                settings.tasks().getOrDefault(name, Map.of()).getOrDefault(Setting.RUN_TIMEOUT, settings.runTimeout());
        long seconds = (long) Math.ceil(Trend.seconds(thresholds.stuckAfter().apply(name)));
        return Optional.of(Duration.ofSeconds(Math.max(seconds, least.toSeconds())))
                .filter(limit -> limit.toDays() == 0 && (now.isZero() || limit.compareTo(now) < 0))
                .filter(limit -> observation.pool().canChangePerTask(Setting.RUN_TIMEOUT));
    }

    /** A job that hangs never runs again, so a long first run is worth a word even while threads are free. */
    private boolean isJobInDoubt(PoolActivity.Running job) {
        return observation.scheduler()
                && job.runningFor().compareTo(thresholds.window().multipliedBy(DOUBT_WINDOWS)) >= 0
                && observation.tasks().stream()
                        .anyMatch(task -> task.name().equals(job.name()) && task.completed() == task.failed());
    }
}
