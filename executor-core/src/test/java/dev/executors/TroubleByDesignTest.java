package dev.executors;

import static dev.executors.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolRecorder.Point;
import dev.executors.internal.record.Excerpt;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What is trouble and what is meant to be so, and the seconds that an incident keeps. The test takes the readings. */
class TroubleByDesignTest extends PoolFixture {
    private static final Duration HOUR = Duration.ofHours(1);

    private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();
    private PoolRecorder recorder;

    @Test
    void aBatchThatBlocksItsCallerIsQuietWithinItsTargetWait() throws Exception {
        ManagedPool pool = record(pool(s -> s.coreSize(1)
                .queueCapacity(1)
                .rejectionPolicy(RejectionPolicy.BLOCK)
                .blockTimeout(HOUR)
                .targetWait(HOUR)));
        Gate batch = gate().occupy(pool, 1);
        pool.execute(NOTHING);
        Caller<Object> caller = start(() -> pool.execute(NOTHING));
        until(() -> pool.engine.hasCallerBlockedLongerThan(-1));

        pass(120);
        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.condition()).isEqualTo(PoolCondition.FULL);

        pool.reconfigure(s -> s.targetWait(Duration.ofSeconds(1)));
        pass(2);
        assertThat(recorder.troubles()).hasSize(1);
        batch.open();
        caller.result().get();
    }

    @Test
    void aCallerThatIsBlockedForTooLongIsTroubleEvenWithNoQueue() throws Exception {
        ManagedPool pool = record(pool(s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.BLOCK)));
        Gate batch = gate().occupy(pool, 1);
        Caller<Object> caller = start(() -> pool.execute(NOTHING));
        until(() -> pool.engine.hasCallerBlockedLongerThan(-1));

        pass(3);
        assertThat(recorder.troubles()).hasSize(1);
        batch.open();
        caller.result().get();
    }

    @Test
    void tasksThatTheirCallerRanAreNotTurnedAwayButStillCountForTheSize() {
        ManagedPool pool = record(pool(s -> s.coreSize(1)
                .queueCapacity(1)
                .rejectionPolicy(RejectionPolicy.CALLER_RUNS)
                .targetWait(HOUR)));
        gate().occupy(pool, 1);
        for (int i = 0; i < 11; i++) {
            pool.execute(NOTHING);
            pass(1);
        }

        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.timeline()).extracting(Point::turnedAway).containsOnly(0L);
        assertThat(logged("rejected a task")).isEmpty();
        assertThat(pool.taskStats()).extracting(TaskStats::turnedAway).containsOnly(0L);
        assertThat(recorder.recorder.samplesForAdvice().stream()
                        .mapToDouble(load -> load.turnedAway())
                        .sum())
                .isEqualTo(10);
    }

    @Test
    void aListenersLoopBesideShortTasksIsStuckOnlyIfOthersWait() {
        ManagedPool pool = record(pool(s -> s.coreSize(2)));
        gate().occupy(pool.named("listen"), 1);
        for (int i = 0; i < 10; i++) {
            pool.named("message").execute(NOTHING);
            int ended = i + 1;
            until(() -> pool.stats().completedTaskCount() == ended);
            pass(60);
        }
        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.condition()).isEqualTo(PoolCondition.UNKNOWN);

        gate().occupy(pool.named("listen"), 1);
        pool.named("message").execute(NOTHING);
        pass(2);
        assertThat(recorder.recorder.stuckAfter("listen")).isEqualTo(Duration.ofMinutes(1));
    }

    @Test
    void jobsThatAreDueTogetherAndALongFirstRunAreQuietWithinTheTargetWait() {
        ManagedScheduler scheduler = record(scheduler(s -> s.coreSize(1).targetWait(Duration.ofMinutes(10))));
        scheduler.execute(NOTHING);
        until(() -> scheduler.stats().completedTaskCount() == 1);
        gate().occupy(scheduler.named("nightly"), 1);
        scheduler.schedule(NOTHING, 0, TimeUnit.SECONDS);

        pass(590);
        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.condition()).isEqualTo(PoolCondition.OK);
        pass(20);
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void workThatIsHeldBackOnPurposeIsNoTroubleUntilOtherTasksWait() {
        ManagedPool pool = record(
                pool(s -> s.coreSize(2).task("export", Setting.MAX_RUNNING, 1).task("mail", Setting.PAUSED, true)));
        gate().occupy(pool.named("export"), 1);
        pool.named("export").execute(NOTHING);
        pool.named("mail").execute(NOTHING);

        pass(60);
        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.timeline())
                .extracting(Point::condition)
                .doesNotContain(PoolCondition.SATURATED, PoolCondition.STALLED);

        gate().occupy(pool.named("order"), 1);
        pool.named("order").execute(NOTHING);
        pass(3);
        assertThat(recorder.condition()).isEqualTo(PoolCondition.SATURATED);
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void aStallShowsTheAgeOfTheOldestAndKeepsItsOwnSeconds() {
        ManagedPool pool = record(pool(s -> s.coreSize(1)));
        clock.advance(HOUR);
        Excerpt excerpt = stall(pool, 15);
        for (int i = 0; i < 660; i++) {
            pool.execute(NOTHING);
            atRest(pool);
            pass(1);
        }

        List<Point> own = excerpt.points();
        assertThat(own.stream().mapToDouble(Point::seconds).sum()).isBetween(73.0, 77.0);
        assertThat(own)
                .filteredOn(point -> point.waiting() > 0)
                .hasSizeBetween(15, 16)
                .allMatch(point -> point.seconds() < 1.1);
        assertThat(own)
                .filteredOn(point -> point.waiting() > 0)
                .last()
                .returns(Duration.ofSeconds(15), Point::oldestRunning)
                .returns(Duration.ofSeconds(15), Point::oldestWait);
    }

    @Test
    void aLongIncidentKeepsItsEdgesByTheSecondInFewPoints() {
        Excerpt excerpt = stall(record(pool(s -> s.coreSize(1))), 3600);

        List<Point> own = excerpt.points();
        assertThat(own).hasSize(360).extracting(Point::end).isSorted();
        assertThat(own.stream().mapToDouble(Point::seconds).sum()).isBetween(3600.0, 3640.0);
        assertThat(own.subList(0, 120)).extracting(Point::seconds).containsOnly(1.0);
        assertThat(own.subList(240, 360)).extracting(Point::seconds).containsOnly(1.0);
        assertThat(own).allMatch(point -> point.seconds() < 60);
    }

    private Excerpt stall(ManagedPool pool, int seconds) {
        Gate hang = gate().occupy(pool, 1);
        pool.execute(NOTHING);
        pass(3);
        Excerpt excerpt =
                recorder.recorder.excerptFrom(recorder.troubles().get(0).began());
        pass(seconds - 3);
        hang.open();
        atRest(pool);
        pass(7);
        Instant ended = recorder.troubles().get(0).ended();
        excerpt.endAt(ended);
        return excerpt;
    }

    private <E extends ManagedExecutor> E record(E pool) {
        recorder = pool.recorder.acquire((task, nanos) -> due.add(task)).view;
        return pool;
    }

    private void pass(int seconds) {
        for (int i = 0; i < 4 * seconds; i++) {
            clock.advance(Duration.ofMillis(250));
            Runnable reading = due.poll();
            if (reading != null) {
                reading.run();
            }
        }
    }
}
