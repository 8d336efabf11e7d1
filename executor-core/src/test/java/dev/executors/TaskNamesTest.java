package dev.executors;

import static dev.executors.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskNamesTest extends PoolFixture {
    private final ManagedPool pool = pool(s -> s.coreSize(1).queueType(QueueType.PRIORITY));

    private static final class Export implements Runnable {
        static final Runnable LAMBDA = () -> {};

        @Override
        public void run() {}

        @Override
        public String toString() {
            return "secret";
        }
    }

    @Test
    void aTaskIsNamedAfterTheClassThatTheUserWrote() {
        class Local implements Runnable {
            @Override
            public void run() {}
        }
        pool.execute(new Export());
        pool.submit(Export.LAMBDA);
        pool.execute(new Local());
        pool.supplyAsync(() -> 1);
        pool.execute(new Runnable() {
            @Override
            public void run() {
                pool.execute(() -> {});
            }
        });
        atRest(pool);
        assertThat(pool.taskStats())
                .containsExactly(
                        new TaskStats("TaskNamesTest.Export", 0, 0, 2, 0, 0),
                        new TaskStats("TaskNamesTest.Local", 0, 0, 1, 0, 0),
                        new TaskStats("TaskNamesTest", 0, 0, 3, 0, 0));
    }

    @Test
    void eachNameHasItsOwnCounts() {
        pool.named("report").submit(this::throwFailure);
        atRest(pool);
        gate().occupy(pool.named("export"), 1);
        pool.reconfigure(s -> s.queueCapacity(3));
        pool.named("export").forKey("a").execute(NOTHING);
        pool.forKey("a").named("export").runAsync(NOTHING);
        CompletableFuture.runAsync(NOTHING, pool.withPriority(1).named("report"));
        assertRejected(() -> pool.named("export").execute(NOTHING));

        assertThat(pool.taskStats())
                .containsExactly(new TaskStats("report", 1, 0, 1, 1, 0), new TaskStats("export", 2, 1, 0, 0, 1));
        assertThat(logged("rejected a task (full): export.")).hasSize(1);
        assertThat(pool.activity().recentFailures().get(0).name()).isEqualTo("report");

        pool.shutdownNow();
        assertThat(logged("cancelled 3 waiting task(s): 2 of export, 1 of report."))
                .hasSize(1);
    }

    @Test
    void aNameKeepsTheKeyAndThePriority() {
        pool.pause();
        pool.forKey("a").named("x").execute(task(2));
        pool.forKey("a").named("x").execute(task(4));
        pool.execute(task(3));
        pool.withPriority(1).named("x").execute(task(1));
        pool.resume();
        awaitRan(1, 2, 3, 4);
        assertThatThrownBy(() -> pool.forKey("a").named("x").withPriority(1)).hasMessageContaining("not both");
    }

    @Test
    void namesBeyondFiftyAreCountedAsOther() {
        IntStream.range(0, 60).forEach(i -> pool.named("task " + i).execute(NOTHING));
        pool.execute(new Export());
        atRest(pool);
        assertThat(pool.taskStats()).hasSize(51).contains(new TaskStats("other", 0, 0, 11, 0, 0));
    }

    @Test
    void aNameIsOneShortLine() {
        for (String name : List.of(" ", "two\nlines", "x".repeat(101))) {
            assertThatThrownBy(() -> pool.named(name)).hasMessageContaining("one line of at most 100");
        }
    }

    @Test
    void timersGetTheNameAndTheOutcome() {
        pool.addTimer(new TaskTimer() {
            @Override
            public void waited(long nanos) {}

            @Override
            public void ran(long nanos) {}

            @Override
            public void ran(String task, long nanos, boolean failed) {
                ran.add(task + (failed ? " failed" : " succeeded"));
            }
        });
        pool.named("a").submit(this::throwFailure);
        pool.named("b").execute(() -> pool.reportFailure(failure));
        pool.named("c").execute(NOTHING);
        awaitRan("a failed", "b failed", "c succeeded");
    }

    @Test
    void aRunTimeoutShowsWhereTheTaskStood() {
        pool.reconfigure(s -> s.runTimeout(Duration.ofSeconds(1)));
        Gate gate = gate();
        pool.named("export").submit(gate);
        gate.awaitEntered(1);

        clock.advance(Duration.ofSeconds(1));

        atRest(pool);
        assertThat(pool.activity().recentFailures().get(0).stack())
                .anyMatch(frame -> frame.getClassName().equals(Gate.class.getName()));
        eventually(() -> assertThat(logged("run-timeout 1s: export.")).hasSize(1));
    }
}
