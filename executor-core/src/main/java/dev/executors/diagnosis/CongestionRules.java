package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.percent;

import dev.executors.Growth;
import dev.executors.PoolSettings;

/**
 * The rules for a congested pool whose workers are not blocked. They decide whether the limit is the ordering by key,
 * the CPU or the number of threads.
 */
final class CongestionRules {
    private final Observation observation;
    private final TaskFlow flow;
    private final int cores;
    private final double computingShare;

    CongestionRules(Observation observation, TaskFlow flow, int cores) {
        this.observation = observation;
        this.flow = flow;
        this.cores = cores;
        this.computingShare = observation.share(worker -> worker.activity() == ThreadActivity.COMPUTING);
    }

    Finding decide() {
        if (flow.failedToStartThread()) {
            return new Finding(Verdict.OVERLOADED, "The pool has no thread, and cannot start one.")
                    .addAction("See the logged cause: the thread factory, or the limit on the process's threads.");
        }
        if (observation.mostWaitForKey()) {
            return waitingForKey();
        }
        return lacksCpu() ? shortOfCpu() : overloaded();
    }

    /** Whether the workers use nearly every core, or mostly compute and get less CPU than they could use. */
    private boolean lacksCpu() {
        double cpuPerWorker = observation.cpuPerWorker().orElse(Double.NaN);
        boolean fillCores = cpuPerWorker * observation.busy() >= 0.85 * cores;
        // A virtual thread that still waits for a carrier is active, but runs no task yet.
        int workers = Math.max(observation.busy(), observation.last().activeCount());
        boolean needMoreCpu = computingShare * workers >= 0.9 * cores || cpuPerWorker < 0.7 * computingShare;
        return fillCores || (computingShare >= 0.5 && needMoreCpu);
    }

    private Finding waitingForKey() {
        return addHotSpot(new Finding(
                        Verdict.WAITING_FOR_KEY,
                        "Tasks wait for earlier tasks with the same key, so more threads would not help."))
                .addAction("Spread the work over more keys, or make the tasks of the busy keys faster.");
    }

    private Finding shortOfCpu() {
        Finding finding = new Finding(Verdict.SHORT_OF_CPU, "The pool is short of CPU, so more threads would not help.")
                .addEvidence("The workers run, or are ready to, %s of the time, on %s."
                        .formatted(percent(computingShare), count(cores, "core", "cores")));
        observation
                .cpuPerWorker()
                .ifPresent(share -> finding.addEvidence("Each gets " + percent(share) + " of a core."));
        return addHotSpot(finding)
                .addAction("Add CPU or instances, send less work, or make that code cheaper.")
                .addAction("Check for a CPU limit on the container, other busy threads, and garbage collection.");
    }

    private Finding overloaded() {
        long drained = flow.finished() - flow.arrived();
        Finding finding;
        if (flow.refused() == 0 && drained * 4 > flow.finished()) {
            finding = new Finding(
                    Verdict.OVERLOADED,
                    "More tasks arrived than the threads could serve; at this rate the backlog clears in "
                            + duration(observation
                                    .elapsed()
                                    .multipliedBy(flow.waiting())
                                    .dividedBy(drained)) + ".");
        } else {
            finding = new Finding(
                    Verdict.OVERLOADED,
                    "More tasks " + (observation.scheduler() ? "fall due" : "arrive") + " than the threads can serve.");
        }
        addHotSpot(finding);
        PoolSettings settings = observation.settings();
        boolean queuesFirst = !observation.scheduler() && settings.growth() == Growth.QUEUE_FIRST;
        if (queuesFirst && observation.last().poolSize() < settings.maxSize()) {
            return finding.addEvidence(
                            "With growth queue-first, threads above core-size start only when the queue is full.")
                    .addAction("Raise core-size from " + settings.coreSize() + ", or set growth to threads-first.");
        }
        if (settings.growth() == Growth.ADAPTIVE && observation.last().threadLimit() < settings.maxSize()) {
            return finding.addEvidence("Adaptive growth holds the pool below its max-size of " + settings.maxSize()
                            + ": it is still growing, or it found that more threads gain nothing.")
                    .addAction(
                            "Read the reasons for its latest moves in the history. To overrule it, raise core-size.");
        }
        String sizes = queuesFirst ? "core-size and max-size" : "max-size";
        return finding.addAction(
                computingShare >= 0.5
                        ? "Raise " + sizes + " to at most " + Math.round(cores / computingShare)
                                + ", which fills the CPU."
                        : "Raise " + sizes + ", if what the tasks call can take more load.");
    }

    private Finding addHotSpot(Finding finding) {
        ThreadSample.groupByLocation(observation.samples()).stream()
                .findFirst()
                .ifPresent(group -> finding.addEvidence("The workers spend %s of their time %s."
                        .formatted(
                                percent((double) group.size()
                                        / observation.samples().size()),
                                group.get(0).describe())));
        return finding;
    }
}
