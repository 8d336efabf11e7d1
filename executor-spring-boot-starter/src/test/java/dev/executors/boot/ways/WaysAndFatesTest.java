package dev.executors.boot.ways;

import static dev.executors.boot.ways.Cell.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.boot.ways.Cell.Fate;
import dev.executors.boot.ways.Way.Kind;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;

/** Every way in against every fate: the task runs, or its caller promptly learns why not, and the counts say the same. */
class WaysAndFatesTest {
    /** For each fate: what the caller learns, how the pool counts the task, and how often the task ran. */
    private static final String WITH_THE_POOLS_OWN_FUTURE = """
            SUCCESS           result     succeeded   1
            FAILURE           own        failed      1
            ABORT             rejected   full        0
            CALLER_RUNS       result     caller-ran  1
            DISCARD           cancelled  discarded   0
            DISCARD_OLDEST    cancelled  evicted     0
            BLOCK             result     succeeded   1
            BLOCK_TIMEOUT     rejected   full        0
            QUEUE_TIMEOUT     timeout    expired     0
            RUN_TIMEOUT       timeout    failed      1
            CANCEL_QUEUED     cancelled  cancelled   0
            CANCEL_RUNNING    cancelled  succeeded   1
            DECORATOR_THROWS  no-tenant  failed      0
            FORCED_STOP       cancelled  stopped     0
            """;

    /** The JDK keeps a cancellation to itself. The manual says so. */
    private static final String KEPT_FROM_THE_POOL = """
            CANCEL_QUEUED     cancelled  succeeded   0
            """;

    private static final String NEVER_DROPPED = """
            DISCARD           rejected   full        0
            DISCARD_OLDEST    result     succeeded   1
            QUEUE_TIMEOUT     result     succeeded   1
            """;

    /** A subscriber must not be signalled while its task runs, so the run timeout only interrupts. The manual says so. */
    private static final String IN_REACTOR = NEVER_DROPPED + """
            FAILURE           own        succeeded   1
            RUN_TIMEOUT       result     failed      1
            FORCED_STOP       rejected   stopped     0
            """;

    /** Where each kind of way differs. A dash is a fate that its caller has no means to bring about. */
    private static final Map<Kind, String> DIFFERENCES = Map.of(
            Kind.OWN_FUTURE,
            "",
            Kind.NOBODY,
            """
            SUCCESS           nothing    succeeded   1
            FAILURE           nothing    failed      1
            CALLER_RUNS       nothing    caller-ran  1
            DISCARD           nothing    discarded   0
            DISCARD_OLDEST    nothing    evicted     0
            BLOCK             nothing    succeeded   1
            QUEUE_TIMEOUT     nothing    expired     0
            RUN_TIMEOUT       nothing    failed      1
            CANCEL_QUEUED     -
            CANCEL_RUNNING    -
            DECORATOR_THROWS  nothing    failed      0
            FORCED_STOP       nothing    stopped     0
            """,
            Kind.JDK_FUTURE,
            KEPT_FROM_THE_POOL,
            Kind.LATER_STAGE,
            KEPT_FROM_THE_POOL + NEVER_DROPPED,
            Kind.COMPLETION_SERVICE,
            NEVER_DROPPED + """
            RUN_TIMEOUT       cancelled  failed      1
            CANCEL_QUEUED     cancelled  succeeded   0
            DECORATOR_THROWS  cancelled  failed      0
            """,
            Kind.GUAVA,
            """
            QUEUE_TIMEOUT     cancelled  expired     0
            RUN_TIMEOUT       cancelled  failed      1
            DECORATOR_THROWS  cancelled  failed      0
            """,
            Kind.REACTOR,
            IN_REACTOR,
            Kind.REACTOR_EXECUTOR,
            IN_REACTOR + KEPT_FROM_THE_POOL,
            Kind.MVC,
            """
            SUCCESS           200        succeeded   1
            FAILURE           500        failed      1
            ABORT             500        full        0
            CALLER_RUNS       200        caller-ran  1
            DISCARD           503        discarded   0
            DISCARD_OLDEST    503        evicted     0
            BLOCK             200        succeeded   1
            BLOCK_TIMEOUT     500        full        0
            QUEUE_TIMEOUT     503        expired     0
            RUN_TIMEOUT       503        failed      1
            CANCEL_QUEUED     503        cancelled   0
            CANCEL_RUNNING    503        succeeded   1
            DECORATOR_THROWS  503        failed      0
            FORCED_STOP       503        stopped     0
            """,
            Kind.MVC_FUTURE,
            """
            SUCCESS           200        succeeded   1
            FAILURE           500        failed      1
            ABORT             500        full        0
            CALLER_RUNS       200        caller-ran  1
            DISCARD           500        discarded   0
            DISCARD_OLDEST    500        evicted     0
            BLOCK             200        succeeded   1
            BLOCK_TIMEOUT     500        full        0
            QUEUE_TIMEOUT     500        expired     0
            RUN_TIMEOUT       500        failed      1
            CANCEL_QUEUED     -
            CANCEL_RUNNING    -
            DECORATOR_THROWS  500        failed      0
            FORCED_STOP       500        stopped     0
            """);

    private static Shop shared;

    @BeforeAll
    static void start() {
        shared = Shop.start(true);
    }

    @AfterAll
    static void stop() {
        shared.close();
    }

    static Stream<Arguments> cells() {
        return Stream.of(Way.values())
                .flatMap(way -> Stream.of(Fate.values())
                        .filter(fate -> !expected(way, fate).equals("-"))
                        .map(fate -> Arguments.of(way, fate, expected(way, fate))));
    }

    private static String expected(Way way, Fate fate) {
        return (DIFFERENCES.get(way.kind) + WITH_THE_POOLS_OWN_FUTURE)
                .lines()
                .filter(line -> line.startsWith(fate + " "))
                .findFirst()
                .orElseThrow()
                .replaceAll(" +", " ")
                .substring(fate.name().length() + 1);
    }

    @ParameterizedTest(name = "{0} {1}: {2}")
    @MethodSource("cells")
    void aTask(Way way, Fate fate, String expected) throws Exception {
        boolean learnsAtOnce = fate != Fate.BLOCK && !expected.startsWith("result");
        try (Shop own = fate == Fate.FORCED_STOP ? Shop.start(way.isWeb()) : null) {
            assertThat(new Cell(own != null ? own : shared, way).play(fate, learnsAtOnce))
                    .as("%s %s", way, fate)
                    .isEqualTo(expected);
        }
    }

    @RepeatedTest(20)
    void aRequestWhoseTaskAnswersItsInterruptStillTimesOut() throws Exception {
        timeOutARequest(Way.MVC_CALLABLE);
        timeOutARequest(Way.MVC_PLAIN_EXECUTOR);
    }

    private static void timeOutARequest(Way way) throws Exception {
        ManagedPool orders = shared.orders();
        PoolSettings usual = orders.settings();
        CountDownLatch started = new CountDownLatch(1);
        Future<?> response = way.send(shared, () -> {
            started.countDown();
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        });
        started.await();
        try {
            orders.reconfigure(settings -> settings.runTimeout(Duration.ofMillis(1)));
            assertThat(((HttpResponse<?>) response.get(30, SECONDS)).statusCode())
                    .isEqualTo(503);
        } finally {
            orders.apply(usual);
            until(() -> orders.stats().activeCount() == 0);
        }
    }

    /** A trial is kept only on such points. */
    @Test
    void theTimelineHasTheFailuresOfEveryWayButReactors() {
        List<Way> ways = Stream.of(Way.values())
                .filter(way -> way.kind != Kind.REACTOR && way.kind != Kind.REACTOR_EXECUTOR)
                .toList();
        try (Shop shop = Shop.start(true)) {
            PoolRecorder recorder = PoolRecorder.of(shop.orders());
            for (Way way : ways) {
                long before = shop.orders().stats().completedTaskCount();
                way.send(shop, () -> {});
                until(() -> shop.orders().stats().completedTaskCount() == before + 1);
                way.send(shop, () -> {
                    throw new IllegalStateException("own");
                });
                until(() -> shop.orders().stats().completedTaskCount() == before + 2);
            }
            until(() -> recorder.timeline().stream().mapToLong(Point::completed).sum() == 2L * ways.size());

            assertThat(recorder.timeline()).allMatch(point -> point.has(PoolStats.Figure.FAILED_TASK_COUNT));
            assertThat(recorder.timeline().stream().mapToLong(Point::failed).sum())
                    .isEqualTo(ways.size());
        }
    }

    @Test
    void theEventsOfAFluxOutlastTheQueueTimeout() throws Exception {
        ManagedPool orders = shared.orders();
        PoolSettings usual = orders.settings();
        try {
            orders.reconfigure(settings -> settings.paused(true).queueTimeout(Duration.ofMillis(1)));
            Future<?> response = Way.get(shared, "/events", null);
            until(() -> orders.stats().oldestWait().toMillis() > 5);
            orders.resume();
            assertThat(((HttpResponse<?>) response.get(30, SECONDS)).statusCode())
                    .isEqualTo(200);
        } finally {
            orders.apply(usual);
            until(() -> orders.stats().activeCount() == 0);
        }
    }

    @Test
    void aFutureTaskInsideALibrarysWrapperExpires() {
        ManagedPool orders = shared.orders();
        PoolSettings usual = orders.settings();
        try {
            orders.reconfigure(settings -> settings.paused(true).queueTimeout(Duration.ofMillis(1)));
            Future<?> future = new TaskExecutorAdapter(new DelegatingSecurityContextExecutor(orders)).submit(() -> 1);
            assertThatThrownBy(() -> future.get(30, SECONDS)).isInstanceOf(CancellationException.class);
        } finally {
            orders.apply(usual);
        }
    }

    @Test
    void aGuavaTaskThatFailsWithItsInterruptSetIsCounted() {
        PoolStats before = shared.orders().stats();
        Way.GUAVA.send(shared, () -> {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("own");
        });
        until(() -> shared.orders().stats().activeCount() == 0);
        assertThat(Counts.between(before, shared.orders().stats())).hasToString("failed");
    }

    /** A scheduler refuses a rejection policy and a queue timeout, so those fates cannot meet a job. */
    static Stream<Arguments> jobs() {
        return Stream.of(ByRate.class, ByDelay.class, ByCron.class)
                .flatMap(type -> Stream.of(
                                Fate.SUCCESS,
                                Fate.FAILURE,
                                Fate.RUN_TIMEOUT,
                                Fate.DECORATOR_THROWS,
                                Fate.CANCEL_RUNNING,
                                Fate.FORCED_STOP)
                        .map(fate -> Arguments.of(type, fate)));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("jobs")
    void aScheduledMethod(Class<? extends Job> type, Fate fate) {
        try (Shop shop = Shop.start(false)) {
            ManagedScheduler reports = shop.reports();
            Shop.Tenants tenants = shop.bean(Shop.Tenants.class);
            tenants.refusing = fate == Fate.DECORATOR_THROWS;
            Job job = shop.context().getBeanFactory().createBean(type);
            if (fate == Fate.DECORATOR_THROWS) {
                until(() -> reports.stats().failedTaskCount() > 0);
                assertThat(job.runs).hasValue(0);
                tenants.refusing = false;
            }
            until(job.gate::hasQueuedThreads);
            PoolStats before = reports.stats();

            switch (fate) {
                case FAILURE -> job.fails = true;
                case RUN_TIMEOUT -> timeOutTheRun(reports);
                case CANCEL_RUNNING -> shop.context().getBeanFactory().destroyBean(job);
                case FORCED_STOP -> reports.shutdownNow();
                default -> {}
            }
            job.gate.release();

            if (fate == Fate.CANCEL_RUNNING || fate == Fate.FORCED_STOP) {
                until(() -> reports.stats().activeCount() == 0);
                assertThat(reports.stats().queueSize()).isZero();
                assertThat(job.runs).hasValue(1);
            } else {
                until(() -> job.runs.get() == 2);
            }
            boolean fails = fate == Fate.FAILURE || fate == Fate.RUN_TIMEOUT;
            String missed = fate == Fate.RUN_TIMEOUT && type == ByRate.class ? "\\+skipped(\\*\\d+)?" : "";
            assertThat(Counts.between(before, reports.stats()))
                    .asString()
                    .matches((fails ? "failed" : "succeeded") + missed);
            job.gate.release(1_000_000);
        }
    }

    /** The run always outlasts its period, so a job at a fixed rate misses at least one. */
    private static void timeOutTheRun(ManagedScheduler reports) {
        PoolSettings usual = reports.settings();
        until(() -> reports.activity().running().get(0).runningFor().toMillis() > 20);
        reports.reconfigure(settings -> settings.runTimeout(Duration.ofMillis(1)));
        reports.apply(usual);
    }

    /** Each run waits for the test, and ignores interrupts. */
    static class Job {
        final Semaphore gate = new Semaphore(0);
        final AtomicInteger runs = new AtomicInteger();
        volatile boolean fails;

        void work() {
            runs.incrementAndGet();
            gate.acquireUninterruptibly();
            if (fails) {
                throw new IllegalStateException("own");
            }
        }
    }

    static class ByRate extends Job {
        @Scheduled(fixedRate = 20, scheduler = "reports")
        void run() {
            work();
        }
    }

    static class ByDelay extends Job {
        @Scheduled(fixedDelay = 20, scheduler = "reports")
        void run() {
            work();
        }
    }

    static class ByCron extends Job {
        @Scheduled(cron = "* * * * * *", scheduler = "reports")
        void run() {
            work();
        }
    }
}
