package dev.executors.internal.scaling;

import java.util.HashMap;
import java.util.Map;

/** The best fixed size for a scenario and a seed, found by trying sizes on that same seed. It is computed lazily. */
final class Hindsight {

    /** The best size is the smallest that achieves this. */
    enum Best {
        ON_TARGET_99_PERCENT_OF_THE_TIME,
        /** On target 99% of the time if the dependency never had its fault. */
        AS_WITHOUT_THE_FAULT,
        THROUGHPUT_WITHIN_2_PERCENT_OF_ANY
    }

    private final Scenario scenario;
    private final long seed;
    private final Map<Integer, Run> runs = new HashMap<>();

    Hindsight(Scenario scenario, long seed) {
        this.scenario = scenario;
        this.seed = seed;
    }

    int size() {
        if (scenario.best() == Best.ON_TARGET_99_PERCENT_OF_THE_TIME) {
            return Simulator.smallestSize(size -> fixed(size).timeOnTarget() >= 0.99);
        }
        if (scenario.best() == Best.AS_WITHOUT_THE_FAULT) {
            Workload sound = scenario.workload().with(Fault.NONE);
            return Simulator.smallestSize(
                    size -> Simulator.fixed(sound, scenario.goal(), size, scenario.seconds(), seed)
                                    .timeOnTarget()
                            >= 0.99);
        }
        int fastest = fastest();
        double nearly = 0.98 * fixed(fastest).throughput();
        return Simulator.smallestSize(size -> size >= fastest || fixed(size).throughput() >= nearly);
    }

    Run run() {
        return fixed(size());
    }

    /** The highest throughput of any fixed size. */
    double throughput() {
        return fixed(fastest()).throughput();
    }

    private int fastest() {
        int fastest = 1;
        for (int size = 2; size < 1.5 * fastest + 2; size += 1 + size / 10) {
            fastest = fixed(size).throughput() > 1.001 * fixed(fastest).throughput() ? size : fastest;
        }
        return fastest;
    }

    private Run fixed(int size) {
        return runs.computeIfAbsent(
                size, key -> Simulator.fixed(scenario.workload(), scenario.goal(), size, scenario.seconds(), seed));
    }
}
