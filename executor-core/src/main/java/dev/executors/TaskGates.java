package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.FairQueue.Group;
import dev.executors.KeyQueues.KeyQueue;
import dev.executors.internal.Ticker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a task must pass before it is ready, once its key is free and its time has come: the limit of its name, and then the
 * fair queue. It keeps its place in each until it ends. The gates also keep one name, group or key from filling the queue.
 *
 * <p>Guarded by the pool's lock. While no name has settings, the head's is enough to end a task and to let the next through.
 */
final class TaskGates {
    /** A name, group or key may have this many waiting tasks for each place that is still free: 4/5 of the queue. */
    private static final int TASKS_PER_FREE_PLACE = 4;

    private final TaskNames names;
    private final PriorityQueues ready;

    private Map<String, NameQueue> byName = Map.of();
    private List<NameQueue> nameQueues = List.of();
    private @Nullable FairQueue fair;
    private int heldByName;

    /** The size of a backlog that had more than its share of the queue when the gates were set up. */
    private IntSupplier largestBacklog = () -> 0;

    /** Tasks that have passed go to {@code ready}. */
    TaskGates(TaskNames names, PriorityQueues ready) {
        this.names = names;
        this.ready = ready;
    }

    /** No task may be at a gate, or hold a place. A queue that stays fair keeps what it has learned. */
    void configure(EffectiveSettings settings, boolean draining, long now) {
        Map<String, NameQueue> queues = new HashMap<>();
        settings.byName.forEach((name, own) -> queues.put(name, new NameQueue(own, draining)));
        byName = queues;
        nameQueues = List.copyOf(queues.values());
        fair = !settings.fair ? null : fair != null ? fair : new FairQueue(now);
        largestBacklog = () -> 0;
    }

    /** Whether they are set up as these settings say. */
    boolean follow(EffectiveSettings settings) {
        return settings.fair == (fair != null)
                && settings.byName.size() == byName.size()
                && byName.entrySet().stream()
                        .allMatch(name -> name.getValue().settings.equals(settings.byName.get(name.getKey())));
    }

    /** As {@link FairQueue#setThreads}. Until the first call, a fair queue lets no task through. */
    void setThreads(int threads, boolean paused, boolean draining) {
        if (fair != null) {
            fair.setThreads(threads, paused, draining);
        }
    }

    List<NameQueue> nameQueues() {
        return nameQueues;
    }

    boolean exist() {
        return fair != null || !nameQueues.isEmpty();
    }

    boolean applyTo(Object entry) {
        return fair != null || nameQueueOf(entry) != null;
    }

    /** A paused periodic job is not held, but skips its runs. */
    private @Nullable NameQueue nameQueueOf(Object entry) {
        NameQueue queue = nameQueues.isEmpty() ? null : byName.get(names.of(entry).text);
        return queue != null && queue.settings.paused() && Entries.isPeriodic(entry) ? null : queue;
    }

    private Object groupIdOf(Object entry) {
        String given = Entries.groupName(entry);
        return given != null ? given : names.of(entry);
    }

    private @Nullable Group groupOf(Object entry) {
        return fair == null ? null : fair.find(groupIdOf(entry));
    }

    /** Whether no task holds a place. For assertions only. */
    boolean areVacant() {
        return (fair == null || fair.isEmpty()) && nameQueues.stream().allMatch(name -> name.running == 0);
    }

    /** The tasks that wait at a gate. */
    int held() {
        return heldByName + (fair == null ? 0 : fair.waiting());
    }

    /** How many tasks wait, of each name that has settings and any that wait. */
    Map<String, Integer> waitingByName() {
        Map<String, Integer> counts = new HashMap<>();
        byName.forEach((name, queue) -> counts.put(name, queue.arrivals.size()));
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    /** Whether a new task would pass at once. */
    boolean areOpenTo(Object entry) {
        NameQueue name = nameQueueOf(entry);
        return (name == null || name.isOpenToNewTask()) && (fair == null || fair.hasThreadFor(groupOf(entry)));
    }

    // ---------------- A task's way ----------------

    /** Notes which gates a task will have to pass, until {@link #release}. It is the only step that may allocate. */
    void assign(TaskNode node) {
        node.group = fair == null ? null : fair.join(groupIdOf(node.job));
        node.name = nameQueueOf(node.job);
    }

    /** The task becomes ready, or waits at a gate. */
    void enter(TaskNode node) {
        if (node.name == null || node.name.isOpenToNewTask()) {
            passName(node);
            enterGroup(node);
        } else {
            node.name.waiting.add(node);
            heldByName++;
        }
    }

    private void enterGroup(TaskNode node) {
        if (node.group == null || requireNonNull(fair).hasThreadFor(node.group)) {
            passGroup(node);
            ready.add(node);
        } else {
            fair.add(node);
        }
    }

    /** Counts a task that has a worker already. */
    void bypass(TaskNode node) {
        assign(node);
        passName(node);
        passGroup(node);
    }

    /** Whether a task may run uncounted for now, because the fair queue has no other. Any group may have one thread. */
    boolean letAlone(Object entry) {
        boolean alone = fair != null && fair.isEmpty();
        if (alone) {
            requireNonNull(fair).touch(groupIdOf(entry));
        }
        return alone;
    }

    private static void passName(TaskNode node) {
        if (node.name != null) {
            node.name.running++;
            node.passedName = true;
        }
    }

    private void passGroup(TaskNode node) {
        if (node.group != null) {
            requireNonNull(fair).acquire(node.group);
            node.passedGroup = true;
        }
    }

    /** Lets through all that may pass now. */
    void open() {
        for (int i = 0; i < nameQueues.size(); i++) {
            NameQueue name = nameQueues.get(i);
            for (TaskNode next = name.waiting.peek(); next != null && name.isOpen(); next = name.waiting.peek()) {
                remove(next);
                passName(next);
                enterGroup(next);
            }
        }
        while (openForOne()) {}
    }

    /** Has the fair queue give out one thread, and tells whether it did. */
    boolean openForOne() {
        TaskNode next = fair == null ? null : fair.next();
        if (next == null) {
            return false;
        }
        remove(next);
        passGroup(next);
        ready.add(next);
        return true;
    }

    /** Takes out a task that {@linkplain TaskNode#isAtGate is at a gate}. */
    void remove(TaskNode node) {
        if (node.isHeldByName()) {
            requireNonNull(node.name).waiting.remove(node);
            heldByName--;
        } else {
            requireNonNull(fair).remove(node);
        }
    }

    /**
     * Gives back the places of a task that has gone. A second call does nothing.
     *
     * @param ran for how long it ran, or -1 if it never started
     */
    void release(TaskNode node, long ran, boolean succeeded) {
        if (node.name != null && node.passedName) {
            node.name.running--;
        }
        if (node.group != null) {
            if (node.passedGroup) {
                requireNonNull(fair).release(node.group, ran, succeeded);
            }
            requireNonNull(fair).leave(node.group);
        }
        node.name = null;
        node.group = null;
        node.passedName = false;
        node.passedGroup = false;
    }

    // ---------------- Room in the queue ----------------

    /** The most places that one name, group or key can take. */
    static int shareOf(int capacity) {
        return (int) ((TASKS_PER_FREE_PLACE * (long) capacity + 1) / (TASKS_PER_FREE_PLACE + 1));
    }

    /**
     * Whether a task may wait. A backlog that was there before the gates may never shrink, so what it has above its share does
     * not count against the others. Greedy groups have one share together, or many of them would leave no room.
     */
    boolean haveRoomFor(Object entry, int occupancy, int capacity) {
        long free = freePlaces(occupancy, capacity);
        Group group = groupOf(entry);
        return free > 0
                && backlog(nameQueueOf(entry), Entries.keyQueue(entry), group) <= TASKS_PER_FREE_PLACE * (free - 1)
                && !(group != null
                        && capacity - free >= shareOf(capacity)
                        && requireNonNull(fair).hoards(group));
    }

    long freePlaces(int occupancy, int capacity) {
        int excess = Math.max(0, Math.min(capacity, largestBacklog.getAsInt()) - shareOf(capacity));
        return (long) capacity + excess - occupancy;
    }

    /** The number of waiting tasks that a task would join. */
    private int backlog(@Nullable NameQueue name, @Nullable KeyQueue key, @Nullable Group group) {
        return Math.max(
                name != null && name.settings.holdsBack() ? name.arrivals.size() : 0,
                fair == null ? 0 : Math.max(behind(key, group), group == null ? 0 : group.waiting.size()));
    }

    /** A group's keys together may take more than one key may, but not the whole queue. */
    private static int behind(@Nullable KeyQueue key, @Nullable Group group) {
        if (key == null || !key.busy) {
            return 0;
        }
        return Math.max(key.waiting.size(), group == null ? 0 : group.notStarted() / TASKS_PER_FREE_PLACE);
    }

    /** Called for the tasks that were waiting when the gates were set up. */
    void noteBacklog(Object entry) {
        NameQueue name = nameQueueOf(entry);
        KeyQueue key = Entries.keyQueue(entry);
        Group group = groupOf(entry);
        if (backlog(name, key, group) > largestBacklog.getAsInt()) {
            largestBacklog = () -> backlog(name, key, group);
        }
    }

    /** The oldest droppable task of the backlog that a task would join. */
    @Nullable
    TaskNode oldestLike(Object entry) {
        NameQueue name = nameQueueOf(entry);
        KeyQueue key = Entries.keyQueue(entry);
        Group group = groupOf(entry);
        Stream<TaskNode> backlog = Stream.empty();
        if (name != null && name.settings.holdsBack()) {
            backlog = name.arrivals.stream().filter(node -> !node.isReady());
        } else if (key != null && key.waiting.size() > 0) {
            backlog = key.waiting.stream();
        } else if (group != null) {
            backlog = group.waiting.stream();
        }
        return backlog.filter(node -> !node.job.mustRun()).findFirst().orElse(null);
    }

    /** Whether a task may push out only one of its own name, group or key. */
    boolean confine(Object entry) {
        NameQueue name = nameQueueOf(entry);
        return fair != null || (name != null && name.settings.holdsBack());
    }

    void noteRefusal(Object entry) {
        Group group = groupOf(entry);
        if (group != null) {
            group.noteRefusal();
        }
    }

    // ---------------- What the fair queue learns ----------------

    void assumeUsual(Map<String, Double> busyThreads) {
        FairQueue queue = fair;
        if (queue != null) {
            busyThreads.forEach((name, threads) -> queue.assumeUsual(names.given(name), threads));
        }
    }

    /** Whether a task waits for the fair queue, so that any thread that is free is kept for another group. */
    boolean lackThreads() {
        return fair != null && fair.waiting() > 0;
    }

    /** Needs a fair queue. Tells it which groups wait for a subtask, and has it review them all. */
    void review(List<Worker> workers, long now) {
        Set<Group> awaited = new HashSet<>();
        Set<Group> served = new HashSet<>();
        for (Worker worker : workers) {
            TaskNode subtask = worker.subtask;
            if (subtask != null && subtask.group != null) {
                awaited.add(subtask.group);
            } else if (worker.gated != null && worker.gated.isSubtask) {
                served.add(worker.gated.group);
            }
        }
        ready.toList().stream().filter(node -> node.isSubtask).forEach(node -> served.add(node.group));
        requireNonNull(fair).lendToSubtasks(awaited, served);
        fair.review(now);
    }

    long nextReview() {
        return fair == null ? Ticker.NEVER : fair.nextReview();
    }
}
