package dev.executors.boot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedPool;
import dev.executors.RejectionHandler;
import dev.executors.boot.internal.ExecutorWiringException;
import jakarta.annotation.Resource;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ContextAnnotationAutowireCandidateResolver;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;

/** A pool is one of Spring's executors wherever it is named, and nowhere else. */
class SpringTypesTest {
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withUserConfiguration(Scheduling.class)
            .withPropertyValues(
                    "executors.pools.orders.core-size=1",
                    "executors.pools.order-events.core-size=1",
                    "executors.schedulers.reports.core-size=1");

    @EnableScheduling
    static class Scheduling {}

    @Qualifier("orders")
    @Retention(RetentionPolicy.RUNTIME)
    @interface Orders {}

    record Parameters(
            TaskExecutor orders,
            AsyncTaskExecutor orderEvents,
            TaskScheduler reports,
            @Qualifier("orders") TaskExecutor qualified,
            @Qualifier("order-events") AsyncTaskExecutor qualifiedAsync,
            @Qualifier("reports") TaskScheduler qualifiedScheduler,
            @Orders TaskExecutor annotated) {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void parametersFindAPoolByNameOrQualifier(boolean besideAPrimaryBean) {
        runner.withBean(
                        "main",
                        ThreadPoolTaskScheduler.class,
                        ThreadPoolTaskScheduler::new,
                        bean -> bean.setPrimary(besideAPrimaryBean))
                .withBean(Parameters.class)
                .run(context -> {
                    Parameters injected = context.getBean(Parameters.class);
                    assertThat(List.of(injected.orders(), injected.qualified(), injected.annotated()))
                            .containsOnly(context.getBean("orders", TaskExecutor.class));
                    assertThat(List.of(injected.orderEvents(), injected.qualifiedAsync()))
                            .containsOnly(context.getBean("order-events", AsyncTaskExecutor.class));
                    assertThat(List.of(injected.reports(), injected.qualifiedScheduler()))
                            .containsOnly(context.getBean("reports", TaskScheduler.class));
                });
    }

    static class Members {
        @Autowired
        TaskExecutor orders;

        @Autowired
        ObjectProvider<AsyncTaskExecutor> orderEvents;

        @Autowired
        Optional<TaskScheduler> reports;

        @Autowired
        @Lazy
        @Qualifier("orders")
        AsyncTaskExecutor lazy;

        @Resource(name = "orders")
        TaskExecutor resource;

        TaskExecutor bySetter;
        TaskExecutor byResourceSetter;

        @Autowired
        @Qualifier("orders")
        void setExecutor(TaskExecutor executor) {
            bySetter = executor;
        }

        @Resource
        void setOrders(TaskExecutor any) {
            byResourceSetter = any;
        }

        @Bean
        static Holder holder(AsyncTaskExecutor orders) {
            return new Holder(orders);
        }
    }

    record Holder(Object value) {}

    @Test
    void soDoesEveryOtherFormOfInjection() {
        runner.withUserConfiguration(Members.class).run(context -> {
            Members members = context.getBean(Members.class);
            assertThat(List.of(
                            members.orders,
                            members.resource,
                            members.bySetter,
                            members.byResourceSetter,
                            context.getBean(Holder.class).value()))
                    .containsOnly(context.getBean("orders"));
            assertThat(List.of(
                            members.orderEvents.getObject(),
                            members.orderEvents.getIfAvailable(),
                            members.orderEvents.getIfUnique()))
                    .containsOnly(context.getBean("order-events", AsyncTaskExecutor.class));
            assertThat(members.reports).containsSame(context.getBean("reports", TaskScheduler.class));
            Callable<String> threadName = () -> Thread.currentThread().getName();
            assertThat(members.lazy.submit(threadName).get()).startsWith("orders-");
        });
    }

    record Unnamed(
            AsyncTaskExecutor applicationTaskExecutor,
            TaskScheduler anyScheduler,
            List<TaskExecutor> executors,
            List<TaskScheduler> orders) {}

    @Test
    void aPoolThatIsNotNamedIsNotSeen() {
        runner.withBean(Unnamed.class).run(context -> {
            Unnamed injected = context.getBean(Unnamed.class);
            assertThat(injected.applicationTaskExecutor()).isInstanceOf(ThreadPoolTaskExecutor.class);
            assertThat(injected.anyScheduler()).isInstanceOf(ThreadPoolTaskScheduler.class);
            assertThat(injected.executors()).hasSize(2);
            assertThat(injected.orders()).containsExactly(injected.anyScheduler());
            assertThat(context.getBeansOfType(TaskExecutor.class))
                    .containsOnlyKeys("applicationTaskExecutor", "taskScheduler");
        });
    }

    record SpringsClass(ThreadPoolTaskExecutor orders) {}

    record QualifiedClass(@Qualifier("orders") ThreadPoolTaskExecutor executor) {}

    record JdksClass(ThreadPoolExecutor orders) {}

    record PoolAsScheduler(TaskScheduler orders) {}

    @ParameterizedTest
    @ValueSource(classes = {SpringsClass.class, QualifiedClass.class, JdksClass.class, PoolAsScheduler.class})
    void aTypeThatThePoolIsNotStopsTheStart(Class<?> asker) {
        runner.withBean(asker).run(context -> {
            FailureAnalysis analysis = new ExecutorWiringException.Analyzer().analyze(context.getStartupFailure());
            assertThat(analysis.getDescription())
                    .contains(
                            asker.getName(),
                            asker.getRecordComponents()[0].getType().getSimpleName(),
                            "executors.pools.orders");
            assertThat(analysis.getAction()).contains("AsyncTaskExecutor, ExecutorService or ManagedPool");
        });
    }

    static class Wrappers {
        @Bean
        @Qualifier("orders")
        static DelegatingSecurityContextAsyncTaskExecutor secured(AsyncTaskExecutor orders) {
            return new DelegatingSecurityContextAsyncTaskExecutor(orders);
        }

        @Bean
        static SyncTaskExecutor orderEvents() {
            return new SyncTaskExecutor();
        }
    }

    record AsksForWrappers(
            @Qualifier("orders") TaskExecutor qualified,
            TaskExecutor orderEvents,
            DelegatingSecurityContextAsyncTaskExecutor orders) {}

    @Test
    void theApplicationsOwnBeanKeepsItsQualifierItsNameAndItsType() {
        runner.withUserConfiguration(Wrappers.class)
                .withBean(AsksForWrappers.class)
                .run(context -> {
                    AsksForWrappers injected = context.getBean(AsksForWrappers.class);
                    assertThat(injected.qualified())
                            .isSameAs(context.getBean("secured"))
                            .isSameAs(injected.orders());
                    assertThat(injected.orderEvents()).isInstanceOf(SyncTaskExecutor.class);
                });
    }

    record Greeted(String greeting, TaskExecutor orders) {}

    @Test
    void anotherLibrarysResolverIsKept() {
        BeanFactoryPostProcessor library = beans -> ((DefaultListableBeanFactory) beans)
                .setAutowireCandidateResolver(new ContextAnnotationAutowireCandidateResolver() {
                    @Override
                    public Object getSuggestedValue(DependencyDescriptor descriptor) {
                        return "greeting".equals(descriptor.getDependencyName())
                                ? "hello"
                                : super.getSuggestedValue(descriptor);
                    }
                });
        runner.withBean(BeanFactoryPostProcessor.class, () -> library)
                .withBean(Greeted.class)
                .run(context -> assertThat(context.getBean(Greeted.class))
                        .isEqualTo(new Greeted("hello", context.getBean("orders", TaskExecutor.class))));
    }

    @Test
    void aRejectionIsSpringsOwnAlsoFromAHandler() {
        RejectionHandler refusing = (task, pool) -> {
            throw new RejectedExecutionException("No room.");
        };
        runner.withBean("refusing", RejectionHandler.class, () -> refusing)
                .withPropertyValues("executors.pools.order-events.rejection-handler=refusing")
                .run(context -> {
                    for (ManagedPool pool :
                            context.getBeansOfType(ManagedPool.class).values()) {
                        pool.shutdown();
                        assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(TaskRejectedException.class);
                    }
                    assertThat(context.getBeansOfType(ManagedPool.class)).hasSize(2);
                });
    }
}
