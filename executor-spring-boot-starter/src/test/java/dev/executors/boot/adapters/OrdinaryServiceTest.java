package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.Found.names;
import static dev.executors.boot.adapters.Found.pool;
import static dev.executors.boot.adapters.Found.unmanaged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.boot.autoconfigure.StarterContexts;
import io.micrometer.context.ContextExecutorService;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ConcurrentTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;

/** A service with thirteen ordinary executors, and no change but the starter. */
class OrdinaryServiceTest {
    private final ApplicationContextRunner runner = StarterContexts.runner().withUserConfiguration(Service.class);

    @Test
    void eachIsAdoptedOrListedAsUnmanaged() {
        runner.run(context -> {
            assertThat(context.getBean(Service.class).asked).hasValue(0);
            context.getBean(Mailer.class).send().join();
            await().until(() -> names(context).contains("asyncMethods"));

            assertThat(names(context))
                    .extracting(name -> name + " " + pool(context, name).kind())
                    .containsExactlyInAnyOrder(
                            "plain task-executor",
                            "jdk thread-pool-executor",
                            "jobs task-scheduler",
                            "delegating task-executor",
                            "secured task-executor",
                            "timed thread-pool-executor",
                            "propagating thread-pool-executor",
                            "concurrent thread-pool-executor",
                            "forkJoin fork-join-pool",
                            "simple simple-async-executor",
                            "asyncMethods task-executor",
                            "quartz quartz");
            assertThat(unmanaged(context)).singleElement().satisfies(single -> {
                assertThat(single.name()).isEqualTo("single");
                assertThat(single.reason()).contains("newSingleThreadExecutor");
                assertThat(single.remedy()).contains("newFixedThreadPool(1)");
            });
            assertThat(context.getBean(Service.class).asked).hasValue(1);
        });
    }

    @Test
    void aResizeReachesThePoolThatRunsTheTasks() {
        runner.run(context -> {
            for (String name : List.of("delegating", "secured", "timed", "propagating", "concurrent")) {
                Semaphore gate = new Semaphore(0);
                try {
                    for (int i = 0; i < 5; i++) {
                        context.getBean(name, Executor.class).execute(gate::acquireUninterruptibly);
                    }
                    pool(context, name).change(Map.of("coreSize", 3), null);
                    await().until(() -> gate.getQueueLength() == 3);
                    assertThat(pool(context, name).stats())
                            .returns(3, PoolStats::activeCount)
                            .returns(2, PoolStats::queueSize)
                            .matches(stats -> !stats.has(Figure.REJECTED));
                } finally {
                    gate.release(5);
                }
            }
        });
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAsync
    static class Service implements AsyncConfigurer {
        final AtomicInteger asked = new AtomicInteger();

        @Override
        public Executor getAsyncExecutor() {
            asked.incrementAndGet();
            return initialized();
        }

        @Bean
        Mailer mailer() {
            return new Mailer();
        }

        @Bean
        ThreadPoolTaskExecutor plain() {
            return new ThreadPoolTaskExecutor();
        }

        @Bean
        ExecutorService jdk() {
            return Executors.newFixedThreadPool(1);
        }

        @Bean
        ThreadPoolTaskScheduler jobs() {
            return new ThreadPoolTaskScheduler();
        }

        @Bean
        Executor delegating() {
            return new Delegating(new ThreadPoolTaskExecutor());
        }

        @Bean
        Executor secured() {
            return new DelegatingSecurityContextAsyncTaskExecutor(initialized());
        }

        @Bean
        ExecutorService timed() {
            return ExecutorServiceMetrics.monitor(new SimpleMeterRegistry(), Executors.newFixedThreadPool(1), "timed");
        }

        @Bean
        ExecutorService propagating() {
            return ContextExecutorService.wrap(
                    Executors.newFixedThreadPool(1),
                    ContextSnapshotFactory.builder().build());
        }

        @Bean
        Executor concurrent() {
            return new ConcurrentTaskExecutor(Executors.newFixedThreadPool(1, new Daemons()));
        }

        @Bean
        ForkJoinPool forkJoin() {
            return new ForkJoinPool(2);
        }

        @Bean
        SimpleAsyncTaskExecutor simple() {
            return new SimpleAsyncTaskExecutor();
        }

        @Bean
        ExecutorService single() {
            return Executors.newSingleThreadExecutor();
        }

        @Bean
        Scheduler quartz() throws SchedulerException {
            return StdSchedulerFactory.getDefaultScheduler();
        }

        private static ThreadPoolTaskExecutor initialized() {
            ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
            pool.setDaemon(true);
            pool.initialize();
            return pool;
        }
    }

    static class Mailer {
        @Async
        public CompletableFuture<Void> send() {
            return CompletableFuture.completedFuture(null);
        }
    }

    /** Like JHipster's, it initializes the pool that it was given. */
    private record Delegating(ThreadPoolTaskExecutor pool) implements Executor, InitializingBean, DisposableBean {
        @Override
        public void execute(Runnable task) {
            pool.execute(task);
        }

        @Override
        public void afterPropertiesSet() {
            pool.initialize();
        }

        @Override
        public void destroy() {
            pool.shutdown();
        }
    }

    private static final class Daemons implements ThreadFactory {
        @Override
        public Thread newThread(Runnable task) {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        }
    }
}
