package dev.executors;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what another thread is about to do. The deadline is reached only by a test that fails. */
public final class Eventually {
    private static final long PATIENCE_NANOS = SECONDS.toNanos(20);

    private Eventually() {}

    /** Repeats the assertions until they pass. */
    public static void eventually(Runnable assertions) {
        long began = System.nanoTime();
        while (true) {
            try {
                assertions.run();
                return;
            } catch (AssertionError notYet) {
                if (!pause(began)) {
                    throw notYet;
                }
            }
        }
    }

    public static void until(BooleanSupplier condition) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (!pause(began)) {
                throw new AssertionError("The condition never held.");
            }
        }
    }

    private static boolean pause(long began) {
        LockSupport.parkNanos(50_000);
        return System.nanoTime() - began < PATIENCE_NANOS;
    }

    public static void untilParked(Thread thread) {
        until(() -> thread.getState() == Thread.State.WAITING || thread.getState() == Thread.State.TIMED_WAITING);
    }

    public static void untilCollected(List<? extends Reference<?>> references) {
        eventually(() -> {
            System.gc();
            assertThat(references.stream().filter(each -> !each.refersTo(null)).count())
                    .as("still reachable")
                    .isZero();
        });
    }
}
