package dev.executors.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.LongSupplier;

/** How long we may pause the JVM. Credit grows with time, up to a limit. Times are in nanoseconds. Thread-safe. */
final class PauseBudget {
    /** The promise is 2%. The rest is for the credit that was saved up. */
    private static final double SHARE = 0.015;

    private static final double MAX_CREDIT = (double) MILLISECONDS.toNanos(100);

    /** Repaid in ten seconds. A garbage collection that falls into a read is charged too, and may take far longer. */
    private static final double MAX_DEBT = (double) MILLISECONDS.toNanos(150);

    private final LongSupplier clock;
    private double credit = MAX_CREDIT;
    private long creditAt;

    PauseBudget(LongSupplier clock) {
        this.clock = clock;
        this.creditAt = clock.getAsLong();
    }

    synchronized void charge(long nanos) {
        credit = Math.max(-MAX_DEBT, credit() - nanos);
    }

    /** Half of the credit is kept for the reads that matter most. */
    synchronized boolean hasSpare() {
        return credit() > MAX_CREDIT / 2.0;
    }

    /** How long it takes to repay the debt; 0 if there is none. */
    synchronized long timeToRepay() {
        return Math.round(Math.max(0, -credit()) / SHARE);
    }

    private double credit() {
        long now = clock.getAsLong();
        credit = Math.min(MAX_CREDIT, credit + (now - creditAt) * SHARE);
        creditAt = now;
        return credit;
    }
}
