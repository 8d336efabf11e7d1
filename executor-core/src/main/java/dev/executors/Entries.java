package dev.executors;

import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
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

    /** Whether someone waits on a future that only running this task can complete. Calls no user code, not even a class loader. */
    static boolean mustRun(Object entry) {
        Object task = submitted(entry);
        return task instanceof AsynchronousCompletionTask
                || (task instanceof Future
                        && task.getClass().getClassLoader() == null
                        && task.getClass().getNestHost() == ExecutorCompletionService.class);
    }

    /** Reserves the run of a task's future for the calling worker, if it may. Needs the front's lock. */
    static void claim(Object entry) {
        if (entry instanceof FutureJob<?> job && job.isClaimable()) {
            job.future.claim();
        }
    }

    /** Completes the future of a task that will not run, or not finish: with the cause or, if none, by cancelling. */
    static void release(Object entry, @Nullable Throwable cause) {
        if (entry instanceof FutureJob<?> job) {
            job.future.release(cause);
        }
        if (submitted(entry) instanceof Future<?> future && !mustRun(entry)) {
            future.cancel(false);
        }
    }
}
