package dev.executors;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Triggers, suspension, and what a task that repeats takes from the thread that scheduled it. */
class RepeatingTasksTest extends PoolFixture {
    private static final ThreadLocal<String> USER = new ThreadLocal<>();

    private ManagedScheduler decorated(UnaryOperator<Runnable> decorator) {
        return checked.track(ManagedScheduler.builder("reports")
                .settings(settings(s -> s.coreSize(1)))
                .taskDecorator(decorator)
                .ticker(clock)
                .build());
    }

    private static void awaitRuns(ManagedScheduler scheduler, long runs) {
        Eventually.until(() -> scheduler.stats().completedTaskCount() >= runs);
        assertThat(atRest(scheduler).completedTaskCount()).isEqualTo(runs);
    }

    @Test
    void theTriggerChoosesEachRunAndTheEnd() throws Exception {
        ManagedScheduler scheduler = scheduler(s -> s.coreSize(1));
        Queue<Duration> delays = new ArrayDeque<>(List.of(ofSeconds(5), ofSeconds(-60), ofSeconds(2)));
        ScheduledFuture<?> future = scheduler.scheduleRepeatedly(this::throwFailure, ofSeconds(1), delays::poll);

        clock.advance(ofSeconds(1));
        awaitRuns(scheduler, 1);
        assertThat(future.getDelay(SECONDS)).isEqualTo(5);
        clock.advance(ofSeconds(5));
        awaitRuns(scheduler, 3);
        assertThat(future.isDone()).isFalse();
        clock.advance(ofSeconds(2));

        assertThat(future.get()).isNull();
        assertThat(atRest(scheduler)).returns(4L, PoolStats::failedTaskCount).returns(0, PoolStats::queueSize);
    }

    @Test
    void aTriggerThatThrowsEndsItsTaskAloud() {
        ManagedScheduler scheduler = scheduler(s -> s.coreSize(1));
        ScheduledFuture<?> future = scheduler.scheduleRepeatedly(NOTHING, ZERO, () -> {
            throw failure;
        });
        assertThat(causeOf(future)).isSameAs(failure);
        assertThat(logged("will not run again")).hasSize(1);
    }

    @Test
    void aRunTimeoutReachesNeitherTheTriggerNorTheNextRun() {
        ManagedScheduler scheduler = scheduler(s -> s.coreSize(1).runTimeout(ofSeconds(1)));
        Gate gate = gate();
        scheduler.scheduleRepeatedly(gate, ZERO, () -> {
            ran.add(Thread.currentThread().isInterrupted());
            return ZERO;
        });
        gate.awaitEntered(1);

        clock.advance(ofSeconds(2));

        gate.awaitEntered(2);
        assertThat(ran).containsExactly(false);
        assertThat(scheduler.stats().failedTaskCount()).isOne();
        scheduler.cancelPeriodic();
    }

    @Test
    void theTriggersOwnTimeIsNoPartOfTheRun() {
        ManagedScheduler scheduler = scheduler(s -> s.coreSize(1).runTimeout(ofSeconds(1)));
        Gate gate = gate();
        scheduler.scheduleRepeatedly(NOTHING, ZERO, () -> {
            gate.run();
            return ofSeconds(60);
        });
        gate.awaitEntered(1);

        clock.advance(ofSeconds(2));
        scheduler.reconfigure(s -> s.runTimeout(Duration.ofMillis(1))); // acts before it returns
        gate.open();

        awaitRuns(scheduler, 1);
        assertThat(gate.interrupts()).isZero();
    }

    @Test
    void aRunThatTheDecoratorRefusesIsFollowedByTheNext() {
        AtomicBoolean refusing = new AtomicBoolean(true);
        ManagedScheduler scheduler = decorated(task -> refusing.getAndSet(false) ? this::throwFailure : task);
        scheduler.scheduleRepeatedly(task("ran"), ZERO, () -> ofSeconds(1));
        awaitRuns(scheduler, 1);
        assertThat(ran).isEmpty();

        clock.advance(ofSeconds(1));

        awaitRuns(scheduler, 2);
        assertThat(ran).containsExactly("ran");
        assertThat(scheduler.stats().failedTaskCount()).isOne();
    }

    @Test
    void onlyATaskThatRunsOnceIsDecoratedByTheThreadThatScheduledIt() {
        ManagedScheduler scheduler = decorated(task -> {
            String user = USER.get();
            return () -> {
                ran.add(String.valueOf(user));
                task.run();
            };
        });
        USER.set("ann");
        try {
            scheduler.schedule(NOTHING, 1, SECONDS);
            scheduler.scheduleAtFixedRate(NOTHING, 2, 60, SECONDS);
            scheduler.scheduleWithFixedDelay(NOTHING, 3, 60, SECONDS);
            scheduler.scheduleRepeatedly(NOTHING, ofSeconds(4), () -> null);
        } finally {
            USER.remove();
        }

        clock.advance(ofSeconds(4));

        awaitRan("ann", "null", "null", "null");
    }

    @Test
    void suspensionHoldsTasksBackAndIsNoSetting() {
        ManagedScheduler scheduler = scheduler(s -> s.coreSize(1));
        Heard heard = Heard.on(scheduler);
        scheduler.setSuspended(true);
        scheduler.execute(task("held"));
        assertThat(heard.events).isEmpty();

        scheduler.pause();
        scheduler.resume();
        assertThat(scheduler.stats()).returns(1, PoolStats::queueSize).returns(0, PoolStats::activeCount);
        scheduler.pause();
        scheduler.setSuspended(false);
        assertThat(scheduler.stats()).returns(1, PoolStats::queueSize).returns(0, PoolStats::activeCount);
        scheduler.resume();

        awaitRan("held");
    }
}
