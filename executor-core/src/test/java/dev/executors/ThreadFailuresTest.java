package dev.executors;

import static dev.executors.Eventually.eventually;
import static dev.executors.Eventually.until;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An error strikes one of the pool's own threads, outside any task. The thread reports it and goes on. */
class ThreadFailuresTest extends PoolFixture {
    private final RiggedTicker rigged = new RiggedTicker(clock);

    @Test
    void aWorkerSurvivesRunningOutOfMemoryAfterATask() {
        ManagedPool pool = pool(settings -> settings.coreSize(1), builder -> builder.ticker(rigged));

        pool.execute(() -> rigged.onNextReading.set(() -> {
            throw new OutOfMemoryError("The test's own.");
        }));
        pool.execute(task("next"));

        awaitRan("next");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWorkerSurvivesRunningOutOfMemoryOnItsWayToSleep(boolean whileTiming) throws Exception {
        ManagedPool pool = pool(settings -> settings.coreSize(1), builder -> builder.ticker(rigged));
        Runnable noMemory = () -> {
            ran.add("no memory");
            throw new OutOfMemoryError("The test's own.");
        };
        // The first reading times the task, and the second is the engine's.
        pool.execute(() -> rigged.onNextReading.set(whileTiming ? noMemory : () -> rigged.onNextReading.set(noMemory)));
        awaitRan("no memory");

        pool.submit(task("next")).get();

        assertThat(atRest(pool)).returns(2L, PoolStats::completedTaskCount).returns(0L, PoolStats::failedTaskCount);
    }

    @Test
    void theTimerSurvivesRunningOutOfMemory() {
        ManagedScheduler scheduler = riggedScheduler();
        scheduler.schedule(task("due"), 5, MILLISECONDS);
        until(() -> clock.isAwaitedUntil(Duration.ofMillis(5)));
        rigged.onNextWakeUp.set(() -> {
            throw new OutOfMemoryError("The test's own.");
        });

        clock.wakeThoseWaitingFor(Duration.ofMillis(5));
        until(() -> rigged.onNextWakeUp.get() == NOTHING);
        clock.advance(Duration.ofMillis(5));

        awaitRan("due");
    }

    @Test
    void theTimerReportsAnyOtherErrorAndGoesOn() {
        ManagedScheduler scheduler = riggedScheduler();
        scheduler.schedule(task("due"), 5, MILLISECONDS);
        until(() -> clock.isAwaitedUntil(Duration.ofMillis(5)));
        rigged.onNextWakeUp.set(this::throwError);

        clock.wakeThoseWaitingFor(Duration.ofMillis(5));
        awaitReport();
        clock.advance(Duration.ofMillis(5));

        awaitRan("due");
    }

    @Test
    void aWorkerReportsItAndGoesOn() {
        ManagedPool pool = pool(settings -> settings.coreSize(1).prestart(true), builder -> builder.ticker(rigged));
        awaitAsleep(pool);
        rigged.onNextWakeUp.set(this::throwError);

        pool.execute(task("next"));

        awaitReport();
        awaitRan("next");
    }

    @Test
    void aCallbackThreadReportsItAndThePoolStillTerminates() throws Exception {
        ManagedPool pool = pool(
                settings -> settings.queueTimeout(Duration.ofSeconds(1)).paused(true),
                builder -> builder.ticker(rigged));
        pool.execute(NOTHING);
        pool.addListener(new PoolListener() {
            @Override
            public void taskDropped(ManagedExecutor pool, Object task, DropReason reason) {
                rigged.onNextReading.set(ThreadFailuresTest.this::throwError);
            }
        });

        clock.advance(Duration.ofSeconds(1));

        awaitReport();
        pool.shutdown();
        assertThat(pool.awaitTermination(20, SECONDS)).isTrue();
    }

    private void throwError() {
        throw new LinkageError("The test's own.");
    }

    private void awaitReport() {
        eventually(() -> assertThat(logged("one of its own threads"))
                .singleElement()
                .satisfies(line -> assertThat(line.getThrown()).isInstanceOf(LinkageError.class)));
    }

    private ManagedScheduler riggedScheduler() {
        return checked.track(ManagedScheduler.builder("reports")
                .settings(PoolSettings.singleScheduled())
                .ticker(rigged)
                .build());
    }
}
