package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.DocPage;
import io.micrometer.context.ContextRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;
import org.springframework.scheduling.support.PeriodicTrigger;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;

/** No task runs as somebody else. Each task tells its user, its trace and its MDC. */
class TaskContextTest {
    private static final String NOBODY = "null null null";

    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withUserConfiguration(Service.class)
            .withPropertyValues("executors.pools.orders.core-size=1", "executors.schedulers.reports.core-size=1");
    private final ApplicationContextRunner asking = runner.withUserConfiguration(Asking.class);

    static class Asking {
        @Bean
        ContextPropagatingTaskDecorator propagateEverything() {
            return new ContextPropagatingTaskDecorator();
        }
    }

    private static String seen() {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        Observation trace = ObservationThreadLocalAccessor.getInstance().getValue();
        return (user == null ? null : user.getName()) + " "
                + (trace == null ? null : trace.getContext().getName()) + " " + MDC.get("order");
    }

    private static <T> T inARequest(Callable<T> code) throws Exception {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(context -> true);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));
        try (var order = MDC.putCloseable("order", "42")) {
            return Observation.createNotStarted("checkout", registry).observeChecked(code::call);
        } finally {
            SecurityContextHolder.clearContext();
        }
    }

    @EnableAsync
    @EnableScheduling
    static class Service {
        @Async("orders")
        CompletableFuture<String> look() {
            return CompletableFuture.completedFuture(seen());
        }
    }

    @Test
    void theTraceAndTheMdcFollowAndTheUserDoesNot() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            assertThat(inARequest(service::look).get()).isEqualTo("null checkout 42");
            assertThat(service.look().get()).isEqualTo(NOBODY);
        });
    }

    /** The second takes the place of the first, which leaves the registry's size as it was. */
    @Test
    void aTracerThatRegistersAfterTheFirstTaskIsFollowed() {
        runner.run(context -> {
            ExecutorService orders = context.getBean("orders", ExecutorService.class);
            orders.submit(() -> {}).get();
            try {
                for (String id : List.of("first", "second")) {
                    ThreadLocal<String> span = new ThreadLocal<>();
                    ContextRegistry.getInstance().registerThreadLocalAccessor("micrometer.tracing", span);
                    span.set(id);
                    assertThat(orders.submit(span::get).get()).isEqualTo(id);
                }
            } finally {
                ContextRegistry.getInstance().removeThreadLocalAccessor("micrometer.tracing");
            }
        });
    }

    @Test
    void theUserFollowsIfTheApplicationAsks() {
        DocPage.named("spring.md").assertShows("propagateEverything", TaskContextTest.class);
        asking.run(context -> {
            Service service = context.getBean(Service.class);
            assertThat(inARequest(service::look).get()).isEqualTo("ann checkout 42");
            assertThat(service.look().get()).isEqualTo(NOBODY);
        });
    }

    @Test
    void theMdcNeedsNoLibraryAndWhatATaskLeavesInItIsGone() {
        Configs.RUNNER
                .withPropertyValues("executors.pools.orders.core-size=1")
                .withClassLoader(new FilteredClassLoader("io.micrometer"))
                .run(context -> {
                    ExecutorService orders = context.getBean("orders", ExecutorService.class);
                    assertThat(inARequest(() -> orders.submit(TaskContextTest::seen))
                                    .get())
                            .isEqualTo("null null 42");
                    orders.execute(() -> MDC.put("order", "left behind"));
                    assertThat(orders.submit(TaskContextTest::seen).get()).isEqualTo(NOBODY);
                });
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // that is the mistake
    void aScopeThatOneTaskLeavesOpenIsGoneForTheNext() {
        var key = ContextKey.<String>named("span");
        runner.run(context -> {
            ExecutorService orders = context.getBean("orders", ExecutorService.class);
            orders.submit(() -> Context.root().with(key, "left open").makeCurrent())
                    .get();
            assertThat(orders.submit(() -> Context.current().get(key)).get()).isNull();
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"daemon=true", "thread-factory=plain", "task-decorator=none"})
    void aUserThatOneTaskSignsInIsGoneForTheNext(String setting) {
        runner.withBean("plain", ThreadFactory.class, Executors::defaultThreadFactory)
                .withPropertyValues("executors.pools.orders." + setting, "executors.schedulers.reports." + setting)
                .run(context -> {
                    for (String name : List.of("orders", "reports")) {
                        ExecutorService pool = context.getBean(name, ExecutorService.class);
                        pool.submit(TaskContextTest::signInAdmin).get();
                        assertThat(pool.submit(TaskContextTest::seen).get()).isEqualTo(NOBODY);
                    }
                });
    }

    private static void signInAdmin() {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("admin", ""));
    }

    @Test
    void theUserThatAThreadFactorySignsInComesBack() {
        var batch = new SecurityContextImpl(new TestingAuthenticationToken("batch", ""));
        ThreadFactory factory = worker -> new Thread(new DelegatingSecurityContextRunnable(worker, batch));
        runner.withBean("asBatch", ThreadFactory.class, () -> factory)
                .withPropertyValues("executors.pools.orders.thread-factory=asBatch")
                .run(context -> {
                    ExecutorService orders = context.getBean("orders", ExecutorService.class);
                    orders.execute(TaskContextTest::signInAdmin);
                    assertThat(orders.submit(TaskContextTest::seen).get()).isEqualTo("batch null null");
                    assertThat(batch.getAuthentication().getName()).isEqualTo("batch");
                });
    }

    @Test
    void aThreadDoesNotKeepTheUserWhoseTaskItWasMadeFor() {
        ThreadFactory factory = worker -> new Thread(new DelegatingSecurityContextRunnable(worker));
        runner.withBean("inheriting", ThreadFactory.class, () -> factory)
                .withPropertyValues("executors.pools.orders.thread-factory=inheriting")
                .run(context -> {
                    ExecutorService orders = context.getBean("orders", ExecutorService.class);
                    assertThat(inARequest(
                                    () -> orders.submit(TaskContextTest::seen).get() + ", " + seen()))
                            .isEqualTo("null checkout 42, ann checkout 42");
                    assertThat(orders.submit(TaskContextTest::seen).get()).isEqualTo(NOBODY);
                });
    }

    @Test
    void aTestThatRunsTasksOnItsOwnThreadKeepsItsContext() {
        runner.withPropertyValues("executors.same-thread=true")
                .run(context -> assertThat(inARequest(() -> {
                            context.getBean(Service.class).look();
                            return seen();
                        }))
                        .isEqualTo("ann checkout 42"));
    }

    @Test
    void openTelemetrysContextFollowsWithoutTheAgentToo() {
        ContextKey<String> key = ContextKey.named("trace");
        Callable<String> read = () -> Context.current().get(key);
        runner.run(context -> {
            ExecutorService orders = context.getBean("orders", ExecutorService.class);
            try (Scope scope = Context.root().with(key, "t1").makeCurrent()) {
                assertThat(orders.submit(read).get()).isEqualTo("t1");
            }
            assertThat(orders.submit(read).get()).isNull();
        });
    }

    @Test
    void noneTurnsItAllOff() {
        asking.withPropertyValues("executors.pools.orders.task-decorator=none")
                .run(context -> assertThat(
                                inARequest(context.getBean(Service.class)::look).get())
                        .isEqualTo(NOBODY));
    }

    static class Job {
        final BlockingQueue<String> runs = new LinkedBlockingQueue<>();

        void note() {
            runs.add(seen());
        }

        void assertRunsAsNobody() throws InterruptedException {
            assertThat(runs.poll(30, SECONDS)).isEqualTo(NOBODY);
            assertThat(runs.poll(30, SECONDS)).isEqualTo(NOBODY);
        }
    }

    static class ByRate extends Job {
        @Scheduled(fixedRate = 10, scheduler = "reports")
        void run() {
            note();
        }
    }

    static class ByDelay extends Job {
        @Scheduled(fixedDelay = 10, scheduler = "reports")
        void run() {
            note();
        }
    }

    static class ByCron extends Job {
        @Scheduled(cron = "* * * * * *", scheduler = "reports")
        void run() {
            note();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {ByRate.class, ByDelay.class, ByCron.class})
    void aLazyBeansJobTakesNothingFromTheRequestThatCreatedIt(Class<? extends Job> type) {
        asking.withBean(type, null, bean -> bean.setLazyInit(true))
                .run(context -> inARequest(() -> context.getBean(type)).assertRunsAsNobody());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void norDoesATriggerThatARequestScheduled(boolean throughSpringsAdapter) {
        asking.run(context -> {
            TaskScheduler reports = throughSpringsAdapter
                    ? new ConcurrentTaskScheduler(context.getBean("reports", ScheduledExecutorService.class))
                    : context.getBean("reports", TaskScheduler.class);
            Job job = new Job();
            inARequest(() -> reports.schedule(job::note, new PeriodicTrigger(Duration.ofMillis(10))));
            job.assertRunsAsNobody();
        });
    }

    @Test
    void norIfALibraryWrapsItOnTheWay() {
        asking.run(context -> {
            ScheduledExecutorService timed = ExecutorServiceMetrics.monitor(
                    new SimpleMeterRegistry(), context.getBean("reports", ScheduledExecutorService.class), "timed");
            Job job = new Job();
            inARequest(() ->
                    new ConcurrentTaskScheduler(timed).schedule(job::note, new PeriodicTrigger(Duration.ofMillis(10))));
            job.assertRunsAsNobody();
        });
    }

    @Test
    void aDelayedTaskThatRunsOnceKeepsTheTrace() {
        runner.run(context -> {
            Job job = new Job();
            inARequest(() -> context.getBean("reports", TaskScheduler.class)
                    .schedule(job::note, Instant.now().plusMillis(5)));
            assertThat(job.runs.poll(30, SECONDS)).isEqualTo("null checkout 42");
        });
    }
}
