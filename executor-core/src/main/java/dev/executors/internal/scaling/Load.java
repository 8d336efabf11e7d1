package dev.executors.internal.scaling;

import java.util.List;

/**
 * The sum of some {@link Sample}s, and the rates that follow from it.
 *
 * @param timed the tasks whose run time was measured
 * @param busySeconds the time that threads spent running tasks, summed over the threads
 * @param squaredChanges the sum of the squared changes in arrivals from each sample to the next
 * @param last the newest sample
 */
record Load(
        double seconds,
        double arrivals,
        double refused,
        double completed,
        double failed,
        double timed,
        double runSum,
        double runSquares,
        double late,
        double cpuSeconds,
        double busySeconds,
        double squaredChanges,
        Sample last) {

    static final Load NONE = new Load(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, Sample.idle(1, 1));

    static Load of(List<Sample> samples) {
        Load load = NONE;
        for (Sample sample : samples) {
            load = load.plus(sample);
        }
        return load;
    }

    Load plus(Sample sample) {
        return plus(sample, 1);
    }

    /** Adds a sample. The weight of the earlier ones decays exponentially, with the given time constant. */
    Load plusWithDecay(Sample sample, double timeConstant) {
        return plus(sample, Math.exp(-sample.seconds() / timeConstant));
    }

    private Load plus(Sample sample, double decay) {
        double rateChange = sample.arrivals() / sample.seconds() - last.arrivals() / last.seconds();
        double change = seconds == 0 ? 0 : rateChange * Math.min(sample.seconds(), last.seconds());
        return new Load(
                decay * seconds + sample.seconds(),
                decay * arrivals + sample.arrivals(),
                decay * refused + sample.refused(),
                decay * completed + sample.completed(),
                decay * failed + sample.failed(),
                decay * timed + sample.times().count(),
                decay * runSum + sample.times().sum(),
                decay * runSquares + sample.times().squares(),
                decay * late + sample.times().late(),
                decay * cpuSeconds + sample.cpuSeconds(),
                decay * busySeconds + sample.active() * sample.seconds(),
                decay * squaredChanges + change * change,
                sample);
    }

    double arrivalRate() {
        return ratio(arrivals, seconds);
    }

    double succeeded() {
        return completed - failed;
    }

    /** Successful tasks a second. */
    double throughput() {
        return ratio(succeeded(), seconds);
    }

    double failedShare() {
        return ratio(failed, completed);
    }

    boolean mostFail() {
        return failed > succeeded();
    }

    /**
     * The largest share of the threads' time that can have gone to successful tasks. Their number alone does not tell, because
     * many quick failures may take less time than a few successes. By the Cauchy-Schwarz inequality, a share p of the
     * tasks takes at most sqrt(p (1 + variation)) of the time. Two imaginary successes keep a few tasks from deciding.
     */
    double mostTimeInSuccesses() {
        return Math.sqrt((succeeded() + 2) / (completed + 2) * (1 + runVariation()));
    }

    double busyThreads() {
        return ratio(busySeconds, seconds);
    }

    double busyProcessors() {
        return ratio(cpuSeconds, seconds);
    }

    /** The mean run time of the tasks that ended. */
    double runTime() {
        return ratio(runSum, timed);
    }

    /**
     * How long a task occupies a thread. This is a weighted mean of two estimates: the mean run time, and the busy time
     * divided by the completed tasks.
     *
     * <p>If run times vary, the first is too low, because long tasks have not ended yet. If they are all alike, the
     * second is noisy, because many tasks end at the same moment.
     */
    double threadTimePerTask() {
        // Tasks that end together explain a difference of one task for each thread. A larger difference means that the
        // run times miss something, such as the wait of a virtual thread for a carrier.
        boolean agree = Math.abs(ratio(busySeconds, runTime()) - completed) <= busyThreads();
        double weight = timed < 2 || !agree ? 1 : Math.min(1, 2 * runVariation());
        return weight * ratio(busySeconds, completed) + (1 - weight) * runTime();
    }

    /** The variance of run times over their squared mean: 0 if all are alike, 1 if they are exponential. */
    double runVariation() {
        return Math.max(0, ratio(runSquares * timed, runSum * runSum) - 1);
    }

    /**
     * The variance of arrivals in a sample over their mean: 1 for independent arrivals, about the size of a batch for
     * batches. It is taken from neighbouring samples, so that a trend does not count as bursts.
     */
    double burstiness() {
        return ratio(squaredChanges, 2 * arrivals);
    }

    private static double ratio(double amount, double per) {
        return per > 1e-30 ? amount / per : 0;
    }
}
