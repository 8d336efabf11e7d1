package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.number;
import static dev.executors.diagnosis.Formats.percent;
import static java.util.stream.Collectors.joining;

import dev.executors.Growth;
import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Trend.Shift;
import dev.executors.internal.record.Load;
import dev.executors.internal.record.RecordedPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The rules for a congested pool whose workers are not blocked. They decide whether the limit is the ordering by key,
 * the CPU or the number of threads, and in the last case why the threads no longer suffice.
 */
record CongestionRules(Observation observation, TaskFlow flow, Trend trend, double cores, double computingShare) {
    /** A trial must be large enough to show a gain, and small enough not to swamp what the tasks call. */
    private static final double MIN_TRIAL_FACTOR = 1.5;

    private static final double MAX_TRIAL_FACTOR = 4;

    /** Room to work off the backlog. */
    private static final double HEADROOM = 1.25;

    /** Workers that compete for the CPU get at least this share of what they could use, even on a crowded machine. */
    private static final double MIN_CPU_SHARE = 0.05;

    private static final double OVERRUN = 1.3;

    CongestionRules(Observation observation, TaskFlow flow, Trend trend, double cores) {
        this(observation, flow, trend, cores, computingShareOf(observation));
    }

    Finding decide() {
        if (flow.failedToStartThread()) {
            String summary = "The pool has no thread, and cannot start one.";
            return new Finding(Verdict.OVERLOADED, MoreThreads.WOULD_NOT_HELP, summary)
                    .addAction("See the logged cause: the thread factory, or the limit on the process's threads.");
        } else if (noThreadWorks()) {
            return new Finding(Verdict.BLOCKED, MoreThreads.WOULD_NOT_HELP, "Tasks wait, but no thread takes them.")
                    .addAction("See whether the pool is paused, or has lost its connection to the queue.");
        } else if (observation.mostWaitForKey()) {
            String summary = "Tasks wait for earlier tasks with the same key, so more threads would not help.";
            return addTrend(addHotSpot(new Finding(Verdict.WAITING_FOR_KEY, MoreThreads.WOULD_NOT_HELP, summary)))
                    .addAction("Spread the work over more keys, or make the tasks of the busy keys faster.");
        } else if (lacksCpu()) {
            return addTrend(shortOfCpu());
        } else if (endsNothing()) {
            return hanging();
        }
        return trend.slowdown(threads())
                .filter(slowdown -> !hasSpedUp())
                .map(this::slowed)
                .orElseGet(this::overloaded);
    }

    /** The threads that the pool starts before it lets tasks wait. */
    private int threads() {
        PoolStats last = observation.last();
        boolean stopsEarly = observation.queuesFirst() || last.threadLimit() == Integer.MAX_VALUE;
        return stopsEarly ? Math.max(last.poolSize(), observation.settings().coreSize()) : last.threadLimit();
    }

    /** After a pause of the JVM, one round can find all workers awake at once. Their use of the CPU then tells more. */
    private static double computingShareOf(Observation observation) {
        double cpu = observation.cpuPerWorker().orElse(1);
        boolean allWaitedOnce = observation.rounds().stream()
                .anyMatch(round ->
                        round.workers().stream().noneMatch(worker -> worker.activity() == ThreadActivity.COMPUTING));
        double seen = observation.shareOf(ThreadActivity.COMPUTING);
        return allWaitedOnce && cpu * observation.busy() < 0.1 ? Math.min(seen, cpu) : seen;
    }

    /** Only a pool whose queue is elsewhere, as at a broker, can have a backlog that its idle threads do not take. */
    private boolean noThreadWorks() {
        return observation.pool().isPolled()
                && observation.showsThreads()
                && observation.samples().isEmpty()
                && observation.counts().stream().allMatch(stats -> stats.activeCount() == 0)
                && observation.busy() == 0
                && flow.nothingEnded();
    }

    /** Whether tasks wait for nothing but a thread, as far as the pool can see. */
    boolean lacksOnlyThreads() {
        return !observation.mostWaitForKey() && !lacksCpu();
    }

    /** Whether the workers use nearly every core, or mostly compute and get less CPU than they could use. */
    private boolean lacksCpu() {
        double cpuPerWorker = observation.cpuPerWorker().orElse(Double.NaN);
        boolean fillCores = cpuPerWorker * observation.busy() >= 0.85 * cores;
        // A virtual thread that still waits for a carrier is active, but runs no task yet.
        int workers = Math.max(observation.busy(), observation.last().activeCount());
        boolean needMoreCpu = computingShare * workers >= 0.9 * cores || cpuPerWorker < 0.7 * computingShare;
        return fillCores || (computingShare >= 0.5 && needMoreCpu && usesCpu());
    }

    /** The JVM also calls a thread runnable while it waits for a class or a carrier, which takes no CPU. */
    private boolean usesCpu() {
        List<Load> loads = observation.recorder().samplesForAdvice();
        double used = observation.cpuPerWorker().isPresent()
                ? observation.cpuPerWorker().getAsDouble() * observation.busy()
                : Load.sum(loads.subList(Math.max(0, loads.size() - 2), loads.size()))
                        .busyProcessors();
        return used >= MIN_CPU_SHARE * Math.min(cores, computingShare * observation.busy());
    }

    /** Whether no task ends, although most have had longer than they need. More arrivals are then not the cause. */
    private boolean endsNothing() {
        if (!flow.nothingEnded() || (computingShare >= 0.5 && usesCpu())) {
            return false;
        }
        List<ThreadSample> workers = observation.latest();
        ThreadSample middle = workers.isEmpty() ? null : workers.get(workers.size() / 2);
        String task = middle == null ? RecordedPool.UNNAMED : middle.taskName();
        double age = Math.max(Trend.seconds(observation.elapsed()), middle == null ? 0 : Trend.seconds(middle.age()));
        return !trend.getsThrough(task)
                && age > OVERRUN * Trend.seconds(trend.knownRun(task).orElse(observation.longestRunOfJob(task)));
    }

    private Finding hanging() {
        String summary = "No task has ended in %s.".formatted(duration(observation.elapsed()))
                + hotSpot().map(place -> " " + place).orElse("");
        return addTrend(new Finding(Verdict.BLOCKED, MoreThreads.UNKNOWN, summary))
                .addAction("Check what the tasks call, and give the call a timeout.")
                .addAction("Unless these calls begin to end, more threads would only block at the same place.");
    }

    /** Whether the slow runs are over, although the recent figures still have them. */
    private boolean hasSpedUp() {
        double threadSeconds = threads() * Trend.seconds(observation.elapsed());
        return flow.isDraining()
                && flow.finished() * Trend.seconds(trend.recent().meanRun()) > 2 * threadSeconds;
    }

    private Finding shortOfCpu() {
        String summary = "The pool is short of CPU, so more threads would not help.";
        Finding finding = new Finding(Verdict.SHORT_OF_CPU, MoreThreads.WOULD_NOT_HELP, summary)
                .addEvidence("The workers run, or are ready to, %s of the time, on %s %s."
                        .formatted(percent(computingShare), number(cores), cores == 1 ? "core" : "cores"));
        observation
                .cpuPerWorker()
                .ifPresent(share -> finding.addEvidence("Each gets " + percent(share) + " of a core."));
        return addHotSpot(finding)
                .addAction("Add CPU or instances, send less work, or make that code cheaper.")
                .addAction("Check for a CPU limit on the container, other busy threads, and garbage collection.");
    }

    private Finding slowed(Shift slowdown) {
        List<String> summary = new ArrayList<>();
        summary.add(slowdown.text() + placeOf(slowdown.task()) + ".");
        trend.arrivals().ifPresent(summary::add);
        shrinkage().ifPresent(summary::add);
        Finding finding = new Finding(Verdict.SLOWED, MoreThreads.UNKNOWN, String.join(" ", summary));
        trend.newcomer().ifPresent(task -> finding.addEvidence(task.text() + "."));
        addDemand(finding).addAction("Find out why this code, or what it calls, got slower.");
        return addTrial(finding, "More threads help if what it calls is only slow, and harm if that is at its limit.");
    }

    /** Recommends a trial of more threads, after a sentence that gives their two possible effects. */
    Finding addTrial(Finding finding, String effects) {
        if (!rulesOutThreads(finding)) {
            String how = observation.countsSuccesses()
                    ? " as a trial, which undoes itself unless it helps."
                    : " for a while, and see whether it helps.";
            finding.advise(
                    effects + " The pool cannot see which, so raise " + sizes() + how,
                    Remedies.tryThreads(observation, trialSize()));
        }
        return finding;
    }

    private Finding overloaded() {
        Optional<Shift> newcomer = trend.newcomer();
        List<String> summary = new ArrayList<>();
        shrinkage().ifPresent(summary::add);
        newcomer.ifPresent(task -> summary.add(task.text() + placeOf(task.task()) + "."));
        boolean knowsWhy = !summary.isEmpty() || trend.moreArrive();
        if (knowsWhy) {
            trend.arrivals().ifPresent(summary::add);
        }
        if (!knowsWhy || flow.isCatchingUp()) {
            summary.add(describeBacklog());
        }
        // With no names of tasks, only the place says what the pool is busy with.
        boolean unnamed = !observation.pool().namesTasks();
        hotSpot().filter(place -> unnamed).ifPresent(summary::add);
        boolean anyEnded = flow.finished() > 0 || trend.latest().completedPerSecond() > 0;
        boolean helps = anyEnded && observation.countsSuccesses() && !mayMeetAnotherLimit();
        MoreThreads moreThreads = helps ? MoreThreads.PROBABLY_HELP : MoreThreads.UNKNOWN;
        Finding finding = new Finding(Verdict.OVERLOADED, moreThreads, String.join(" ", summary));
        if (trend.usual() == null && observation.has(Figure.COMPLETED_TASK_COUNT)) {
            finding.addEvidence("The pool has not been seen to keep up, so it is not known what changed.");
        } else if (!knowsWhy) {
            trend.arrivals().ifPresent(finding::addEvidence);
        }
        trend.runTimes().ifPresent(finding::addEvidence);
        addMoreThreads(addDemand(unnamed ? finding : addHotSpot(finding)));
        return finding;
    }

    /**
     * Whether the workers mostly wait for something whose capacity is unknown. It may be at its limit although no call
     * is slower yet. A pool that only got smaller has already seen it serve this load.
     */
    private boolean mayMeetAnotherLimit() {
        double ownShare = computingShare + observation.shareOf(ThreadActivity.SLEEPING);
        return ownShare < 0.5 && (shrinkage().isEmpty() || trend.moreArrive());
    }

    private String describeBacklog() {
        if (flow.isCatchingUp() && flow.waiting() > 0) {
            return "The pool is working off a backlog; at this rate it clears in " + duration(flow.timeToDrain()) + ".";
        }
        if (flow.hasThreadsToSpare()) {
            return "Tasks are overdue, although none waits for a thread.";
        }
        if (flow.waiting() == 0 && flow.refused() == 0) {
            return observation.last().queueRemainingCapacity() == 0
                    ? "Every thread is in use, and the pool has no room for another task."
                    : "Every thread is in use, so the next task will wait.";
        }
        if (flow.arrived() > flow.finished()) {
            return "More tasks " + (observation.scheduler() ? "fall due" : "arrive") + " than the threads can serve.";
        }
        // If no task was seen to end, it is not known how fast the backlog goes.
        return flow.finished() == 0
                ? "The threads are all in use, and tasks wait for them."
                : "The threads are all in use, and do not catch up with the backlog.";
    }

    private void addMoreThreads(Finding finding) {
        if (rulesOutThreads(finding)) {
            return;
        }
        PoolSettings settings = observation.settings();
        String what;
        if (observation.queuesFirst()
                && observation.pool().canChange(Setting.CORE_SIZE)
                && observation.has(Figure.POOL_SIZE)
                && observation.last().poolSize() < settings.maxSize()) {
            String or = observation.pool().canChange(Setting.GROWTH) ? ", or set growth to threads-first." : ".";
            finding.addEvidence("With growth queue-first, threads above core-size start only when the queue is full.");
            what = "core-size from " + settings.coreSize() + or;
        } else if (computingShare >= 0.5) {
            what = sizes() + " to at most " + threadsThatFillCpu() + ", which fills the CPU.";
        } else {
            what = sizes() + (observation.countsSuccesses() ? " as a trial" : " for a while")
                    + ". Watch what the tasks call, since more threads put more load on it.";
        }
        finding.advise("Raise " + what, Remedies.tryThreads(observation, trialSize()));
    }

    /** Whether there is a reason to offer no threads. If so, gives it. An adaptive pool below its max size makes its own trials. */
    private boolean rulesOutThreads(Finding finding) {
        PoolSettings settings = observation.settings();
        Optional<String> undone = observation.recorder().undoneTrial(null, Setting.MAX_SIZE);
        if (settings.growth() == Growth.ADAPTIVE && observation.last().threadLimit() < settings.maxSize()) {
            finding.addEvidence("Adaptive growth holds the pool below its max-size of " + settings.maxSize()
                            + ": it is still growing, or it found that more threads gain nothing.")
                    .addAction(
                            "Read the reasons for its latest moves in the history. To overrule it, raise core-size.");
            finding.moreThreads = MoreThreads.UNKNOWN;
        } else if (undone.isPresent() || flow.hasThreadsToSpare()) {
            undone.ifPresent(summary -> finding.addEvidence("A trial of more threads was undone. " + summary));
            finding.addAction("Threads are not the limit. Mend what the tasks call, or send less work.");
            finding.moreThreads = MoreThreads.WOULD_NOT_HELP;
        } else {
            return false;
        }
        return true;
    }

    private String sizes() {
        return Remedies.sizesToRaise(observation).stream().map(Setting::key).collect(joining(" and "));
    }

    private int trialSize() {
        double wanted = Math.max(HEADROOM * trend.threadsNeeded(), MIN_TRIAL_FACTOR * threads());
        double size = Math.ceil(Math.min(wanted, MAX_TRIAL_FACTOR * threads()));
        return (int) Math.max(threads() + 1, computingShare >= 0.5 ? Math.min(size, threadsThatFillCpu()) : size);
    }

    private int threadsThatFillCpu() {
        return Math.max(threads() + 1, (int) Math.round(cores / computingShare));
    }

    private Optional<String> shrinkage() {
        // The usual figure is a thread limit, which a polled pool need not keep within its max size.
        return trend.shrinkage(
                Math.max(observation.settings().maxSize(), observation.last().threadLimit()));
    }

    private Finding addTrend(Finding finding) {
        trend.arrivals().ifPresent(finding::addEvidence);
        trend.runTimes().ifPresent(finding::addEvidence);
        trend.newcomer().ifPresent(task -> finding.addEvidence(task.text() + "."));
        return finding;
    }

    private Finding addDemand(Finding finding) {
        return trend.threadsNeeded() <= threads()
                ? finding
                : finding.addEvidence("At this run time, %s tasks a second would keep %s threads busy."
                        .formatted(number(trend.recent().arrivalsPerSecond()), number(trend.threadsNeeded())));
    }

    /** Where a task was seen most, as the end of a sentence. */
    private String placeOf(String task) {
        List<ThreadSample> samples = observation.samples().stream()
                .filter(worker -> worker.taskName().equals(task))
                .toList();
        List<ThreadSample> most = WaitGraph.largest(samples, ThreadSample::location);
        double share = (double) most.size() / samples.size();
        String part = share > 0.5 ? "" : "for " + percent(share) + " of that time ";
        return most.isEmpty() ? "" : ", " + part + most.get(0).describe();
    }

    private Finding addHotSpot(Finding finding) {
        hotSpot().ifPresent(finding::addEvidence);
        return finding;
    }

    private Optional<String> hotSpot() {
        List<ThreadSample> most = WaitGraph.largest(observation.samples(), ThreadSample::location);
        String share = percent((double) most.size() / observation.samples().size());
        return most.stream()
                .findFirst()
                .map(at -> "The workers spend " + share + " of their time " + at.describe() + ".");
    }
}
