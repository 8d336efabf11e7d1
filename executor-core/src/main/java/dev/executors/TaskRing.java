package dev.executors;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The first-in, first-out part of the queue: a growable ring of entries, each a bare {@link Runnable} or a {@link Job}.
 *
 * <p>{@link #add} needs only the back's lock and {@link #poll} only the front's; the slot's release and acquire order
 * the two. All else needs the pool's lock. An entry removed from the middle leaves a hole, which is never at the front.
 */
final class TaskRing {
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final Object HOLE = new Object();
    private static final int MIN_LENGTH = 16;
    private static final int LENGTH_WORTH_TRIMMING = 1024;

    private final QueueEnd back;
    private final QueueEnd front;
    private @Nullable Object[] slots = new Object[MIN_LENGTH];
    private long[] stamps = new long[MIN_LENGTH];
    private long[] submitters = new long[MIN_LENGTH];
    private int holes;

    /** No entry before this position can be dropped, so a search for one starts here. */
    private long firstDroppable;

    TaskRing(PoolLock lock) {
        this.back = lock.back;
        this.front = lock.front;
    }

    int size() {
        return (int) (back.position - front.position) - holes;
    }

    int length() {
        return slots.length;
    }

    /** Makes sure that {@link #add} has a slot. */
    void reserve() {
        if (back.position - front.position == slots.length) {
            rebuild();
        }
    }

    void add(Object entry, long stamp, long submitter) {
        int index = index(back.position++);
        if (entry instanceof Job job) {
            job.slot = index;
        }
        stamps[index] = stamp;
        if (Sampler.isTimed(stamp)) {
            submitters[index] = submitter;
        }
        SLOT.setRelease(slots, index, entry);
    }

    /** The first entry, or null. Without the front's lock it is only a hint. */
    @Nullable
    Object peek() {
        @Nullable Object[] current = slots;
        return SLOT.getAcquire(current, (int) front.observedPosition() & (current.length - 1));
    }

    /** Takes out the entry that {@link #peek} returned. */
    void poll() {
        clearFront();
        while (holes > 0 && peek() == HOLE) {
            holes--;
            clearFront();
        }
    }

    private void clearFront() {
        slots[index(front.position)] = null;
        front.advance();
    }

    /** Whether the job is still here; its slot outlives its stay. */
    boolean contains(Job job) {
        return job.slot < slots.length && slots[job.slot] == job;
    }

    /** The position of a job that is here. */
    long positionOf(Job job) {
        return front.position + index(job.slot - front.position);
    }

    void removeAt(long position) {
        if (position == front.position) {
            poll();
        } else {
            slots[index(position)] = HOLE;
            holes++;
        }
    }

    /** The entry at a position between front and back, or null for a hole. */
    @Nullable
    Object entryAt(long position) {
        Object entry = slots[index(position)];
        return entry == HOLE ? null : entry;
    }

    long stampAt(long position) {
        return stamps[index(position)];
    }

    long submitterAt(long position) {
        return Sampler.isTimed(stampAt(position)) ? submitters[index(position)] : 0;
    }

    /** The position of the first entry that may be evicted or expired, or -1. */
    long firstDroppable() {
        for (firstDroppable = Math.max(firstDroppable, front.position);
                firstDroppable < back.position;
                firstDroppable++) {
            Object entry = entryAt(firstDroppable);
            if (entry != null && !Entries.mustRun(entry)) {
                return firstDroppable;
            }
        }
        return -1;
    }

    boolean isOversized() {
        return slots.length > LENGTH_WORTH_TRIMMING && size() < slots.length / 8;
    }

    /** Moves the entries, without holes, to a ring that they fill by at most a half. */
    void rebuild() {
        int length = Math.max(MIN_LENGTH, Integer.highestOneBit(Math.max(1, size() * 2 - 1)) * 2);
        @Nullable Object[] newSlots = new Object[length];
        long[] newStamps = new long[length];
        long[] newSubmitters = new long[length];
        long to = front.position;
        for (long from = front.position; from < back.position; from++) {
            Object entry = entryAt(from);
            if (entry != null) {
                int index = (int) to++ & (length - 1);
                if (entry instanceof Job job) {
                    job.slot = index;
                }
                newSlots[index] = entry;
                newStamps[index] = stampAt(from);
                newSubmitters[index] = submitterAt(from);
            }
        }
        slots = newSlots;
        stamps = newStamps;
        submitters = newSubmitters;
        back.position = to;
        holes = 0;
        firstDroppable = front.position;
    }

    private int index(long position) {
        return (int) position & (slots.length - 1);
    }
}
