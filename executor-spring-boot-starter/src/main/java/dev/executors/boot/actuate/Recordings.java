package dev.executors.boot.actuate;

import dev.executors.PoolRecorder;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;

/** Finds what is recorded of a pool. */
final class Recordings {

    private Recordings() {}

    static PoolRecorder of(RegisteredPool pool) {
        return ((DefaultRegisteredPool) pool).recording().recorder();
    }
}
