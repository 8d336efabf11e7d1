package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.Found.names;
import static dev.executors.boot.adapters.Found.pool;
import static dev.executors.boot.adapters.Found.unmanaged;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;

import com.google.common.util.concurrent.MoreExecutors;
import dev.executors.ManagedPool;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.ReflectionHints;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.FoundPool;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.AbstractFactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.concurrent.ConcurrentTaskExecutor;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;
import org.springframework.scheduling.concurrent.ForkJoinPoolFactoryBean;
import org.springframework.scheduling.concurrent.ScheduledExecutorFactoryBean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutorService;
import org.springframework.security.scheduling.DelegatingSecurityContextTaskScheduler;

class FindingPoolsTest {
    private final ApplicationContextRunner runner = StarterContexts.runner();

    static Stream<UnaryOperator<Executor>> wrappers() {
        return Stream.of(
                DelegatingSecurityContextExecutor::new,
                ConcurrentTaskExecutor::new,
                TaskExecutorAdapter::new,
                pool -> new ExecutorServiceAdapter(new TaskExecutorAdapter(pool)),
                pool -> ExecutorServiceMetrics.monitor(new SimpleMeterRegistry(), pool, "timed"),
                pool -> MoreExecutors.listeningDecorator((ExecutorService) pool),
                MoreExecutors::newSequentialExecutor,
                pool -> task -> pool.execute(new FutureTask<>(task, null)),
                pool -> (Executor) new ProxyFactory(pool).getProxy(),
                pool -> (Executor) Proxy.newProxyInstance(
                        FindingPoolsTest.class.getClassLoader(),
                        new Class<?>[] {Executor.class},
                        (proxy, method, arguments) -> method.invoke(pool, arguments)));
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void aPoolIsListedOnceHoweverItIsWrapped(UnaryOperator<Executor> wrapper) {
        ExecutorService shared = fixed(2);
        runner.withPropertyValues("executors.pools.orders.core-size=1")
                .withBean("hidden", Executor.class, () -> wrapper.apply(fixed(3)))
                .withBean("first", Executor.class, () -> wrapper.apply(shared))
                .withBean("shared", Executor.class, () -> shared)
                .withInitializer(
                        context -> context.getBeanFactory().registerSingleton("early", wrapper.apply(fixed(4))))
                .run(context -> {
                    ManagedPool orders = context.getBean("orders", ManagedPool.class);
                    context.getBeanFactory().registerSingleton("ofOrders", wrapper.apply(orders));
                    assertThat(names(context)).containsExactly("early", "hidden", "orders", "shared");
                    assertThat(pool(context, "hidden").settings().coreSize()).isEqualTo(3);
                    assertThat(unmanaged(context)).isEmpty();
                    assertThat(Wrappers.behind(wrapper.apply(orders)))
                            .extracting(FoundPool::pool)
                            .containsExactly(orders);
                });
    }

    @Test
    void wrappersAndViewsOfDeclaredPoolsAreNotListed() {
        runner.withUserConfiguration(Views.class)
                .withPropertyValues(
                        "executors.pools.orders.core-size=1",
                        "executors.schedulers.jobs.core-size=1",
                        "executors.primary-pool=orders",
                        "executors.primary-scheduler=jobs")
                .run(context -> {
                    context.getBean("applicationTaskExecutor");
                    assertThat(names(context)).containsExactly("jobs", "orders");
                    assertThat(unmanaged(context)).isEmpty();
                });
    }

    @Test
    void aWrapperOfAParentsPoolNeitherListsNorStopsIt() {
        runner.withPropertyValues("executors.pools.orders.core-size=1").run(parent -> {
            ManagedPool orders = parent.getBean("orders", ManagedPool.class);
            runner.withParent(parent)
                    .withPropertyValues("executors.pools.orders.core-size=1")
                    .withBean("secured", Executor.class, () -> new DelegatingSecurityContextExecutor(orders))
                    .run(child -> {
                        assertThat(names(child)).containsExactly("orders");
                        assertThat(unmanaged(child)).isEmpty();
                    });
            assertThat(orders.isShutdown()).isFalse();
        });
    }

    @Test
    void schedulersAreFoundBehindTheirWrappers() {
        runner.withBean(
                        "secured",
                        TaskScheduler.class,
                        () -> new DelegatingSecurityContextTaskScheduler(
                                new ConcurrentTaskScheduler(Executors.newScheduledThreadPool(3))))
                .run(context -> {
                    assertThat(names(context)).containsExactly("applicationTaskExecutor", "secured");
                    assertThat(pool(context, "secured").settings().coreSize()).isEqualTo(3);
                });
    }

    @Test
    void aPoolMadeBeforeAnyPostProcessorIsFound() {
        runner.withUserConfiguration(Early.class)
                .run(context -> assertThat(names(context)).containsExactly("early", "manual", "product"));
    }

    @Test
    void aPoolIsFoundBehindWhatAFactoryOrAPostProcessorMakesOfIt() {
        runner.withBean("forkJoin", ForkJoinPoolFactoryBean.class)
                .withBean("sealed", ScheduledExecutorFactoryBean.class, () -> {
                    ScheduledExecutorFactoryBean factory = new ScheduledExecutorFactoryBean();
                    factory.setExposeUnconfigurableExecutor(true);
                    return factory;
                })
                .withBean("processed", ExecutorService.class, () -> fixed(1))
                .withBean("proxied", ThreadPoolTaskExecutor.class)
                .withBean(BeanPostProcessor.class, () -> new BeanPostProcessor() {
                    @Override
                    public Object postProcessAfterInitialization(Object bean, String name) {
                        if (name.equals("proxied")) {
                            ProxyFactory proxy = new ProxyFactory(bean);
                            proxy.setProxyTargetClass(true);
                            return proxy.getProxy();
                        }
                        return name.equals("processed")
                                ? Executors.unconfigurableExecutorService((ExecutorService) bean)
                                : bean;
                    }
                })
                .run(context -> {
                    context.getBean("sealed");
                    assertThat(names(context)).containsExactly("forkJoin", "processed", "proxied", "sealed");
                    assertThat(unmanaged(context)).isEmpty();
                });
    }

    @Test
    void nothingLazyIsCreated() {
        runner.withUserConfiguration(Lazies.class).run(context -> {
            assertThat(context.getBean(Lazies.class).made).hasValue(0);
            assertThat(names(context)).isEmpty();
            assertThat(unmanaged(context))
                    .extracting(Unmanaged::name)
                    .containsExactly("ofLazy", "perCall", "prototype", "scoped");

            context.getBean("product");
            context.getBean("ofLazy", Executor.class).execute(() -> {});
            assertThat(names(context)).containsExactly("lazy", "product");
        });
    }

    @Test
    void aPoolThatComesLateOrIsExchangedIsFollowed() {
        ThreadPoolTaskExecutor late = new ThreadPoolTaskExecutor();
        AtomicReference<Executor> current = new AtomicReference<>(fixed(1));
        runner.withBean("late", Executor.class, () -> new TaskExecutorAdapter(late))
                .withBean(
                        "exchanged", Executor.class, () -> task -> current.get().execute(task))
                .run(context -> {
                    assertThat(unmanaged(context))
                            .extracting(Unmanaged::name, Unmanaged::reason)
                            .containsExactly(tuple("late", "Its pool is not initialized."));
                    late.initialize();
                    current.set(fixed(7));
                    context.getBeanFactory().registerSingleton("registered", fixed(1));

                    await().ignoreExceptions().untilAsserted(() -> {
                        assertThat(names(context)).containsExactly("exchanged", "late", "registered");
                        assertThat(pool(context, "exchanged").settings().coreSize())
                                .isEqualTo(7);
                    });
                    assertThat(unmanaged(context)).isEmpty();
                });
    }

    @Test
    void aSingletonThatIsDestroyedOrReplacedIsLetGo() {
        runner.withBean("ended", Executor.class, () -> fixed(1))
                .withBean("replaced", Executor.class, () -> fixed(1))
                .run(context -> {
                    DefaultListableBeanFactory beans = (DefaultListableBeanFactory) context.getBeanFactory();
                    beans.removeBeanDefinition("ended");
                    beans.removeBeanDefinition("replaced");
                    beans.registerSingleton("replaced", fixed(7));

                    await().ignoreExceptions().untilAsserted(() -> {
                        assertThat(names(context)).containsExactly("replaced");
                        assertThat(pool(context, "replaced").settings().coreSize())
                                .isEqualTo(7);
                    });
                });
    }

    @Test
    void aWebServerThatCannotBeReadDoesNotStopTheStart() {
        class Unreadable extends AnnotationConfigApplicationContext {
            @SuppressWarnings({"unused", "EffectivelyPrivate"})
            public Object getWebServer() {
                throw new UnsupportedOperationException();
            }
        }
        new ApplicationContextRunner(Unreadable::new)
                .withConfiguration(StarterContexts.starter())
                .withBean("own", Executor.class, () -> fixed(1))
                .run(context -> assertThat(names(context)).containsExactly("own"));
    }

    @Test
    void eachPoolOfARouterIsNamedAfterItsField() {
        runner.withBean(
                        "router",
                        Executor.class,
                        () -> new Router(fixed(1), fixed(2), Executors.newSingleThreadExecutor()))
                .run(context -> {
                    assertThat(names(context)).containsExactly("router-fast", "router-slow");
                    assertThat(unmanaged(context)).extracting(Unmanaged::name).containsExactly("router-serial");
                });
    }

    @Test
    void whatCannotBeAdoptedSaysWhy() {
        ThreadPoolTaskExecutor mock = mock(ThreadPoolTaskExecutor.class);
        runner.withBean("sync", SyncTaskExecutor.class)
                .withBean("timer", ExecutorService.class, Executors::newSingleThreadScheduledExecutor)
                .withBean("sealed", ExecutorService.class, () -> Executors.unconfigurableExecutorService(fixed(1)))
                .withBean("loop", Executor.class, Loop::new)
                .withBean(
                        "twin",
                        ManagedPool.class,
                        () -> ManagedPool.builder("orders").build())
                .withPropertyValues("executors.pools.orders.core-size=1")
                .withInitializer(context -> context.getBeanFactory().registerSingleton("mock", mock))
                .run(context -> {
                    assertThat(unmanaged(context))
                            .map(it -> it.name() + ": " + it.reason() + " " + it.remedy())
                            .satisfiesExactly(
                                    it -> assertThat(it).contains("loop:", "Loop is no pool", "PoolAdapter"),
                                    it -> assertThat(it).contains("mock:"),
                                    it -> assertThat(it).contains("orders:", "Another pool has its name"),
                                    it -> assertThat(it).contains("sealed:", "unconfigurableExecutorService"),
                                    it -> assertThat(it).contains("sync:", "caller's thread"),
                                    it -> assertThat(it).contains("timer:", "newScheduledThreadPool(1)"));
                    verify(mock, never()).getThreadPoolExecutor();
                });
    }

    @Test
    void aPoolThatAnAdapterBeanHoldsIsListedOnlyThroughIt() {
        ForkJoinPool pool = new ForkJoinPool(1);
        runner.withBean("raw", ForkJoinPool.class, () -> pool)
                .withBean("adapted", PoolAdapter.class, () -> new ForkJoinAdapter(pool))
                .withBean("client", QueuedThreadPool.class, () -> new QueuedThreadPool(8))
                .run(context -> assertThat(names(context)).containsExactly("adapted", "client"));
    }

    @Test
    void aSchedulingConfigurersPoolIsFound() {
        ScheduledExecutorService own = Executors.newScheduledThreadPool(3);
        runner.withUserConfiguration(Scheduling.class)
                .withPropertyValues("executors.pools.orders.core-size=1")
                .withBean(SchedulingConfigurer.class, () -> registrar -> registrar.setScheduler(own))
                .run(context -> {
                    assertThat(pool(context, "scheduledMethods").settings().coreSize())
                            .isEqualTo(3);
                    assertThat(unmanaged(context)).isEmpty();
                });
        runner.withUserConfiguration(Scheduling.class).run(context -> {
            assertThat(names(context)).containsExactly("applicationTaskExecutor", "taskScheduler");
            assertThat(unmanaged(context)).isEmpty();
        });
    }

    @Test
    void springsFallbackSchedulerHasARemedyOfItsOwn() {
        new ApplicationContextRunner()
                .withConfiguration(StarterContexts.starter())
                .withUserConfiguration(Scheduling.class)
                .withBean(
                        SchedulingConfigurer.class,
                        () -> tasks -> tasks.addFixedDelayTask(() -> {}, Duration.ofHours(1)))
                .run(context -> assertThat(unmanaged(context))
                        .singleElement()
                        .returns("scheduledMethods", Unmanaged::name)
                        .matches(it -> it.remedy().contains("bean named taskScheduler")));
    }

    @Test
    void theCommonPoolIsListedOnceItHasWork() {
        runner.run(context -> {
            ForkJoinPool.commonPool().execute(() -> {});
            await().until(() ->
                    context.getBean(PoolRegistry.class).find("commonPool").isPresent());
            assertThat(pool(context, "commonPool").stats().threadLimit())
                    .isEqualTo(ForkJoinPool.getCommonPoolParallelism());
        });
    }

    @Test
    void hintsCoverTheFieldsThatAreRead() {
        RuntimeHints hints = new RuntimeHints();
        new ReflectionHints().registerHints(hints, getClass().getClassLoader());
        assertThat(hints.reflection().getTypeHint(ThreadPoolTaskExecutor.class).fields())
                .anyMatch(field -> field.getName().equals("threadPoolExecutor"));
    }

    /** Its threads end when they are idle, so that a test need not shut it down. */
    private static ExecutorService fixed(int size) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(size, size, 1, SECONDS, new LinkedBlockingQueue<>());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private record Router(Executor fast, Executor slow, Executor serial) implements Executor {
        @Override
        public void execute(Runnable task) {
            fast.execute(task);
        }
    }

    static final class Loop implements Executor {
        final Executor self = this;

        @Override
        public void execute(Runnable task) {
            task.run();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableScheduling
    static class Scheduling {}

    @Configuration(proxyBeanMethods = false)
    @EnableScheduling
    static class Views {
        @Bean
        Executor secured(ManagedPool orders) {
            return new DelegatingSecurityContextExecutorService(orders);
        }

        @Bean
        Executor serial(ManagedPool orders) {
            return orders.forKey("one");
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Early {
        @Bean
        static ExecutorService early() {
            return fixed(1);
        }

        @Bean
        static Products product() {
            return new Products(() -> fixed(1));
        }

        @Bean
        static BeanPostProcessor needsThem(ExecutorService early, Executor product, PoolRegistry registry) {
            registry.adopt("manual", new TaskExecutorAdapter(fixed(1)));
            return new BeanPostProcessor() {};
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Lazies {
        final AtomicInteger made = new AtomicInteger();

        @Bean
        @Lazy
        Executor lazy() {
            return make();
        }

        @Bean
        Executor ofLazy(@Lazy Executor lazy) {
            return new TaskExecutorAdapter(lazy);
        }

        @Bean
        Products product() {
            return new Products(this::make);
        }

        @Bean
        FactoryBean<Executor> perCall() {
            AbstractFactoryBean<Executor> factory = new AbstractFactoryBean<>() {
                @Override
                public Class<?> getObjectType() {
                    return Executor.class;
                }

                @Override
                protected Executor createInstance() {
                    return make();
                }
            };
            factory.setSingleton(false);
            return factory;
        }

        @Bean
        @Scope("prototype")
        Executor prototype() {
            return make();
        }

        @Bean
        @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.INTERFACES)
        Executor scoped() {
            return make();
        }

        private Executor make() {
            made.incrementAndGet();
            return fixed(1);
        }
    }

    record Products(Supplier<Executor> maker) implements FactoryBean<Executor> {
        @Override
        public Executor getObject() {
            return maker.get();
        }

        @Override
        public Class<?> getObjectType() {
            return Executor.class;
        }
    }
}
