package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.percent;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.Stacks;
import dev.executors.internal.record.StuckRule;
import java.util.List;
import java.util.Optional;

/** The rules for threads that the JVM itself holds up. It calls them runnable, so they would pass for short of CPU. */
record JvmRules(Observation observation, WaitGraph graph, PoolReading own) {
    private static final String INITIALIZER = "<clinit>";
    private static final String PINNED = "parkOnCarrierThread";
    private static final String MOVE_OUT =
            "Move slow work out of static initializers. If two classes need each other's, only a restart ends the wait.";

    /** A shorter queue is not worth a word on its bound. */
    private static final int LONG_QUEUE = 100;

    /** While the collector stops every worker, any queue grows. So a shorter one is as likely a victim. */
    private static final int HEAP_FILLING_QUEUE = 10_000;

    Optional<Finding> decide(boolean congested) {
        // The loading of classes explains a shorter delay.
        boolean lasts = congested
                || graph.scene.worksOf(own).stream().anyMatch(work -> work.age().toNanos() >= StuckRule.MIN_NANOS);
        return lasts ? collector().or(this::pinned).or(this::initializers) : Optional.empty();
    }

    private Optional<Finding> collector() {
        if (observation.collectorShare() < 0.5) {
            return Optional.empty();
        }
        Optional<PoolReading> queue = graph.scene.pools.stream()
                .filter(pool -> pool.takesTasks() && hasLongUnboundedQueue(pool.stats))
                .max(comparingInt(pool -> pool.stats.waitingCount()));
        String summary = "The garbage collector takes %s of the time, and %s."
                .formatted(percent(observation.collectorShare()), describeHeap());
        Finding finding = new Finding(Verdict.SHORT_OF_MEMORY, MoreThreads.WOULD_NOT_HELP, summary);
        queue.ifPresent(pool -> {
            int tasks = pool.stats.waitingCount();
            finding.addAction(boundIt(pool.name()));
            finding.summary += " The queue of '%s' has no bound, and holds %s tasks.".formatted(pool.name(), tasks);
            finding.cause = pool != own && tasks >= HEAP_FILLING_QUEUE ? new Cause(pool.name(), null) : null;
        });
        return Optional.of(finding.addAction("Take a heap dump to see what fills the heap.")
                .addAction("More CPU or threads would not help. A restart or a larger heap buys time."));
    }

    /** Warns of the queue while the heap still has room. */
    void addQueueGrowth(Finding finding) {
        int growth = observation.last().waitingCount() - observation.first().waitingCount();
        if (growingQueue(observation) > 0 && finding.verdict != Verdict.SHORT_OF_MEMORY) {
            finding.addEvidence("The queue has no bound, and grows by %s tasks a second; %s."
                            .formatted(Formats.number(growth / Trend.seconds(observation.elapsed())), describeHeap()))
                    .addAction(boundIt(own.name()));
        }
    }

    /** The length of a long queue that grows and has no bound. Otherwise 0. */
    static int growingQueue(Observation observation) {
        PoolStats last = observation.last();
        boolean grows = last.waitingCount() > observation.first().waitingCount();
        return grows && observation.pool().mayRelyOnOrder() && hasLongUnboundedQueue(last) ? last.waitingCount() : 0;
    }

    private static boolean hasLongUnboundedQueue(PoolStats stats) {
        return stats.waitingCount() >= LONG_QUEUE
                && stats.has(Figure.QUEUE_REMAINING_CAPACITY)
                && stats.queueRemainingCapacity() > Integer.MAX_VALUE / 2;
    }

    static String boundIt(String pool) {
        return "Give the queue of '" + pool + "' a capacity, or its tasks fill the heap.";
    }

    static String describeHeap() {
        Runtime runtime = Runtime.getRuntime();
        return percent((double) (runtime.totalMemory() - runtime.freeMemory()) / runtime.maxMemory())
                + " of the heap is in use";
    }

    /** A virtual thread that waits for another's initializer keeps its carrier too, and is runnable. */
    private Optional<Finding> pinned() {
        List<Work> virtual = graph.scene.works.stream()
                .filter(work -> Stacks.isVirtual(work.task.thread()))
                .toList();
        List<Work> pinned = virtual.stream()
                .filter(work -> graph.isOld(work.task))
                .filter(work -> work.place.hasMethod(PINNED) || work.place.hasMethod(INITIALIZER))
                .toList();
        long runnable = virtual.stream()
                .filter(work -> work.place.activity() == ThreadActivity.COMPUTING)
                .filter(work -> !work.place.stack().isEmpty() && !work.place.hasMethod(INITIALIZER))
                .count();
        int carriers = Integer.getInteger(
                "jdk.virtualThreadScheduler.parallelism", Runtime.getRuntime().availableProcessors());
        String initializers = describeInitializers();
        long taken = pinned.size() + (initializers.isEmpty() ? 0 : runnable);
        if (pinned.isEmpty() || taken < carriers || virtual.stream().noneMatch(work -> work.pool == own)) {
            return Optional.empty();
        }
        Work.Place oldest = pinned.get(0).place;
        String all = carriers == 1 ? "the only carrier" : "all " + carriers + " carriers";
        String summary = "Virtual threads pin %s, so no other can run. %s keeps one%s."
                .formatted(all, Formats.subject(oldest.title()), oldest.describe());
        Finding finding = new Finding(Verdict.BLOCKED, MoreThreads.WOULD_NOT_HELP, summary);
        finding.cause = pinned.get(0).who();
        if (initializers.isEmpty()) {
            return Optional.of(
                    finding.addAction("Do not block under a native frame or, before JDK 24, inside synchronized."));
        }
        finding.addEvidence("Those that need the same class wait for " + initializers + ".");
        return Optional.of(finding.addAction(MOVE_OUT));
    }

    private Optional<Finding> initializers() {
        List<ThreadSample> frozen = observation.latest().stream()
                .filter(worker -> worker.thread().getState() == Thread.State.RUNNABLE
                        && (worker.activity() == ThreadActivity.COMPUTING || ThreadActivity.loadsClass(worker.stack()))
                        && observation.stayedThroughout(worker))
                .toList();
        boolean usesNoCpu = observation.cpuPerWorker().orElse(1) * observation.busy() < 0.001;
        String initializers = describeInitializers();
        if (frozen.isEmpty()
                || 2 * frozen.size() < observation.latest().size()
                || (initializers.isEmpty() && !usesNoCpu)) {
            return Optional.empty();
        }
        String unseen = "a class, it seems, which a thread outside the pools initializes";
        String summary = count(observation.workers(frozen), "worker waits", "workers wait") + " for "
                + (initializers.isEmpty() ? unseen : initializers) + ".";
        String place = Frames.format(frozen.get(0).frame());
        return Optional.of(new Finding(Verdict.BLOCKED, MoreThreads.WOULD_NOT_HELP, summary)
                .addEvidence("The JVM calls them runnable, but they stand still at " + place + ".")
                .addAction(MOVE_OUT));
    }

    private String describeInitializers() {
        String frames = graph.scene.works.stream()
                .filter(work -> work.wasRead && graph.isOld(work.task))
                .flatMap(work -> work.place.stack().stream()
                        .filter(frame -> frame.getMethodName().equals(INITIALIZER))
                        .limit(1))
                .map(Frames::format)
                .distinct()
                .limit(3)
                .collect(joining(" and "));
        return frames.isEmpty() ? "" : "static initialization, at " + frames;
    }
}
