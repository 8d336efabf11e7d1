package dev.executors.internal.record;

import dev.executors.PoolActivity;
import dev.executors.PoolActivity.Waiting;
import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.QueueType;
import dev.executors.Setting;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one definition of the work that a pool makes wait on purpose, while it serves the rest. That is no reason for more threads.
 *
 * @param bySetting the names that their own limit or pause holds back
 * @param byFairness the names or groups that the fair queue holds back
 */
public record HeldBack(Set<String> bySetting, Set<String> byFairness) {
    /** If more groups than this are late, the pool is too small for its load. */
    private static final int FEW_GROUPS = 3;

    /** Finds none if other tasks have waited too long as well. It takes the names that have run lately. */
    static HeldBack of(RecordedPool pool, PoolActivity now, Set<String> ranLately, Duration tooLong) {
        PoolSettings settings = pool.settings();
        Set<String> bySetting = new TreeSet<>();
        for (String name : settings.tasks().keySet()) {
            int limit = limitOf(settings, name);
            if (isPaused(settings, name) || (limit < Integer.MAX_VALUE && isAtLimit(name, limit, pool, now))) {
                bySetting.add(name);
            }
        }
        Set<String> late = new TreeSet<>();
        for (Waiting task : now.waiting()) {
            if (task.waitingFor().compareTo(tooLong) > 0 && !bySetting.contains(task.name())) {
                if (task.behindKey() || settings.queueType() != QueueType.FAIR) {
                    return none();
                }
                late.add(groupOf(task.name(), task.group()));
            }
        }
        PoolStats stats = pool.stats();
        if (late.isEmpty()) {
            // Tasks that are turned away, or that wait in a polled pool, are not listed.
            boolean unlisted = now.waiting().isEmpty() && (stats.isFull() || stats.waitingCount() > 0);
            return unlisted ? none() : new HeldBack(bySetting, late);
        }
        boolean byName = now.waiting().stream().allMatch(task -> task.group() == null);
        boolean servesOthers = stats.activeCount() < stats.threadLimit()
                || (byName && !late.containsAll(ranLately))
                || Stream.concat(
                                        now.running().stream().map(task -> groupOf(task.name(), task.group())),
                                        now.waiting().stream().map(task -> groupOf(task.name(), task.group())))
                                .distinct()
                                .count()
                        > late.size();
        return servesOthers && late.size() <= FEW_GROUPS ? new HeldBack(bySetting, late) : none();
    }

    /** Not a constant: a class gets one try to initialize, and a reading may find the heap full. */
    private static HeldBack none() {
        return new HeldBack(Set.of(), Set.of());
    }

    public boolean isEmpty() {
        return bySetting.isEmpty() && byFairness.isEmpty();
    }

    /** The name's {@code maxRunning}, or the greatest number. */
    public static int limitOf(PoolSettings settings, String name) {
        return (int) settings.tasks().getOrDefault(name, Map.of()).getOrDefault(Setting.MAX_RUNNING, Integer.MAX_VALUE);
    }

    public static boolean isPaused(PoolSettings settings, String name) {
        return (boolean) settings.tasks().getOrDefault(name, Map.of()).getOrDefault(Setting.PAUSED, false);
    }

    /** What a fair queue sorts a task by, in words. */
    public static String groupOf(String name, @Nullable String group) {
        return group == null ? name : "group '" + group + "'";
    }

    /** A server turns the excess of a route away, so none of it waits, and a place is free now and then. */
    private static boolean isAtLimit(String name, int limit, RecordedPool pool, PoolActivity now) {
        return now.waiting().stream()
                        .anyMatch(task -> task.heldBack() && task.name().equals(name))
                || pool.taskStats().stream()
                        .anyMatch(task ->
                                task.name().equals(name) && task.turnedAway() > 0 && task.running() >= 0.75 * limit);
    }
}
