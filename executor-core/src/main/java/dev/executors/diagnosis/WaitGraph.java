package dev.executors.diagnosis;

import dev.executors.ManagedExecutor;
import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.internal.Stacks;
import dev.executors.internal.Stacks.Snapshot;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A wait-for graph of the workers and queues of some pools, used to find deadlocks.
 *
 * <p>A worker that is parked on a task's future waits for that task. A {@code CompletableFuture} or a latch does not
 * identify a task, so a worker parked on one is presumed to wait for the unfinished tasks that its current task
 * submitted.
 *
 * <p>A worker can make progress if everything that it waits for can. A queue can make progress if any worker of its
 * pool can. {@link #resolve} applies these two rules until nothing changes, and the nodes that remain are deadlocked.
 * Time and memory are linear in the number of tasks.
 */
final class WaitGraph {
    /** A polled pool's task may have started up to one poll before it was first seen. */
    private static final long POLL_SLACK_NANOS = 1_250_000_000;

    /** A worker, or a pool's queue. */
    private static final class Node {
        final String pool;
        final boolean queue;
        final Set<Node> awaited = new LinkedHashSet<>();
        final List<Node> waiters = new ArrayList<>();

        /** How many awaited nodes must still be resolved before this one can make progress. */
        int unresolved;

        boolean presumed;
        boolean awaitsKey;

        Node(String pool, boolean queue) {
            this.pool = pool;
            this.queue = queue;
        }

        void await(List<Task> tasks, boolean presumed) {
            tasks.forEach(task -> await(task.node));
            this.presumed = presumed;
            awaitsKey = tasks.stream().anyMatch(Task::behindKey);
        }

        void await(Node other) {
            if (awaited.add(other)) {
                other.waiters.add(this);
                unresolved = queue ? 1 : awaited.size();
            }
        }
    }

    /**
     * An unfinished task. Its node is the worker that runs it or the queue that holds it. It was submitted no later
     * than {@code submittedBy}.
     */
    private record Task(Node node, boolean hasFuture, boolean behindKey, long submittedBy) {}

    private record Worker(Node node, Thread thread, long startedAfter) {}

    /**
     * Workers of the diagnosed pool that wait for other tasks.
     *
     * @param queues the pools whose queues hold the awaited tasks
     * @param pools every pool in the chain of waits
     * @param presumed whether any wait in the chain is presumed, and not known
     * @param behindKey whether an awaited task waits for its key
     */
    record Waits(int workers, SortedSet<String> queues, SortedSet<String> pools, boolean presumed, boolean behindKey) {}

    private final Duration minWaitAge;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Node> ownWorkers = new ArrayList<>();
    private final List<Worker> longRunningWorkers = new ArrayList<>();
    private final IdentityHashMap<Object, Task> byFuture = new IdentityHashMap<>();
    private final Map<Long, List<Task>> bySubmitter = new HashMap<>();
    private final List<Node> truncatedQueues = new ArrayList<>();

    /** Workers that are parked on a condition, with the tasks that they submitted. Only a stack tells if they wait for those. */
    private final Map<Worker, List<Task>> doubtful = new LinkedHashMap<>();

    private WaitGraph(Duration minWaitAge) {
        this.minWaitAge = minWaitAge;
    }

    /**
     * Builds the graph. Tasks younger than {@code minWaitAge} are assumed to make progress, so that a brief wait is not
     * reported as a deadlock.
     */
    static WaitGraph around(RecordedPool pool, Collection<? extends ManagedExecutor> others, Duration minWaitAge) {
        WaitGraph graph = new WaitGraph(minWaitAge);
        long slack = pool.isPolled() ? POLL_SLACK_NANOS : 0;
        graph.ownWorkers.addAll(graph.add(pool.name(), pool::activity, isPaused(pool.settings(), pool.state()), slack));
        if (!graph.longRunningWorkers.isEmpty()) {
            others.forEach(
                    other -> graph.add(other.name(), other::activity, isPaused(other.settings(), other.state()), 0));
        }
        graph.longRunningWorkers.forEach(graph::addEdges);
        graph.addBulkWaits();
        graph.resolve();
        return graph;
    }

    /** The workers that can never make progress. */
    Waits deadlocked() {
        return trace(true);
    }

    /** The workers that wait for a task of any pool. */
    Waits waiting() {
        return trace(false);
    }

    private static boolean isPaused(PoolSettings settings, PoolState state) {
        return settings.paused() && state == PoolState.RUNNING;
    }

    private List<Node> add(String pool, Supplier<PoolActivity> tasks, boolean paused, long slack) {
        long before = System.nanoTime();
        PoolActivity activity = tasks.get();
        long after = System.nanoTime();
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
            if (age >= minWaitAge.toNanos()) {
                longRunningWorkers.add(new Worker(worker, task.thread(), before - age - slack));
            }
        }
        Node justQueued = new Node(pool, true);
        for (PoolActivity.Waiting task : activity.waiting()) {
            long age = task.waitingFor().toNanos();
            Node node = age >= minWaitAge.toNanos() ? queue : justQueued;
            index(
                    task.future(),
                    task.submitterId(),
                    new Task(node, task.future() != null, task.behindKey(), after - age));
        }
        if (activity.waiting().size() == PoolActivity.MAX_WAITING) {
            truncatedQueues.add(queue);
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

    private void addEdges(Worker worker) {
        Object blocker = LockSupport.getBlocker(worker.thread);
        Task exact = byFuture.get(blocker);
        // A worker that is parked on one task's future does not wait for a task that has a different future.
        List<Task> awaited = exact != null
                ? List.of(exact)
                : bySubmitter.getOrDefault(worker.thread.getId(), List.of()).stream()
                        .filter(task -> task.submittedBy - worker.startedAfter >= 0)
                        .filter(task -> !(blocker instanceof RunnableFuture && task.hasFuture))
                        .filter(task -> task.node != worker.node)
                        .toList();
        if (!awaited.isEmpty() && ThreadActivity.isResult(blocker)) {
            worker.node.await(awaited, exact == null);
        } else if (!awaited.isEmpty() && blocker instanceof Condition) {
            doubtful.put(worker, awaited);
        } else if (!truncatedQueues.isEmpty() && isPoolsFuture(blocker)) {
            worker.node.await(truncatedQueues.get(0));
            worker.node.presumed = true;
        }
    }

    /**
     * Whether this is the future of a pool's task that has no delay. If that task is neither running nor listed, it is
     * presumed to be in the part of a long queue that was not listed.
     */
    private static boolean isPoolsFuture(@Nullable Object blocker) {
        return blocker instanceof RunnableFuture
                && !(blocker instanceof Delayed)
                && blocker.getClass().getPackageName().equals(EngineNames.ENGINE_PACKAGE);
    }

    /** The workers beyond the sample are taken to do as its last one does. */
    private void addBulkWaits() {
        List<Snapshot> read = Stacks.read(doubtful.keySet().stream()
                .limit(Stacks.SAMPLE)
                .map(Worker::thread)
                .toList());
        int index = 0;
        for (var entry : doubtful.entrySet()) {
            if (ThreadActivity.inBulkWait(
                    read.get(Math.min(index++, read.size() - 1)).stack())) {
                entry.getKey().node.await(entry.getValue(), true);
            }
        }
    }

    private void resolve() {
        Deque<Node> resolved = new ArrayDeque<>(
                nodes.stream().filter(node -> node.unresolved == 0).toList());
        while (!resolved.isEmpty()) {
            for (Node waiter : resolved.remove().waiters) {
                if (--waiter.unresolved == 0) {
                    resolved.add(waiter);
                }
            }
        }
    }

    private Waits trace(boolean deadlockedOnly) {
        List<Node> start = ownWorkers.stream()
                .filter(node -> deadlockedOnly ? node.unresolved > 0 : !node.awaited.isEmpty())
                .toList();
        Set<Node> reached = new LinkedHashSet<>(start);
        SortedSet<String> queues = new TreeSet<>();
        SortedSet<String> pools = new TreeSet<>();
        for (Deque<Node> open = new ArrayDeque<>(start); !open.isEmpty(); ) {
            for (Node node : open.remove().awaited) {
                if (deadlockedOnly && node.unresolved <= 0) {
                    continue;
                }
                pools.add(node.pool);
                if (node.queue) {
                    queues.add(node.pool);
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
