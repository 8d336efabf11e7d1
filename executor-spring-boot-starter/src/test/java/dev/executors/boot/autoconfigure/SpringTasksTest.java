package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolListener;
import dev.executors.boot.internal.ExecutorWiringException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.support.PeriodicTrigger;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class SpringTasksTest {
    private static final String[] POOLS = {
        "executors.pools.orders.core-size=1", "executors.pools.mail.core-size=1",
        "executors.schedulers.reports.core-size=1", "executors.schedulers.cleanup.core-size=1"
    };

    private final ApplicationContextRunner runner =
            StarterContexts.runner().withPropertyValues(POOLS).withUserConfiguration(Work.class, Jobs.class);

    @Nested
    class Primaries {

        @Test
        void withoutThemBootsOwnServeWhatIsUnqualified() {
            runner.run(context -> {
                assertThat(context.getBean("applicationTaskExecutor")).isInstanceOf(ThreadPoolTaskExecutor.class);
                assertThat(context.getBean("taskScheduler")).isInstanceOf(ThreadPoolTaskScheduler.class);
                assertRanOn("task-", context.getBean(Work.class).unqualified());
                assertRanOn("mail-", context.getBean(Work.class).onMail());
                assertRanOn("scheduling-", context.getBean(Jobs.class).unqualified);
                assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
            });
        }

        @ParameterizedTest
        @ValueSource(strings = {"auto", "force"})
        void theyServeWhatIsUnqualified(String mode) {
            runner.withPropertyValues(
                            "executors.primary-pool=orders",
                            "executors.primary-scheduler=reports",
                            "spring.task.execution.mode=" + mode)
                    .run(context -> {
                        assertRanOn("orders-", context.getBean(Work.class).unqualified());
                        assertRanOn("mail-", context.getBean(Work.class).onMail());
                        assertRanOn("reports-", context.getBean(Jobs.class).unqualified);
                        assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
                    });
        }

        @Test
        void everySpellingOfTheirKeysThatIsAcceptedCounts() {
            runner.withPropertyValues("executors.primary.pool=orders")
                    .run(context ->
                            assertRanOn("orders-", context.getBean(Work.class).unqualified()));
        }

        @Test
        void eachLeavesTheOtherToBoot() {
            runner.withPropertyValues("executors.primary-scheduler=reports")
                    .run(context ->
                            assertRanOn("task-", context.getBean(Work.class).unqualified()));
            runner.withPropertyValues("executors.primary-pool=orders")
                    .run(context -> assertRanOn("scheduling-", context.getBean(Jobs.class).unqualified));
        }

        @Test
        void theyWinOverTheApplicationsOtherExecutors() {
            runner.withPropertyValues("executors.primary-pool=orders", "executors.primary-scheduler=reports")
                    .withBean("legacy", ThreadPoolTaskScheduler.class)
                    .run(context -> {
                        assertRanOn("orders-", context.getBean(Work.class).unqualified());
                        assertRanOn("reports-", context.getBean(Jobs.class).unqualified);
                    });
        }

        @Test
        void aRivalForThePlaceStopsTheStart() {
            ApplicationContextRunner primary = runner.withPropertyValues("executors.primary-pool=orders");
            primary.withBean("taskExecutor", SyncTaskExecutor.class)
                    .run(context -> assertThat(context)
                            .getFailure()
                            .hasMessageContainingAll(
                                    "executors.primary-pool makes 'orders'", "the bean named 'taskExecutor'"));
            primary.withBean("legacy", SyncTaskExecutor.class, SyncTaskExecutor::new, bean -> bean.setPrimary(true))
                    .run(context ->
                            assertThat(context).getFailure().hasMessageContaining("the @Primary bean 'legacy'"));
        }

        @Test
        void thePrimaryPoolServesMvc() {
            StarterContexts.mvcRunner()
                    .withPropertyValues(POOLS)
                    .withPropertyValues("executors.primary-pool=orders")
                    .withUserConfiguration(Controller.class)
                    .run(context -> assertThat(MockMvcBuilders.webAppContextSetup(context)
                                    .build()
                                    .perform(get("/thread"))
                                    .andReturn()
                                    .getAsyncResult(10_000))
                            .asString()
                            .startsWith("orders-"));
        }
    }

    @Nested
    class AsyncNames {

        @Test
        void aTypoStopsTheStartAndSuggestsTheNearestName() {
            runner.withUserConfiguration(Typo.class, TypoOnClass.class).run(context -> {
                FailureAnalysis analysis = new ExecutorWiringException.Analyzer().analyze(context.getStartupFailure());
                assertThat(analysis.getDescription().lines())
                        .containsExactly(
                                "@Async(\"mial\") on " + TypoOnClass.class.getName()
                                        + " names no executor. Did you mean \"mail\"?",
                                "@Async(\"ordrs\") on " + Typo.class.getName()
                                        + ".place names no executor. Did you mean \"orders\"?");
                assertThat(analysis.getAction()).contains("mail, orders", "executors.pools");
            });
        }

        @Test
        void aLazyBeanIsCheckedToo() {
            runner.withBean("typo", Typo.class, Typo::new, bean -> bean.setLazyInit(true))
                    .run(context -> assertThat(context).getFailure().hasMessageContaining("ordrs"));
        }

        @Test
        void aBeanBehindAnInterfaceIsCheckedToo() {
            runner.withUserConfiguration(TypoBehindInterface.class)
                    .run(context -> assertThat(context).getFailure().hasMessageContaining("ordrs"));
        }

        @Test
        void aBeanThatIsNoExecutorDoesNotCount() {
            runner.withUserConfiguration(Typo.class)
                    .withBean("ordrs", String.class)
                    .run(context -> assertThat(context).getFailure().hasMessageContaining("names no executor"));
        }

        @Test
        void placeholdersAliasesAndQualifiersPass() {
            runner.withUserConfiguration(OtherNames.class)
                    .withPropertyValues("shop.pool=orders")
                    .run(context -> assertRanOn(
                            "orders-", context.getBean(OtherNames.class).byPlaceholder()));
        }

        @Test
        void nothingIsCheckedWithoutPoolsOrWithoutEnableAsync() {
            StarterContexts.runner()
                    .withUserConfiguration(Work.class, Typo.class)
                    .run(context -> assertThat(context).hasNotFailed());
            StarterContexts.runner()
                    .withPropertyValues(POOLS)
                    .withUserConfiguration(Typo.class)
                    .run(context -> assertThat(context).hasNotFailed());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTriggerBehindSpringsOwnAdapterSurvivesARunTimeout(boolean beforeItStarts) {
        runner.withPropertyValues("executors.schedulers.reports.run-timeout=20ms")
                .run(context -> {
                    ManagedScheduler reports = context.getBean("reports", ManagedScheduler.class);
                    reports.addListener(new PoolListener() {
                        @Override
                        public void beforeTask(ManagedExecutor pool, Object task) {
                            while (beforeItStarts && !Thread.currentThread().isInterrupted()) {
                                LockSupport.park();
                            }
                        }
                    });
                    Future<?> job = new ConcurrentTaskScheduler(reports)
                            .schedule(LockSupport::park, new PeriodicTrigger(Duration.ofMillis(1)));
                    await().until(() -> reports.stats().failedTaskCount() > 5);
                    job.cancel(true);
                });
    }

    @EnableScheduling
    static class OwnScheduler {
        @Bean
        static ManagedScheduler own() {
            return ManagedScheduler.builder("own").build();
        }

        @Scheduled(fixedDelayString = "PT1H")
        @Scheduled(fixedDelayString = "PT1H", scheduler = "own")
        void fail() {
            throw new IllegalStateException();
        }
    }

    @Test
    void aSchedulerFromABeanMethodCountsFailuresToo() {
        StarterContexts.runner()
                .withUserConfiguration(OwnScheduler.class)
                .run(context -> await().until(() ->
                        context.getBean(ManagedScheduler.class).stats().failedTaskCount() == 2));
    }

    @Test
    void sameThreadRunsAsyncMethodsInTheCaller() {
        runner.withPropertyValues("executors.same-thread=true", "executors.primary-pool=orders")
                .run(context -> {
                    assertThat(context.getBean(Work.class).onMail()).isCompletedWithValue(threadName());
                    assertThat(context.getBean(Work.class).unqualified()).isCompletedWithValue(threadName());
                    assertThat(context.getBean("mail", ManagedPool.class)
                                    .stats()
                                    .completedTaskCount())
                            .isOne();
                    assertRanOn("cleanup-", context.getBean(Jobs.class).onCleanup);
                });
    }

    private static void assertRanOn(String prefix, Future<String> thread) throws Exception {
        assertThat(thread.get(30, SECONDS)).startsWith(prefix);
    }

    private static String threadName() {
        return Thread.currentThread().getName();
    }

    @EnableAsync
    static class Work {
        @Async
        CompletableFuture<String> unqualified() {
            return CompletableFuture.completedFuture(threadName());
        }

        @Async("mail")
        CompletableFuture<String> onMail() {
            return CompletableFuture.completedFuture(threadName());
        }
    }

    @EnableScheduling
    static class Jobs {
        final CompletableFuture<String> unqualified = new CompletableFuture<>();
        final CompletableFuture<String> onCleanup = new CompletableFuture<>();

        @Scheduled(fixedDelayString = "PT1H")
        void unqualified() {
            unqualified.complete(threadName());
        }

        @Scheduled(fixedDelayString = "PT1H", scheduler = "cleanup")
        void onCleanup() {
            onCleanup.complete(threadName());
        }
    }

    @RestController
    static class Controller {
        @GetMapping("/thread")
        Callable<String> thread() {
            return SpringTasksTest::threadName;
        }
    }

    static class Typo {
        @Async("ordrs")
        void place() {}
    }

    @Async("mial")
    static class TypoOnClass {
        void send() {}

        void resend() {}
    }

    static class TypoBehindInterface implements Runnable {
        @Async("ordrs")
        @Override
        public void run() {}
    }

    static class OtherNames {
        @Bean({"legacy", "alias"})
        @Qualifier("qualifier")
        static Executor legacy() {
            return Runnable::run;
        }

        @Async("${shop.pool}")
        CompletableFuture<String> byPlaceholder() {
            return CompletableFuture.completedFuture(threadName());
        }

        @Async("alias")
        void byAlias() {}

        @Async("qualifier")
        void byQualifier() {}
    }
}
