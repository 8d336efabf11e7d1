package dev.executors;

/**
 * Knows whether the machine has a core to spare for a thread that waits awake. Such a thread yields, which takes a
 * microsecond if it has. If another thread wants the core, it takes milliseconds, and sleeping would have been far quicker.
 * So after a slow yield no thread yields for a while, and for longer each time.
 *
 * <p>No lock guards it, since a lost update costs only speed.
 */
final class Cores {
    /** All pools share what it learns. */
    static final Cores OF_THIS_MACHINE = new Cores(Runtime.getRuntime().availableProcessors(), System.nanoTime());

    /** Less than the time for which a scheduler runs a busy thread. */
    private static final long SLOW_YIELD_NANOS = 500_000;

    private static final long MAX_REST_NANOS = 1_000_000_000;

    private final boolean several;
    private volatile long crowdedUntil;
    private volatile long rest;

    Cores(int count, long now) {
        several = count > 1;
        crowdedUntil = now;
    }

    boolean areFree(long now) {
        return several && now - crowdedUntil >= 0;
    }

    /** Yields if the cores are free. Returns false if they are not, and the caller should sleep instead. */
    @SuppressWarnings("ThreadPriorityCheck") // yielding only shortens a wait
    boolean yieldIfFree() {
        long began = System.nanoTime();
        if (!areFree(began)) {
            return false;
        }
        Thread.yield();
        return noteYield(began, System.nanoTime());
    }

    /** Returns whether it was quick. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    boolean noteYield(long began, long ended) {
        boolean quick = ended - began < SLOW_YIELD_NANOS;
        if (quick && rest > SLOW_YIELD_NANOS) {
            rest -= rest / 64;
        } else if (!quick && areFree(began)) { // Otherwise another thread has just counted this delay.
            rest = Math.min(MAX_REST_NANOS, 2 * rest + ended - began);
            crowdedUntil = ended + rest;
        }
        return quick;
    }
}
