package dev.executors.boot.actuate;

import dev.executors.PoolCondition;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.Trial;
import dev.executors.boot.internal.registry.ReloadStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/**
 * The endpoint's responses, apart from those of its views. Each component is a key of the JSON: see {@link PlainValues}.
 * Settings are kept in maps by {@link Setting}, so a new setting needs no change here.
 */
final class Descriptors {

    private Descriptors() {}

    /** To three decimals, which keeps a long answer short. */
    static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }

    /** To the nanosecond, so that the time of a very short task is not 0. */
    static @Nullable Double millis(@Nullable Duration duration) {
        return duration == null ? null : duration.toNanos() / 1e6;
    }

    record PoolsDescriptor(
            Map<String, PoolDescriptor> pools, ReloadDescriptor reload, String overridesYaml, Instant startedAt) {}

    record PoolDescriptor(
            String name,
            String kind,
            PoolState state,
            PoolCondition condition,
            long revision,
            Map<Setting, Object> settings,
            Map<Setting, Object> overrides,
            Map<Setting, Instant> revertsAt,
            int sizeLimit,
            List<Setting> changeable,
            StatsDescriptor stats,
            @Nullable TroubleDescriptor lastTrouble,
            @Nullable Trial trial) {

        static PoolDescriptor of(RegisteredPool pool, PoolSnapshot snapshot, Duration stalledAfter) {
            PoolStats stats = pool.stats();
            return new PoolDescriptor(
                    pool.name(),
                    pool.kind(),
                    pool.state(),
                    Recordings.condition(pool, stats, stalledAfter),
                    snapshot.revision(),
                    snapshot.settings(),
                    snapshot.overrides(),
                    snapshot.revertsAt(),
                    snapshot.sizeLimit(),
                    pool.changeable().stream().sorted().toList(),
                    StatsDescriptor.of(stats),
                    Recordings.of(pool)
                            .flatMap(recorder -> recorder.troubles().stream().findFirst())
                            .map(trouble -> new TroubleDescriptor(trouble.began(), trouble.ended()))
                            .orElse(null),
                    pool.trial().orElse(null));
        }
    }

    record TroubleDescriptor(Instant began, @Nullable Instant ended) {}

    record StatsDescriptor(
            int poolSize,
            int activeCount,
            int largestPoolSize,
            int threadLimit,
            int queueSize,
            int delayedCount,
            int queueRemainingCapacity,
            long oldestWaitMillis,
            long taskCount,
            long completedTaskCount,
            long failedTaskCount,
            long rejectedTaskCount,
            long droppedTaskCount,
            Map<String, Long> rejected,
            Map<String, Long> dropped) {

        static StatsDescriptor of(PoolStats stats) {
            return new StatsDescriptor(
                    stats.poolSize(),
                    stats.activeCount(),
                    stats.largestPoolSize(),
                    stats.threadLimit(),
                    stats.queueSize(),
                    stats.delayedCount(),
                    stats.queueRemainingCapacity(),
                    stats.oldestWait().toMillis(),
                    stats.taskCount(),
                    stats.completedTaskCount(),
                    stats.failedTaskCount(),
                    stats.rejectedTaskCount(),
                    stats.droppedTaskCount(),
                    byReason(stats.rejected()),
                    byReason(stats.dropped()));
        }

        private static Map<String, Long> byReason(Map<?, Long> counts) {
            Map<String, Long> sorted = new TreeMap<>();
            counts.forEach((reason, count) -> sorted.put(Setting.format(reason), count));
            return sorted;
        }
    }

    record ReloadDescriptor(
            @Nullable Instant lastAttempt,
            boolean failed,
            long failureCount,
            List<ErrorDescriptor> errors,
            List<String> pendingRestart) {

        static ReloadDescriptor of(ReloadStatus status) {
            return new ReloadDescriptor(
                    status.lastAttempt(),
                    status.failed(),
                    status.failureCount(),
                    ErrorsDescriptor.of(status.errors()).errors(),
                    status.pendingRestart());
        }
    }

    record ChangeDescriptor(
            Instant time,
            long revision,
            PoolChange.Source source,
            @Nullable String user,
            @Nullable String reason,
            Map<String, DifferenceDescriptor> changes,
            @Nullable Instant revertAt,
            Trial.@Nullable Outcome trial) {

        static ChangeDescriptor of(PoolChange change) {
            Map<String, DifferenceDescriptor> changes = new LinkedHashMap<>();
            change.differences()
                    .forEach(each -> changes.put(each.key(), new DifferenceDescriptor(each.from(), each.to())));
            return new ChangeDescriptor(
                    change.time(),
                    change.revision(),
                    change.source(),
                    change.user(),
                    change.reason(),
                    changes,
                    change.revertAt(),
                    change.trial());
        }
    }

    record DifferenceDescriptor(Object from, Object to) {}

    record ErrorsDescriptor(List<ErrorDescriptor> errors) {
        static ErrorsDescriptor of(List<Problem> problems) {
            return new ErrorsDescriptor(problems.stream()
                    .map(problem -> new ErrorDescriptor(problem.key(), problem.message()))
                    .toList());
        }
    }

    record ErrorDescriptor(String key, String message) {}

    /** Lets {@link PlainValues} read these records, and the records in them, in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            new BindingReflectionHintsRegistrar()
                    .registerReflectionHints(
                            hints.reflection(),
                            PoolsDescriptor.class,
                            ErrorsDescriptor.class,
                            HistoryView.HistoryDescriptor.class,
                            TimelineView.TimelineDescriptor.class,
                            TasksView.TasksDescriptor.class,
                            DiagnosisView.DiagnosisDescriptor.class,
                            IncidentsView.IncidentsDescriptor.class,
                            AdviceView.AdviceDescriptor.class);
        }
    }
}
