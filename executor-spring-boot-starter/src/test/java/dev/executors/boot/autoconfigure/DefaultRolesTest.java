package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedScheduler;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.SpringTasksTest.Jobs;
import dev.executors.boot.autoconfigure.SpringTasksTest.Work;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskSchedulerCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskExecutor;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;

/** A pool in the place of Spring's default serves as that did, and takes nothing away. */
@ExtendWith(OutputCaptureExtension.class)
class DefaultRolesTest {
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withUserConfiguration(Work.class, Jobs.class)
            .withPropertyValues("executors.pools.mail.core-size=1", "executors.schedulers.cleanup.core-size=1");
    private final ApplicationContextRunner withPrimaries =
            runner.withPropertyValues("executors.primary-pool=mail", "executors.primary-scheduler=cleanup");
    private final List<String> calls = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @CsvSource({
        "taskExecutor, false",
        "taskExecutor, true",
        "task-executor, false",
        "applicationTaskExecutor, false",
        "applicationTaskExecutor, true"
    })
    void aPoolWithTheDefaultsNameServesWhatIsUnqualified(String name, boolean primary, CapturedOutput output) {
        runner.withPropertyValues("executors.pools.%s.core-size=1".formatted(name))
                .withPropertyValues(primary ? new String[] {"executors.primary-pool=" + name} : new String[0])
                .run(context -> {
                    assertRanOn(name, context.getBean(Work.class).unqualified());
                    assertRanOn("scheduling-", context.getBean(Jobs.class).unqualified);
                    assertThat(context.getBean(PoolRegistry.class).pools())
                            .extracting(RegisteredPool::name)
                            .containsExactlyInAnyOrder(name, "mail", "cleanup", "taskScheduler");
                    assertThat(output).doesNotContain("WARN");
                });
    }

    record ByType(AsyncTaskExecutor any) {}

    @Test
    void itIsFoundByTypeAndServesAConfigurerThatChoosesNoExecutor() {
        StarterContexts.runner()
                .withUserConfiguration(Work.class)
                .withPropertyValues("executors.pools.taskExecutor.core-size=1", "executors.pools.mail.core-size=1")
                .withBean(ByType.class)
                .withBean(AsyncConfigurer.class, () -> new AsyncConfigurer() {})
                .run(context -> {
                    assertThat(context.getBean(ByType.class).any()).isSameAs(context.getBean("taskExecutor"));
                    assertThat(context.getBeansOfType(TaskExecutor.class)).containsOnlyKeys("taskExecutor");
                    assertRanOn("taskExecutor-", context.getBean(Work.class).unqualified());
                });
    }

    @Test
    void bootsExecutorStaysIfItIsForced() {
        runner.withPropertyValues("executors.pools.taskExecutor.core-size=1", "spring.task.execution.mode=force")
                .run(context -> assertRanOn("task-", context.getBean(Work.class).unqualified()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"executors.same-thread=false", "executors.primary-scheduler=taskScheduler"})
    void aSchedulerWithTheDefaultsNameServesWhatIsUnqualified(String more) {
        runner.withPropertyValues("executors.schedulers.taskScheduler.core-size=1", more)
                .run(context -> {
                    assertRanOn("taskScheduler-", context.getBean(Jobs.class).unqualified);
                    assertRanOn("task-", context.getBean(Work.class).unqualified());
                    assertThat(context.getBean(TaskScheduler.class)).isInstanceOf(ManagedScheduler.class);
                });
    }

    @Test
    void aNamedSchedulerWinsOverTheOneThatAConfigurerChose() {
        var chosen = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "chosen"));
        try {
            runner.withBean(SchedulingConfigurer.class, () -> registrar -> registrar.setScheduler(chosen))
                    .run(context -> {
                        assertRanOn("chosen", context.getBean(Jobs.class).unqualified);
                        assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
                    });
        } finally {
            chosen.shutdownNow();
        }
    }

    @Test
    void aCustomizersErrorHandlerAndClockApply() {
        Clock clock = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
        CompletableFuture<Throwable> handled = new CompletableFuture<>();
        RuntimeException failure = new IllegalStateException();
        withPrimaries
                .withBean(ThreadPoolTaskSchedulerCustomizer.class, () -> scheduler -> {
                    scheduler.setErrorHandler(handled::complete);
                    scheduler.setClock(clock);
                })
                .run(context -> {
                    TaskScheduler scheduler = context.getBean(TaskScheduler.class);
                    scheduler.scheduleWithFixedDelay(
                            () -> {
                                throw failure;
                            },
                            Duration.ofHours(1));

                    assertThat(handled.get(30, SECONDS)).isSameAs(failure);
                    assertThat(scheduler.getClock()).isSameAs(clock);
                    await().until(() ->
                            context.getBean(ManagedScheduler.class).stats().failedTaskCount() == 1);
                });
    }

    @Test
    void anErrorHandlerThatThrowsEndsTheJobAsInSpring() {
        RuntimeException fatal = new IllegalStateException();
        withPrimaries
                .withBean(
                        ThreadPoolTaskSchedulerCustomizer.class,
                        () -> scheduler -> scheduler.setErrorHandler(failure -> {
                            throw fatal;
                        }))
                .run(context -> {
                    Future<?> job = context.getBean(TaskScheduler.class)
                            .scheduleAtFixedRate(() -> Integer.parseInt("many"), Duration.ofMillis(1));
                    assertThat(job)
                            .failsWithin(30, SECONDS)
                            .withThrowableThat()
                            .havingCause()
                            .isSameAs(fatal);
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPostProcessorsDecoratorApplies(boolean bootHadAnExecutor) {
        (bootHadAnExecutor ? withPrimaries : withPrimaries.withBean("legacy", SyncTaskExecutor.class))
                .withBean(
                        BeanPostProcessor.class,
                        () -> onSpringsExecutor((executor, name) -> {
                            executor.setTaskDecorator(recording("tenant of " + name));
                            return executor;
                        }))
                .run(context -> {
                    assertRanOn("mail-", context.getBean(Work.class).unqualified());
                    assertThat(calls)
                            .contains("tenant of applicationTaskExecutor")
                            .hasSize(1);
                });
    }

    @Test
    void aDecoratorBeanAppliesOnce() {
        withPrimaries.withBean(TaskDecorator.class, () -> recording("shared")).run(context -> {
            assertRanOn("cleanup-", context.getBean(Jobs.class).unqualified);
            assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
            assertRanOn("mail-", context.getBean(Work.class).unqualified());
            assertThat(calls).containsExactly("shared", "shared", "shared");
        });
    }

    @Test
    void itAppliesTooWhereTheApplicationHasItsOwnBuilder() {
        withPrimaries
                .withBean(
                        ThreadPoolTaskExecutorBuilder.class,
                        () -> new ThreadPoolTaskExecutorBuilder()
                                .taskDecorator(new CompositeTaskDecorator(List.of(recording("built")))))
                .withBean(TaskDecorator.class, () -> recording("shared"))
                .run(context -> {
                    assertRanOn("cleanup-", context.getBean(Jobs.class).unqualified);
                    assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
                    calls.clear();
                    assertRanOn("mail-", context.getBean(Work.class).unqualified());
                    assertThat(calls).containsExactly("built", "shared");
                });
    }

    @Test
    void severalDecoratorBeansApplyAsOnAnyOtherPool() {
        withPrimaries
                .withPropertyValues("executors.pools.other.core-size=1")
                .withBean("first", TaskDecorator.class, () -> recording("first"), bean -> bean.setPrimary(true))
                .withBean("second", TaskDecorator.class, () -> recording("second"))
                .run(context -> {
                    assertRanOn("cleanup-", context.getBean(Jobs.class).unqualified);
                    assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
                    calls.clear();
                    context.getBean("other", AsyncTaskExecutor.class)
                            .submit(() -> {})
                            .get();
                    List<String> onOther = List.copyOf(calls);
                    calls.clear();
                    assertRanOn("mail-", context.getBean(Work.class).unqualified());
                    assertThat(calls).contains("first").isEqualTo(onOther);
                });
    }

    @Test
    void aScheduledMethodThatNamesAPoolStopsTheStart() {
        StarterContexts.runner()
                .withUserConfiguration(Jobs.class)
                .withPropertyValues("executors.pools.cleanup.core-size=1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("onCleanup", "'cleanup'", "executors.schedulers"));
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void soDoesThatOfACustomizerForVirtualThreads() {
        withPrimaries
                .withPropertyValues("spring.threads.virtual.enabled=true")
                .withBean(
                        SimpleAsyncTaskExecutorCustomizer.class,
                        () -> executor -> executor.setTaskDecorator(recording("tenant")))
                .run(context -> {
                    assertRanOn("mail-", context.getBean(Work.class).unqualified());
                    assertThat(calls).containsExactly("tenant");
                });
    }

    @Test
    void aWrapperThatThePoolWouldLoseStopsTheStart() {
        assertStopsUntilSet(
                withPrimaries.withBean(
                        BeanPostProcessor.class,
                        () -> onSpringsExecutor(
                                (executor, name) -> new DelegatingSecurityContextAsyncTaskExecutor(executor))),
                "DelegatingSecurityContextAsyncTaskExecutor",
                "executors.pools.mail.task-decorator",
                "none");
    }

    @Test
    void soDoesARejectionHandlerOrAThreadFactory() {
        assertStopsUntilSet(
                withPrimaries.withBean(
                        ThreadPoolTaskExecutorCustomizer.class,
                        () -> executor ->
                                executor.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy())),
                "CallerRunsPolicy",
                "executors.pools.mail.rejection-policy",
                "caller-runs");
        assertStopsUntilSet(
                withPrimaries.withBean(
                        ThreadPoolTaskSchedulerCustomizer.class,
                        () -> scheduler -> scheduler.setThreadFactory(Executors.defaultThreadFactory())),
                "DefaultThreadFactory",
                "executors.schedulers.cleanup.thread-factory",
                "none");
    }

    private static void assertStopsUntilSet(ApplicationContextRunner runner, String lost, String key, String value) {
        runner.run(context -> assertThat(context).getFailure().hasMessageContainingAll(lost, "Set " + key));
        runner.withPropertyValues(key + "=" + value)
                .run(context -> assertThat(context).hasNotFailed());
    }

    private static BeanPostProcessor onSpringsExecutor(BiFunction<ThreadPoolTaskExecutor, String, Object> change) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof ThreadPoolTaskExecutor executor ? change.apply(executor, name) : bean;
            }
        };
    }

    private TaskDecorator recording(String label) {
        return task -> () -> {
            calls.add(label);
            task.run();
        };
    }

    private static void assertRanOn(String prefix, Future<String> thread) throws Exception {
        assertThat(thread.get(30, SECONDS)).startsWith(prefix);
    }
}
