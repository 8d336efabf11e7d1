package dev.executors.boot.internal.registry;

import static java.util.stream.Collectors.toMap;

import dev.executors.ObservedPool;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.record.RecordedPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The record of one registered pool. It starts when the pool joins the registry, and ends when it leaves. */
public class Recording {
    private final PoolRecorder recorder;

    Recording(String name, ObservedPool adapter) {
        recorder = adapter instanceof ManagedAdapter managed
                ? PoolRecorder.of(managed.executor())
                : PoolRecorder.poll(name, adapter);
    }

    public PoolRecorder recorder() {
        return recorder;
    }

    /** The counts by name. Nothing if the pool's tasks have no names. */
    public Optional<List<TaskStats>> taskStats() {
        RecordedPool pool = Hooks.get().recorderBehind(recorder).pool();
        return pool.namesTasks() ? Optional.of(pool.taskStats()) : Optional.empty();
    }

    Optional<TaskStats> statsOf(@Nullable String task) {
        return taskStats().orElse(List.of()).stream()
                .filter(stats -> stats.name().equals(task))
                .findAny();
    }

    /** By name, since the start. */
    Map<String, Long> turnedAway() {
        return taskStats().orElse(List.of()).stream().collect(toMap(TaskStats::name, TaskStats::turnedAway, Long::sum));
    }

    /** As of the last reading, so it calls no adapter. */
    PoolStats lastStats() {
        return Hooks.get().recorderBehind(recorder).lastStatus().stats();
    }

    public boolean isInTrouble() {
        return recorder.troubles().stream().anyMatch(trouble -> trouble.ended() == null);
    }

    List<Point> timeline() {
        return recorder.timeline();
    }

    Load recent(Duration span) {
        return recorder.recent(span);
    }

    public Optional<Load> usual() {
        return recorder.usual();
    }

    void noteUndoneTrial(@Nullable String task, Setting setting, String summary) {
        Hooks.get().recorderBehind(recorder).noteUndoneTrial(task, setting, summary);
    }

    void setOnTrial(boolean onTrial) {
        Hooks.get().recorderBehind(recorder).setOnTrial(onTrial);
    }

    void close() {
        recorder.stopPolling();
    }
}
