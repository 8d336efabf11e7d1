package dev.executors;

import org.jspecify.annotations.Nullable;

/** Reads queue entries. An entry is a {@link Job} or, so that {@code execute} allocates nothing, a bare Runnable. */
final class Entries {
    private Entries() {}

    /** What listeners see. */
    static Object submitted(Object entry) {
        return entry instanceof Job job ? job.submitted : entry;
    }

    /** What handlers, the queue's view and {@code shutdownNow} see. */
    static Runnable handle(Object entry) {
        return entry instanceof Job job ? job.handle() : (Runnable) entry;
    }

    /** What runs: the handle, decorated. */
    static Runnable body(Object entry) {
        return entry instanceof Job job ? job.body() : (Runnable) entry;
    }

    static @Nullable Ticket ticket(Object entry) {
        return entry instanceof Job job ? job.ticket : null;
    }

    static Lanes.@Nullable Lane lane(Object entry) {
        Ticket ticket = ticket(entry);
        return ticket == null ? null : ticket.lane;
    }

    static boolean isPeriodic(Object entry) {
        return entry instanceof ScheduledJob<?> job && job.isPeriodic();
    }

    /** Whether a failed run leaves the entry's future open for the next. */
    static boolean outlivesFailure(Object entry) {
        return entry instanceof ScheduledJob<?> job && job.outlivesFailure();
    }

    static boolean mustRun(Object entry) {
        return entry instanceof Job job && job.mustRun;
    }

    /** Reserves the run of a task's future for the calling worker, if it may. Needs the front's lock. */
    static void claim(Object entry) {
        if (entry instanceof FutureJob<?> job && job.isClaimable()) {
            job.future.claim();
        }
    }

    /** Cancels only the task's own future. Its owner may have other plans for what it wraps, and may yet run it. */
    static void releaseWithdrawn(Object entry) {
        if (entry instanceof FutureJob<?> job) {
            job.future.release(null);
        }
        Waiters.cancelIfOwnFuture(submitted(entry));
    }

    /** See {@link Job#release}. */
    static void release(Object entry, @Nullable Throwable cause) {
        if (entry instanceof Job job) {
            job.release(cause);
        } else {
            Waiters.release(entry, cause);
        }
    }
}
