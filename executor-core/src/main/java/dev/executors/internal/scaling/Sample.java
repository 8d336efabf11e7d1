package dev.executors.internal.scaling;

/**
 * What happened in a pool over a short interval, and its state at the end.
 *
 * @param seconds the length of the interval, above 0
 * @param arrivals tasks submitted, including the refused ones
 * @param refused tasks turned away or dropped for lack of threads
 * @param completed tasks that ended, failures included
 * @param failed the part of those that threw, or ran past the run timeout
 * @param times the run times of the tasks that were timed
 * @param cpuSeconds CPU time that the pool's threads used
 * @param limit the most threads that the pool may have
 * @param active tasks running
 * @param waiting tasks waiting
 * @param oldestWait how long the oldest of those has waited
 */
public record Sample(
        double seconds,
        long arrivals,
        long refused,
        long completed,
        long failed,
        Times times,
        double cpuSeconds,
        int limit,
        int active,
        int waiting,
        double oldestWait) {

    /**
     * Sums over the tasks that were timed, which at high rates are a random sample.
     *
     * @param count tasks that ended
     * @param sum their run times
     * @param squares the squares of their run times
     * @param late tasks that started later than the target
     */
    public record Times(long count, double sum, double squares, long late) {}

    /** An interval in which the pool had nothing to do. */
    public static Sample idle(double seconds, int limit) {
        return new Sample(seconds, 0, 0, 0, 0, new Times(0, 0, 0, 0), 0, limit, 0, 0, 0);
    }

    long succeeded() {
        return completed - failed;
    }

    /** Whether tasks run, and none of them ended. */
    boolean endsNothing() {
        return completed == 0 && active > 0;
    }

    /** Whether no task arrived, waited, ran or ended. */
    boolean isIdle() {
        return arrivals == 0 && completed == 0 && active == 0 && waiting == 0;
    }

    /** Whether throughput was limited by the number of threads, and not by the number of tasks. */
    boolean saturated() {
        return active >= limit || (refused > 0 && waiting == 0);
    }
}
