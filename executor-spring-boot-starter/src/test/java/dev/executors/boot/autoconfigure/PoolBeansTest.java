package dev.executors.boot.autoconfigure;

import static dev.executors.boot.autoconfigure.Configs.RUNNER;
import static dev.executors.boot.autoconfigure.Configs.pool;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.PoolListener;
import dev.executors.RejectionHandler;
import dev.executors.RejectionPolicy;
import jakarta.annotation.Resource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class PoolBeansTest {
    private final ApplicationContextRunner runner = RUNNER.withConfiguration(
                    AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
            .withPropertyValues(
                    "executors.pools.orders.core-size=1",
                    "executors.pools.order-events.core-size=1",
                    "executors.schedulers.reports.core-size=1");

    private static <T> T call(ApplicationContext context, String pool, Callable<T> task) throws Exception {
        return context.getBean(pool, ExecutorService.class).submit(task).get(30, SECONDS);
    }

    record Injected(
            Executor orders,
            Executor orderEvents,
            @Qualifier("order-events") ExecutorService qualified,
            ScheduledExecutorService reports,
            Executor anyOtherName,
            List<Executor> executors,
            List<ManagedPool> pools) {}

    @Test
    void aPoolIsInjectedOnlyWhereItIsAskedFor() {
        runner.withBean(Injected.class).run(context -> {
            Injected injected = context.getBean(Injected.class);
            assertThat(injected.orders())
                    .isSameAs(pool(context, "orders").executor().orElseThrow());
            assertThat(injected.orderEvents())
                    .isSameAs(context.getBean("order-events"))
                    .isSameAs(injected.qualified());
            assertThat(injected.reports()).isSameAs(context.getBean("reports"));
            assertThat(injected.anyOtherName()).isSameAs(context.getBean("applicationTaskExecutor"));
            assertThat(injected.executors()).containsExactly(injected.anyOtherName());
            assertThat(injected.pools()).hasSize(2);
            assertThat(context.getBean(Executor.class)).isSameAs(injected.anyOtherName());
        });
    }

    @Test
    void aPoolsNameWinsOverAPrimaryBean() {
        Executor primary = Runnable::run;
        runner.withBean("main", Executor.class, () -> primary, definition -> definition.setPrimary(true))
                .withBean(Injected.class)
                .run(context -> {
                    Injected injected = context.getBean(Injected.class);
                    assertThat(injected.orders()).isSameAs(context.getBean("orders"));
                    assertThat(injected.orderEvents()).isSameAs(context.getBean("order-events"));
                    assertThat(injected.anyOtherName()).isSameAs(primary);
                });
    }

    static class Members {
        @Autowired
        Executor orders;

        @Autowired
        ObjectProvider<Executor> orderEvents;

        @Autowired
        Optional<Executor> reports;
    }

    @Test
    void fieldsProvidersAndOptionalsFindAPoolByName() {
        runner.withBean(Members.class).run(context -> {
            Members members = context.getBean(Members.class);
            assertThat(members.orders).isSameAs(context.getBean("orders"));
            assertThat(members.orderEvents.getObject()).isSameAs(context.getBean("order-events"));
            assertThat(members.orderEvents.getIfAvailable()).isSameAs(context.getBean("order-events"));
            assertThat(members.reports).containsSame(context.getBean("reports", Executor.class));
        });
    }

    static class Resources {
        @Resource
        Executor orderEvents;

        @Resource
        Executor anyOtherName;

        Executor byProperty;
        Executor byParameter;

        @Resource
        void setOrderEvents(TaskExecutor executor) {
            byProperty = executor;
        }

        @Resource
        void setExecutor(Executor orders) {
            byParameter = orders;
        }
    }

    static class OtherResources {
        @Resource
        AsyncTaskExecutor orderEvents;

        @Resource
        ObjectProvider<Executor> order_events;
    }

    @Test
    void aResourceFindsAPoolByAnySpellingOfItsName() {
        runner.withBean(Resources.class).withBean(OtherResources.class).run(context -> {
            Resources resources = context.getBean(Resources.class);
            OtherResources others = context.getBean(OtherResources.class);
            assertThat(List.of(
                            resources.orderEvents,
                            resources.byProperty,
                            others.orderEvents,
                            others.order_events.getObject()))
                    .containsOnly(context.getBean("order-events", Executor.class));
            assertThat(resources.byParameter).isSameAs(context.getBean("orders"));
            assertThat(resources.anyOtherName).isSameAs(context.getBean("applicationTaskExecutor"));
        });
    }

    record Many(Optional<List<Executor>> orders, ObjectProvider<Executor> orderEvents) {}

    @Test
    void theNameOfSeveralExecutorsMeansNoPool() {
        runner.withBean(Many.class).run(context -> {
            Many many = context.getBean(Many.class);
            Executor boots = context.getBean("applicationTaskExecutor", Executor.class);
            assertThat(many.orders()).contains(List.of(boots));
            assertThat(many.orderEvents().stream()).containsExactly(boots);
        });
    }

    @EnableAsync
    static class Service {
        @Async("orders")
        CompletableFuture<String> named() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }

        @Async
        CompletableFuture<String> unnamed() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }
    }

    @Test
    void asyncUsesAPoolByNameAndBootsExecutorOtherwise() {
        runner.withUserConfiguration(Service.class).run(context -> {
            assertThat(context.getBean(Service.class).named().get(30, SECONDS)).startsWith("orders-");
            assertThat(context.getBean(Service.class).unnamed().get(30, SECONDS))
                    .startsWith("task-");
        });
    }

    /** Each of these injects the pool that it serves. */
    static class Collaborators {
        final List<String> calls = new CopyOnWriteArrayList<>();

        @Bean
        ThreadFactory threads(ManagedPool orders) {
            return task -> new Thread(task, "made for " + orders.name());
        }

        @Bean
        RejectionHandler overflow(ManagedPool orders) {
            return (task, pool) -> calls.add("handler of " + orders.name());
        }

        @Bean
        TaskDecorator shared(ManagedPool orders) {
            return recording("shared");
        }

        @Bean(defaultCandidate = false)
        TaskDecorator special() {
            return recording("special");
        }

        private TaskDecorator recording(String name) {
            return task -> () -> {
                calls.add(name);
                task.run();
            };
        }

        @Bean
        PoolListener listener(ManagedPool orders) {
            return new PoolListener() {
                @Override
                public void beforeTask(ManagedExecutor pool, Object task) {
                    calls.add("before " + pool.name());
                }
            };
        }
    }

    @Test
    void collaboratorsAreBeansThatMayInjectPools() {
        runner.withUserConfiguration(Collaborators.class)
                .withPropertyValues(
                        "executors.defaults.rejection-policy=discard",
                        "executors.defaults.daemon=true",
                        "executors.pools.orders.thread-factory=threads",
                        "executors.pools.orders.rejection-handler=overflow",
                        "executors.pools.order-events.task-decorator=special",
                        "executors.schedulers.reports.task-decorator=none")
                .run(context -> {
                    assertThat(call(
                                    context,
                                    "orders",
                                    () -> Thread.currentThread().getName()))
                            .isEqualTo("made for orders");
                    call(context, "order-events", () -> null);
                    call(context, "reports", () -> null);
                    ManagedPool orders = context.getBean("orders", ManagedPool.class);
                    orders.shutdown();
                    orders.execute(() -> {});

                    assertThat(context.getBean(Collaborators.class).calls)
                            .containsExactly(
                                    "before orders",
                                    "shared",
                                    "before order-events",
                                    "special",
                                    "before reports",
                                    "handler of orders");
                });
    }

    @Test
    void aPoolsOwnPolicyWinsOverAnInheritedHandlerButNotOverItsOwn() {
        var withPolicy = runner.withUserConfiguration(Collaborators.class)
                .withPropertyValues("executors.pools.orders.rejection-policy=discard");

        withPolicy
                .withPropertyValues("executors.defaults.rejection-handler=overflow")
                .run(context -> assertThat(pool(context, "orders").settings().rejectionPolicy())
                        .isEqualTo(RejectionPolicy.DISCARD));
        withPolicy
                .withPropertyValues("executors.pools.orders.rejection-handler=overflow")
                .run(context -> assertThat(context.getStartupFailure())
                        .hasMessageContaining("discard has no effect beside rejection-handler overflow"));
    }

    @Test
    void callerRunsLeavesTheCallersMdcAsItWas() {
        runner.withPropertyValues(
                        "executors.pools.orders.rejection-policy=caller-runs",
                        "executors.pools.orders.queue-capacity=0")
                .run(context -> {
                    CountDownLatch release = new CountDownLatch(1);
                    ManagedPool orders = context.getBean("orders", ManagedPool.class);
                    orders.submit(() -> release.await(30, SECONDS));
                    try (var order = MDC.putCloseable("order", "42")) {
                        orders.execute(() -> MDC.put("order", "changed"));
                        assertThat(orders.stats().rejectedTaskCount()).isOne();
                        assertThat(MDC.get("order")).isEqualTo("42");
                    } finally {
                        release.countDown();
                    }
                });
    }

    @Test
    void destroyingTheBeansWaitsForNoTask() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        runner.run(context -> {
            ManagedPool orders = context.getBean("orders", ManagedPool.class);
            CountDownLatch started = new CountDownLatch(1);
            orders.execute(() -> {
                started.countDown();
                release.orTimeout(30, SECONDS).join();
            });
            started.await();

            context.close();

            assertThat(orders.isShutdown()).isTrue();
            assertThat(release.complete(null)).isTrue();
            await().until(orders::isTerminated);
        });
    }
}
