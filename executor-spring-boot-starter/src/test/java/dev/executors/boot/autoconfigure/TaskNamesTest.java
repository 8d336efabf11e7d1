package dev.executors.boot.autoconfigure;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.TaskStats;
import dev.executors.boot.CapturedLog;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.internal.TimedExecutorService;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutorService;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

@ExtendWith(CapturedLog.class)
class TaskNamesTest {
    private static final Map<String, Long> EACH_METHOD_ONCE =
            Map.of("OrderService.fulfil", 1L, "OrderService.price", 1L, "OrderService.quote", 1L);
    private static final String AUDIT = "TaskNamesTest.Audit";

    private final ApplicationContextRunner pools = StarterContexts.runner()
            .withPropertyValues(
                    "executors.pools.orders.core-size=1",
                    "executors.pools.mail.core-size=1",
                    "executors.schedulers.reports.core-size=1");
    private final ApplicationContextRunner runner =
            pools.withUserConfiguration(ByInterface.class).withBean("service", OrderService.class);

    @Nested
    class AsyncMethods {

        @ParameterizedTest
        @ValueSource(classes = {ByInterface.class, BySubclass.class})
        void eachReturnTypeIsNamedBehindEachKindOfProxy(Class<?> proxies) {
            pools.withUserConfiguration(proxies)
                    .withBean(OrderService.class)
                    .withPropertyValues("executors.primary-pool=orders")
                    .run(context -> {
                        assertThat(AopUtils.isJdkDynamicProxy(context.getBean(Orders.class)))
                                .isEqualTo(proxies == ByInterface.class);
                        callEach(context);
                        assertCompleted(context, "orders", EACH_METHOD_ONCE);
                    });
        }

        @Test
        void anInheritedMethodOfAnAsyncClassHasTheBeansName() {
            runner.withBean(Newsletter.class).run(context -> {
                context.getBean(Newsletter.class).send(() -> {});
                assertCompleted(context, "mail", Map.of("Newsletter.send", 1L));
            });
        }

        @Test
        void aBeanThatIsOnlyAnInterfaceHasTheInterfacesName() {
            runner.withBean(Client.class, () -> ProxyFactory.getProxy(Client.class, (MethodInterceptor) call -> null))
                    .run(context -> {
                        context.getBean(Client.class).ping();
                        assertCompleted(context, "mail", Map.of("Client.ping", 1L));
                    });
        }

        @Test
        void aspectsOnEitherSideKeepTheirOwnTasksNames() {
            runner.withUserConfiguration(Aspects.class)
                    .withPropertyValues("executors.primary-pool=orders")
                    .run(context -> {
                        ((Advised) context.getBean(Orders.class))
                                .addAdvice(0, context.getBean(MethodInterceptor.class));
                        context.getBean(Orders.class).quote().get(30, SECONDS);
                        assertCompleted(context, "orders", Map.of("OrderService.quote", 1L, AUDIT, 6L));
                    });
        }

        static Stream<Function<ManagedPool, Executor>> wrappers() {
            return Stream.of(
                    DelegatingSecurityContextExecutor::new,
                    DelegatingSecurityContextExecutorService::new,
                    pool -> new TimedExecutorService(new SimpleMeterRegistry(), pool, "orders", "", Tags.empty()),
                    pool -> Context.taskWrapping(pool),
                    pool -> new DelegatingSecurityContextAsyncTaskExecutor((AsyncTaskExecutor) pool),
                    pool -> task -> pool.execute(() -> task.run()));
        }

        @ParameterizedTest
        @MethodSource("wrappers")
        void aPoolBehindAWrapperLearnsTheName(Function<ManagedPool, Executor> wrapper) {
            behind(wrapper).run(context -> {
                callEach(context);
                assertCompleted(context, "orders", EACH_METHOD_ONCE);
            });
        }

        @Test
        void aWrappersOwnTasksDoNotTakeTheName() {
            behind(pool -> task -> {
                        pool.execute(new Audit());
                        pool.execute(task);
                        CompletableFuture.supplyAsync(() -> 1, pool).join();
                    })
                    .run(context -> {
                        context.getBean(Orders.class).fulfil();
                        assertCompleted(
                                context,
                                "orders",
                                Map.of("OrderService.fulfil", 1L, AUDIT, 1L, "CompletableFuture.AsyncSupply", 1L));
                    });
        }

        @Test
        void aMethodThatRunsOnItsCallersThreadDoesNotLendItsName() {
            pools.withUserConfiguration(ByInterface.class)
                    .withBean("inline", SyncTaskExecutor.class)
                    .withBean(Inline.class)
                    .run(context -> {
                        Executor orders = context.getBean("orders", Executor.class);
                        context.getBean(Inline.class)
                                .run(() -> CompletableFuture.supplyAsync(() -> 1, orders)
                                        .join());
                        assertCompleted(context, "orders", Map.of("CompletableFuture.AsyncSupply", 1L));
                    });
        }

        @Test
        void callsThatNestOnOneThreadKeepTheirNames() {
            runner.withBean(Newsletter.class)
                    .withPropertyValues("executors.same-thread=true", "executors.primary-pool=mail")
                    .run(context -> {
                        context.getBean(Newsletter.class).send(context.getBean(Orders.class)::fulfil);
                        assertCompleted(context, "mail", Map.of("Newsletter.send", 1L, "OrderService.fulfil", 1L));
                    });
        }

        @Test
        void aRejectedCallLeavesNothingOnTheThread() {
            behind(pool -> task -> {
                        throw new TaskRejectedException("closed");
                    })
                    .run(context -> {
                        assertThatThrownBy(context.getBean(Orders.class)::fulfil)
                                .hasRootCauseMessage("closed");
                        CompletableFuture.supplyAsync(() -> 1, context.getBean("orders", Executor.class))
                                .join();
                        assertCompleted(context, "orders", Map.of("CompletableFuture.AsyncSupply", 1L));
                    });
        }

        @Test
        void aFailureIsCountedAndLoggedUnderTheName(CapturedOutput output) {
            runner.withBean(Mailer.class).run(context -> {
                context.getBean(Mailer.class).send(() -> Integer.parseInt("none"));
                await().untilAsserted(() -> assertThat(pool(context, "mail").taskStats())
                        .containsExactly(new TaskStats("Mailer.send", 0, 0, 1, 1, 0)));
                assertThat(output).containsPattern("invoking async method: .*Mailer.send");
            });
        }

        private ApplicationContextRunner behind(Function<ManagedPool, Executor> wrapper) {
            return runner.withInitializer(context -> ((GenericApplicationContext) context)
                    .registerBean(
                            "taskExecutor",
                            Executor.class,
                            () -> wrapper.apply(context.getBean("orders", ManagedPool.class))));
        }

        private void callEach(ApplicationContext context) throws Exception {
            Orders orders = context.getBean(Orders.class);
            orders.fulfil();
            assertThat(orders.price().get(30, SECONDS)).isEqualTo(1);
            assertThat(orders.quote().get(30, SECONDS)).isEqualTo(2);
        }
    }

    @Nested
    class OtherTasks {

        @ParameterizedTest
        @ValueSource(classes = {ByInterface.class, BySubclass.class})
        void scheduledMethodsAreNamedByRateDelayAndCron(Class<?> proxies, CapturedOutput output) {
            pools.withUserConfiguration(proxies, Scheduling.class)
                    .withBean(Reports.class)
                    .withPropertyValues("executors.primary-scheduler=reports")
                    .run(context -> {
                        await().untilAsserted(() -> assertThat(completed(context, "reports"))
                                .containsOnlyKeys(
                                        "Reports.byRate",
                                        "Reports.byDelay",
                                        "Reports.byCron",
                                        "Reports.once",
                                        "Reports.reactive",
                                        "Reports.handOn"));
                        assertCompleted(context, "mail", Map.of("Reports.handOn", 1L));
                        await().untilAsserted(() -> assertThat(output)
                                .contains("error occurred in scheduled task Reports.byDelay on scheduler 'reports'"));
                    });
        }

        @Test
        void aRunnableHasOneNameWithAndWithoutSpringsWrappers() {
            pools.run(context -> {
                TaskScheduler scheduler = context.getBean("reports", TaskScheduler.class);
                ManagedExecutor reports = pool(context, "reports");
                Runnable anonymous = new Runnable() {
                    @Override
                    public void run() {}
                };
                class Local extends Audit {}
                for (Runnable task : new Runnable[] {new Audit(), new Local(), () -> {}, anonymous}) {
                    reports.execute(task);
                    new DelegatingSecurityContextExecutor(reports).execute(task);
                    scheduler.schedule(task, Instant.EPOCH);
                    scheduler.scheduleAtFixedRate(task, Duration.ofDays(1));
                }
                assertCompleted(
                        context,
                        "reports",
                        Map.of(AUDIT, 4L, "TaskNamesTest.OtherTasks.Local", 4L, "TaskNamesTest.OtherTasks", 8L));
            });
        }

        @Test
        void aControllersTaskHasTheControllersName() {
            StarterContexts.mvcRunner()
                    .withPropertyValues("executors.pools.orders.core-size=1", "executors.primary-pool=orders")
                    .withUserConfiguration(Pages.class)
                    .run(context -> {
                        MockMvc mvc =
                                MockMvcBuilders.webAppContextSetup(context).build();
                        mvc.perform(get("/callable"));
                        mvc.perform(get("/stream"));
                        assertCompleted(context, "orders", Map.of("TaskNamesTest.Pages", 2L));
                    });
        }
    }

    @Test
    void aStopSaysWhichTasksAreLeftInterruptedAndCancelled(CapturedOutput output) {
        runner.withBean(Newsletter.class)
                .withPropertyValues("executors.primary-pool=mail", "executors.pools.mail.shutdown-timeout=100ms")
                .run(context -> {
                    CountDownLatch running = new CountDownLatch(1);
                    context.getBean(Newsletter.class).send(() -> {
                        running.countDown();
                        while (!Thread.currentThread().isInterrupted()) {
                            LockSupport.park();
                        }
                    });
                    running.await();
                    context.getBean(Orders.class).fulfil();
                    context.getBean(Orders.class).fulfil();
                });

        String left = "1 running and 2 queued tasks (2 of OrderService.fulfil, 1 of Newsletter.send)";
        await().untilAsserted(() -> assertThat(output)
                .contains(
                        "pool 'mail' has " + left + " left",
                        "for pool 'mail' to finish " + left,
                        "cancelled 2 waiting task(s): 2 of OrderService.fulfil.",
                        "cancelled 2 queued tasks and interrupted 1 running (1 of Newsletter.send)"));
    }

    private static void assertCompleted(ApplicationContext context, String pool, Map<String, Long> expected) {
        await().untilAsserted(() -> assertThat(completed(context, pool)).isEqualTo(expected));
    }

    private static Map<String, Long> completed(ApplicationContext context, String pool) {
        return pool(context, pool).taskStats().stream().collect(toMap(TaskStats::name, TaskStats::completed));
    }

    private static ManagedExecutor pool(ApplicationContext context, String name) {
        return context.getBean(name, ManagedExecutor.class);
    }

    @EnableAsync
    static class ByInterface {}

    @EnableAsync(proxyTargetClass = true)
    static class BySubclass {}

    @EnableScheduling
    static class Scheduling {}

    interface Orders {
        void fulfil();

        Future<Integer> price();

        CompletableFuture<Integer> quote();
    }

    static class OrderService implements Orders {
        @Async
        @Override
        public void fulfil() {}

        @Async
        @Override
        public Future<Integer> price() {
            return completedFuture(1);
        }

        @Async
        @Override
        public CompletableFuture<Integer> quote() {
            return completedFuture(2);
        }
    }

    @Async("mail")
    static class Mailer {
        void send(Runnable work) {
            work.run();
        }
    }

    static class Newsletter extends Mailer {}

    static class Inline {
        @Async("inline")
        void run(Runnable work) {
            work.run();
        }
    }

    interface Client {
        @Async("mail")
        void ping();
    }

    static class Audit implements Runnable {
        @Override
        public void run() {}
    }

    /** Puts one aspect inside Spring's {@code @Async} advisor, and offers it for use outside. */
    static class Aspects {
        @Bean
        static MethodInterceptor auditing(ApplicationContext context) {
            return call -> {
                pool(context, "orders").execute(new Audit());
                try {
                    return call.proceed();
                } finally {
                    pool(context, "orders").execute(new Audit());
                }
            };
        }

        @Bean
        static BeanNameAutoProxyCreator inner() {
            BeanNameAutoProxyCreator creator = new BeanNameAutoProxyCreator();
            creator.setBeanNames("service");
            creator.setInterceptorNames("auditing");
            creator.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return creator;
        }

        @Bean
        static BeanPostProcessor outer(ApplicationContext context) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (!(bean instanceof Orders)) {
                        return bean;
                    }
                    ProxyFactory around = new ProxyFactory(bean);
                    around.setInterfaces(Orders.class);
                    around.addAdvice(context.getBean(MethodInterceptor.class));
                    return around.getProxy();
                }
            };
        }
    }

    interface Jobs {
        void byRate();

        void byDelay();

        void byCron();

        void once();

        Mono<Void> reactive();

        void handOn();
    }

    static class Reports implements Jobs {
        @Scheduled(fixedRate = 3_600_000, scheduler = "reports")
        @Override
        public void byRate() {}

        @Scheduled(fixedDelay = 3_600_000)
        @Override
        public void byDelay() {
            throw new IllegalStateException("no report");
        }

        @Scheduled(cron = "* * * * * *")
        @Override
        public void byCron() {}

        @Scheduled(initialDelay = 1)
        @Override
        public void once() {}

        @Scheduled(fixedRate = 3_600_000)
        @Override
        public Mono<Void> reactive() {
            return Mono.empty();
        }

        @Async("mail")
        @Scheduled(fixedRate = 3_600_000)
        @Override
        public void handOn() {}
    }

    @RestController
    static class Pages {
        @GetMapping("/callable")
        Callable<String> callable() {
            return () -> "done";
        }

        @GetMapping("/stream")
        StreamingResponseBody stream() {
            return out -> {};
        }
    }
}
