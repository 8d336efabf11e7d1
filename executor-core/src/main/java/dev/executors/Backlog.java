package dev.executors;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every accepted task that has not started. Each is in one of four places:
 *
 * <ul>
 *   <li>ready, in the ring, if it has no priority;
 *   <li>ready, in the line of its priority, which is served before the ring above priority 0 and after it below;
 *   <li>in its key's lane, behind a leader that is ready or running;
 *   <li>in the delay heap, until it is due.
 * </ul>
 *
 * No place depends on the queue type, so a change of type moves nothing. Guarded by the pool's lock, except as noted;
 * what concerns the delay heap may be read under the back's alone.
 */
final class Backlog {
    final TaskRing ring;
    final Sampler sampler;

    private final PoolLock lock;

    private final PriorityLines prioritized = new PriorityLines();
    private final DelayHeap delayed = new DelayHeap();

    /** Jobs with a priority or a key, oldest first; the ring alone is in order of age otherwise. */
    private final Chain<Ticket> droppableArrivals = new Chain<>();

    private final Chain<Ticket> mustRunArrivals = new Chain<>();

    private int followers;

    /** Scheduled tasks due by this time are ready, and later ones are delayed; so they start in order of time. */
    private long releasedUpTo;

    /** A waiting task, for those who look at the queue. */
    record Item(Object entry, long stamp, long submitter, boolean behindKey) {}

    Backlog(PoolLock lock, Ticker ticker) {
        this.lock = lock;

        this.ring = new TaskRing(lock);
        this.sampler = new Sampler(ticker);
    }

    /** Tasks that a worker could start now. */
    int ready() {
        return ring.size() + prioritized.size();
    }

    int followers() {
        return followers;
    }

    int delayed() {
        return delayed.size();
    }

    int size() {
        return ready() + followers + delayed.size();
    }

    /** Tasks that count against the capacity and are not in the ring. */
    int besideRing() {
        return prioritized.size() + followers;
    }

    /** A hint, for a worker that holds no lock. */
    boolean looksReady() {
        return ring.peek() != null || prioritized.size() > 0;
    }

    /** Whether an entry would be ready, were it added now. */
    boolean wouldBeReady(Object entry) {
        Lanes.Lane lane = Entries.lane(entry);
        return lane != null ? !lane.hasLeader : !(entry instanceof ScheduledJob<?> job && job.due() > releasedUpTo);
    }

    /** Adds an entry with no ticket to a ring that has a free slot. Needs only the back's lock. */
    void append(Object entry) {
        long stamp = sampler.stamp();
        ring.add(entry, stamp, Sampler.isTimed(stamp) ? Thread.currentThread().getId() : 0);
    }

    void add(Object entry, Thread submitter, boolean byPriority) {
        if (entry instanceof ScheduledJob<?> job) {
            if (wouldBeReady(job)) {
                addDue(job);
            } else {
                delay(job);
            }
            return;
        }
        Ticket ticket = Entries.ticket(entry);
        ring.reserve();
        long stamp = sampler.stamp();
        if (ticket == null || (ticket.lane == null && !byPriority)) {
            ring.add(entry, stamp, submitter.getId());
            return;
        }
        ticket.stamp = stamp;
        ticket.submitter = submitter.getId();
        if (ticket.lane == null) {
            prioritized.add(ticket);
        } else if (ticket.lane.hasLeader) {
            ticket.lane.followers.add(ticket.inLine);
            ticket.sequence = lock.back.tasks;
            followers++;
        } else {
            ticket.lane.hasLeader = true;
            ring.add(entry, stamp, ticket.submitter);
        }
        arrivalsLike(ticket).add(ticket.arrival);
    }

    /** Adds a job that would not be ready. Needs only the back's lock. */
    void delay(ScheduledJob<?> job) {
        delayed.add(job);
    }

    /** Takes a job out if it is not due, and tells whether it was. Needs only the back's lock. */
    boolean removeDelayed(ScheduledJob<?> job) {
        return delayed.remove(job);
    }

    private Chain<Ticket> arrivalsLike(Ticket ticket) {
        return ticket.job.mustRun ? mustRunArrivals : droppableArrivals;
    }

    private void addDue(ScheduledJob<?> job) {
        ring.reserve();
        ring.add(job, Sampler.withTime(sampler.stamp(), job.due()), 0);
    }

    /** Gives the calling worker the next ready task, if there is one. Needs only the front's lock. */
    boolean pollInto(Worker worker) {
        Object entry = ring.peek();
        Ticket top = prioritized.peek();
        if (top != null && (entry == null || top.priority > 0)) {
            prioritized.remove(top);
            entry = top.job;
            worker.assign(entry, top.stamp, top.submitter);
        } else if (entry != null) {
            long position = lock.front.position;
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
        Ticket ticket = Entries.ticket(entry);
        if (ticket != null) {
            arrivalsLike(ticket).remove(ticket.arrival);
        }
    }

    /** If the entry led a lane, makes the next job with its key ready, behind the other keys. */
    void passOnLead(Object entry) {
        Lanes.Lane lane = Entries.lane(entry);
        if (lane == null) {
            return;
        }
        Chain.Link<Ticket> next = lane.followers.first();
        if (next == null) {
            lane.hasLeader = false;
        } else {
            ring.reserve();
            lane.followers.remove(next);
            followers--;
            ring.add(next.member.job, next.member.stamp, next.member.submitter);
        }
    }

    /** Takes a job out of whichever place it is in, and tells whether it was in one. */
    boolean remove(Job job) {
        if (ring.contains(job)) {
            removeFromRing(ring.positionOf(job));
            return true;
        }
        Ticket ticket = job.ticket;
        if (ticket == null) {
            return job instanceof ScheduledJob<?> scheduled && removeDelayed(scheduled);
        }
        if (ticket.lane != null && ticket.lane.followers.remove(ticket.inLine)) {
            followers--;
        } else if (!prioritized.remove(ticket)) {
            return false;
        }
        forgetArrival(job);
        return true;
    }

    private Object removeFromRing(long position) {
        Object entry = requireNonNull(ring.entryAt(position));
        ring.removeAt(position);
        forgetArrival(entry);
        passOnLead(entry);
        return entry;
    }

    /** Takes out an entry that {@link #entries} listed earlier, if it is still here. */
    boolean removeEntry(Object entry) {
        if (entry instanceof Job job) {
            return remove(job);
        }
        for (long position = lock.front.position; position < lock.back.position; position++) {
            if (ring.entryAt(position) == entry) {
                removeFromRing(position);
                return true;
            }
        }
        return false;
    }

    /** Takes out every entry that matches, and returns them in the order of {@link #entries}. */
    List<Object> removeIf(Predicate<Object> doomed) {
        List<Object> removed = entries();
        removed.removeIf(doomed.negate());
        // Bare entries go first: removing a job can lengthen or rebuild the ring.
        for (long at = lock.front.position; at < lock.back.position; at = Math.max(at + 1, lock.front.position)) {
            if (ring.entryAt(at) instanceof Runnable bare && doomed.test(bare)) {
                ring.removeAt(at);
            }
        }
        for (Object entry : removed) {
            if (entry instanceof Job job) {
                remove(job);
            }
        }
        ring.rebuild();
        return removed;
    }

    /** When the oldest task that is not delayed arrived, or {@link Ticker#NEVER}. */
    long oldestArrival() {
        long inRing = timeAt(ring.size() == 0 ? -1 : lock.front.position);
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
        Chain.Link<Ticket> first = droppableArrivals.first();
        if (first != null && timeOf(first) <= timeAt(position)) {
            remove(first.member.job);
            return first.member.job;
        }
        return position < 0 ? null : removeFromRing(position);
    }

    /** Takes out the oldest task that waits for its key and may be dropped. */
    @Nullable
    Object removeOldestDroppableFollower() {
        for (var link = droppableArrivals.first(); link != null; link = link.next) {
            if (isFollower(link.member)) {
                remove(link.member.job);
                return link.member.job;
            }
        }
        return null;
    }

    private boolean isFollower(Ticket ticket) {
        return ticket.lane != null && !ring.contains(ticket.job);
    }

    private long timeAt(long position) {
        return position < 0 ? Ticker.NEVER : Sampler.time(ring.stampAt(position));
    }

    private static long timeOf(Chain.@Nullable Link<Ticket> link) {
        return link == null ? Ticker.NEVER : Sampler.time(link.member.stamp);
    }

    /** When the next delayed task is due. One that never is still needs a thread to keep the JVM alive. */
    long nextDue() {
        return delayed.size() == 0 ? Ticker.NEVER : Math.min(delayed.firstDue(), Ticker.NEVER - 1);
    }

    void releaseDue(long now) {
        releasedUpTo = Math.max(releasedUpTo, now);
        while (delayed.size() > 0 && delayed.firstDue() <= now) {
            ring.reserve(); // first, so that a lack of memory loses no task
            addDue(delayed.removeFirst());
        }
    }

    /** Up to {@code limit} of the tasks that are not delayed, the ring's first. */
    List<Item> items(int limit) {
        List<Item> items = new ArrayList<>();
        for (long at = lock.front.position; at < lock.back.position && items.size() < limit; at++) {
            Object entry = ring.entryAt(at);
            if (entry != null) {
                items.add(new Item(entry, ring.stampAt(at), ring.submitterAt(at), false));
            }
        }
        for (Chain<Ticket> arrivals : List.of(droppableArrivals, mustRunArrivals)) {
            for (var link = arrivals.first(); link != null && items.size() < limit; link = link.next) {
                Ticket ticket = link.member;
                if (!ring.contains(ticket.job)) {
                    items.add(new Item(ticket.job, ticket.stamp, ticket.submitter, isFollower(ticket)));
                }
            }
        }
        return items;
    }

    /** Every entry: the ready ones in the order they would start, then those that wait for a key or a time. */
    List<Object> entries() {
        List<Object> entries = new ArrayList<>(size());
        List<Ticket> byPriority = prioritized.toList();

        byPriority.stream().filter(ticket -> ticket.priority > 0).forEach(ticket -> entries.add(ticket.job));
        for (long at = lock.front.position; at < lock.back.position; at++) {
            Object entry = ring.entryAt(at);
            if (entry != null) {
                entries.add(entry);
            }
        }
        byPriority.stream().filter(ticket -> ticket.priority < 0).forEach(ticket -> entries.add(ticket.job));
        Stream.concat(droppableArrivals.toList().stream(), mustRunArrivals.toList().stream())
                .filter(this::isFollower)
                .sorted(Comparator.comparingLong(ticket -> ticket.sequence))
                .forEach(ticket -> entries.add(ticket.job));
        entries.addAll(delayed.toList());
        return entries;
    }
}
