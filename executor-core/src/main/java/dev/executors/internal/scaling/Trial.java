package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;

/**
 * A measurement of the successful tasks a second at one size. It starts again whenever a thread is idle, because only a saturated pool
 * shows its capacity.
 *
 * @param age the time since the size was set
 * @param load the samples so far, without the first run time, in which tasks from the previous size still run
 */
record Trial(int size, double age, Load load) {

    static Trial at(int size) {
        return new Trial(size, 0, Load.NONE);
    }

    Trial plus(Load sample, double runTime) {
        boolean counts = sample.saturated() && age > 0 && age + sample.seconds() / 2 >= runTime;
        return new Trial(size, age + sample.seconds(), counts ? load.plus(sample) : Load.NONE);
    }

    /** Starts another measurement of the same size. */
    Trial restart() {
        return new Trial(size, age, Load.NONE);
    }

    /**
     * Whether the throughput is known to this relative error, or the time is up. The time limit is multiplied by the
     * run time if that is over a second.
     */
    boolean isComplete(double error, double maxSeconds) {
        // When a dependency begins to hang, the last calls that still return must not pass for a measurement.
        return load.succeeded() >= Math.max(Math.min(8, 2.0 * size), size / 2.0)
                && load.threadTimePerTask() > 0
                && load.seconds() >= Math.max(0.35, load.runTime())
                && (error() <= error || load.seconds() >= maxSeconds * Math.max(1, load.runTime()));
    }

    ThroughputCurve.Point result() {
        return new ThroughputCurve.Point(size, successShare() * size / load.threadTimePerTask(), error());
    }

    /** Never 0, because throughputs are compared by their ratio. */
    private double successShare() {
        return (load.succeeded() + 0.5) / (load.completed() + 0.5);
    }

    private double error() {
        // A few tasks understate how much run times vary, so ten imaginary tasks with exponential times are added.
        double variation = (load.runVariation() * load.timed() + 10) / (load.timed() + 10);
        return Math.max(0.02, Math.sqrt((variation + 1 / successShare() - 1) / load.completed()));
    }
}
