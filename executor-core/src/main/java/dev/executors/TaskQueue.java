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
 * Every accepted task that has not started. Each is in one of five places:
 *
 * <ul>
 *   <li>ready, in the ring, if it has no priority and no gate;
 *   <li>ready, in the queue of its priority, which is served before the ring above priority 0 and after it below;
 *   <li>at one of the {@link TaskGates}, after which it goes to the queue of its priority, even if that is 0;
 *   <li>in its key's queue, behind a task with that key that is in one of those places or running;
 *   <li>in the delay heap, until it is due.
 * </ul>
 *
 * In a fair queue the ring only takes in new tasks, so that a submitter needs no more than the tail's
 * lock, and {@link #sortArrivals} moves them on in batches. A method needs the pool's lock unless it says otherwise.
 */
final class TaskQueue {
    private final QueueEnd head;
    private final QueueEnd tail;
    private final Consumer<KeyQueue> onKeyFree;
    private final TaskRing ring;

    // Guarded by the tail's lock.
    private final ArrivalStamps stamps;
    private final DelayHeap delayed = new DelayHeap();

    // Added to under the pool's lock, and taken from under the head's.
    private final PriorityQueues prioritized = new PriorityQueues();

    private final TaskGates gates;

    /** Jobs with a priority, a key or a gate, but for the names that have their own. The ring keeps all others in order of age. */
    private final Arrivals arrivals = new Arrivals();

    /** Whether the queue is fair. A copy, for the workers' fast path. */
    private boolean ringIsInbox;

    /** The worker that takes a fair queue's tasks straight from the ring, if any. Guarded by the head's lock. */
    private @Nullable Worker soleWorker;

    private long nextSequence;

    /** Closing the ring's holes moves its tail back, which must not put a node before an earlier one. */
    private long lastPosition;

    /** Written under both locks. */
    private int behindKeys;

    /** Scheduled tasks that are due by this time are ready, and later ones are delayed. So they start in order of time. Written under the pool's lock. */
    private long releasedUpTo;

    /** The head's position at the last call of {@link #trimIfUnused}. Guarded by the pool's lock. */
    private long positionAtLastTrim;

    /** A waiting task, for those who look at the queue. The last two tell apart those that arrived at one time. */
    record Item(
            Object entry,
            long stamp,
            long submitter,
            boolean behindKey,
            boolean heldBack,
            long position,
            long sequence) {
        static Item of(TaskNode node) {
            return new Item(
                    node.job,
                    node.stamp,
                    node.submitter,
                    node.isBehindKey(),
                    node.isHeldByName(),
                    node.position,
                    node.sequence);
        }
    }

    /** {@code onKeyFree} is called, under the lock, when the last task with a key has left. */
    TaskQueue(QueueEnd head, QueueEnd tail, ArrivalStamps stamps, TaskNames names, Consumer<KeyQueue> onKeyFree) {
        this.head = head;
        this.tail = tail;
        this.onKeyFree = onKeyFree;
        ring = new TaskRing(head, tail);
        this.stamps = stamps;
        gates = new TaskGates(names, prioritized);
    }

    TaskGates gates() {
        return gates;
    }

    /** Tasks that a worker could start now. */
    int ready() {
        return ring.size() + prioritized.size();
    }

    /** Tasks that wait for their key or at a gate. */
    int held() {
        return behindKeys + gates.held();
    }

    /** Needs only the tail's lock. */
    int delayed() {
        assert tail.isHeld();
        return delayed.size();
    }

    int size() {
        return ready() + held() + delayed.size();
    }

    boolean isRingFull() {
        return ring.isFull();
    }

    /** What is left for the ring if {@code room} tasks may wait in all. It is capped at the ring's present length. */
    int ringShareOf(int room) {
        return Math.min(room - prioritized.size() - held(), ring.length());
    }

    /** A hint, for a worker that holds no lock. */
    boolean looksReady() {
        return ring.peek() != null || prioritized.size() > 0;
    }

    /** Whether an entry would be ready if it were added now. */
    boolean wouldBeReady(Object entry) {
        return wouldReachGates(entry) && (!gates.exist() || gates.areOpenTo(entry));
    }

    /** Whether an entry's key is free and its time has come. Needs only the tail's lock. */
    boolean wouldReachGates(Object entry) {
        KeyQueue key = Entries.keyQueue(entry);
        return key != null ? !key.busy : !(entry instanceof ScheduledJob<?> job && job.due() > releasedUpTo);
    }

    /** No task that arrives from now on has an earlier time. */
    long lastArrival() {
        return stamps.lastReading();
    }

    /** Has the next arrival read the clock, because time may pass before it comes. */
    void refreshClock() {
        assert tail.isHeld();
        stamps.refresh();
    }

    /** Adds an entry with no key, priority or delay to a ring that has a free slot. Needs only the tail's lock. */
    void append(Object entry, boolean exactAge) {
        long stamp = stamps.stamp(exactAge);
        ring.add(
                entry,
                stamp,
                ArrivalStamps.isTimed(stamp) ? Thread.currentThread().getId() : 0);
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
            if (wouldReachGates(job)) {
                addDue(job);
            } else {
                addDelayed(job);
            }
            return;
        }
        TaskNode node = Entries.node(entry);
        if (node != null && !byPriority) {
            node.priority = 0;
        }
        ring.reserve();
        boolean gated = gates.applyTo(entry);
        long stamp = stamps.stamp(exactAge || gated);
        if (!gated && (node == null || !node.isOrdered())) {
            ring.add(entry, stamp, submitter.getId());
            return;
        }
        node = prepare(entry, stamp, submitter.getId(), tail.position);
        if (node.keyQueue != null && node.keyQueue.busy) {
            node.keyQueue.waiting.add(node.inGroup);
            behindKeys++;
        } else {
            goOn(node);
            takeKey(node);
        }
        try {
            list(node);
        } catch (StackOverflowError ignored) {
            // The task is queued, so its caller must count it. It will run, but can neither expire nor be evicted.
        }
    }

    private void addDue(ScheduledJob<?> job) {
        ring.reserve();
        long stamp = ArrivalStamps.withTime(stamps.stamp(false), job.due());
        if (gates.applyTo(job)) {
            TaskNode node = prepare(job, stamp, 0, tail.position);
            goOn(node);
            list(node);
        } else {
            ring.add(job, stamp, 0);
        }
    }

    /** Does all that may allocate, before a task that will wait outside the ring is moved. */
    private TaskNode prepare(Object entry, long stamp, long submitter, long position) {
        TaskNode node = TaskNode.of(entry);
        node.stamp = stamp;
        node.submitter = submitter;
        lastPosition = Math.max(lastPosition, position);
        node.position = lastPosition;
        node.sequence = nextSequence++;
        if (gates.exist()) {
            gates.assign(node);
        }
        return node;
    }

    /** Sends a task that need not wait for its key to its next place. The ring must have a free slot. */
    private void goOn(TaskNode node) {
        if (node.hasGates()) {
            gates.enter(node);
        } else if (node.priority != 0) {
            prioritized.add(node);
        } else {
            ring.add(node.job, node.stamp, node.submitter);
        }
    }

    private static void takeKey(TaskNode node) {
        if (node.keyQueue != null) {
            node.keyQueue.busy = true;
            node.holdsKey = true;
        }
    }

    private void list(TaskNode node) {
        (node.name != null ? node.name.arrivals : arrivals).add(node);
    }

    /** Has a fair queue take in the new tasks. It must come before any decision that depends on their groups. */
    void sortArrivals() {
        if (!ringIsInbox) {
            return;
        }
        if (soleWorker != null && soleWorker.entry != null) {
            bypassGates(soleWorker);
        }
        soleWorker = null;
        ring.reserve(); // A longer ring makes for longer batches.
        for (Object entry = ring.peek(); entry != null; entry = ring.peek()) {
            long at = head.position;
            TaskNode node = prepare(entry, ring.stampAt(at), ring.submitterAt(at), at);
            ring.poll();
            gates.enter(node);
            list(node);
        }
    }

    /** Needs only the head's lock. */
    boolean hasSortedTaskReady() {
        return prioritized.size() > 0;
    }

    /** Whether {@link #sortArrivals} has work. Needs only the head's lock. */
    boolean hasUnsortedArrivals() {
        return ring.peek() != null;
    }

    /**
     * While a fair queue has no other task, in a group or running, there is nothing to share. Then this lets the worker take
     * the next arrival as it is, and {@link #sortArrivals} counts that task later. Needs only the head's lock.
     */
    boolean skipSorting(Worker worker) {
        Object next = ring.peek();
        boolean skips = next != null && gates.letAlone(next);
        if (skips && soleWorker == null) {
            soleWorker = worker;
        }
        return skips;
    }

    /** Sets up the gates anew, and has each waiting task meet them in order of arrival. The workers' tasks have passed. */
    void setGates(EffectiveSettings settings, boolean draining, List<Worker> workers, long now) {
        List<Item> items = items(Integer.MAX_VALUE);
        items.sort(Comparator.<Item>comparingLong(item -> ArrivalStamps.time(item.stamp))
                .thenComparingLong(Item::position)
                .thenComparingLong(Item::sequence));
        List<TaskNode> nodes =
                items.stream().map(item -> TaskNode.of(item.entry)).toList();
        while (ring.peek() != null) {
            ring.poll();
        }
        for (TaskNode node : nodes) {
            if (!node.isBehindKey()) {
                unlink(node);
            }
            Arrivals.remove(node);
            gates.release(node, -1, false);
        }
        workers.forEach(worker -> leaveGates(worker, -1, false));

        gates.configure(settings, draining, now);
        ringIsInbox = settings.fair;
        soleWorker = null;
        workers.stream().filter(worker -> worker.entry != null).forEach(this::bypassGates);
        for (int i = 0; i < nodes.size(); i++) {
            ring.reserve();
            TaskNode node = prepare(nodes.get(i).job, items.get(i).stamp, items.get(i).submitter, tail.position);
            node.priority = ringIsInbox ? 0 : node.priority;
            if (!node.isBehindKey()) {
                goOn(node);
            }
            if (node.isOrdered() || node.hasGates()) {
                list(node);
            }
        }
        nodes.forEach(node -> gates.noteBacklog(node.job));
    }

    /** Gives a ready entry straight to a new worker, as if it had passed through the queue. */
    void bypassInto(Worker worker, Object entry) {
        worker.assign(entry, stamps.stamp(true), Thread.currentThread().getId());
        bypassGates(worker);
        TaskNode node = Entries.node(entry);
        if (node != null) {
            takeKey(node);
        }
    }

    private void bypassGates(Worker worker) {
        Object entry = requireNonNull(worker.entry);
        if (gates.applyTo(entry)) {
            worker.gated = TaskNode.of(entry);
            gates.bypass(worker.gated);
        }
    }

    /** Gives back what a worker's task holds at the gates, as {@link TaskGates#release} does. */
    void leaveGates(Worker worker, long ran, boolean succeeded) {
        if (worker.gated != null) {
            gates.release(worker.gated, ran, succeeded);
            worker.gated = null;
        }
    }

    /** When the task that {@link #pollInto} would give arrived. Needs only the head's lock. */
    long nextArrival() {
        Object entry = firstReadyInRing();
        TaskNode top = prioritized.peek();
        return comesFirst(top, entry) ? Arrivals.timeOf(top) : timeAt(entry == null ? -1 : head.position);
    }

    private @Nullable Object firstReadyInRing() {
        return ringIsInbox && soleWorker == null ? null : ring.peek();
    }

    private boolean comesFirst(@Nullable TaskNode top, @Nullable Object firstInRing) {
        return top != null && (firstInRing == null || precedes(top, head.position));
    }

    private static boolean precedes(TaskNode node, long position) {
        return node.priority > 0 || (node.priority == 0 && node.position <= position);
    }

    /** Gives the calling worker the next ready task, if there is one. Needs only the head's lock. */
    boolean pollInto(Worker worker) {
        assert head.isHeld();
        Object entry = firstReadyInRing();
        TaskNode top = prioritized.peek();
        if (top != null && comesFirst(top, entry)) {
            entry = top.job;
            worker.assign(entry, top.stamp, top.submitter);
            prioritized.remove(top);
            if (top.hasGates()) {
                worker.gated = top;
            }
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

    private static void forgetArrival(Object entry) {
        TaskNode node = Entries.node(entry);
        if (node != null) {
            Arrivals.remove(node);
        }
    }

    /**
     * An entry that held its key has gone. Sends on the next task with that key, behind the other ready tasks.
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
            next.holdsKey = true;
            goOn(next);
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
        if (job instanceof ScheduledJob<?> scheduled && removeDelayed(scheduled)) {
            return true;
        }
        TaskNode node = job.node;
        if (node == null || !unlink(node)) {
            return false;
        }
        Arrivals.remove(node);
        gates.release(node, -1, false);
        releaseKey(job);
        return true;
    }

    /** Takes a task out of its place outside the ring, and tells whether it had one. */
    private boolean unlink(TaskNode node) {
        if (node.isAtGate()) {
            gates.remove(node);
            return true;
        } else if (!node.isBehindKey()) {
            return prioritized.remove(node);
        }
        boolean removed = requireNonNull(node.keyQueue).waiting.remove(node.inGroup);
        behindKeys -= removed ? 1 : 0;
        return removed;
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
        long oldest = Math.min(timeAt(ring.size() == 0 ? -1 : head.position), arrivals.oldest());
        for (NameQueue name : gates.nameQueues()) {
            oldest = Math.min(oldest, name.arrivals.oldest());
        }
        return oldest;
    }

    /** When the next task has waited too long, or {@link Ticker#NEVER}. Takes the pool's timeout, or 0. */
    long nextExpiry(long timeout) {
        long next = timeout == 0 ? Ticker.NEVER : Ticker.plus(oldestDroppableArrival(), timeout);
        for (int i = 0; i < gates.nameQueues().size(); i++) {
            next = Math.min(next, nextExpiry(gates.nameQueues().get(i)));
        }
        return next;
    }

    private static long nextExpiry(NameQueue name) {
        long timeout = name.settings.queueTimeout();
        return timeout == 0 ? Ticker.NEVER : Ticker.plus(Arrivals.timeOf(name.arrivals.oldestDroppable()), timeout);
    }

    /** Takes out the task whose time {@link #nextExpiry} gave. */
    Object removeExpired(long expiry) {
        for (NameQueue name : gates.nameQueues()) {
            if (nextExpiry(name) == expiry) {
                return requireNonNull(removeNode(name.arrivals.oldestDroppable()));
            }
        }
        return requireNonNull(removeOldestDroppable(arrivals.oldestDroppable()));
    }

    /** Of the tasks whose name has no settings. */
    private long oldestDroppableArrival() {
        return Math.min(timeAt(ring.firstDroppable()), Arrivals.timeOf(arrivals.oldestDroppable()));
    }

    /**
     * Takes out the oldest task that may be dropped to make room for a new one.
     *
     * @param evenIfReady false if free workers are about to take the ready tasks, so that dropping one would make no room
     */
    @Nullable
    Object evictFor(Object entry, boolean evenIfReady) {
        if (gates.confine(entry)) {
            return removeNode(gates.oldestLike(entry));
        }
        TaskNode oldest = allArrivals()
                .flatMap(each -> each.stream()
                        .filter(node -> !node.job.mustRun() && (evenIfReady || !node.isReady()))
                        .limit(1))
                .min(Comparator.comparingLong(node -> node.sequence))
                .orElse(null);
        return evenIfReady ? removeOldestDroppable(oldest) : removeNode(oldest);
    }

    /** Takes out this task or the ring's first that may be dropped, whichever is older. */
    private @Nullable Object removeOldestDroppable(@Nullable TaskNode other) {
        long position = ring.firstDroppable();
        if (other != null && Arrivals.timeOf(other) <= timeAt(position)) {
            return removeNode(other);
        }
        return position < 0 ? null : removeFromRing(position);
    }

    private @Nullable Object removeNode(@Nullable TaskNode node) {
        return node != null && removeJob(node.job) ? node.job : null;
    }

    private long timeAt(long position) {
        return position < 0 ? Ticker.NEVER : ArrivalStamps.time(ring.stampAt(position));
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

    /** The delayed jobs, in the order that they are due. */
    List<ScheduledJob<?>> delayedJobs() {
        return delayed.toList();
    }

    /** Up to {@code limit} of the tasks that are not delayed, those in the ring first. */
    List<Item> items(int limit) {
        List<Item> items = new ArrayList<>();
        for (long at = head.position; at < tail.position && items.size() < limit; at++) {
            Object entry = ring.entryAt(at);
            TaskNode node = entry == null ? null : Entries.node(entry);
            if (node != null && node.arrivals != null) {
                items.add(Item.of(node));
            } else if (entry != null) {
                items.add(new Item(entry, ring.stampAt(at), ring.submitterAt(at), false, false, at, Long.MAX_VALUE));
            }
        }
        // Each name that has its own list gets a part of the limit, so that a long backlog hides no other.
        int part = ready() + held() <= limit
                ? limit
                : (limit - items.size())
                        / (int) Math.max(
                                1, allArrivals().filter(each -> each.size() > 0).count());
        allArrivals()
                .forEach(each -> each.stream()
                        .filter(node -> !ring.contains(node.job))
                        .limit(part)
                        .forEach(node -> items.add(Item.of(node))));
        return items;
    }

    /** Every entry: the ready ones in the order that they would start, then those that are held, then the delayed ones. */
    List<Object> entries() {
        List<Object> entries = new ArrayList<>(size());
        List<TaskNode> byPriority = prioritized.toList();
        int next = 0;
        for (long at = head.position; at < tail.position; at++) {
            while (next < byPriority.size() && precedes(byPriority.get(next), at)) {
                entries.add(byPriority.get(next++).job);
            }
            Object entry = ring.entryAt(at);
            if (entry != null) {
                entries.add(entry);
            }
        }
        byPriority.subList(next, byPriority.size()).forEach(node -> entries.add(node.job));
        allArrivals()
                .flatMap(Arrivals::stream)
                .filter(node -> !node.isReady())
                .sorted(Comparator.comparingLong(node -> node.sequence))
                .forEach(node -> entries.add(node.job));
        entries.addAll(delayed.toList());
        return entries;
    }

    private Stream<Arrivals> allArrivals() {
        return Stream.concat(Stream.of(arrivals), gates.nameQueues().stream().map(name -> name.arrivals));
    }
}
