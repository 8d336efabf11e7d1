package dev.executors.boot.actuate;

import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.ReloadStatus;
import dev.executors.boot.internal.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The endpoint's answers, in maps of plain values that every JSON mapper writes alike. */
final class PoolJson {

    private PoolJson() {}

    static Map<String, Object> pool(RegisteredPool pool, PoolSnapshot snapshot) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", pool.name());
        json.put("kind", pool.kind());
        json.put("state", Setting.format(pool.state()));
        json.put("revision", snapshot.revision());
        json.put("settings", settings(snapshot.settings()));
        json.put("overrides", settings(snapshot.overrides()));
        json.put("revertsAt", settings(snapshot.revertsAt()));
        json.put("sizeLimit", snapshot.sizeLimit());
        json.put(
                "changeable",
                pool.adapter().changeable().stream()
                        .sorted()
                        .map(Spelling::camelCase)
                        .toList());
        json.put("stats", stats(pool.stats()));
        return json;
    }

    private static Map<String, Object> settings(Map<Setting, ?> values) {
        Map<String, Object> json = new LinkedHashMap<>();
        values.forEach((setting, value) -> json.put(Spelling.camelCase(setting), plain(value)));
        return json;
    }

    private static Map<String, Object> stats(PoolStats stats) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("poolSize", stats.poolSize());
        json.put("activeCount", stats.activeCount());
        json.put("largestPoolSize", stats.largestPoolSize());
        json.put("threadLimit", stats.threadLimit());
        json.put("queueSize", stats.queueSize());
        json.put("delayedCount", stats.delayedCount());
        json.put("queueRemainingCapacity", stats.queueRemainingCapacity());
        json.put("oldestWaitMillis", stats.oldestWait().toMillis());
        json.put("taskCount", stats.taskCount());
        json.put("completedTaskCount", stats.completedTaskCount());
        json.put("failedTaskCount", stats.failedTaskCount());
        json.put("rejectedTaskCount", stats.rejectedTaskCount());
        json.put("droppedTaskCount", stats.droppedTaskCount());
        json.put("rejected", byReason(stats.rejected()));
        json.put("dropped", byReason(stats.dropped()));
        return json;
    }

    private static Map<String, Long> byReason(Map<?, Long> counts) {
        Map<String, Long> json = new TreeMap<>();
        counts.forEach((reason, count) -> json.put(Setting.format(reason), count));
        return json;
    }

    static Map<String, Object> change(PoolChange change) {
        Map<String, Object> changes = new LinkedHashMap<>();
        for (PoolChange.Difference difference : change.differences()) {
            changes.put(
                    difference.key(),
                    new TreeMap<>(Map.of("from", plain(difference.from()), "to", plain(difference.to()))));
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("time", plain(change.time()));
        json.put("revision", change.revision());
        json.put("source", plain(change.source()));
        putIfPresent(json, "user", change.user());
        putIfPresent(json, "reason", change.reason());
        json.put("changes", changes);
        putIfPresent(json, "revertAt", change.revertAt());
        return json;
    }

    static Map<String, Object> reload(ReloadStatus status) {
        Map<String, Object> json = new LinkedHashMap<>();
        putIfPresent(json, "lastAttempt", status.lastAttempt());
        json.put("failed", status.failed());
        json.put("failureCount", status.failureCount());
        json.put("errors", errors(status.errors()));
        json.put("pendingRestart", status.pendingRestart());
        return json;
    }

    static List<? extends Map<String, String>> errors(List<Problem> problems) {
        return problems.stream()
                .map(problem -> new TreeMap<>(Map.of("key", problem.key(), "message", problem.message())))
                .toList();
    }

    private static void putIfPresent(Map<String, Object> json, String key, @Nullable Object value) {
        if (value != null) {
            json.put(key, plain(value));
        }
    }

    private static Object plain(Object value) {
        return value instanceof Number || value instanceof Boolean ? value : Setting.format(value);
    }
}
