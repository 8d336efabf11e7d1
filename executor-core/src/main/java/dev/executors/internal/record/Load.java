package dev.executors.internal.record;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.executors.PoolCondition;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The one record of load: what a pool, or its tasks of one name, did over some time. Loads add up, so a reading, a point of
 * the timeline and the usual load are all of this type. Times are in seconds. Counts are whole unless a sum has decayed.
 *
 * @param arrivals tasks submitted or, in a scheduler, fallen due; those that were turned away included
 * @param completed tasks that ended, failures included
 * @param timed the tasks whose run was timed, which at high rates are a random sample; the next three are sums over those
 * @param waits the tasks whose wait was timed; the next two are sums over those
 * @param late tasks that started later than the target
 * @param busySeconds the time for which threads were held by tasks, whether or not those have ended
 * @param threadSeconds the time for which threads existed
 */
@SuppressWarnings("LongDoubleConversion") // counts are exact up to 2^53
public record Load(
        double seconds,
        double arrivals,
        double turnedAway,
        double completed,
        double failed,
        double timed,
        double runSum,
        double runSquares,
        double failedRunSum,
        double waits,
        double waitSum,
        double late,
        double cpuSeconds,
        double busySeconds,
        double threadSeconds,
        State state) {

    /** Adding it before another load changes nothing. */
    public static final Load NONE = idle(0, State.NONE);

    /**
     * What does not add up: how the pool was at the end, and what held throughout.
     *
     * @param sizingLimit the threads that the pool starts before it lets tasks wait
     * @param troubled whether tasks were held up, or one was stuck, throughout
     * @param sizable whether the load shows truly throughout, which it does not during a pause
     * @param missing the figures that the pool did not keep throughout, which count as 0
     */
    public record State(
            int threads,
            int threadLimit,
            int sizingLimit,
            int active,
            int waiting,
            double oldestWait,
            double oldestRunning,
            PoolCondition condition,
            boolean troubled,
            boolean sizable,
            Set<Figure> missing) {
        public static final State NONE = new State(0, 0, 1, 0, 0, 0, 0, PoolCondition.OK, true, true, Set.of());

        private State then(State later, boolean peaks) {
            return new State(
                    Math.max(peaks ? threads : 0, later.threads),
                    later.threadLimit,
                    later.sizingLimit,
                    Math.max(peaks ? active : 0, later.active),
                    Math.max(peaks ? waiting : 0, later.waiting),
                    Math.max(peaks ? oldestWait : 0, later.oldestWait),
                    Math.max(peaks ? oldestRunning : 0, later.oldestRunning),
                    peaks ? worse(condition, later.condition) : later.condition,
                    troubled && later.troubled,
                    sizable && later.sizable,
                    union(missing, later.missing));
        }

        private static PoolCondition worse(PoolCondition a, PoolCondition b) {
            return (a == PoolCondition.OK || (b != PoolCondition.OK && b.compareTo(a) < 0)) ? b : a;
        }
    }

    /** A time with no tasks. */
    public static Load idle(double seconds, State state) {
        return counted(seconds, 0, 0, 0, 0, state);
    }

    /** Counts with no times. The threads are taken to have been as in the state all along. */
    public static Load counted(
            double seconds, long arrivals, long turnedAway, long completed, long failed, State state) {
        double busy = state.active * seconds;
        double all = state.threads * seconds;
        return new Load(seconds, arrivals, turnedAway, completed, failed, 0, 0, 0, 0, 0, 0, 0, 0, busy, all, state);
    }

    /** What a pool's counts show of the time between them. */
    public static Load between(PoolStats before, PoolStats after, boolean scheduler, double seconds, State state) {
        boolean showsArrivals = showsArrivals(before.missing()) && showsArrivals(after.missing());
        long arrivals =
                showsArrivals ? Math.max(0, Counts.arrived(after, scheduler) - Counts.arrived(before, scheduler)) : 0;
        long turnedAway = Counts.growth(after, Figure.REJECTED, PoolStats::turnedAwayCount, before);
        long completed = Counts.growth(after, Figure.COMPLETED_TASK_COUNT, PoolStats::completedTaskCount, before);
        long failed = Counts.growth(after, Figure.FAILED_TASK_COUNT, PoolStats::failedTaskCount, before);
        return counted(seconds, arrivals, turnedAway, completed, failed, state);
    }

    /** These runs alone, to be added to the counts of their time. */
    public static Load runs(long count, double sum, double squares, double failedSum) {
        return new Load(0, 0, 0, 0, 0, count, sum, squares, failedSum, 0, 0, 0, 0, 0, 0, State.NONE);
    }

    /** These waits alone. */
    public static Load waits(long count, double sum, long late) {
        return new Load(0, 0, 0, 0, 0, 0, 0, 0, 0, count, sum, late, 0, 0, 0, State.NONE);
    }

    /** This use of processors and threads alone. */
    public static Load use(double cpuSeconds, double busySeconds) {
        return new Load(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, cpuSeconds, busySeconds, 0, State.NONE);
    }

    /** Takes them oldest first. */
    public static Load sum(List<Load> loads) {
        return loads.stream().reduce(NONE, Load::plus);
    }

    /** This load and the next as one, which ends in the state of the next. */
    public Load plus(Load later) {
        return plus(later, 1, false);
    }

    /** The same, but the weight of this one decays exponentially, with the given time constant. */
    public Load plusWithDecay(Load later, double timeConstant) {
        return plus(later, Math.exp(-later.seconds / timeConstant), false);
    }

    /**
     * Scales this load by {@code keep}, and then adds the next.
     *
     * @param peaks whether to keep the highest and worst state of the two, for a chart, instead of the later one
     */
    Load plus(Load later, double keep, boolean peaks) {
        return new Load(
                keep * seconds + later.seconds,
                keep * arrivals + later.arrivals,
                keep * turnedAway + later.turnedAway,
                keep * completed + later.completed,
                keep * failed + later.failed,
                keep * timed + later.timed,
                keep * runSum + later.runSum,
                keep * runSquares + later.runSquares,
                keep * failedRunSum + later.failedRunSum,
                keep * waits + later.waits,
                keep * waitSum + later.waitSum,
                keep * late + later.late,
                keep * cpuSeconds + later.cpuSeconds,
                keep * busySeconds + later.busySeconds,
                keep * threadSeconds + later.threadSeconds,
                state.then(later.state, peaks));
    }

    /** Returns the first set if it can, so that a pool's loads share one. */
    static Set<Figure> union(Set<Figure> a, Set<Figure> b) {
        return a.containsAll(b) ? a : Stream.concat(a.stream(), b.stream()).collect(toUnmodifiableSet());
    }

    /** Arrivals follow from the tasks that ended and those that wait. */
    public static boolean showsArrivals(Set<Figure> missing) {
        return !missing.contains(Figure.COMPLETED_TASK_COUNT) && !missing.contains(Figure.QUEUE_SIZE);
    }

    /** Whether no task arrived, waited, ran or ended. */
    public boolean isIdle() {
        return arrivals == 0 && completed == 0 && timed == 0 && state.active == 0 && state.waiting == 0;
    }

    boolean isTroubled() {
        return state.troubled || turnedAway > 0;
    }

    /** Whether there were tasks, and none ended. The scaling rules know a stall as a series of such readings. */
    public boolean endsNothing() {
        return completed == 0 && !isIdle();
    }

    /** Whether throughput was limited by the number of threads, and not by the number of tasks. It suits one reading. */
    public boolean saturated() {
        return state.active >= state.sizingLimit || (turnedAway > 0 && state.waiting == 0);
    }

    public double perSecond(double total) {
        return ratio(total, seconds);
    }

    public double arrivalRate() {
        return ratio(arrivals, seconds);
    }

    public double succeeded() {
        return completed - failed;
    }

    /** Successful tasks a second. */
    public double throughput() {
        return ratio(succeeded(), seconds);
    }

    public double failedShare() {
        return ratio(failed, completed);
    }

    public boolean mostFail() {
        return failed > succeeded();
    }

    /**
     * The largest share of the threads' time that can have gone to successful tasks. Their number alone does not tell, because
     * many quick failures may take less time than a few successes. By the Cauchy-Schwarz inequality, a share p of the
     * tasks takes at most sqrt(p (1 + variation)) of the time. Two imaginary successes keep a few tasks from deciding.
     */
    public double mostTimeInSuccesses() {
        return Math.sqrt((succeeded() + 2) / (completed + 2) * (1 + runVariation()));
    }

    public double busyThreads() {
        return ratio(busySeconds, seconds);
    }

    public double busyProcessors() {
        return ratio(cpuSeconds, seconds);
    }

    /** The mean run time of the tasks that ended. */
    public double runTime() {
        return ratio(runSum, timed);
    }

    /**
     * How long a task occupies a thread. This is a weighted mean of two estimates: the mean run time, and the busy time
     * divided by the completed tasks.
     *
     * <p>If run times vary, the first is too low, because long tasks have not ended yet. If they are all alike, the
     * second is noisy, because many tasks end at the same moment.
     */
    public double threadTimePerTask() {
        // Tasks that end together explain a difference of one task for each thread. A larger difference means that the
        // run times miss something, such as the wait of a virtual thread for a carrier.
        boolean agree = Math.abs(ratio(busySeconds, runTime()) - completed) <= busyThreads();
        double weight = timed < 2 || !agree ? 1 : Math.min(1, 2 * runVariation());
        return weight * ratio(busySeconds, completed) + (1 - weight) * runTime();
    }

    /** The variance of run times over their squared mean: 0 if all are alike, 1 if they are exponential. */
    public double runVariation() {
        return Math.max(0, ratio(runSquares * timed, runSum * runSum) - 1);
    }

    private static double ratio(double amount, double per) {
        return per > 1e-30 ? amount / per : 0;
    }
}
