package dev.executors.diagnosis;

import dev.executors.ManagedExecutor;
import dev.executors.PoolActivity;
import dev.executors.PoolState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for whom, among the workers and queues of some pools.
 *
 * <p>A worker parked on a task's future waits for that task. One parked on something that names no task, such as a
 * {@code CompletableFuture} or a latch, is presumed to wait for the unfinished tasks that its present task submitted.
 * A worker can go on once all that it waits for can; a queue, once any of its pool's workers can. What is left when
 * that has been followed through never can. Time and memory are linear in the number of tasks.
 */
final class WaitGraph {
    /** A worker, or a pool's queue. */
    private static final class Node {
        final ManagedExecutor pool;
        final boolean queue;
        final Set<Node> awaited = new LinkedHashSet<>();
        final List<Node> waiters = new ArrayList<>();
        int obstacles;
        boolean presumed;
        boolean awaitsKey;

        Node(ManagedExecutor pool, boolean queue) {
            this.pool = pool;
            this.queue = queue;
        }

        void await(Node other) {
            if (awaited.add(other)) {
                other.waiters.add(this);
                obstacles = queue ? 1 : awaited.size();
            }
        }
    }

    /** An unfinished task, with the node that it depends on and a time by which it had been submitted. */
    private record Task(Node node, boolean hasFuture, boolean behindKey, long submittedBy) {}

    private record Worker(Node node, Thread thread, long startedAfter) {}

    /**
     * Workers of the pool in question that wait for other tasks.
     *
     * @param queues the pools in whose queues the waiting ends
     * @param pools every pool on the way
     * @param presumed whether any step was presumed
     * @param behindKey whether an awaited task waits for its key
     */
    record Waits(int workers, SortedSet<String> queues, SortedSet<String> pools, boolean presumed, boolean behindKey) {}

    private final Duration held;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Node> ownWorkers = new ArrayList<>();
    private final List<Worker> heldWorkers = new ArrayList<>();
    private final IdentityHashMap<Object, Task> byFuture = new IdentityHashMap<>();
    private final Map<Long, List<Task>> bySubmitter = new HashMap<>();
    private final List<Node> partlyListed = new ArrayList<>();
    private int stacksLeft = Observation.MOST_STACKS;
    private boolean lastWasBulkWait;

    private WaitGraph(Duration held) {
        this.held = held;
    }

    /** Builds the graph. Only tasks at least as old as {@code held} count, so that no passing wait is a deadlock. */
    static WaitGraph around(ManagedExecutor pool, Collection<? extends ManagedExecutor> others, Duration held) {
        WaitGraph graph = new WaitGraph(held);
        graph.ownWorkers.addAll(graph.add(pool));
        if (!graph.heldWorkers.isEmpty()) {
            others.stream().distinct().filter(other -> !other.equals(pool)).forEach(graph::add);
        }
        graph.heldWorkers.forEach(graph::link);
        graph.release();
        return graph;
    }

    /** The workers that can never go on. */
    Waits deadlocked() {
        return trace(true);
    }

    /** The workers that wait for a task of any pool. */
    Waits waiting() {
        return trace(false);
    }

    private List<Node> add(ManagedExecutor pool) {
        long before = System.nanoTime();
        PoolActivity activity = pool.activity();
        long after = System.nanoTime();
        boolean paused = pool.settings().paused() && pool.state() == PoolState.RUNNING;
        Node queue = new Node(pool, true);
        List<Node> workers = new ArrayList<>();
        for (PoolActivity.Running task : activity.running()) {
            Node worker = new Node(pool, false);
            workers.add(worker);
            if (!paused) {
                queue.await(worker);
            }
            long age = task.runningFor().toNanos();
            index(task.future(), task.submitterId(), new Task(worker, task.future() != null, false, after - age));
            if (age >= held.toNanos()) {
                heldWorkers.add(new Worker(worker, task.thread(), before - age));
            }
        }
        Node justQueued = new Node(pool, true);
        for (PoolActivity.Waiting task : activity.waiting()) {
            long age = task.waitingFor().toNanos();
            Node node = age >= held.toNanos() ? queue : justQueued;
            index(
                    task.future(),
                    task.submitterId(),
                    new Task(node, task.future() != null, task.behindKey(), after - age));
        }
        if (activity.waiting().size() == PoolActivity.MAX_WAITING) {
            partlyListed.add(queue);
        }
        nodes.add(justQueued);
        nodes.add(queue);
        nodes.addAll(workers);
        return workers;
    }

    private void index(@Nullable Future<?> future, long submitterId, Task task) {
        if (future != null) {
            byFuture.put(future, task);
        }
        bySubmitter.computeIfAbsent(submitterId, id -> new ArrayList<>()).add(task);
    }

    private void link(Worker worker) {
        Object blocker = LockSupport.getBlocker(worker.thread);
        Task exact = byFuture.get(blocker);
        // A task with a future of its own is not what a worker that is parked on another future waits for.
        List<Task> awaited = exact != null
                ? List.of(exact)
                : bySubmitter.getOrDefault(worker.thread.getId(), List.of()).stream()
                        .filter(task -> task.submittedBy - worker.startedAfter >= 0)
                        .filter(task -> !(blocker instanceof RunnableFuture && task.hasFuture))
                        .filter(task -> task.node != worker.node)
                        .toList();
        if (!awaited.isEmpty() && (Doing.isResult(blocker) || (blocker instanceof Condition && inBulkWait(worker)))) {
            awaited.forEach(task -> worker.node.await(task.node));
            worker.node.presumed = exact == null;
            worker.node.awaitsKey = awaited.stream().anyMatch(Task::behindKey);
        } else if (!partlyListed.isEmpty() && isPoolsFuture(blocker)) {
            worker.node.await(partlyListed.get(0));
            worker.node.presumed = true;
        }
    }

    /** The task of such a future, if it neither runs nor is listed, is far back in a long queue. */
    private static boolean isPoolsFuture(@Nullable Object blocker) {
        return blocker instanceof RunnableFuture
                && !(blocker instanceof Delayed)
                && blocker.getClass().getPackageName().equals(ManagedExecutor.class.getPackageName());
    }

    /** Past the bound on stacks, workers are taken to be like the last one that was read. */
    private boolean inBulkWait(Worker worker) {
        if (stacksLeft-- > 0) {
            lastWasBulkWait = Doing.inBulkWait(List.of(worker.thread.getStackTrace()));
        }
        return lastWasBulkWait;
    }

    private void release() {
        Deque<Node> free = new ArrayDeque<>(
                nodes.stream().filter(node -> node.obstacles == 0).toList());
        while (!free.isEmpty()) {
            for (Node waiter : free.remove().waiters) {
                if (--waiter.obstacles == 0) {
                    free.add(waiter);
                }
            }
        }
    }

    private Waits trace(boolean deadlockedOnly) {
        List<Node> start = ownWorkers.stream()
                .filter(node -> deadlockedOnly ? node.obstacles > 0 : !node.awaited.isEmpty())
                .toList();
        Set<Node> reached = new LinkedHashSet<>(start);
        SortedSet<String> queues = new TreeSet<>();
        SortedSet<String> pools = new TreeSet<>();
        for (Deque<Node> open = new ArrayDeque<>(start); !open.isEmpty(); ) {
            for (Node node : open.remove().awaited) {
                if (deadlockedOnly && node.obstacles <= 0) {
                    continue;
                }
                pools.add(node.pool.name());
                if (node.queue) {
                    queues.add(node.pool.name());
                }
                if (deadlockedOnly && reached.add(node)) {
                    open.add(node);
                }
            }
        }
        return new Waits(
                start.size(),
                queues,
                pools,
                reached.stream().anyMatch(node -> node.presumed),
                reached.stream().anyMatch(node -> node.awaitsKey));
    }
}
