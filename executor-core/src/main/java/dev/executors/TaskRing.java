package dev.executors;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The first-in, first-out part of the queue: a growable ring of entries, each with its arrival stamp and its submitter.
 *
 * <p>{@link #add} needs only the tail's lock, and {@link #poll} only the head's. They meet in a slot, which the one
 * writes with release and the other reads with acquire. That also lets the head read the slot's stamp and submitter. All else
 * needs the pool's lock. An entry that is removed from the
 * middle leaves a hole. The head skips holes, so it never points at one.
 */
final class TaskRing {
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final Object HOLE = new Object();
    private static final int MIN_LENGTH = 16;

    /** A ring up to this length is too small to be worth shrinking. */
    private static final int SMALL_LENGTH = 1024;

    private final QueueEnd head;
    private final QueueEnd tail;

    // Replaced under the pool's lock.
    private @Nullable Object[] slots = new Object[MIN_LENGTH];
    private long[] stamps = new long[MIN_LENGTH];
    private long[] submitters = new long[MIN_LENGTH];

    /** Guarded by the head's lock. */
    private int holes;

    /** No entry before this position can be dropped, so a search for one starts here. Guarded by the pool's lock. */
    private long firstDroppable;

    TaskRing(QueueEnd head, QueueEnd tail) {
        this.head = head;
        this.tail = tail;
    }

    int size() {
        assert head.isHeld() && tail.isHeld();
        return (int) (tail.position - head.position) - holes;
    }

    int length() {
        return slots.length;
    }

    boolean isFull() {
        assert head.isHeld() && tail.isHeld();
        return tail.position - head.position == slots.length;
    }

    /** Makes sure that {@link #add} has a slot. */
    void reserve() {
        if (isFull()) {
            rebuild();
        }
    }

    /** The position moves after the last call, so a stack overflow leaves the ring as it was. */
    void add(Object entry, long stamp, long submitter) {
        assert tail.isHeld() && tail.position - head.observedPosition() < slots.length;
        int index = index(tail.position);
        if (entry instanceof Job job) {
            job.slot = index;
        }
        stamps[index] = stamp;
        if (ArrivalStamps.isTimed(stamp)) {
            submitters[index] = submitter;
        }
        SLOT.setRelease(slots, index, entry);
        tail.position++;
    }

    /** The first entry, or null. Without the head's lock it is only a hint. */
    @Nullable
    Object peek() {
        @Nullable Object[] current = slots;
        return SLOT.getAcquire(current, (int) head.observedPosition() & (current.length - 1));
    }

    /** Takes out the entry that {@link #peek} returned. */
    void poll() {
        assert head.isHeld();
        clearHead();
        while (holes > 0 && peek() == HOLE) {
            holes--;
            clearHead();
        }
    }

    private void clearHead() {
        slots[index(head.position)] = null;
        head.advance();
    }

    /** Whether the job is still here. Its {@code slot} is not reset when it leaves. */
    boolean contains(Job job) {
        assert head.isHeld() && tail.isHeld();
        return job.slot < slots.length && slots[job.slot] == job;
    }

    /** The position of a job that is here. */
    long positionOf(Job job) {
        return head.position + index(job.slot - head.position);
    }

    void removeAt(long position) {
        assert head.isHeld() && tail.isHeld();
        if (position == head.position) {
            poll();
        } else {
            slots[index(position)] = HOLE;
            holes++;
        }
    }

    /** The entry at a position between head and tail, or null for a hole. */
    @Nullable
    Object entryAt(long position) {
        Object entry = slots[index(position)];
        return entry == HOLE ? null : entry;
    }

    long stampAt(long position) {
        return stamps[index(position)];
    }

    long submitterAt(long position) {
        return ArrivalStamps.isTimed(stampAt(position)) ? submitters[index(position)] : 0;
    }

    /** The position of the first entry that may be evicted or expired, or -1. */
    long firstDroppable() {
        assert head.isHeld() && tail.isHeld();
        for (firstDroppable = Math.max(firstDroppable, head.position);
                firstDroppable < tail.position;
                firstDroppable++) {
            Object entry = entryAt(firstDroppable);
            if (entry != null && !Entries.mustRun(entry)) {
                return firstDroppable;
            }
        }
        return -1;
    }

    boolean isLarge() {
        return slots.length > SMALL_LENGTH;
    }

    boolean isSparse() {
        return size() < slots.length / 8;
    }

    /** Gives back the memory of a large ring that is nearly empty. */
    void trim() {
        if (isLarge() && isSparse()) {
            rebuild();
        }
    }

    /** Moves the entries, without holes, to a ring that they fill by at most a half. */
    void rebuild() {
        int length = Math.max(MIN_LENGTH, Integer.highestOneBit(Math.max(1, size() * 2 - 1)) * 2);
        @Nullable Object[] newSlots = new Object[length];
        long[] newStamps = new long[length];
        long[] newSubmitters = new long[length];
        long to = head.position;
        for (long from = head.position; from < tail.position; from++) {
            Object entry = entryAt(from);
            if (entry != null) {
                int index = (int) to++ & (length - 1);
                newSlots[index] = entry;
                newStamps[index] = stampAt(from);
                newSubmitters[index] = submitterAt(from);
            }
        }
        // Nothing has changed so far, and no call follows that could fail.
        for (int index = 0; index < length; index++) {
            if (newSlots[index] instanceof Job job) {
                job.slot = index;
            }
        }
        slots = newSlots;
        stamps = newStamps;
        submitters = newSubmitters;
        tail.position = to;
        holes = 0;
        firstDroppable = head.position;
    }

    private int index(long position) {
        return (int) position & (slots.length - 1);
    }
}
