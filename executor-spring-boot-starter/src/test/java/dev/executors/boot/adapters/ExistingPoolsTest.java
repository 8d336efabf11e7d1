package dev.executors.boot.adapters;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.BootLine;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.ReflectionHints;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableWebApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.tomcat.TomcatProtocolHandlerCustomizer;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.web.server.servlet.context.AnnotationConfigServletWebServerApplicationContext;
import org.springframework.boot.web.server.servlet.context.ServletWebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolExecutorFactoryBean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class ExistingPoolsTest {
    private final ApplicationContextRunner runner = StarterContexts.runner();
    private final WebApplicationContextRunner tomcat = new WebApplicationContextRunner(
                    AnnotationConfigServletWebServerApplicationContext::new)
            .withConfiguration(StarterContexts.starter())
            .withConfiguration(AutoConfigurations.of(TomcatServletWebServerAutoConfiguration.class))
            .withPropertyValues("server.address=127.0.0.1", "server.port=0");

    @Test
    void bootsExecutorIsResizedUnderABacklogAndReset() {
        runner.withPropertyValues("spring.task.execution.pool.core-size=2").run(context -> {
            ThreadPoolTaskExecutor executor = context.getBean(ThreadPoolTaskExecutor.class);
            RegisteredPool pool = pool(context, "applicationTaskExecutor");
            Semaphore gate = new Semaphore(0);
            try {
                for (int i = 0; i < 20; i++) {
                    executor.execute(gate::acquireUninterruptibly);
                }
                pool.change(Map.of("coreSize", 6), "ada");
                await().until(() -> gate.getQueueLength() == 6);
                assertThat(executor.getCorePoolSize()).isEqualTo(6);
                assertThat(pool.stats().queueSize()).isEqualTo(14);

                pool.change(Map.of("coreSize", 1), "ada");
                gate.release(6);
                await().until(() -> pool.stats().poolSize() == 1 && pool.stats().completedTaskCount() == 6);
                assertThat(pool.stats().largestPoolSize()).isEqualTo(6);

                pool.reset(Map.of(), "ada");
                assertThat(executor.getCorePoolSize()).isEqualTo(2);
                assertThat(executor.getMaxPoolSize()).isEqualTo(Integer.MAX_VALUE);
                assertThat(pool.history()).hasSize(3);
                assertThat(((DefaultRegisteredPool) pool).differsFromConfiguration())
                        .isFalse();
            } finally {
                gate.release(20);
            }
        });
    }

    @Test
    void aMaxSizeForBootsExecutorIsRefusedWithAFixThatWorks() {
        runner.run(context -> assertRefused(
                pool(context, "applicationTaskExecutor"), Map.of("maxSize", 30), "Change coreSize instead"));
    }

    @Test
    void bothSizesMoveTogetherInEitherDirection() {
        runner.withBean("legacy", ThreadPoolExecutor.class, ExistingPoolsTest::bounded)
                .run(context -> {
                    ThreadPoolExecutor executor = context.getBean(ThreadPoolExecutor.class);
                    RegisteredPool pool = pool(context, "legacy");

                    pool.change(
                            Map.of("coreSize", 8, "maxSize", 16, "keepAlive", "500ms", "allowCoreThreadTimeout", true),
                            null);
                    assertThat(executor.getCorePoolSize()).isEqualTo(8);
                    assertThat(executor.getMaximumPoolSize()).isEqualTo(16);
                    assertThat(executor.getKeepAliveTime(MILLISECONDS)).isEqualTo(500);
                    assertThat(executor.allowsCoreThreadTimeOut()).isTrue();

                    pool.change(
                            Map.of("coreSize", 1, "maxSize", 1, "keepAlive", "0", "allowCoreThreadTimeout", false),
                            null);
                    assertThat(executor.getCorePoolSize()).isOne();
                    assertThat(executor.getMaximumPoolSize()).isOne();
                    assertThat(executor.getKeepAliveTime(MILLISECONDS)).isZero();
                });
    }

    @Test
    void whatAPoolCannotChangeIsRefusedWithTheRest() {
        runner.withBean("legacy", ThreadPoolExecutor.class, ExistingPoolsTest::bounded)
                .run(context -> {
                    RegisteredPool pool = pool(context, "legacy");
                    assertThat(pool.settings().queueCapacity()).isEqualTo(10);
                    assertRefused(
                            pool, Map.of("maxSize", 9, "queueCapacity", 50), "queueCapacity", "cannot be changed");
                    assertRefused(pool, Map.of("coreSize", 8), "coreSize", "is above");
                    assertThat(context.getBean(ThreadPoolExecutor.class).getMaximumPoolSize())
                            .isEqualTo(4);
                });
    }

    @Test
    void schedulersHaveOneSize() {
        runner.withBean("spring", ThreadPoolTaskScheduler.class)
                .withBean("jdk", ScheduledThreadPoolExecutor.class, () -> new ScheduledThreadPoolExecutor(1))
                .run(context -> {
                    pool(context, "spring").change(Map.of("coreSize", 3), null);
                    pool(context, "jdk").change(Map.of("coreSize", 5), null);
                    assertRefused(pool(context, "spring"), Map.of("coreSize", 0), "too small");
                    assertRefused(pool(context, "jdk"), Map.of("maxSize", 9), "cannot be changed");

                    assertThat(context.getBean(ThreadPoolTaskScheduler.class)
                                    .getScheduledThreadPoolExecutor()
                                    .getCorePoolSize())
                            .isEqualTo(3);
                    assertThat(context.getBean(ScheduledThreadPoolExecutor.class)
                                    .getCorePoolSize())
                            .isEqualTo(5);
                });
    }

    @Test
    void aSchedulersTasksThatAreNotDueAreNoBacklog() {
        runner.withBean("jobs", ThreadPoolTaskScheduler.class).run(context -> {
            ThreadPoolTaskScheduler jobs = context.getBean(ThreadPoolTaskScheduler.class);
            RegisteredPool pool = pool(context, "jobs");
            jobs.schedule(() -> {}, Instant.now().plusSeconds(3600));
            assertThat(pool.stats()).returns(1, PoolStats::queueSize).returns(1, PoolStats::delayedCount);

            Semaphore gate = new Semaphore(0);
            try {
                jobs.execute(gate::acquireUninterruptibly);
                jobs.execute(() -> {});
                await().until(gate::hasQueuedThreads);
                assertThat(pool.stats()).returns(2, PoolStats::queueSize).returns(1, PoolStats::delayedCount);
            } finally {
                gate.release();
                jobs.shutdown();
            }
        });
    }

    @Test
    void poolsAreFoundByWhatTheyAreAndNeverCreatedForIt() {
        runner.withBean("cached", ExecutorService.class, Executors::newCachedThreadPool)
                .withBean("fixed", ExecutorService.class, () -> Executors.newFixedThreadPool(2))
                .withBean("opaque", ExecutorService.class, Executors::newSingleThreadExecutor)
                .withBean("lazy", ThreadPoolExecutor.class, ExistingPoolsTest::bounded, bean -> bean.setLazyInit(true))
                .withBean(
                        "prototype",
                        ThreadPoolExecutor.class,
                        ExistingPoolsTest::bounded,
                        bean -> bean.setScope(BeanDefinition.SCOPE_PROTOTYPE))
                .withBean("fromFactory", ThreadPoolExecutorFactoryBean.class)
                .run(context -> {
                    PoolRegistry registry = context.getBean(PoolRegistry.class);
                    assertThat(registry.pools())
                            .extracting(RegisteredPool::name)
                            .containsExactly("cached", "fixed", "fromFactory");
                    assertThat(context.getBeanFactory().containsSingleton("lazy"))
                            .isFalse();

                    context.getBeansOfType(ExecutorService.class);
                    assertThat(registry.pools())
                            .extracting(RegisteredPool::name)
                            .containsExactly("cached", "fixed", "fromFactory", "lazy");
                });
    }

    @Test
    void aPoolBuiltInJavaIsManagedAndDrainedLikeADeclaredOne() {
        runner.withBean(
                        "exportPool",
                        ManagedPool.class,
                        () -> ManagedPool.builder("exports").build())
                .run(context -> {
                    ManagedPool exports = context.getBean(ManagedPool.class);
                    pool(context, "exports").change(Map.of("queueCapacity", 7, "paused", true), null);
                    assertThat(exports.settings().queueCapacity()).isEqualTo(7);

                    Future<Boolean> ranWhileOpen = exports.submit(() -> !exports.isShutdown());
                    context.close();
                    assertThat(ranWhileOpen.get()).isTrue();
                });
    }

    @Test
    void anAdapterBeanBringsAnotherKindOfPool() throws Exception {
        QueuedThreadPool jetty = new QueuedThreadPool(8, 4);
        jetty.start();
        jetty.getThreadPoolBudget().leaseTo(this, 2);
        runner.withBean("client", PoolAdapter.class, () -> JettyAdapter.of(jetty))
                .run(context -> {
                    RegisteredPool pool = pool(context, "client");
                    pool.change(Map.of("coreSize", 12, "maxSize", 20), null);
                    assertThat(jetty.getThreads()).isEqualTo(12);
                    assertThat(jetty.getMaxThreads()).isEqualTo(20);
                    assertThat(pool.stats().largestPoolSize()).isEqualTo(12);

                    assertRefused(pool, Map.of("coreSize", 1, "maxSize", 2), "leaves no thread for requests");
                    assertThat(jetty.getMinThreads()).isEqualTo(12);

                    jetty.stop();
                    assertThat(pool.state()).isEqualTo(PoolState.TERMINATED);
                    assertThat(pool.stats().largestPoolSize()).isEqualTo(12);
                });
    }

    @Test
    void tomcatsSizesOutlastARestartOfItsConnector() {
        tomcat.run(context -> {
            RegisteredPool pool = pool(context, "tomcat");
            assertThat(pool.settings().maxSize()).isEqualTo(200);
            assertThat(pool.stats().largestPoolSize()).isEqualTo(10);

            pool.change(Map.of("coreSize", 2, "maxSize", 4), null);
            assertThat(tomcatsPool(context).getMaximumPoolSize()).isEqualTo(4);
            pool.change(Map.of("coreSize", 12, "maxSize", 300), null);
            assertThat(tomcatsPool(context).getCorePoolSize()).isEqualTo(12);

            context.stop();
            assertThat(pool.state()).isEqualTo(PoolState.TERMINATED);
            context.start();
            assertThat(pool.state()).isEqualTo(PoolState.RUNNING);
            assertThat(tomcatsPool(context).getMaximumPoolSize()).isEqualTo(300);
        });
    }

    @Test
    void aTomcatWithoutAPoolOfItsOwnIsListedByItsRoutes() {
        tomcat.withBean(TomcatProtocolHandlerCustomizer.class, () -> handler -> handler.setExecutor(Runnable::run))
                .run(context -> {
                    assertThat(pool(context, "tomcat").changeable()).isEmpty();
                    assertThat(pool(context, "tomcat").changeablePerTask()).containsExactly(Setting.MAX_RUNNING);
                });
    }

    @Test
    void withoutAdoptionNoRequestPassesThroughCodeOfOurs() {
        tomcat.run(
                context -> assertThat(context).hasBean("executorsRequestFilter").hasBean("executorsRouteInterceptor"));
        tomcat.withPropertyValues("executors.adoption.enabled=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean("executorsRequestFilter")
                        .doesNotHaveBean("executorsRouteInterceptor"));
    }

    @Test
    void withoutMvcItIsLeftOut() {
        tomcat.withBean(TomcatProtocolHandlerCustomizer.class, () -> handler -> handler.setExecutor(Runnable::run))
                .withClassLoader(new FilteredClassLoader("org.springframework.web.servlet"))
                .run(context -> {
                    DefaultPoolRegistry registry = context.getBean(DefaultPoolRegistry.class);
                    assertThat(registry.find("tomcat")).isEmpty();
                    assertThat(registry.adoptions().unmanaged())
                            .singleElement()
                            .asString()
                            .contains("tomcat", "thread dump");
                });
    }

    @Test
    void aDeclaredPoolKeepsAContestedName() {
        tomcat.withPropertyValues("executors.pools.tomcat.core-size=1")
                .run(context -> assertThat(pool(context, "tomcat").kind()).isEqualTo("pool"));
    }

    @Test
    void hintsCoverTheWayToTomcat() {
        RuntimeHints hints = new RuntimeHints();
        new ReflectionHints().registerHints(hints, getClass().getClassLoader());
        assertThat(hints)
                .matches(BootLine.allowsCalling(TomcatWebServer.class, "getTomcat"))
                .matches(BootLine.allowsCalling(ServletWebServerApplicationContext.class, "getWebServer"));
    }

    private static org.apache.tomcat.util.threads.ThreadPoolExecutor tomcatsPool(
            AssertableWebApplicationContext context) {
        TomcatWebServer server = (TomcatWebServer)
                context.getSourceApplicationContext(AnnotationConfigServletWebServerApplicationContext.class)
                        .getWebServer();
        return (org.apache.tomcat.util.threads.ThreadPoolExecutor)
                server.getTomcat().getConnector().getProtocolHandler().getExecutor();
    }

    private static ThreadPoolExecutor bounded() {
        return new ThreadPoolExecutor(2, 4, 60, SECONDS, new LinkedBlockingQueue<>(10));
    }

    private static RegisteredPool pool(ApplicationContext context, String name) {
        return context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }

    private static void assertRefused(RegisteredPool pool, Map<String, ?> request, String... message) {
        assertThatExceptionOfType(RefusedSettingsException.class)
                .isThrownBy(() -> pool.change(request, null))
                .withMessageContainingAll(message);
    }
}
