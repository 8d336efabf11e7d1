package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.DropReason;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import dev.executors.boot.CapturedLog;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/** The pools' own timeout is an hour, so a drain that waits it out fails by the tests' timeout. */
@Timeout(60)
@ExtendWith(CapturedLog.class)
class PoolLifecycleTest {
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withPropertyValues(
                    "executors.defaults.shutdown-timeout=1h", "executors.pools.first.core-size=1",
                    "executors.pools.second.core-size=1", "executors.schedulers.reports.core-size=1");
    private final CountDownLatch gate = new CountDownLatch(1);

    @Test
    void poolsThatFeedEachOtherFinishTheirWork(CapturedOutput output) {
        runner.run(context -> {
            ManagedPool first = pool(context, "first");
            ManagedPool second = pool(context, "second");
            AtomicInteger hops = new AtomicInteger();
            second.submit(afterGate(() -> second.submit(() -> hop(first, second, hops))));

            Future<?> closed = closeUntilDraining(context, output);
            gate.countDown();
            closed.get();

            assertThat(hops).hasValue(5000);
            assertThat(first.isTerminated() && second.isTerminated()).isTrue();
        });
    }

    private static void hop(ManagedPool to, ManagedPool from, AtomicInteger hops) {
        if (hops.incrementAndGet() < 5000) {
            to.execute(() -> hop(from, to, hops));
        }
    }

    @Test
    void aPoolThatIsPausedDuringTheWaitStillDrains(CapturedOutput output) {
        runner.run(context -> {
            ManagedPool first = pool(context, "first");
            first.submit(afterGate(() -> first.reconfigure(settings -> settings.paused(true))));
            Future<String> behind = first.submit(() -> "ran");

            Future<?> closed = closeUntilDraining(context, output);
            gate.countDown();
            closed.get();

            assertThat(behind.get()).isEqualTo("ran");
        });
    }

    @Test
    void aDrainingTaskCanStillWaitForAShortDelay(CapturedOutput output) {
        runner.run(context -> {
            ManagedScheduler reports = context.getBean("reports", ManagedScheduler.class);
            Future<String> retried = pool(context, "first")
                    .submit(afterGate(() ->
                            reports.schedule(() -> "retried", 100, MILLISECONDS).get()));

            Future<?> closed = closeUntilDraining(context, output);
            gate.countDown();
            closed.get();

            assertThat(retried.get()).isEqualTo("retried");
        });
    }

    @Test
    void atFirstWorkMayComeBackThroughAnyThread(CapturedOutput output) {
        runner.run(context -> {
            ManagedPool second = pool(context, "second");
            Future<String> answer = pool(context, "first")
                    .submit(afterGate(() -> CompletableFuture.supplyAsync(
                                    () -> "answered", CompletableFuture.delayedExecutor(10, MILLISECONDS, second))
                            .get()));

            Future<?> closed = closeUntilDraining(context, output);
            gate.countDown();
            closed.get();

            assertThat(answer.get()).isEqualTo("answered");
        });
    }

    @Test
    void aProducerThatNobodyStopsIsTurnedAwayInTimeForTheBacklog() {
        runner.withPropertyValues(
                        "executors.pools.first.shutdown-timeout=6s",
                        "executors.pools.first.queue-capacity=5",
                        "executors.pools.first.rejection-policy=block")
                .run(context -> {
                    ManagedPool first = pool(context, "first");
                    first.submit(afterGate(() -> null));
                    Future<?> producer = CompletableFuture.runAsync(
                                    () -> {
                                        while (true) {
                                            first.execute(() -> {});
                                        }
                                    },
                                    task -> new Thread(task).start())
                            .whenComplete((never, rejected) -> gate.countDown());
                    await().until(() -> first.stats().queueSize() == 5);

                    context.close();

                    assertThat(producer)
                            .failsWithin(30, SECONDS)
                            .withThrowableThat()
                            .withCauseInstanceOf(RejectedExecutionException.class);
                    assertThat(first.stats().completedTaskCount()).isEqualTo(6);
                    assertThat(first.stats().droppedTaskCount()).isZero();
                });
    }

    @Test
    void aPausedPoolDrains() {
        runner.withPropertyValues("executors.pools.first.paused=true").run(context -> {
            Future<String> held = pool(context, "first").submit(() -> "ran");
            context.close();
            assertThat(held).isDone();
            assertThat(held.get()).isEqualTo("ran");
        });
    }

    @Test
    void whatMissesTheDeadlineIsCancelledCountedAndLogged(CapturedOutput output) {
        runner.withPropertyValues("executors.pools.first.shutdown-timeout=50ms").run(context -> {
            ManagedPool first = pool(context, "first");
            Future<?> stuck = first.submit(afterGate(() -> null));
            Future<?> queued = first.submit(() -> {});
            Future<String> patient = pool(context, "second").submit(() -> {
                first.awaitTermination(1, HOURS);
                return "ran";
            });
            await().until(() -> first.activity().running().size() == 1);

            context.close();

            assertThat(stuck)
                    .failsWithin(Duration.ZERO)
                    .withThrowableThat()
                    .withCauseInstanceOf(InterruptedException.class);
            assertThat(queued).isCancelled();
            assertThat(patient.get()).isEqualTo("ran");
            assertThat(first.stats().dropped()).containsEntry(DropReason.STOPPED, 1L);
            assertThat(output)
                    .contains("Stopped pool 'first' because its shutdown-timeout of 50ms has passed: "
                            + "cancelled 1 queued tasks and interrupted 1 running");
        });
    }

    /** One after another, the first pool would wait its whole hour for the second to be stopped. */
    @Test
    void allPoolsShareOneWait() {
        runner.withPropertyValues("executors.pools.second.shutdown-timeout=50ms")
                .run(context -> {
                    ManagedPool second = pool(context, "second");
                    second.submit(afterGate(() -> null));
                    Future<Boolean> sawTheOtherEnd =
                            pool(context, "first").submit(() -> second.awaitTermination(1, HOURS));

                    context.close();

                    assertThat(sawTheOtherEnd.get()).isTrue();
                });
    }

    @Test
    void tasksDueLaterAreCancelledAtOnce(CapturedOutput output) {
        runner.run(context -> {
            ManagedScheduler reports = context.getBean("reports", ManagedScheduler.class);
            Future<?> later = reports.schedule(() -> {}, 1, HOURS);
            Future<?> restless = reports.scheduleAtFixedRate(PoolLifecycleTest::work, 0, 1, MILLISECONDS);

            context.close();

            assertThat(later).isCancelled();
            assertThat(restless).isCancelled();
            assertThat(output).contains("Stopping scheduler 'reports': cancelled 1 tasks that were not due yet");
        });
    }

    @Test
    void aTriggerThatIsAlwaysDueDoesNotHoldUpTheStop() {
        runner.withPropertyValues("executors.primary-scheduler=reports")
                .withUserConfiguration(AlwaysDue.class)
                .run(context -> {
                    ManagedScheduler reports = context.getBean("reports", ManagedScheduler.class);
                    await().until(() -> reports.stats().completedTaskCount() > 1);
                    context.close();
                    assertThat(reports.isTerminated()).isTrue();
                });
    }

    @Test
    void aTaskCanCloseTheContext() {
        runner.run(context -> {
            ManagedPool first = pool(context, "first");
            first.submit(context::close).get();
            assertThat(first.awaitTermination(30, SECONDS)).isTrue();
        });
    }

    @Test
    void poolsOutliveAPauseAndARestartOfTheContext() {
        runner.run(context -> {
            ManagedPool first = pool(context, "first");
            context.pause();
            context.restart();
            assertThat(first.submit(() -> "after a pause").get()).isEqualTo("after a pause");
            context.stop();
            context.start();
            assertThat(first.submit(() -> "after a stop").get()).isEqualTo("after a stop");

            context.stop();
            first.pause();
            Future<String> held = first.submit(() -> "drained");
            context.close();
            assertThat(held.get()).isEqualTo("drained");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void schedulersRestWhileTheContextIsPausedOrStopped(boolean paused) {
        runner.run(context -> {
            ManagedScheduler reports = context.getBean("reports", ManagedScheduler.class);
            context.getBean("reports", TaskScheduler.class)
                    .scheduleWithFixedDelay(PoolLifecycleTest::work, Duration.ofMillis(1));
            await().until(() -> reports.stats().completedTaskCount() > 1);

            if (paused) {
                context.pause();
            } else {
                context.stop();
            }
            long runs = reports.stats().completedTaskCount();
            await().until(() -> reports.stats().oldestWait().toMillis() > 20);
            assertThat(reports.stats().completedTaskCount()).isEqualTo(runs);
            assertThat(Configs.pool(context, "reports").history()).isEmpty();

            context.start();
            await().until(() -> reports.stats().completedTaskCount() > runs);
        });
    }

    @Test
    void aSchedulerThatRestsStillDrains() {
        runner.run(context -> {
            ManagedScheduler reports = context.getBean("reports", ManagedScheduler.class);
            context.stop();
            Future<String> held = reports.submit(() -> "drained");
            context.close();
            assertThat(held.get()).isEqualTo("drained");
        });
    }

    @EnableAsync
    static class Exports {
        @Async("second")
        CompletableFuture<Boolean> export(CountDownLatch gate) throws InterruptedException {
            return CompletableFuture.completedFuture(gate.await(1, HOURS));
        }
    }

    @Test
    void aTaskThatJoinsTheFuturesOfAnotherPoolEndsAtTheDeadline() {
        runner.withUserConfiguration(Exports.class)
                .withPropertyValues("executors.pools.second.shutdown-timeout=50ms")
                .run(context -> {
                    CompletableFuture<?>[] exports = new CompletableFuture<?>[400];
                    for (int i = 0; i < exports.length; i++) {
                        exports[i] = context.getBean(Exports.class).export(gate);
                    }
                    ManagedPool first = pool(context, "first");
                    first.submit(() -> CompletableFuture.allOf(exports).join());

                    context.close();

                    assertThat(exports).allMatch(CompletableFuture::isCompletedExceptionally);
                    assertThat(first.isTerminated()).isTrue();
                });
    }

    @Test
    void aLazyPoolThatIsFirstUsedDuringTheStopIsDrainedToo() {
        CompletableFuture<Future<?>> stuck = new CompletableFuture<>();
        PoolSettings brief =
                PoolSettings.builder().shutdownTimeout(Duration.ofMillis(50)).build();
        runner.withBean(
                        "late",
                        ManagedPool.class,
                        () -> ManagedPool.builder("late").settings(brief).build(),
                        bean -> bean.setLazyInit(true))
                .run(context -> {
                    context.addApplicationListener(event -> {
                        if (event instanceof ContextClosedEvent) {
                            stuck.complete(pool(context, "late").submit(afterGate(() -> null)));
                        }
                    });
                    context.close();
                    assertThat(stuck.getNow(null)).isDone();
                });
    }

    @Test
    void aFailedStartLeavesNoThreads() {
        runner.withPropertyValues("executors.pools.doomed.prestart=true")
                .withUserConfiguration(Broken.class)
                .run(context -> assertThat(context).getFailure().hasRootCauseMessage("doomed has 8 threads"));
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(it -> it.getName().startsWith("doomed-")));
    }

    private <T> Callable<T> afterGate(Callable<T> task) {
        return () -> {
            gate.await();
            return task.call();
        };
    }

    private static Future<?> closeUntilDraining(ConfigurableApplicationContext context, CapturedOutput output) {
        Future<?> closed = CompletableFuture.runAsync(context::close, task -> new Thread(task).start());
        await().until(() -> output.getAll().contains("Waiting up to 1h for pool"));
        return closed;
    }

    private static ManagedPool pool(ApplicationContext context, String name) {
        return context.getBean(name, ManagedPool.class);
    }

    private static void work() {
        LockSupport.parkNanos(MILLISECONDS.toNanos(5));
    }

    @EnableScheduling
    static class AlwaysDue implements SchedulingConfigurer {
        @Override
        public void configureTasks(ScheduledTaskRegistrar tasks) {
            tasks.addTriggerTask(PoolLifecycleTest::work, context -> Instant.now());
        }
    }

    static class Broken {
        Broken(ManagedPool doomed) {
            throw new IllegalStateException("doomed has " + doomed.stats().poolSize() + " threads");
        }
    }
}
