package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedPool;
import dev.executors.boot.autoconfigure.SpringTasksTest.Jobs;
import dev.executors.boot.internal.ExecutorWiringException;
import jakarta.annotation.Resource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.TaskScheduler;

/** In a context below the one that declares a pool, its name gets the pool or stops the start. */
class ChildContextsTest {
    private static ConfigurableApplicationContext parent;
    private static ApplicationContext management;

    @EnableAutoConfiguration
    static class Service {}

    @BeforeAll
    static void start() {
        parent = new SpringApplicationBuilder(Service.class)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "management.server.address=127.0.0.1",
                        "management.server.port=0",
                        "executors.pools.orders.core-size=1",
                        "executors.pools.order-events.core-size=1",
                        "executors.schedulers.cleanup.core-size=1")
                .listeners(new Management())
                .run();
    }

    static class Management implements ApplicationListener<WebServerInitializedEvent> {
        @Override
        public void onApplicationEvent(WebServerInitializedEvent event) {
            if (event.getApplicationContext().getParent() != null) {
                management = event.getApplicationContext();
            }
        }
    }

    @AfterAll
    static void stop() {
        parent.close();
    }

    private static ConfigurableApplicationContext bootChild(ConfigurableApplicationContext of, Class<?>... beans) {
        return new SpringApplicationBuilder(beans)
                .parent(of)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .run();
    }

    /** As Spring Cloud makes its named contexts. */
    private static ConfigurableApplicationContext plainChild(Class<?>... beans) {
        AnnotationConfigApplicationContext child = new AnnotationConfigApplicationContext();
        child.setParent(parent);
        child.register(beans);
        child.refresh();
        return child;
    }

    record Named(
            Executor orders, TaskExecutor orderEvents, TaskScheduler cleanup, Executor other, List<ManagedPool> all) {
        void assertHasThePools() {
            assertThat(orders).isSameAs(parent.getBean("orders"));
            assertThat(orderEvents).isSameAs(parent.getBean("order-events"));
            assertThat(cleanup).isSameAs(parent.getBean("cleanup"));
            assertThat(other).isInstanceOf(TaskExecutor.class).isNotInstanceOf(ManagedPool.class);
            assertThat(all).hasSize(2);
        }
    }

    static class Rival {
        @Bean
        @Primary
        SyncTaskExecutor rival() {
            return new SyncTaskExecutor();
        }
    }

    @Test
    void aContextThatBootMakesGetsThePoolsAtAnyDepth() {
        try (var child = bootChild(parent, Named.class, Rival.class);
                var grandchild = bootChild(child, Named.class)) {
            child.getBean(Named.class).assertHasThePools();
            grandchild.getBean(Named.class).assertHasThePools();
        }
    }

    record Unchanged(Executor orders) {}

    @Test
    void aChildThatHasTheStarterOffIsLeftAlone() {
        try (var child = new SpringApplicationBuilder(Unchanged.class, Rival.class)
                .parent(parent)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .run("--executors.enabled=false")) {
            assertThat(child.getBean(Unchanged.class).orders()).isSameAs(child.getBean("rival"));
            assertThat(child.containsLocalBean("executorsScheduledRouting")).isFalse();
        }
    }

    @Test
    void actuatorsGetsThePoolsBeforeItMakesItsBeans() {
        assertThat(management.containsLocalBean("executorsScheduledRouting")).isTrue();
        ((Named) management.getAutowireCapableBeanFactory().createBean(Named.class)).assertHasThePools();
    }

    @Test
    void aSchedulerGetsOnlyTheJobsThatNameIt() throws Exception {
        try (var child = bootChild(parent, Jobs.class)) {
            assertThat(child.getBean(Jobs.class).onCleanup.get(30, SECONDS)).startsWith("cleanup-");
            assertThat(child.getBean(Jobs.class).unqualified.get(30, SECONDS)).startsWith("pool-");
        }
        assertThatThrownBy(() -> plainChild(Jobs.class))
                .isInstanceOf(ExecutorWiringException.class)
                .hasMessageContainingAll("'cleanup'", "@Scheduled", "executors.primary-scheduler");
    }

    static class ByField {
        @Autowired
        Executor orders;
    }

    record ByConstructor(TaskExecutor orders) {}

    record ByProvider(ObjectProvider<Executor> orders) {}

    record OptionalAndQualified(@Qualifier("orders") Optional<TaskExecutor> executor) {}

    static class BySetter {
        @Autowired
        void use(Executor orders) {}
    }

    static class ByBeanMethod {
        @Bean
        String client(Executor orders) {
            return "client";
        }
    }

    static class ByResource {
        @Resource
        Executor orderEvents;
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                ByField.class,
                ByConstructor.class,
                ByProvider.class,
                OptionalAndQualified.class,
                BySetter.class,
                ByBeanMethod.class,
                ByResource.class
            })
    void anyOtherStopsIfItWouldNotGetThePool(Class<?> asker) {
        assertThatThrownBy(() -> plainChild(asker))
                .isInstanceOf(ExecutorWiringException.class)
                .hasMessageContainingAll(asker.getName(), "the pool 'order", "@Qualifier(\"order");
    }

    static class AsAdvised {
        @Autowired
        @Qualifier("orders")
        ExecutorService qualified;

        @Resource(name = "orders")
        TaskExecutor orderEvents;

        @Resource
        TaskExecutor orders;

        @Autowired
        Executor other;
    }

    @Lazy
    record Later(Executor orders) {}

    @Test
    void itStartsWithTheFixesThatItIsGivenAndLaterBeansNeedNone() {
        try (var child = plainChild(AsAdvised.class, Later.class)) {
            AsAdvised bean = child.getBean(AsAdvised.class);
            assertThat(List.of(
                            bean.qualified,
                            bean.orderEvents,
                            bean.orders,
                            child.getBean(Later.class).orders()))
                    .containsOnly(parent.getBean("orders", Executor.class));
            assertThat(bean.other).isSameAs(parent.getBean("applicationTaskExecutor"));
        }
    }

    static class OwnOrders {
        @Bean
        SyncTaskExecutor orders() {
            return new SyncTaskExecutor();
        }
    }

    @Test
    void aChildsOwnBeanOfThatNameHidesThePool() {
        try (var boots = bootChild(parent, OwnOrders.class, ByField.class);
                var plain = plainChild(OwnOrders.class, ByField.class)) {
            assertThat(boots.getBean(ByField.class).orders).isInstanceOf(SyncTaskExecutor.class);
            assertThat(plain.getBean(ByField.class).orders).isInstanceOf(SyncTaskExecutor.class);
        }
    }
}
