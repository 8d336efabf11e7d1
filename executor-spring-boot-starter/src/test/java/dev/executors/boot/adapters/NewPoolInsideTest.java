package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.Found.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.QueueType;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Spring's executors make a new pool each time they are initialized. */
class NewPoolInsideTest {
    private final ApplicationContextRunner runner = StarterContexts.runner();
    private final ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();

    private void initializeWithABoundedQueue() {
        executor.shutdown();
        executor.setQueueCapacity(50);
        executor.setMaxPoolSize(10);
        executor.initialize();
    }

    /** What Spring Cloud does to each bean of configuration properties. */
    private static void rebind(ApplicationContext context, String name) {
        Object bean = context.getBean(name);
        context.getAutowireCapableBeanFactory().destroyBean(bean);
        context.getAutowireCapableBeanFactory().initializeBean(bean, name);
    }

    @Test
    void aBeanWithAnotherQueueIsAdoptedAnew() {
        runner.withBean("mail", ThreadPoolTaskExecutor.class, () -> executor).run(context -> {
            RegisteredPool before = pool(context, "mail");
            initializeWithABoundedQueue();
            await().ignoreExceptions().until(() -> !pool(context, "mail").equals(before));

            pool(context, "mail").change(Map.of("coreSize", 4), null);
            assertThat(executor.getMaxPoolSize()).isEqualTo(10);
            pool(context, "mail").reset(Map.of(), null);
            assertThat(executor).returns(1, it -> it.getCorePoolSize()).returns(10, it -> it.getMaxPoolSize());
        });
    }

    @Test
    void oneThatIsNoBeanIsFollowedAtOnce() {
        executor.initialize();
        runner.run(context -> {
            context.getBean(PoolRegistry.class).adopt("mail", executor);
            initializeWithABoundedQueue();

            RegisteredPool pool = pool(context, "mail");
            pool.change(Map.of("coreSize", 4), null);
            assertThat(pool.settings().queueType()).isEqualTo(QueueType.BOUNDED);
            assertThat(executor).returns(4, it -> it.getCorePoolSize()).returns(10, it -> it.getMaxPoolSize());
            pool.reset(Map.of(), null);
            assertThat(executor).returns(1, it -> it.getCorePoolSize()).returns(10, it -> it.getMaxPoolSize());
        });
        executor.shutdown();
    }

    @Test
    void withTheSameQueueATimedChangeStaysTimed() {
        runner.withBean("mail", ThreadPoolTaskExecutor.class, () -> executor).run(context -> {
            pool(context, "mail").change(Map.of("coreSize", 4, "revertAfter", "1h"), null);
            rebind(context, "mail");

            assertThat(pool(context, "mail").history()).hasSize(1);
            assertThat(pool(context, "mail").snapshot().revertsAt()).hasSize(1);
            pool(context, "mail").reset(Map.of(), null);
            assertThat(executor.getThreadPoolExecutor().getCorePoolSize()).isOne();
        });
    }

    @Test
    void theNewPoolsThreadsAreKnown() throws Exception {
        ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
        executor.initialize();
        scheduler.initialize();

        assertKnowsTheNewThreads(executor, new JdkPoolAdapter(executor));
        assertKnowsTheNewThreads(scheduler, new JdkSchedulerAdapter(scheduler));
    }

    private static <T extends ExecutorConfigurationSupport & AsyncTaskExecutor> void assertKnowsTheNewThreads(
            T pool, PoolAdapter adapter) throws Exception {
        pool.shutdown();
        pool.initialize();
        assertThat(adapter.threads()).isEmpty();

        pool.setThreadNamePrefix(""); // so that no name gives it away
        Thread worker = pool.submit(Thread::currentThread).get();
        assertThat(adapter.threads()).containsExactly(worker);
        pool.shutdown();
    }
}
