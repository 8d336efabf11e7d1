package dev.executors;

/** Chooses an adaptive pool's thread limit. This is all that the engine knows of the recorder and of scaling. */
interface Sizer {
    long periodNanos();

    /**
     * The timer thread calls it, outside the pool's lock: each period while the pool has work or a limit above core, and once
     * more after growth has changed.
     */
    void tick(long now);
}
