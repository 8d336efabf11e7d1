package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.await;
import static dev.executors.diagnosis.DiagnosisFixture.awaitBlocked;
import static dev.executors.diagnosis.DiagnosisFixture.quietly;
import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.Growth;
import dev.executors.ManagedPool;
import dev.executors.ObservedPool;
import dev.executors.PoolRecorder;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.ThreadType;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.internal.observe.WorkInFlight;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Chains of waits across pools. Those through connections are tested in the starter, on HikariCP. */
class CulpritVerdictsTest {
    private static final String HERE = CulpritVerdictsTest.class.getName();

    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private final Lock prices = new ReentrantLock();
    private final Semaphore permits = new Semaphore(4);
    private final List<Runnable> cleanUp = new ArrayList<>();

    @AfterEach
    void stop() {
        cleanUp.forEach(Runnable::run);
    }

    @Test
    void aTaskThatKeepsALockIsNamedByBothPoolsAndMarked() throws Exception {
        keepsALock(ThreadType.PLATFORM);
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void alsoAmongVirtualThreads() throws Exception {
        keepsALock(ThreadType.VIRTUAL);
    }

    private void keepsALock(ThreadType threads) throws Exception {
        ManagedPool cache =
                fixture.pool("cache", settings -> settings.coreSize(4).threads(threads));
        ManagedPool orders =
                fixture.pool("orders", settings -> settings.coreSize(3).threads(threads));
        submit(cache.named("reload"), 1, this::reload);
        awaitBlocked(cache, 1);
        submit(orders.named("look up"), 10, this::lookUp);
        await(() -> fixture.watched.heldUpBy("cache").equals(List.of("orders")));
        await(() -> orders.stats().oldestWait().toSeconds() >= 1);

        Diagnosis victim = fixture.expect(Verdict.BLOCKED, orders);
        Diagnosis guilty = fixture.expect(Verdict.BLOCKED, cache);

        assertThat(victim.summary())
                .startsWith("look up waits for a lock at " + HERE + ".lookUp(")
                .contains("reload of 'cache' holds it, for ", HERE + ".reload(");
        assertThat(List.of(victim, guilty)).allMatch(each -> new Cause("cache", "reload").equals(each.cause()));
        assertThat(fixture.watched.heldUpBy("orders")).isEmpty();
        assertThat(guilty.changes())
                .containsExactly(Remedies.interrupt("cache", "reload"))
                .isEqualTo(victim.changes());
    }

    @Test
    void noInterruptIsOfferedThatWouldHitASoundTaskOfTheHoldersName() throws Exception {
        ManagedPool cache = fixture.pool("cache", 4);
        ManagedPool orders = fixture.pool("orders", 2);
        submit(cache.named("reload"), 1, this::reload);
        awaitBlocked(cache, 1);
        submit(cache.named("reload").forKey("steady"), 1000, () -> Thread.sleep(100));
        submit(orders.named("look up"), 5, this::lookUp);
        DiagnosisFixture.awaitRunning(orders, 2, DiagnosisFixture.STUCK_AFTER);

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, orders);

        assertThat(diagnosis.cause()).isEqualTo(new Cause("cache", "reload"));
        assertThat(diagnosis.changes()).isEmpty();
    }

    private void reload() throws InterruptedException {
        prices.lock();
        try {
            fixture.end.await();
        } finally {
            prices.unlock();
        }
    }

    private void lookUp() throws InterruptedException {
        prices.lockInterruptibly();
        prices.unlock();
    }

    @Test
    void theHoldersOfASemaphoreAreBlamedAlthoughMostWaitersAreTheirOwnKind() throws Exception {
        holdPermits(settings -> settings.coreSize(300), 290);
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void andAreFoundAmongThirtyThousandVirtualThreads() throws Exception {
        holdPermits(settings -> settings.coreSize(30_010).threads(ThreadType.VIRTUAL), 30_000);
    }

    private void holdPermits(UnaryOperator<PoolSettings.Builder> size, int reports) throws Exception {
        ManagedPool web = fixture.pool("web", size);
        web.named("report").submit(() -> {}).get();
        web.named("login").submit(() -> {}).get();
        submit(web.named("report"), 4, () -> withPermit(this::yearly));
        await(() -> permits.availablePermits() == 0);
        submit(web.named("report"), reports - 4, () -> withPermit(this::yearly));
        submit(web.named("login"), 11, () -> withPermit(() -> {}));
        await(() -> permits.getQueueLength() == reports + 6);

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, web);

        assertThat(diagnosis.summary())
                .startsWith("login waits for a permit")
                .contains("report holds 4 of the 4 ", HERE + ".yearly(");
        assertThat(diagnosis.cause()).isEqualTo(new Cause("web", "report"));
        assertThat(diagnosis.changes()).containsExactly(Remedies.limit("web", "report", 3));
    }

    @Test
    void aPoolThatCannotLimitOneNameIsShrunk() throws Exception {
        Adopted legacy = new Adopted();
        submit(legacy, 4, () -> withPermit(this::yearly));

        assertThat(diagnoseLoginsOnceNoPermitIsLeft().changes())
                .singleElement()
                .returns(Map.of(Setting.CORE_SIZE, 3, Setting.MAX_SIZE, 3), Change::settings);
    }

    @Test
    void butNotToMoreThreadsThanItHas() throws Exception {
        permits.release(4);
        Adopted legacy = new Adopted();
        submit(legacy, 4, () -> withPermit(this::yearly));
        submit(fixture.pool("mail", 2).named("send"), 2, () -> withPermit(this::yearly));
        submit(fixture.pool("jobs", 2).named("index"), 2, () -> withPermit(this::yearly));

        Diagnosis diagnosis = diagnoseLoginsOnceNoPermitIsLeft();

        assertThat(diagnosis.cause().pool()).isEqualTo("legacy");
        assertThat(diagnosis.changes()).isEmpty();
    }

    @Test
    void norIfItsVictimsNeedThoseThreads() throws Exception {
        Adopted legacy = new Adopted();
        legacy.setMaximumPoolSize(6);
        legacy.setCorePoolSize(6);
        submit(legacy, 4, () -> withPermit(this::yearly));
        await(() -> permits.availablePermits() == 0);
        legacy.execute(this::logIn);

        Diagnosis diagnosis = diagnoseLoginsOnceNoPermitIsLeft();

        assertThat(diagnosis.cause().pool()).isEqualTo("legacy");
        assertThat(diagnosis.changes()).isEmpty();
    }

    private Diagnosis diagnoseLoginsOnceNoPermitIsLeft() throws InterruptedException {
        await(() -> permits.availablePermits() == 0);
        ManagedPool web = fixture.pool("web", 2);
        submit(web.named("login"), 5, this::logIn);
        await(() -> !PoolRecorder.of(web).troubles().isEmpty());
        return fixture.expect(Verdict.BLOCKED, web);
    }

    private void logIn() {
        quietly(() -> withPermit(() -> {}));
    }

    private void withPermit(DiagnosisFixture.Work work) throws Exception {
        permits.acquire();
        try {
            work.run();
        } finally {
            permits.release();
        }
    }

    private void yearly() throws InterruptedException {
        fixture.end.await();
    }

    @Test
    void permitsThatNobodyUsesAreSaidToBeSo() throws Exception {
        permits.drainPermits();
        ManagedPool web = fixture.pool("web", 2);
        submit(web, 5, () -> withPermit(() -> {}));

        assertThat(fixture.expect(Verdict.BLOCKED, web).toString()).contains("No task is seen to use a permit.");
    }

    @Test
    void aPoolThatJoinsTheTasksOfAnotherIsOfferedThatPoolsChange() throws Exception {
        ManagedPool web = fixture.pool("web", 20);
        ManagedPool quotes = fixture.pool("quotes", 2);
        submit(
                web.named("checkout"),
                500,
                () -> CompletableFuture.runAsync(() -> quietly(() -> Thread.sleep(50)), quotes.named("ask"))
                        .get());
        await(() -> quotes.stats().completedTaskCount() > 10);

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, web);

        assertThat(diagnosis.summary()).startsWith("checkout waits for tasks of 'quotes'. ask holds ");
        assertThat(diagnosis.cause()).isEqualTo(new Cause("quotes", "ask"));
        assertThat(diagnosis.changes())
                .singleElement()
                .returns("quotes", Change::pool)
                .matches(Remedies::resizes);
    }

    @Test
    void alsoIfItHasThreadsToSpareAndSuchAWaitHasBecomeUsual() throws Exception {
        ManagedPool web = fixture.pool("web", 20);
        ManagedPool quotes = fixture.pool("quotes", 2);
        web.named("checkout")
                .submit(() -> fixture.end.await(1500, MILLISECONDS))
                .get();
        await(() -> PoolRecorder.of(web).usual().isPresent());
        submit(
                web.named("checkout"),
                10,
                () -> quotes.named("ask").submit(() -> quietly(this::yearly)).get());
        await(() -> !PoolRecorder.of(quotes).troubles().isEmpty());

        assertThat(fixture.diagnoser(web).diagnose().summary()).startsWith("checkout waits for tasks of 'quotes'.");
    }

    @Test
    void orItsResumptionIfItIsPaused() throws Exception {
        ManagedPool web = fixture.pool("web", 2);
        ManagedPool quotes = fixture.pool("quotes", settings -> settings.paused(true));
        submit(web.named("checkout"), 5, () -> quotes.submit(() -> {}).get());

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, web);

        assertThat(diagnosis.cause()).isEqualTo(new Cause("quotes", null));
        assertThat(diagnosis.changes())
                .singleElement()
                .returns("quotes", Change::pool)
                .returns(Map.of(Setting.PAUSED, false), Change::settings);
    }

    @Test
    void locksThatAreTakenInTwoOrdersAreADeadlock() throws Exception {
        ManagedPool orders = fixture.pool("orders", 2);
        ManagedPool stock = fixture.pool("stock", 2);
        Lock other = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        submit(orders.named("sell"), 1, () -> lockBoth(prices, both, other));
        submit(stock.named("buy"), 1, () -> lockBoth(other, both, prices));
        both.await();

        Diagnosis diagnosis = fixture.expect(Verdict.DEADLOCKED, orders);

        assertThat(diagnosis.cause())
                .isEqualTo(new Cause("stock", "buy"))
                .isEqualTo(fixture.expect(Verdict.DEADLOCKED, stock).cause());
        assertThat(diagnosis.changes()).isEmpty();
    }

    private static void lockBoth(Lock first, CountDownLatch both, Lock second) throws InterruptedException {
        first.lock();
        both.countDown();
        both.await();
        second.lockInterruptibly();
    }

    @Test
    void aDeadlockInAnAdoptedPoolIsPresumedAndItsResizeEndsIt() throws Exception {
        Adopted legacy = new Adopted();
        CountDownLatch all = new CountDownLatch(1);
        submit(legacy, 10, () -> {
            all.await();
            CompletableFuture.runAsync(() -> {}, legacy).get();
        });
        all.countDown();
        await(() -> !legacy.recorder.troubles().isEmpty());

        Diagnosis diagnosis = legacy.diagnoser.diagnose();

        assertThat(diagnosis.verdict()).as("%s", diagnosis).isEqualTo(Verdict.DEADLOCKED);
        assertThat(diagnosis.toString()).contains("presumed");
        assertThat(diagnosis.changes())
                .singleElement()
                .returns(Map.of(Setting.CORE_SIZE, 28, Setting.MAX_SIZE, 28), Change::settings);
        legacy.setMaximumPoolSize(28);
        legacy.setCorePoolSize(28);
        await(() -> legacy.getCompletedTaskCount() == 20);
    }

    @Test
    void waitsAreFollowedIntoAnAdoptedPoolUnlessItsAdapterHangs() throws Exception {
        Adopted legacy = new Adopted();
        ManagedPool web = fixture.pool("web", 10);
        submit(
                web.named("checkout"),
                12,
                () -> CompletableFuture.runAsync(() -> quietly(this::yearly), legacy)
                        .get());
        await(() -> !legacy.recorder.troubles().isEmpty());

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, web);
        assertThat(diagnosis.summary()).contains("checkout waits for tasks of 'legacy'.", HERE + ".yearly(");

        legacy.hangs = true;
        web.reconfigure(settings -> settings.queueCapacity(100));
        assertThat(fixture.expect(Verdict.BLOCKED, web).cause()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {200, Integer.MAX_VALUE})
    void aServerWithThreadsToSpareIsOfferedOnlyALimitForARouteThatHasSlowed(int threads) throws Exception {
        Server server = new Server();
        server.threadLimit = threads;
        server.serve("login", () -> {}).join();
        // The recorder learns what is usual from whole seconds.
        await(() -> {
            quietly(() -> server.serve("quote", () -> Thread.sleep(5)).join());
            return server.recorder.usual().isPresent();
        });
        for (int i = 0; i < 20; i++) {
            Thread.sleep(70);
            server.repeat("quote", () -> Thread.sleep(1400));
        }
        await(() -> !server.recorder.troubles().isEmpty());

        Diagnosis diagnosis = server.diagnoser.diagnose();

        assertThat(diagnosis.cause()).as("%s", diagnosis).isEqualTo(new Cause("server", "quote"));
        assertThat(diagnosis.changes()).containsExactly(Remedies.limit("server", "quote", 10));
        assertThat(diagnosis.toString()).doesNotContain("max-size", "crowds out");
    }

    /** The connections have not run out yet, so nobody waits for one. */
    @Test
    void aLimitLeavesOthersSomeOfTheConnectionsThatTheRouteHolds() throws Exception {
        Server server = new Server();
        Server connections = new Server(true);
        connections.threadLimit = 10;
        server.serve("report", () -> {}).join();
        await(() -> server.recorder.usual().isPresent());
        for (int i = 0; i < 4; i++) {
            server.serve("report", () -> connections.run("report", this::yearly));
        }
        await(() -> !server.recorder.troubles().isEmpty()
                && connections.recorder.timeline().stream().anyMatch(point -> point.active() == 4));

        assertThat(server.diagnoser.diagnose().changes()).containsExactly(Remedies.limit("server", "report", 7));
    }

    @Test
    void butNoneThatItWouldRefuse() throws Exception {
        Server server = new Server();
        server.work.limitOnly(name -> false);
        server.serve("in a filter", () -> {}).join();
        await(() -> server.recorder.usual().isPresent());
        for (int i = 0; i < 4; i++) {
            server.serve("in a filter", this::yearly);
        }
        await(() -> !server.recorder.troubles().isEmpty());

        Diagnosis diagnosis = server.diagnoser.diagnose();

        assertThat(diagnosis.verdict()).as("%s", diagnosis).isEqualTo(Verdict.BLOCKED);
        assertThat(diagnosis.changes()).isEmpty();
        assertThat(diagnosis.toString()).doesNotContain("Limit");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsThatTakeTurnsAtALockAreToldWhereItsHolderIs() throws Exception {
        ManagedPool web = fixture.pool("web", settings -> settings.coreSize(5).threads(ThreadType.VIRTUAL));
        submit(web.named("load"), 10, () -> {
            prices.lockInterruptibly();
            yearly();
        });

        assertThat(fixture.expect(Verdict.BLOCKED, web).evidence())
                .anyMatch(fact ->
                        fact.startsWith("The lock is presumed to be held by load") && fact.contains(".yearly("));
    }

    /** It gives each request a new thread, and knows its route. */
    private final class Server implements ObservedPool, WorkInFlight.Source {
        volatile int threadLimit = Integer.MAX_VALUE;
        final WorkInFlight work;
        final PoolRecorder recorder;
        final Diagnoser diagnoser;

        Server() {
            this(false);
        }

        /** One that lends stands for a pool of connections. */
        Server(boolean lends) {
            work = new WorkInFlight(lends ? WorkInFlight.Kind.LOANS : WorkInFlight.Kind.ALL_TASKS);
            recorder = PoolRecorder.poll(lends ? "dataSource" : "server", this);
            diagnoser = lends ? fixture.watched.watchConnections(recorder) : fixture.watched.watch(recorder);
            cleanUp.addAll(List.of(diagnoser::close, recorder::stopPolling));
        }

        Thread serve(String route, DiagnosisFixture.Work request) {
            return start(() -> run(route, request));
        }

        void repeat(String route, DiagnosisFixture.Work request) {
            start(() -> {
                while (fixture.end.getCount() > 0) {
                    run(route, request);
                }
            });
        }

        private Thread start(Runnable body) {
            Thread thread = new Thread(body);
            thread.start();
            return thread;
        }

        private void run(String route, DiagnosisFixture.Work request) {
            WorkInFlight.Piece piece = work.begin(route);
            quietly(request);
            piece.end(false);
        }

        @Override
        public WorkInFlight work() {
            return work;
        }

        @Override
        public boolean servesRequests() {
            return true;
        }

        @Override
        public PoolState state() {
            return PoolState.RUNNING;
        }

        @Override
        public PoolStats stats() {
            return work.counts().threadLimit(threadLimit).queueSize(0).build();
        }

        @Override
        public PoolSettings settings() {
            return PoolSettings.fixed(1).toBuilder()
                    .maxSize(threadLimit)
                    .growth(Growth.THREADS_FIRST)
                    .build();
        }

        @Override
        public Set<Setting> changeablePerTask() {
            return Set.of(Setting.MAX_RUNNING);
        }
    }

    /** A JDK pool of four threads, of which only the counts and the threads can be seen. */
    private final class Adopted extends ThreadPoolExecutor implements ObservedPool {
        final List<Thread> threads = new CopyOnWriteArrayList<>();
        final PoolRecorder recorder;
        final Diagnoser diagnoser;
        volatile boolean hangs;

        Adopted() {
            super(4, 4, 0, SECONDS, new LinkedBlockingQueue<>());
            setThreadFactory(task -> {
                Thread thread = new Thread(task);
                threads.add(thread);
                return thread;
            });
            recorder = PoolRecorder.poll("legacy", this);
            diagnoser = fixture.watched.watch(recorder);
            cleanUp.addAll(List.of(diagnoser::close, recorder::stopPolling, this::shutdownNow));
        }

        @Override
        public PoolState state() {
            return PoolState.RUNNING;
        }

        @Override
        public PoolStats stats() {
            if (hangs) {
                quietly(fixture.end::await);
            }
            return PoolStats.builder()
                    .poolSize(getPoolSize())
                    .threadLimit(getMaximumPoolSize())
                    .activeCount(getActiveCount())
                    .queueSize(getQueue().size())
                    .completedTaskCount(getCompletedTaskCount())
                    .build();
        }

        @Override
        public PoolSettings settings() {
            return PoolSettings.fixed(getMaximumPoolSize());
        }

        @Override
        public Set<Setting> changeable() {
            return Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);
        }

        @Override
        public Collection<Thread> threads() {
            return threads;
        }
    }
}
