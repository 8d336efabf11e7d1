package dev.executors.boot.actuate;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolStats;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import java.time.Duration;
import java.util.Optional;

/** Finds what is recorded of a pool. An adopted pool has only its present counts. */
final class Recordings {

    private Recordings() {}

    static Optional<PoolRecorder> of(RegisteredPool pool) {
        return pool.executor().map(PoolRecorder::of);
    }

    /** The recorder, for a view that has nothing to show without one. */
    static PoolRecorder require(RegisteredPool pool, String view) {
        return of(pool).orElseThrow(() -> new ExecutorsEndpoint.NotFound(Problem.of(
                "view",
                view,
                "does not exist for a " + pool.kind() + " pool",
                "Only the pools under executors.pools and executors.schedulers are recorded.")));
    }

    /** The one word for a pool, in its JSON and in health. */
    static PoolCondition condition(RegisteredPool pool, PoolStats stats, Duration stalledAfter) {
        return of(pool).map(recorder -> recorder.condition(stalledAfter))
                .orElseGet(() -> PoolCondition.of(pool.state(), pool.settings(), stats));
    }
}
