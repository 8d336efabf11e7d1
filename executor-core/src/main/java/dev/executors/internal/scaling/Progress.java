package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;

/**
 * What has happened since a task last succeeded or the pool was idle, and when one more thread is worth a try.
 *
 * <p>While no task ends, the tasks may be long, may wait for tasks in the queue, or may hang. A few more threads cure
 * the first two. After those, a thread is added only as a probe, at intervals that double. Without probes, a pool whose
 * calls never return would not notice that new calls work again.
 *
 * @param seconds the time since then
 * @param failures the tasks that failed in that time
 * @param added the threads added in that time because no task ended
 * @param stalledFor how long every thread has been busy, with no task ending and no thread added
 */
record Progress(double seconds, long failures, int added, double stalledFor) {
    static final Progress FRESH = new Progress(0, 0, 0, 0);

    private static final int QUICK_THREADS = 8;
    private static final double QUICK_SECONDS = 0.5;
    private static final double FIRST_PROBE_SECONDS = 10;
    private static final int FAILURES_IN_A_ROW = 8;

    Progress plus(Load sample) {
        if (sample.succeeded() > 0 || sample.isIdle()) {
            return FRESH;
        }
        boolean stalled = sample.endsNothing() && sample.saturated();
        return new Progress(
                seconds + sample.seconds(),
                failures + (long) sample.failed(),
                added,
                stalled ? stalledFor + sample.seconds() : 0);
    }

    /** The threads that would have been added by now, had it been known that the tasks do not hang. */
    double threadsWithheld() {
        return Math.max(0, seconds / QUICK_SECONDS - added);
    }

    Progress withThreadAdded() {
        return new Progress(seconds, failures, added + 1, 0);
    }

    boolean wantsThread(double runTime) {
        double interval =
                onlyProbes() ? Math.scalb(FIRST_PROBE_SECONDS, Math.max(0, added - QUICK_THREADS)) : QUICK_SECONDS;
        return stalledFor >= Math.max(interval, 2 * runTime);
    }

    /** Whether more threads have had their chance. */
    boolean onlyProbes() {
        return added >= QUICK_THREADS || everyTaskFails();
    }

    boolean everyTaskFails() {
        return failures >= FAILURES_IN_A_ROW && seconds >= 1;
    }
}
