package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;
import java.util.ArrayList;
import java.util.List;

/**
 * Selects the samples that advice is based on: the busiest window, and every window whose load is lower only by random
 * noise. For a steady load that is all samples. For a load that changed, it is the peak.
 */
final class BusyPeriod {
    private static final double WINDOW_SECONDS = 5;
    private static final int WINDOW_TASKS = 50;

    private BusyPeriod() {}

    static List<Load> of(List<Load> samples) {
        List<List<Load>> windows = windows(samples);
        Load whole = Load.sum(samples);
        Load peak = Load.NONE;
        for (List<Load> window : windows) {
            Load load = Load.sum(window);
            peak = demand(load) > demand(peak) ? load : peak;
        }
        double noise = Math.sqrt(
                (Math.max(1, Bursts.of(samples).burstiness()) + whole.runVariation()) / Math.max(1, peak.arrivals()));
        // Square roots are compared because the noise in the square root of a count does not depend on the count. The
        // peak is about 2.5 standard deviations above the mean.
        double threshold = Math.sqrt(demand(peak)) * Math.min(0.95, 1 - 2.5 * noise);
        List<Load> busy = windows.stream()
                .filter(window -> Math.sqrt(demand(Load.sum(window))) >= threshold)
                .flatMap(List::stream)
                .toList();
        return Load.sum(busy).timed() > 0 ? busy : samples;
    }

    /** The threads that the arrivals would keep busy. */
    private static double demand(Load load) {
        return load.arrivalRate() * load.threadTimePerTask();
    }

    /** Splits the samples into windows, from the newest back. A short remainder is added to the oldest window. */
    private static List<List<Load>> windows(List<Load> samples) {
        List<List<Load>> windows = new ArrayList<>();
        int end = samples.size();
        int previousEnd = end;
        Load load = Load.NONE;
        for (int start = end - 1; start >= 0; start--) {
            load = load.plus(samples.get(start));
            if (load.seconds() >= WINDOW_SECONDS && Math.min(load.arrivals(), load.completed()) >= WINDOW_TASKS) {
                windows.add(0, samples.subList(start, end));
                previousEnd = end;
                end = start;
                load = Load.NONE;
            }
        }
        if (windows.isEmpty()) {
            return List.of(samples);
        }
        windows.set(0, samples.subList(0, previousEnd));
        return windows;
    }
}
