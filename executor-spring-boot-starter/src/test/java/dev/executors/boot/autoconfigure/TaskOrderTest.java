package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.mockito.Mockito.mock;

import dev.executors.ManagedPool;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.DocPage;
import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import dev.executors.boot.internal.ExecutorWiringException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.SmartFactoryBean;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ConcurrentTaskExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;

@ExtendWith(CapturedLog.class)
class TaskOrderTest {
    private final ApplicationContextRunner pools = StarterContexts.runner()
            .withPropertyValues(
                    "executors.pools.orders.core-size=4",
                    "executors.pools.mail.core-size=1",
                    "executors.pools.mail.queue-type=priority",
                    "executors.schedulers.reports.core-size=1");
    private final ApplicationContextRunner runner = pools.withUserConfiguration(Enabled.class);

    @Test
    void theManualsExampleKeepsAnOrdersStepsInOrderAndSendsUrgentMailFirst() throws Exception {
        DocPage page = DocPage.named("spring.md");
        page.assertShows("@TaskKey", TaskOrderTest.class);
        List<String> done = new CopyOnWriteArrayList<>();

        SpringDocsTest.runnerWith(page.block("yaml", "queue-type: priority"))
                .withUserConfiguration(Enabled.class)
                .withBean(OrderService.class)
                .run(context -> {
                    OrderService service = context.getBean(OrderService.class);
                    CompletableFuture<Void> release = new CompletableFuture<>();
                    service.apply(1, release::join);
                    service.apply(1, () -> done.add("second step"));
                    service.apply(2, () -> done.add("other order"));
                    await().until(() -> done.contains("other order"));
                    assertThat(context.getBean("orders", ManagedPool.class)
                                    .stats()
                                    .queueSize())
                            .isOne();
                    release.complete(null);
                    await().until(() -> done.size() == 2);

                    ManagedPool mail = context.getBean("mail", ManagedPool.class);
                    mail.pause();
                    mail.execute(() -> done.add("newsletter"));
                    service.sendReceipt(() -> done.add("receipt"));
                    mail.resume();
                    await().until(() -> done.size() == 4);
                });

        assertThat(done).containsExactly("other order", "second step", "receipt", "newsletter");
    }

    @ParameterizedTest
    @ValueSource(classes = {Enabled.class, EnabledBySubclass.class})
    void aKeyOnAGenericInterfaceCountsAndIsSharedWithThePoolsOwn(Class<?> proxies) {
        pools.withUserConfiguration(proxies)
                .withBean(AccountHandler.class)
                .withPropertyValues("executors.primary-pool=orders")
                .run(context -> {
                    @SuppressWarnings("unchecked")
                    Handler<String> handler = context.getBean(Handler.class);
                    ManagedPool orders = context.getBean("orders", ManagedPool.class);
                    CompletableFuture<Void> release = new CompletableFuture<>();
                    orders.forKey("a").execute(release::join);

                    CompletableFuture<String> held = handler.handle("a");
                    assertThat(handler.handle("b").get(30, SECONDS)).isEqualTo("b");
                    assertThat(orders.stats().queueSize()).isOne();
                    release.complete(null);
                    assertThat(held.get(30, SECONDS)).isEqualTo("a");
                });
    }

    @Test
    void aNullKeyIsRefusedToTheCaller() {
        runner.withBean(Unqualified.class)
                .withUserConfiguration(ChoosesOrders.class)
                .run(context -> {
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> context.getBean(Unqualified.class).work(null))
                            .withMessageContaining("The @TaskKey of Unqualified.work is null");
                    assertThat(context.getBean("orders", ManagedPool.class)
                                    .stats()
                                    .taskCount())
                            .isZero();
                });
    }

    @Test
    void aKeyIsNeverShown(CapturedOutput output) {
        runner.withBean(Unqualified.class)
                .withPropertyValues(
                        "executors.primary-pool=orders",
                        "executors.pools.orders.queue-capacity=1",
                        "executors.pools.orders.paused=true")
                .run(context -> {
                    Unqualified bean = context.getBean(Unqualified.class);
                    ManagedPool orders = context.getBean("orders", ManagedPool.class);
                    bean.work("ann@example.com");
                    assertThatThrownBy(() -> bean.work("ann@example.com")).hasMessageNotContaining("ann@");
                    assertThat(orders.activity() + " " + orders.taskStats())
                            .contains("Unqualified.work")
                            .doesNotContain("ann@");
                });
        assertThat(output).contains("Unqualified.work").doesNotContain("ann@");
    }

    @Test
    void aChangeThatEndsThePrioritiesIsLogged(CapturedOutput output) {
        runner.withBean(OrderService.class).run(context -> {
            Configs.pool(context, "mail").change(Map.of("queueType", "bounded"), null);
            await().untilAsserted(() -> assertThat(output)
                    .contains("'mail' is now bounded, so @TaskPriority has no effect, as on OrderService.sendReceipt"));
        });
    }

    static Stream<Arguments> misuses() {
        return Stream.of(
                arguments(NotAsync.class, "is not @Async", "Add @Async"),
                arguments(TwoKeys.class, "marks 2 parameters", "Mark one parameter"),
                arguments(KeyAndPriority.class, "also has @TaskPriority", "Remove @TaskKey or @TaskPriority"),
                arguments(Unqualified.class, "not a declared pool", "executors.primary-pool"),
                arguments(OnScheduler.class, "'reports', which is a scheduler", "executors.pools"),
                arguments(NoPriorityQueue.class, "of pool 'orders' is bounded", "orders.queue-type to priority"),
                arguments(ArrayKey.class, "byte[] has no equals", "Mark an id"),
                arguments(IdentityKey.class, "StringBuilder has no equals", "Mark an id"),
                arguments(Private.class, "private, static or final", "can be overridden"),
                arguments(Final.class, "private, static or final", "can be overridden"),
                arguments(OutsideInterface.class, "only the methods of its interfaces", "proxyTargetClass"));
    }

    @ParameterizedTest
    @MethodSource("misuses")
    void misuseStopsTheStart(Class<?> bean, String reason, String fix) {
        assertRefused(runner.withBean(bean), bean.getName() + ".work cannot work", reason, fix);
    }

    @Test
    void soDoesAKeyWithoutEnableAsync() {
        assertRefused(pools.withBean(OrderService.class), "OrderService.apply", "not enabled", "@EnableAsync");
    }

    @Test
    void soDoesAKeyInAnApplicationWithNoPools() {
        assertRefused(
                StarterContexts.runner().withUserConfiguration(Enabled.class).withBean(Unqualified.class),
                "Unqualified.work",
                "not a declared pool",
                "executors.pools");
    }

    @Test
    void soDoesAWrapperThatAConfigurerChoseOverThePrimaryPool() {
        assertRefused(
                runner.withBean(Unqualified.class)
                        .withUserConfiguration(ChoosesAWrapper.class)
                        .withPropertyValues("executors.primary-pool=orders"),
                "Unqualified.work",
                "not a declared pool",
                "no wrapper");
    }

    @Test
    void soDoesAKeyInAConstructor() {
        assertRefused(
                runner.withBean(InConstructor.class, () -> new InConstructor("a")),
                "InConstructor",
                "constructor",
                "Move it");
    }

    @Test
    void aLazyBeanIsCheckedAtTheStartOrElseWhenItIsMade() {
        assertRefused(
                runner.withBean("lazy", TwoKeys.class, TwoKeys::new, bean -> bean.setLazyInit(true)),
                "TwoKeys.work",
                "marks 2",
                "Mark one");
        runner.withUserConfiguration(HidesItsClass.class)
                .run(context -> assertThatThrownBy(() -> context.getBean("hidden"))
                        .hasRootCauseInstanceOf(ExecutorWiringException.class)
                        .hasMessageContaining("NotAsync.work"));
    }

    @Test
    void aCorrectBeanThatIsMadeLaterPasses() {
        runner.withBean("lazy", OrderService.class, OrderService::new, bean -> bean.setScope("prototype"))
                .run(context -> {
                    CompletableFuture<Boolean> ran = new CompletableFuture<>();
                    context.getBean(OrderService.class).apply(1, () -> ran.complete(true));
                    assertThat(ran.get(30, SECONDS)).isTrue();
                });
    }

    @Test
    void aMockInThePlaceOfABeanPasses() {
        runner.withInitializer(context -> {
                    context.getBeanFactory().registerSingleton("service", mock(OrderService.class));
                    context.getBeanFactory().registerSingleton("handler", mock(Handler.class));
                })
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aPoolThatAPostProcessorHasWrappedIsRefused() {
        BeanPostProcessor wrapping = new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return name.equals("orders") && bean instanceof Executor pool ? new ConcurrentTaskExecutor(pool) : bean;
            }
        };
        runner.withInitializer(context -> context.getBeanFactory().addBeanPostProcessor(wrapping))
                .withBean(OrderService.class)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("declared pool"));
    }

    @Test
    void theProductOfAFactoryBeanIsChecked() {
        assertRefused(runner.withUserConfiguration(Factory.class), "NotAsync.work", "is not @Async", "Add @Async");
    }

    static class Factory implements SmartFactoryBean<NotAsync> {
        @Override
        public NotAsync getObject() {
            return new NotAsync();
        }

        @Override
        public Class<?> getObjectType() {
            return NotAsync.class;
        }

        @Override
        public boolean isEagerInit() {
            return true;
        }
    }

    private static void assertRefused(ApplicationContextRunner runner, String place, String reason, String fix) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            FailureAnalysis analysis = new ExecutorWiringException.Analyzer().analyze(context.getStartupFailure());
            assertThat(analysis.getDescription()).contains(place, reason);
            assertThat(analysis.getAction()).contains(fix);
        });
    }

    @EnableAsync
    static class Enabled {}

    @EnableAsync(proxyTargetClass = true)
    static class EnabledBySubclass {}

    static class OrderService {
        @Async("orders")
        public void apply(@TaskKey long orderId, Runnable step) {
            step.run();
        }

        @Async("mail")
        @TaskPriority(10)
        public void sendReceipt(Runnable delivery) {
            delivery.run();
        }
    }

    interface Handler<T> {
        CompletableFuture<T> handle(@TaskKey T id);
    }

    static class AccountHandler implements Handler<String> {
        @Async
        @Override
        public CompletableFuture<String> handle(String id) {
            return CompletableFuture.completedFuture(id);
        }
    }

    static class ChoosesOrders {
        @Bean
        AsyncConfigurer configurer(@Qualifier("orders") Executor orders) {
            return choosing(orders);
        }
    }

    static class ChoosesAWrapper {
        @Bean
        AsyncConfigurer configurer(@Qualifier("orders") Executor orders) {
            return choosing(new DelegatingSecurityContextExecutor(orders));
        }
    }

    private static AsyncConfigurer choosing(Executor executor) {
        return new AsyncConfigurer() {
            @Override
            public Executor getAsyncExecutor() {
                return executor;
            }
        };
    }

    static class HidesItsClass {
        @Bean
        @Lazy
        Object hidden() {
            return new NotAsync();
        }
    }

    static class Unqualified {
        @Async
        void work(@TaskKey String key) {}
    }

    static class NotAsync {
        @TaskPriority(1)
        void work() {}
    }

    static class TwoKeys {
        @Async("orders")
        void work(@TaskKey String first, @TaskKey String second) {}
    }

    static class KeyAndPriority {
        @Async("mail")
        @TaskPriority(0)
        void work(@TaskKey String key) {}
    }

    static class OnScheduler {
        @Async("reports")
        void work(@TaskKey String key) {}
    }

    @Async("orders")
    static class NoPriorityQueue {
        @TaskPriority(1)
        void work() {}
    }

    static class ArrayKey {
        @Async("orders")
        void work(@TaskKey byte[] key) {}
    }

    static class IdentityKey {
        @Async("orders")
        void work(@TaskKey StringBuilder key) {}
    }

    static class Private {
        @Async("orders")
        @SuppressWarnings("unused")
        private void work(@TaskKey String key) {}
    }

    static class Final {
        @Async("orders")
        final void work(@TaskKey String key) {}
    }

    static class OutsideInterface implements Runnable {
        @Override
        public void run() {}

        @Async("orders")
        public void work(@TaskKey String key) {}
    }

    static class InConstructor {
        InConstructor(@TaskKey String key) {}
    }
}
