package dev.executors.diagnosis;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.executors.PoolActivity.Running;
import dev.executors.diagnosis.Gate.Hold;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Who waits for whom, across all watched pools: each {@link Work} waits for some {@link Gate}s, which other works hold. It finds
 * deadlocks, and follows a pool's waits to their end. Time and memory are linear in the number of tasks.
 */
final class WaitGraph {
    /** Just under one half, because two workers that compete for one lock each wait at most half of the time. */
    static final double MIN_WAITING_SHARE = 0.45;

    /**
     * One step in a chain of waits.
     *
     * @param gate the one that most of them wait for, of those with its subject
     * @param waiters of any pool
     * @param largest the holds of the name that has the most, the oldest first; of loans, the oldest at their commonest place
     */
    record Link(Gate gate, List<Work> waiters, List<Hold> holds, List<Hold> largest) {
        /** Needs a hold. */
        Hold top() {
            return largest.get(0);
        }

        /** Needs a hold. A short loan is mostly seen long before its end, so its name's mean tells more than its age. */
        Duration holdTime() {
            Duration mean = Trend.meanRun(gate.pool.latest, top().task().name()).orElse(Duration.ZERO);
            return Collections.max(List.of(top().task().runningFor(), mean));
        }

        /** Needs a hold. Whether the top holder's loans have become more, and not longer. */
        boolean isSurge() {
            return Trend.comesMoreOften(
                    gate.pool.latest, gate.pool.usual, top().task().name());
        }

        /** Whether threads wait although the pool has lent less than half of what it may. */
        boolean cannotConnect() {
            return gate.kind == Gate.Kind.CONNECTION
                    && 2 * gate.pool.stats.activeCount() < gate.pool.stats.threadLimit();
        }
    }

    final Scene scene;
    private final Duration minWaitAge;
    private final Collection<Gate> gates;
    private final Map<Gate, List<Work>> hogs = new HashMap<>();

    /** Tasks younger than {@code minWaitAge} are assumed to make progress, so that a brief wait is no deadlock. */
    WaitGraph(Scene scene, Duration minWaitAge) {
        this.scene = scene;
        this.minWaitAge = minWaitAge;
        this.gates = GateFinder.connect(scene, minWaitAge);
        resolve();
    }

    PoolReading readingOf(RecordedPool pool) {
        return scene.pools.stream()
                .filter(each -> each.pool == pool)
                .findFirst()
                .orElseThrow();
    }

    /** Lets every work and gate go on that can, until nothing changes. Those that remain are deadlocked. */
    private void resolve() {
        Map<Work, List<Gate>> held = new HashMap<>();
        Deque<Gate> opened = new ArrayDeque<>();
        scene.works.forEach(work -> work.unresolved = isOld(work.task) ? work.gates.size() : 0);
        for (Gate gate : gates) {
            List<Work> holders = gate.holders();
            holders.forEach(holder ->
                    held.computeIfAbsent(holder, key -> new ArrayList<>()).add(gate));
            gate.opens |= holders.isEmpty() || holders.stream().anyMatch(holder -> holder.unresolved == 0);
            if (gate.opens) {
                opened.add(gate);
            }
        }
        while (!opened.isEmpty()) {
            for (Work waiter : opened.remove().waiters) {
                for (Gate gate : --waiter.unresolved == 0 ? held.getOrDefault(waiter, List.of()) : List.<Gate>of()) {
                    if (!gate.opens) {
                        gate.opens = true;
                        opened.add(gate);
                    }
                }
            }
        }
    }

    /** The gates that never open, and that these works wait for in the end. */
    Set<Gate> closedBehind(List<Work> works) {
        Set<Gate> closed = new LinkedHashSet<>();
        for (Deque<Work> open = new ArrayDeque<>(works); !open.isEmpty(); ) {
            for (Gate gate : open.remove().gates) {
                if (!gate.opens && closed.add(gate)) {
                    open.addAll(gate.holders());
                }
            }
        }
        return closed;
    }

    /** From what holds up a pool, through what its holders wait for, to those that wait for no other work. Empty if nothing does. */
    List<Link> chainFrom(PoolReading pool) {
        List<Link> chain = new ArrayList<>();
        Optional<Gate> next = pool.lends ? lentBy(pool).filter(Gate::isJammed) : holdingUp(pool);
        while (next.isPresent()) {
            Link link = link(next.get());
            chain.add(link);
            List<Work> holders = link.largest.stream()
                    .flatMap(hold -> Stream.ofNullable(hold.work()))
                    .toList();
            next = mostAwaited(holders, (holders.size() + 1) / 2)
                    .filter(gate -> (gate.isForTasks() || !gate.holds.isEmpty())
                            && chain.stream().noneMatch(earlier -> earlier.gate.subject() == gate.subject()));
        }
        return chain;
    }

    private Optional<Gate> lentBy(PoolReading pool) {
        return gates.stream()
                .filter(gate -> gate.kind == Gate.Kind.CONNECTION && gate.pool == pool)
                .findFirst();
    }

    /**
     * A congested pool is held up by what about half of its workers wait for. Any other is, once two tasks are overdue, or wait for a
     * congested one. A wait that grows slowly never seems overdue, since it becomes usual.
     */
    private Optional<Gate> holdingUp(PoolReading pool) {
        List<Work> works = scene.worksOf(pool);
        List<Work> heldUp = works.stream()
                .filter(work -> work.gates.stream()
                        .anyMatch(gate -> gate.isJammed()
                                ? pool.congested || isOld(work.task)
                                : isOverdue(work) || (pool.congested && !gate.isForTasks())))
                .toList();
        int least = heldUp.stream().anyMatch(this::isStuck) ? 1 : 2;
        return mostAwaited(heldUp, pool.congested ? (int) Math.ceil(MIN_WAITING_SHARE * works.size()) : least)
                .filter(gate -> gate.subject() != pool);
    }

    private static Optional<Gate> mostAwaited(List<Work> works, int least) {
        List<Gate> awaited = largest(
                works.stream().flatMap(work -> work.gates.stream().limit(1)).toList(), Gate::subject);
        return awaited.size() < least
                ? Optional.empty()
                : awaited.stream().max(Comparator.comparingInt(gate -> gate.waiters.size()));
    }

    private Link link(Gate gate) {
        List<Gate> same = gates.stream()
                .filter(other -> other.subject() == gate.subject())
                .toList();
        List<Hold> holds = same.stream()
                .flatMap(each -> each.holds.stream())
                .distinct()
                .sorted(Comparator.comparing((Hold hold) -> hold.task().runningFor())
                        .reversed())
                .toList();
        List<Work> waiters =
                same.stream().flatMap(each -> each.waiters.stream()).distinct().toList();
        List<Hold> most = new ArrayList<>(largest(holds, Hold::who));
        if (gate.kind == Gate.Kind.CONNECTION) {
            Function<Hold, String> place =
                    hold -> hold.work() == null ? "" : hold.work().place.describe();
            List<Hold> typical = largest(
                    most.stream().filter(hold -> !place.apply(hold).isEmpty()).toList(), place);
            most.sort(Comparator.comparing(hold -> !typical.contains(hold)));
        }
        return new Link(gate, waiters, holds, most);
    }

    /** A story asks many times, and each search goes through all waiters. */
    List<Work> hogs(Link link) {
        return hogs.computeIfAbsent(link.gate(), gate -> Hogs.of(link, this));
    }

    /** The largest set of the items that have one key, in their order. */
    static <T> List<T> largest(List<T> items, Function<T, ?> key) {
        return items.stream().collect(groupingBy(key, LinkedHashMap::new, toList())).values().stream()
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }

    boolean isOld(Running task) {
        return task.runningFor().compareTo(minWaitAge) >= 0;
    }

    boolean isStuck(Work work) {
        return isOld(work.task) && work.age().compareTo(work.pool.recorder.stuckAfter(work.task.name())) >= 0;
    }

    private boolean isOverdue(Work work) {
        return isOld(work.task) && work.age().toNanos() >= work.pool.overdueAfter(work.task.name());
    }

    /** For work that is suspect for another reason, it is enough that nothing says what is usual. */
    boolean mayBeOverdue(Work work) {
        return isOverdue(work)
                || (isOld(work.task) && work.pool.usualRun(work.task.name()).isEmpty());
    }
}
