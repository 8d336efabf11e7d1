package dev.executors.boot.internal.registry;

import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Point;
import dev.executors.boot.PoolAdapter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The record of one registered pool. It starts when the pool joins the registry, and ends when it leaves. */
public class Recording {
    private final @Nullable PoolRecorder recorder;

    Recording(String name, PoolAdapter adapter) {
        recorder = adapter instanceof ManagedAdapter managed ? PoolRecorder.of(managed.executor()) : null;
    }

    public Optional<PoolRecorder> recorder() {
        return Optional.ofNullable(recorder);
    }

    List<Point> timeline() {
        return recorder().map(PoolRecorder::timeline).orElse(List.of());
    }

    void close() {}
}
