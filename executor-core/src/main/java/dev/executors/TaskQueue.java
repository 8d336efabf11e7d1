package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.KeyQueues.KeyQueue;
import dev.executors.internal.Ticker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every accepted task that has not started. Each is in one of four places:
 *
 * <ul>
 *   <li>ready, in the ring, if it has no priority;
 *   <li>ready, in the queue of its priority, which is served before the ring above priority 0 and after it below;
 *   <li>in its key's queue, behind a task with that key that is ready or running;
 *   <li>in the delay heap, until it is due.
 * </ul>
 *
 * No place depends on the queue type, so a change of type moves nothing. A method needs the pool's lock unless it says
 * otherwise.
 */
final class TaskQueue {
    private final QueueEnd head;
    private final QueueEnd tail;
    private final Consumer<KeyQueue> onKeyFree;
    private final TaskRing ring;

    // Guarded by the tail's lock.
    private final Sampler sampler;
    private final DelayHeap delayed = new DelayHeap();

    // Added to under the pool's lock, and taken from under the head's.
    private final PriorityQueues prioritized = new PriorityQueues();

    /** Jobs with a priority or a key, oldest first. The ring keeps all others in order of age. */
    private final IntrusiveList<TaskNode> droppableArrivals = new IntrusiveList<>();

    private final IntrusiveList<TaskNode> mustRunArrivals = new IntrusiveList<>();

    /** Written under both locks. */
    private int behindKeys;

    /** Scheduled tasks that are due by this time are ready, and later ones are delayed. So they start in order of time. Written under the pool's lock. */
    private long releasedUpTo;

    /** The head's position at the last call of {@link #trimIfUnused}. Guarded by the pool's lock. */
    private long positionAtLastTrim;

    /** A waiting task, for those who look at the queue. */
    record Item(Object entry, long stamp, long submitter, boolean behindKey) {}

    /** {@code onKeyFree} is called, under the lock, when the last task with a key has left. */
    TaskQueue(QueueEnd head, QueueEnd tail, Sampler sampler, Consumer<KeyQueue> onKeyFree) {
        this.head = head;
        this.tail = tail;
        this.onKeyFree = onKeyFree;
        ring = new TaskRing(head, tail);
        this.sampler = sampler;
    }

    /** Tasks that a worker could start now. */
    int ready() {
        return ring.size() + prioritized.size();
    }

    int behindKeys() {
        return behindKeys;
    }

    /** Needs only the tail's lock. */
    int delayed() {
        assert tail.isHeld();
        return delayed.size();
    }

    int size() {
        return ready() + behindKeys + delayed.size();
    }

    boolean isRingFull() {
        return ring.isFull();
    }

    /** What is left for the ring if {@code room} tasks may wait in all. It is capped at the ring's present length. */
    int ringShareOf(int room) {
        return Math.min(room - prioritized.size() - behindKeys, ring.length());
    }

    /** A hint, for a worker that holds no lock. */
    boolean looksReady() {
        return ring.peek() != null || prioritized.size() > 0;
    }

    /** Whether an entry would be ready if it were added now. Needs only the tail's lock. */
    boolean wouldBeReady(Object entry) {
        KeyQueue key = Entries.keyQueue(entry);
        return key != null ? !key.busy : !(entry instanceof ScheduledJob<?> job && job.due() > releasedUpTo);
    }

    /** No task that arrives from now on has an earlier time. */
    long lastArrival() {
        return sampler.lastReading();
    }

    /** Has the next arrival read the clock, because time may pass before it comes. */
    void refreshClock() {
        assert tail.isHeld();
        sampler.refresh();
    }

    /** Adds an entry with no key, priority or delay to a ring that has a free slot. Needs only the tail's lock. */
    void append(Object entry, boolean exactAge) {
        long stamp = sampler.stamp(exactAge);
        ring.add(entry, stamp, Sampler.isTimed(stamp) ? Thread.currentThread().getId() : 0);
    }

    /** Adds a job that would not be ready. Needs only the tail's lock. */
    void addDelayed(ScheduledJob<?> job) {
        assert tail.isHeld();
        delayed.add(job);
    }

    /** Takes a job out if it is not due, and tells whether it was. Needs only the tail's lock. */
    boolean removeDelayed(ScheduledJob<?> job) {
        assert tail.isHeld();
        return delayed.remove(job);
    }

    void add(Object entry, Thread submitter, boolean byPriority, boolean exactAge) {
        if (entry instanceof ScheduledJob<?> job) {
            if (wouldBeReady(job)) {
                addDue(job);
            } else {
                addDelayed(job);
            }
            return;
        }
        TaskNode node = Entries.node(entry);
        ring.reserve();
        long stamp = sampler.stamp(exactAge);
        if (node == null || (node.keyQueue == null && !byPriority)) {
            ring.add(entry, stamp, submitter.getId());
            return;
        }
        node.stamp = stamp;
        node.submitter = submitter.getId();
        if (node.keyQueue == null) {
            prioritized.add(node);
        } else if (node.keyQueue.busy) {
            node.keyQueue.waiting.add(node.inGroup);
            node.sequence = tail.tasks;
            behindKeys++;
        } else {
            ring.add(entry, stamp, node.submitter);
            node.keyQueue.busy = true;
            node.holdsKey = true;
        }
        try {
            arrivalsLike(node).add(node.inArrivals);
        } catch (StackOverflowError ignored) {
            // The task is queued, so its caller must count it. It will run, but can neither expire nor be evicted.
        }
    }

    private void addDue(ScheduledJob<?> job) {
        ring.reserve();
        ring.add(job, Sampler.withTime(sampler.stamp(false), job.due()), 0);
    }

    private IntrusiveList<TaskNode> arrivalsLike(TaskNode node) {
        return node.job.mustRun() ? mustRunArrivals : droppableArrivals;
    }

    /** Gives a ready entry straight to a new worker, as if it had passed through the queue. */
    void bypassInto(Worker worker, Object entry) {
        worker.assign(entry, sampler.stamp(true), Thread.currentThread().getId());
        TaskNode node = Entries.node(entry);
        if (node != null && node.keyQueue != null) {
            node.keyQueue.busy = true;
            node.holdsKey = true;
        }
    }

    /** When the task that {@link #pollInto} would give arrived. Needs only the head's lock. */
    long nextArrival() {
        Object entry = ring.peek();
        TaskNode top = prioritized.peek();
        return comesFirst(top, entry) ? timeOf(top) : timeAt(entry == null ? -1 : head.position);
    }

    private static boolean comesFirst(@Nullable TaskNode top, @Nullable Object firstInRing) {
        return top != null && (firstInRing == null || top.priority > 0);
    }

    /** Gives the calling worker the next ready task, if there is one. Needs only the head's lock. */
    boolean pollInto(Worker worker) {
        assert head.isHeld();
        Object entry = ring.peek();
        TaskNode top = prioritized.peek();
        if (top != null && comesFirst(top, entry)) {
            entry = top.job;
            worker.assign(entry, top.stamp, top.submitter);
            prioritized.remove(top);
        } else if (entry != null) {
            long position = head.position;
            worker.assign(entry, ring.stampAt(position), ring.submitterAt(position));
            ring.poll();
        } else {
            return false;
        }
        Entries.claim(entry);
        forgetArrival(entry);
        return true;
    }

    private void forgetArrival(Object entry) {
        TaskNode node = Entries.node(entry);
        if (node != null) {
            arrivalsLike(node).remove(node.inArrivals);
        }
    }

    /**
     * A ready or running entry has gone. Makes the next task with its key ready, behind the other ready tasks.
     * A second call does nothing.
     */
    void releaseKey(Object entry) {
        TaskNode gone = Entries.node(entry);
        if (gone == null || gone.keyQueue == null || !gone.holdsKey) {
            return;
        }
        KeyQueue key = gone.keyQueue;
        TaskNode next = key.waiting.first();
        if (next == null) {
            key.busy = false;
            onKeyFree.accept(key);
        } else {
            ring.reserve();
            key.waiting.remove(next.inGroup);
            behindKeys--;
            ring.add(next.job, next.stamp, next.submitter);
            next.holdsKey = true;
        }
        gone.holdsKey = false;
    }

    /** Takes an entry out of whichever place it is in, and tells whether it was in one. */
    boolean remove(Object entry) {
        boolean removed = entry instanceof Job job ? removeJob(job) : removeBare(entry);
        if (removed) {
            ring.trim();
        }
        return removed;
    }

    private boolean removeJob(Job job) {
        if (ring.contains(job)) {
            removeFromRing(ring.positionOf(job));
            return true;
        }
        TaskNode node = job.node;
        if (node == null) {
            return job instanceof ScheduledJob<?> scheduled && removeDelayed(scheduled);
        }
        if (node.keyQueue != null && node.keyQueue.waiting.remove(node.inGroup)) {
            behindKeys--;
        } else if (!prioritized.remove(node)) {
            return false;
        }
        forgetArrival(job);
        return true;
    }

    private boolean removeBare(Object entry) {
        for (long position = head.position; position < tail.position; position++) {
            if (ring.entryAt(position) == entry) {
                removeFromRing(position);
                return true;
            }
        }
        return false;
    }

    private Object removeFromRing(long position) {
        Object entry = requireNonNull(ring.entryAt(position));
        ring.removeAt(position);
        forgetArrival(entry);
        releaseKey(entry);
        return entry;
    }

    /** Takes out every entry that matches, and returns them in the order of {@link #entries}. */
    List<Object> removeIf(Predicate<Object> filter) {
        List<Object> removed = entries();
        removed.removeIf(filter.negate());
        // Bare entries go first, because removing a job can lengthen or rebuild the ring.
        for (long at = head.position; at < tail.position; at = Math.max(at + 1, head.position)) {
            if (ring.entryAt(at) instanceof Runnable bare && filter.test(bare)) {
                ring.removeAt(at);
            }
        }
        for (Object entry : removed) {
            if (entry instanceof Job job) {
                removeJob(job);
            }
        }
        ring.rebuild();
        return removed;
    }

    /** Whether the ring holds enough memory to be worth calls of {@link #trimIfUnused}. */
    boolean isLarge() {
        return ring.isLarge();
    }

    boolean isSparse() {
        return ring.isSparse();
    }

    /** Shrinks a ring that is nearly empty, unless enough tasks to fill it have passed since the last call. */
    void trimIfUnused() {
        if (head.position - positionAtLastTrim < ring.length()) {
            ring.trim();
        }
        positionAtLastTrim = head.position;
    }

    /** When the oldest task that is not delayed arrived, or {@link Ticker#NEVER}. */
    long oldestArrival() {
        long inRing = timeAt(ring.size() == 0 ? -1 : head.position);
        return Math.min(inRing, Math.min(timeOf(droppableArrivals.first()), timeOf(mustRunArrivals.first())));
    }

    /** When the oldest task that may be dropped arrived, or {@link Ticker#NEVER}. */
    long oldestDroppableArrival() {
        return Math.min(timeAt(ring.firstDroppable()), timeOf(droppableArrivals.first()));
    }

    /** Takes out the oldest task that may be dropped. */
    @Nullable
    Object removeOldestDroppable() {
        long position = ring.firstDroppable();
        TaskNode first = droppableArrivals.first();
        if (first != null && timeOf(first) <= timeAt(position)) {
            removeJob(first.job);
            return first.job;
        }
        return position < 0 ? null : removeFromRing(position);
    }

    /** Takes out the oldest task that waits for its key and may be dropped. */
    @Nullable
    Object removeOldestDroppableBehindKey() {
        TaskNode oldest =
                droppableArrivals.stream().filter(this::isBehindKey).findFirst().orElse(null);
        if (oldest == null) {
            return null;
        }
        removeJob(oldest.job);
        return oldest.job;
    }

    private boolean isBehindKey(TaskNode node) {
        return node.keyQueue != null && !node.holdsKey;
    }

    private long timeAt(long position) {
        return position < 0 ? Ticker.NEVER : Sampler.time(ring.stampAt(position));
    }

    private static long timeOf(@Nullable TaskNode node) {
        return node == null ? Ticker.NEVER : Sampler.time(node.stamp);
    }

    /**
     * When the next delayed task is due. A task that is never due still needs the timer thread, which keeps the JVM alive.
     * Needs only the tail's lock.
     */
    long nextDue() {
        return delayed() == 0 ? Ticker.NEVER : Math.min(delayed.firstDue(), Ticker.NEVER - 1);
    }

    /** Makes the delayed tasks ready that are due by this time. */
    void releaseDue(long now) {
        releasedUpTo = Math.max(releasedUpTo, now);
        while (delayed.size() > 0 && delayed.firstDue() <= now) {
            // Both steps that allocate come before the job leaves the heap, so a lack of memory loses no task.
            ScheduledJob<?> job = delayed.first();
            ring.reserve();
            delayed.remove(job);
            addDue(job);
        }
    }

    /** Up to {@code limit} of the tasks that are not delayed, those in the ring first. */
    List<Item> items(int limit) {
        List<Item> items = new ArrayList<>();
        for (long at = head.position; at < tail.position && items.size() < limit; at++) {
            Object entry = ring.entryAt(at);
            if (entry != null) {
                items.add(new Item(entry, ring.stampAt(at), ring.submitterAt(at), false));
            }
        }
        arrivals()
                .filter(node -> !ring.contains(node.job))
                .limit(limit - items.size())
                .forEach(node -> items.add(new Item(node.job, node.stamp, node.submitter, isBehindKey(node))));
        return items;
    }

    /** Every entry: the ready ones in the order that they would start, then those that wait for a key or a time. */
    List<Object> entries() {
        List<Object> entries = new ArrayList<>(size());
        List<TaskNode> byPriority = prioritized.toList();
        byPriority.stream().filter(node -> node.priority > 0).forEach(node -> entries.add(node.job));
        for (long at = head.position; at < tail.position; at++) {
            Object entry = ring.entryAt(at);
            if (entry != null) {
                entries.add(entry);
            }
        }
        byPriority.stream().filter(node -> node.priority < 0).forEach(node -> entries.add(node.job));
        arrivals()
                .filter(this::isBehindKey)
                .sorted(Comparator.comparingLong(node -> node.sequence))
                .forEach(node -> entries.add(node.job));
        entries.addAll(delayed.toList());
        return entries;
    }

    private Stream<TaskNode> arrivals() {
        return Stream.concat(droppableArrivals.stream(), mustRunArrivals.stream());
    }
}
