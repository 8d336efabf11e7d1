package dev.executors.internal;

import org.jspecify.annotations.Nullable;

/** A decorated task that carries its submitter's trace. Only a diagnosis asks, from another thread. */
public interface Traced {
    @Nullable
    String traceId();
}
