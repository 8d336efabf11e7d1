package dev.executors.boot.ways;

import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What became of a pool's tasks, by the words that its meters use. */
final class Counts {
    private final Map<String, Long> counts = new TreeMap<>();

    static Counts between(PoolStats before, PoolStats after) {
        return new Counts().add(after, 1).add(before, -1);
    }

    private Counts add(PoolStats stats, int sign) {
        add("succeeded", sign * (stats.completedTaskCount() - stats.failedTaskCount()));
        add("failed", sign * stats.failedTaskCount());
        stats.rejected().forEach((reason, count) -> add(Setting.format(reason), sign * count));
        stats.dropped().forEach((reason, count) -> add(Setting.format(reason), sign * count));
        return this;
    }

    void add(String fate, long count) {
        counts.merge(fate, count, Long::sum);
    }

    /** Such as {@code expired}, for one task that expired and nothing else. */
    @Override
    public String toString() {
        return counts.entrySet().stream()
                .filter(entry -> entry.getValue() != 0)
                .map(entry -> entry.getKey() + (entry.getValue() == 1 ? "" : "*" + entry.getValue()))
                .collect(Collectors.joining("+"));
    }
}
