package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.ListeningExecutorService;
import com.google.common.util.concurrent.MoreExecutors;
import dev.executors.ManagedPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutorService;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

@Timeout(60)
class WrappersTest {
    private ConfigurableApplicationContext app;
    private ManagedPool pool;

    static class Recipes {
        // The page shows from here
        @Bean
        Scheduler ordersScheduler(Executor orders) {
            return Schedulers.fromExecutor(orders::execute);
        }
        // to here.

        // The page shows from here
        @Bean(destroyMethod = "", defaultCandidate = false)
        ListeningExecutorService listeningOrders(ExecutorService orders) {
            return MoreExecutors.listeningDecorator(orders);
        }
        // to here.

        // The page shows from here
        @Bean(defaultCandidate = false)
        AsyncTaskExecutor ordersAsUser(AsyncTaskExecutor orders) {
            return new DelegatingSecurityContextAsyncTaskExecutor(orders);
        }
        // to here.
    }

    record User(
            Scheduler scheduler,
            @Qualifier("listeningOrders") ListeningExecutorService guava,
            @Qualifier("ordersAsUser") AsyncTaskExecutor security) {}

    static class PlainGuavaBean {
        @Bean
        ListeningExecutorService wrapper(ExecutorService orders) {
            return MoreExecutors.listeningDecorator(orders);
        }
    }

    static class PlainSecurityBean {
        @Bean
        ExecutorService wrapper(ExecutorService orders) {
            return new DelegatingSecurityContextExecutorService(orders);
        }
    }

    @AfterEach
    void stop() {
        SecurityContextHolder.clearContext();
        app.close();
    }

    @Test
    void theRecipesRunOnThePoolAndLeaveBootsExecutor() throws Exception {
        User user = startRecipes();
        assertThat(app.containsBean("applicationTaskExecutor")).isTrue();
        for (Future<String> thread : submitEachWay(user)) {
            assertThat(thread.get()).isEqualTo("orders-1");
        }

        var alice = new TestingAuthenticationToken("alice", "");
        SecurityContextHolder.getContext().setAuthentication(alice);
        assertThat(user.security().submit(WrappersTest::authentication).get()).isEqualTo(alice);
        assertThat(pool.submit(WrappersTest::authentication).get()).isNull();
    }

    @Test
    void disposingTheRecipesSchedulerLeavesThePoolRunning() {
        Scheduler scheduler = startRecipes().scheduler();
        assertThatThrownBy(() -> Mono.delay(Duration.ofMillis(1), scheduler).block())
                .hasStackTraceContaining("not capable of time-based scheduling");
        scheduler.dispose();
        assertThat(pool.isShutdown()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void disposingASchedulerThatHoldsThePoolItselfStopsItByForce(boolean asService) throws Exception {
        startRecipes();
        Apps.occupy(pool);
        Future<?> someoneElses = pool.submit(() -> {});
        Scheduler scheduler = asService ? Schedulers.fromExecutorService(pool) : Schedulers.fromExecutor(pool);
        scheduler.dispose();
        assertThat(someoneElses).isCancelled();
        soon().until(pool::isTerminated);
    }

    @Test
    void shuttingDownGuavasDecoratorShutsThePoolDown() {
        startRecipes().guava().shutdown();
        assertThat(pool.isShutdown()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(classes = {PlainGuavaBean.class, PlainSecurityBean.class})
    void aPlainWrapperBeanMakesBootBackOffAndIsShutDownBySpring(Class<?> wrapper) {
        start(wrapper);
        assertThat(app.containsBean("applicationTaskExecutor")).isFalse();

        closeContextWith(Recipes.class);
        assertThat(pool.isShutdown()).isFalse();
        closeContextWith(wrapper);
        assertThat(pool.isShutdown()).isTrue();
    }

    @Test
    void aGracefulStopRunsWhatWaits() throws Exception {
        User user = startRecipes();
        // A stop resumes a paused pool.
        pool.pause();
        var waiting = submitEachWay(user);
        assertThat(pool.stats().queueSize()).isEqualTo(3);
        app.close();
        assertThat(waiting)
                .allSatisfy(thread ->
                        assertThat(thread).succeedsWithin(Duration.ZERO).isEqualTo("orders-1"));
    }

    @Test
    void aForcedStopTellsWhoeverWaits() throws Exception {
        User user = startRecipes();
        pool.reconfigure(settings -> settings.shutdownTimeout(Duration.ofMillis(100)));
        Apps.occupy(pool);
        var waiting = submitEachWay(user);
        app.close();
        assertThat(waiting.get(0))
                .failsWithin(Duration.ofSeconds(5))
                .withThrowableThat()
                .withCauseInstanceOf(RejectedExecutionException.class);
        assertThat(waiting.get(1)).isCancelled();
        assertThat(waiting.get(2)).isCancelled();
    }

    @Test
    void aForcedStopCannotTellTheSubscriberOfATrampoliningScheduler() throws Exception {
        startRecipes();
        pool.reconfigure(settings -> settings.shutdownTimeout(Duration.ofMillis(100)));
        Apps.occupy(pool);
        Future<String> waiting = threadOf(Schedulers.fromExecutor(pool, true));
        app.close();
        soon().until(pool::isTerminated);
        assertThat(pool.stats().droppedTaskCount()).isEqualTo(1);
        assertThat(waiting).isNotDone();
    }

    private static List<Future<String>> submitEachWay(User user) {
        return List.of(
                threadOf(user.scheduler()),
                user.guava().submit(Apps::thread),
                user.security().submit(Apps::thread));
    }

    private static Future<String> threadOf(Scheduler scheduler) {
        return Flux.range(0, 3)
                .publishOn(scheduler)
                .map(number -> Apps.thread())
                .last()
                .toFuture();
    }

    private static Object authentication() {
        return SecurityContextHolder.getContext().getAuthentication();
    }

    private User startRecipes() {
        start(Recipes.class, User.class);
        return app.getBean(User.class);
    }

    private void start(Class<?>... sources) {
        app = Apps.of(sources).run("--executors.pools.orders.core-size=1");
        pool = app.getBean("orders", ManagedPool.class);
    }

    /** A second context shows what Spring does to a wrapper, since the pool outlives it. */
    private void closeContextWith(Class<?> beans) {
        try (var second = new AnnotationConfigApplicationContext()) {
            second.getBeanFactory().registerSingleton("orders", pool);
            second.register(beans);
            second.refresh();
        }
    }
}
