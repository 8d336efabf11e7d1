package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolAdapter;

/** An adapter whose {@link #apply} returns before the change is made, so that the change can still fail. */
public interface BackgroundAdapter extends PoolAdapter {

    /** Whether a change is still under way. Once none is, {@link #settings} gives what the pool really has. */
    boolean isApplying();
}
