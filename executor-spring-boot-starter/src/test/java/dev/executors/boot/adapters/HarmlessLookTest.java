package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.Found.unmanaged;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.autoconfigure.StarterContexts;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Looking at an application's pools breaks none of its code, and tells none of its secrets. */
class HarmlessLookTest {
    private final ApplicationContextRunner runner = StarterContexts.runner();

    @Test
    void ofAGettersExceptionOnlyTheClassIsShown() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()) {
            @Override
            public BlockingQueue<Runnable> getQueue() {
                throw new IllegalStateException("Cannot reach redis://ada:hunter2@queue");
            }
        };
        runner.withBean("remote", Executor.class, () -> pool)
                .run(context -> assertThat(unmanaged(context))
                        .singleElement()
                        .asString()
                        .contains("java.lang.IllegalStateException")
                        .doesNotContain("hunter2"));
    }

    @Test
    void springsFactoryCanStillBeCast() {
        var pool = (ThreadPoolExecutor) Executors.newCachedThreadPool(new CustomizableThreadFactory("mail-"));
        runner.withBean("mail", ThreadPoolExecutor.class, () -> pool).run(context -> {
            var factory = (CustomizableThreadFactory) pool.getThreadFactory();
            assertThat(factory.getThreadNamePrefix()).isEqualTo("mail-");

            factory.setThreadNamePrefix("post-");
            factory.setDaemon(true);
            factory.setThreadPriority(3);
            assertThat(pool.submit(Thread::currentThread).get())
                    .returns("post-1", Thread::getName)
                    .returns(factory.isDaemon(), Thread::isDaemon)
                    .returns(3, Thread::getPriority);
        });
    }

    @Test
    void aRejectionHandlerStillReachesSpringsExecutor() {
        AtomicReference<Object> reached = new AtomicReference<>();
        ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
        executor.setRejectedExecutionHandler((task, pool) -> reached.set(pool.getThreadFactory()));
        runner.withBean("rejecting", ThreadPoolTaskExecutor.class, () -> executor)
                .run(context -> {
                    Thread worker = executor.submit(Thread::currentThread).get();
                    assertThat(new JdkPoolAdapter(executor).threads()).containsExactly(worker);

                    executor.getThreadPoolExecutor().shutdown();
                    executor.execute(() -> {});
                    assertThat(reached).hasValue(executor);
                });
    }
}
