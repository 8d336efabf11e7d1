package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;
import java.util.List;

/**
 * How unevenly tasks have arrived in a series of samples.
 *
 * @param squaredChanges the sum of the squared changes in arrivals from each sample to the next
 */
record Bursts(double squaredChanges, double arrivals, Load last) {
    static final Bursts NONE = new Bursts(0, 0, Load.NONE);

    static Bursts of(List<Load> samples) {
        Bursts bursts = NONE;
        for (Load sample : samples) {
            bursts = bursts.plus(sample);
        }
        return bursts;
    }

    Bursts plus(Load sample) {
        double change = (sample.arrivalRate() - last.arrivalRate()) * Math.min(sample.seconds(), last.seconds());
        return new Bursts(squaredChanges + change * change, arrivals + sample.arrivals(), sample);
    }

    /**
     * The variance of arrivals in a sample over their mean: 1 for independent arrivals, about the size of a batch for
     * batches. It is taken from neighbouring samples, so that a trend does not count as bursts.
     */
    double burstiness() {
        return arrivals > 0 ? squaredChanges / (2 * arrivals) : 0;
    }
}
