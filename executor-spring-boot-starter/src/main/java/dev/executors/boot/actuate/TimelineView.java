package dev.executors.boot.actuate;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats.Figure;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The {@code timeline} view: what a pool has done, oldest first. */
final class TimelineView implements PoolView {

    record TimelineDescriptor(List<PointDescriptor> timeline) {}

    record PointDescriptor(
            Instant time,
            double seconds,
            @Nullable Integer threads,
            int threadLimit,
            @Nullable Integer active,
            @Nullable Integer waiting,
            @Nullable Long arrivals,
            @Nullable Long completed,
            @Nullable Long failed,
            @Nullable Long turnedAway,
            @Nullable Double waitMillis,
            @Nullable Double runMillis,
            @Nullable Double oldestWait,
            @Nullable Double oldestRunning,
            PoolCondition condition) {

        static PointDescriptor of(Point point) {
            return new PointDescriptor(
                    point.end(),
                    Descriptors.rounded(point.seconds()),
                    point.has(Figure.POOL_SIZE) ? point.threads() : null,
                    point.threadLimit(),
                    point.has(Figure.ACTIVE_COUNT) ? point.active() : null,
                    point.has(Figure.QUEUE_SIZE) ? point.waiting() : null,
                    point.hasArrivals() ? point.arrivals() : null,
                    point.has(Figure.COMPLETED_TASK_COUNT) ? point.completed() : null,
                    point.has(Figure.FAILED_TASK_COUNT) ? point.failed() : null,
                    point.has(Figure.REJECTED) ? point.turnedAway() : null,
                    Descriptors.millis(point.meanWait()),
                    Descriptors.millis(point.meanRun()),
                    Descriptors.millis(point.oldestWait()),
                    Descriptors.millis(point.oldestRunning()),
                    point.condition());
        }
    }

    @Override
    public String name() {
        return "timeline";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        Instant since = since(parameters.get("since"));
        return PlainValues.of(new TimelineDescriptor(Recordings.of(pool).timeline().stream()
                .filter(point -> point.end().isAfter(since))
                .map(PointDescriptor::of)
                .toList()));
    }

    private static Instant since(@Nullable Object value) {
        try {
            // A query turns the plus of an offset into a space.
            return value == null
                    ? Instant.MIN
                    : Instant.parse(value.toString().strip().replace(' ', '+'));
        } catch (DateTimeParseException e) {
            throw new RefusedSettingsException(List.of(Problem.of(
                    "since",
                    StringUtils.truncate(String.valueOf(value), 100),
                    "is not a time",
                    "Give one, with its zone, such as 2030-01-31T14:02:00Z.")));
        }
    }
}
