package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.number;
import static dev.executors.diagnosis.Formats.percent;

import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.record.HeldBack;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The rules for a pool in which one name, group or key crowds out the others, or is held back so that it cannot. */
record CrowdingRules(Observation observation, TaskFlow flow, Trend trend, StuckRules stuck, Scene scene) {
    private static final Set<Verdict> WHOLE_POOL =
            EnumSet.of(Verdict.PAUSED, Verdict.SHUT_DOWN, Verdict.DEADLOCKED, Verdict.SHORT_OF_MEMORY);

    /** So many waiting tasks for each thread are a flood, even if none is turned away yet. */
    private static final int FLOOD = 50;

    private static final int MIN_ROUTE_LIMIT = 10;
    private static final int ROUTE_HEADROOM = 4;

    /** A route still works while this share of its usual requests is quick. */
    private static final double MIN_QUICK_SHARE = 0.25;

    /** So many held requests are a quarter of the sockets that Tomcat has by default. */
    private static final int MAX_PILE = 2048;

    /** Takes the finding about the pool as a whole, and adds what is true of one kind of its work. */
    Finding revise(Finding finding) {
        if (WHOLE_POOL.contains(finding.verdict)) {
            return finding;
        } else if (!flow.heldBack().isEmpty()
                || (finding.verdict == Verdict.HEALTHY
                        && !flow.refusedByLimits().isEmpty())) {
            return adviseOnTenants(heldBack(finding));
        } else if (flow.hasThreadsToSpare() && observation.pool().isPolled()) {
            ThreadSample.prevailingName(observation.latest()).ifPresent(route -> stopPileUp(finding, route));
        } else if (flow.isCongested() && observation.mostWaitForKey()) {
            boolean fills = flow.refused() > 0 || observation.last().queueRemainingCapacity() < flow.waiting();
            if (fills && canBecomeFair()) {
                String action = "A fair queue keeps a busy key from filling the queue for the others.";
                finding.putFirst(action, Remedies.fair(observation, 0));
            }
        } else if (flow.isCongested() && observation.busy() > 1) {
            // One thread runs its tasks in order, and has nothing to share.
            crowdingName().ifPresentOrElse(name -> restrainName(finding, name), () -> restrainGroup(finding));
            adviseOnTenants(finding);
        }
        return finding;
    }

    private Finding heldBack(Finding general) {
        HeldBack held = flow.heldBack();
        PoolSettings settings = observation.settings();
        Finding finding = general.verdict == Verdict.HEALTHY
                ? new Finding(Verdict.HELD_BACK, MoreThreads.WOULD_NOT_HELP, "")
                : general;
        StringBuilder summary = new StringBuilder(finding.summary);
        Set<String> names = new TreeSet<>(held.bySetting());
        names.addAll(flow.refusedByLimits().keySet());
        for (String name : names) {
            boolean paused = HeldBack.isPaused(settings, name);
            String setting = paused ? "pause" : "max-running of " + HeldBack.limitOf(settings, name);
            String effect = flow.refusedByLimits().containsKey(name) ? ", which refuses requests" : "";
            summary.append(" %s is held back by its %s%s.".formatted(name, setting, effect));
            if (paused) {
                finding.addAction("Find out why " + name + " was paused, then set its paused to false.")
                        .addChange(Remedies.lasting("Resume " + name, observation.name(), name, Remedies.RESUME));
            }
        }
        held.byFairness().forEach(group -> summary.append(" The fair queue holds back " + group + "."));
        boolean serves = finding.verdict == Verdict.HELD_BACK
                && (!held.byFairness().isEmpty()
                        || observation.tasks().stream()
                                .noneMatch(task -> !names.contains(task.name()) && observation.turnedAway(task)));
        finding.summary = (summary + (serves ? " The other tasks are served." : "")).strip();
        // A fair queue would give new threads to the work that it holds back, which is the one in trouble.
        finding.moreThreads = held.byFairness().isEmpty() ? MoreThreads.WOULD_NOT_HELP : MoreThreads.UNKNOWN;
        // The times of other names may still be those of the backlog that has gone.
        Stream.concat(names.stream(), held.byFairness().stream())
                .forEach(name -> trend.slowdownOf(name).ifPresent(finding::addEvidence));
        trend.arrivals().ifPresent(finding::addEvidence);
        boolean onlyPaused =
                held.byFairness().isEmpty() && names.stream().allMatch(name -> HeldBack.isPaused(settings, name));
        return onlyPaused
                ? finding
                : finding.addAction(
                        "Find out why the work that is held back has grown or slowed. Give it more room only if that is meant to last.");
    }

    /** With threads to spare a server is not crowded. But each request that is held keeps its memory and its socket. */
    private void stopPileUp(Finding finding, String route) {
        int ample = (int) Math.max(MIN_ROUTE_LIMIT, ROUTE_HEADROOM * Trend.heldBy(trend.usual(), route));
        int connections = CulpritRemedies.connectionsFor(route, observation.busy(), scene);
        int limit = Math.min(ample, connections);
        Change change = Remedies.limit(observation.name(), route, limit);
        if ((finding.verdict != Verdict.BLOCKED && finding.verdict != Verdict.SLOWED)
                || limit >= observation.last().threadLimit()
                || HeldBack.limitOf(observation.settings(), route) != Integer.MAX_VALUE
                || !Remedies.canTake(observation.pool(), change)) {
            return;
        }
        finding.cause = new Cause(observation.name(), route);
        // The record has more seconds, but a few slow successes hide the quick ones in its mean.
        double quick = Math.max(trend.quickSuccesses(route), flow.quickSuccesses(route));
        boolean works = quick > MIN_QUICK_SHARE * Trend.rateOf(trend.usual(), route);
        if (works && connections == Integer.MAX_VALUE && observation.busy() < MAX_PILE) {
            finding.putFirst(
                    "Give the call a short timeout, and do not limit %s. It still serves %s requests a second, and nothing runs out. The slow calls would fill a limit, which would then refuse the healthy ones too."
                            .formatted(route, number(quick)));
        } else {
            finding.putFirst(
                    "Limit %s to %s at once, so that its calls do not pile up.".formatted(route, limit), change);
        }
    }

    /** The name that holds most of the threads, if that has at least halved the share of other names that want some. */
    private Optional<String> crowdingName() {
        return observation.tasks().stream()
                .max(Comparator.comparingDouble(task -> shareOf(task.name())))
                .map(TaskStats::name)
                .filter(name -> !name.equals(RecordedPool.UNNAMED) && shareOf(name) > 0.5)
                .filter(name ->
                        2 * (1 - shareOf(name)) <= 1 - trend.usualShare(name).orElse(0.5))
                .filter(this::othersSuffer);
    }

    /** The recorder's share is exact, but it takes a second or two to show. */
    private double shareOf(String name) {
        return trend.recentShare(name)
                .orElseGet(() -> observation.share(worker -> worker.taskName().equals(name)));
    }

    private boolean othersSuffer(String name) {
        List<PoolActivity.Waiting> waiting = observation.activity().waiting();
        // A request that waits for a thread has no name yet.
        boolean unlisted = observation.pool().isPolled() && waiting.isEmpty();
        return waiting.stream().anyMatch(task -> !task.name().equals(name))
                || observation.tasks().stream()
                        .filter(task -> !task.name().equals(name))
                        .anyMatch(task -> unlisted
                                ? trend.usualRun(task.name()).isPresent()
                                : observation.turnedAway(task) || trend.ranLately(task.name()));
    }

    private void restrainName(Finding finding, String name) {
        finding.summary += " " + name + " crowds out the other tasks.";
        finding.addEvidence("%s holds %s of the threads' time.".formatted(name, percent(shareOf(name))));
        List<ThreadSample> workers = observation.latest().stream()
                .filter(worker -> worker.taskName().equals(name))
                .toList();
        boolean hangs = (finding.verdict == Verdict.BLOCKED || finding.verdict == Verdict.STUCK_TASK)
                && !trend.getsThrough(name)
                && !workers.isEmpty();
        int threads = observation.busy();
        double others = trend.usual() == null ? threads / 4.0 : Trend.heldBeside(trend.usual(), name);
        int reserve = Remedies.reserve(threads, others, 0);
        int wanted = Math.max(1, Math.min(threads - reserve, (int) Math.ceil(shareOf(name) * threads) - 1));
        int inForce = HeldBack.limitOf(observation.settings(), name);
        int limit = Math.min(wanted, inForce);
        Optional<Duration> timeout = hangs ? stuck.timeoutThatFrees(workers) : Optional.empty();
        Change change = Remedies.limit(observation.name(), name, limit);

        if (timeout.isPresent()) {
            finding.changes.removeIf(other -> other.settings().containsKey(Setting.RUN_TIMEOUT));
            if (!hasGroups() && (canBecomeFair() || isFair())) {
                offerFairQueue(finding, name, reserve); // second, for those who may not interrupt
            }
            String label = "Limit %s to %s at once and %s each".formatted(name, limit, Setting.format(timeout.get()));
            Map<Setting, Object> both = Map.of(Setting.MAX_RUNNING, limit, Setting.RUN_TIMEOUT, timeout.get());
            finding.putFirst(
                    "Only an interrupt frees a thread that " + name
                            + " holds. So give it a run-timeout, and a max-running that leaves threads for the others.",
                    Remedies.timed(label, observation.name(), name, both));
        } else if (inForce <= wanted) {
            if (hangs) {
                finding.changes.removeIf(Remedies::resizes);
                finding.putFirst(
                        "Add threads, which its limit keeps from " + name + ".",
                        Remedies.tryThreads(observation, threads + reserve));
            }
        } else if (!hasGroups() && (canBecomeFair() || (hangs && isFair()))) {
            offerFairQueue(finding, name, hangs ? reserve : 0);
        } else if (!Remedies.canTake(observation.pool(), change)) {
            finding.putFirst(
                    "This pool cannot hold one name back. Limit %s to %s at once where it is called, or run it on a declared pool with queue-type fair."
                            .formatted(name, limit));
        } else if (observation.tasks().stream()
                .anyMatch(task -> task.name().equals(name) && task.running() + task.waiting() > 1)) {
            String when = hangs
                    ? " That frees no thread until these calls end. Only under that limit would more threads serve the others."
                    : "";
            finding.putFirst("Limit " + name + " with max-running, to leave threads for the others." + when, change);
        }
    }

    /** A group has no usual load here, so it stands out by holding most of the threads. */
    private void restrainGroup(Finding finding) {
        List<ThreadSample> most = WaitGraph.largest(
                observation.samples(),
                worker -> Optional.ofNullable(worker.task().group()));
        String group = most.isEmpty() ? null : most.get(0).task().group();
        double share = (double) most.size() / observation.samples().size();
        boolean othersWait =
                observation.activity().waiting().stream().anyMatch(task -> !Objects.equals(group, task.group()));
        if (group == null || share <= 2 / 3.0 || (flow.refused() == 0 && !othersWait)) {
            return;
        }
        String name = HeldBack.groupOf("", group);
        finding.summary += " The %s crowds out the others, with %s of the threads.".formatted(name, percent(share));
        boolean hangs = finding.verdict == Verdict.BLOCKED && flow.finished() == 0;
        if (canBecomeFair() || (hangs && isFair())) {
            offerFairQueue(finding, "the " + name, hangs ? (observation.busy() + 1) / 2 : 0);
        } else if (!isFair()) {
            finding.putFirst("This pool cannot take a fair queue, so limit the " + name + " where it submits.");
        }
    }

    /** One name's flood may be one tenant's, and then the other tenants of that name still wait. */
    private Finding adviseOnTenants(Finding finding) {
        List<PoolActivity.Waiting> waiting = observation.activity().waiting();
        String key = observation.settings().fairBy();
        if (key != null && !waiting.isEmpty() && waiting.stream().allMatch(task -> task.group() == null)) {
            String missing = "no waiting task was submitted with '" + key + "' in its MDC";
            finding.actions.add(0, "Check fair-by: " + missing + ", so they are grouped by name.");
        }
        boolean floods = (finding.verdict == Verdict.OVERLOADED
                        || !flow.heldBack().byFairness().isEmpty()
                        || trend.moreArrive())
                && (flow.refused() > 0 || flow.waiting() > FLOOD * observation.busy());
        if (floods && !hasGroups() && (canBecomeFair() || isFair())) {
            finding.addAction(
                    "If one tenant sends most of these tasks, set fair-by to its key in the MDC, and queue-type to fair. Without fair-by, a fair queue tells only names apart.");
        }
        return finding;
    }

    /** Tasks that hang keep their threads, so the others then need new ones. */
    private void offerFairQueue(Finding finding, String culprit, int addedThreads) {
        finding.putFirst(
                addedThreads == 0
                        ? "A fair queue serves the others first, and leaves %s the rest.".formatted(culprit)
                        : "Add threads under a fair queue, which keeps them from %s.".formatted(culprit),
                Remedies.fair(observation, addedThreads));
    }

    /** A fair queue then shares the threads among those, and not among names. */
    private boolean hasGroups() {
        return observation.settings().fairBy() != null
                || observation.activity().waiting().stream().anyMatch(task -> task.group() != null);
    }

    private boolean isFair() {
        return observation.settings().queueType() == QueueType.FAIR;
    }

    /** Priorities, a direct hand-off and the order on a single thread are there for a reason. */
    private boolean canBecomeFair() {
        PoolSettings settings = observation.settings();
        return observation.pool().canChange(Setting.QUEUE_TYPE)
                && settings.maxSize() > 1
                && (settings.queueType() == QueueType.UNBOUNDED
                        || (settings.queueType() == QueueType.BOUNDED && settings.queueCapacity() > 0));
    }
}
